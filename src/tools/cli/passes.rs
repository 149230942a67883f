//! `hakorune passes`

use std::process::ExitCode;

use super::{Outcome, Session, print};
use crate::{
    middle::pass::{Necessity, Pass},
    passes::hot,
    pipeline::Stage,
};

pub fn run(session: &mut Session) -> Outcome {
    let pipeline = &session.compiler.pipeline;
    let names =
        pipeline.points().into_iter().map(|point| point.name).chain(hot::PASSES.iter().map(|pass| pass.name));
    let width = names.map(str::len).max().unwrap_or(0);
    print(&lines(Stage::StepTree, &pipeline.steptree, width))?;
    print(&lines(Stage::JoinIr, &pipeline.joinir, width))?;
    print(&lines(Stage::Mir, &pipeline.mir, width))?;
    let hot = &pipeline.hot;
    if hot.inlines {
        print(&line(hot::INLINING.0, "hot", Necessity::Optimization, hot::INLINING.1, width))?;
    }
    for pass in hot::PASSES.iter().filter(|pass| hot.passes.iter().any(|kept| kept.name == pass.name)) {
        print(&line(pass.name, "hot", pass.necessity, pass.about, width))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn lines<F>(stage: Stage, passes: &[&Pass<F>], width: usize) -> String {
    passes.iter().map(|pass| line(pass.name, stage.into(), pass.necessity, pass.about, width)).collect()
}

fn line(name: &str, stage: &str, necessity: Necessity, about: &str, width: usize) -> String {
    format!("{name:width$}  {stage:8}  {:12}  {about}\n", <&str>::from(necessity))
}
