//! `hakorune passes`

use std::process::ExitCode;

use super::{Outcome, Session, print};
use crate::{middle::pass::Pass, pipeline::Stage};

pub fn run(session: &mut Session) -> Outcome {
    let pipeline = &session.compiler.pipeline;
    let width = pipeline.points().iter().map(|point| point.name.len()).max().unwrap_or(0);
    print(&lines(Stage::StepTree, &pipeline.steptree, width))?;
    print(&lines(Stage::JoinIr, &pipeline.joinir, width))?;
    print(&lines(Stage::Mir, &pipeline.mir, width))?;
    Ok(ExitCode::SUCCESS)
}

fn lines<F>(stage: Stage, passes: &[&Pass<F>], width: usize) -> String {
    let line = |pass: &&Pass<F>| {
        let (stage, necessity) = (<&str>::from(stage), <&str>::from(pass.necessity));
        format!("{:width$}  {stage:8}  {necessity:12}  {}\n", pass.name, pass.about)
    };
    passes.iter().map(line).collect()
}
