//! `hakorune report FILE -o OUT.html`

use std::{path::PathBuf, process::ExitCode};

use clap::Args;

use super::{
    Outcome, Session,
    output::{self, Output},
    print,
    subject::Subject,
};
use crate::{
    middle::{context::Context, pass::Necessity},
    pipeline::Ir,
    tools::views::{self, selection::Points},
};

#[derive(Args)]
pub struct Report {
    #[command(flatten)]
    subject: Subject,
    /// Show the functions of imported files too
    #[arg(long)]
    imports: bool,
    /// Where to write the page [default: stdout]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Report {
    pub fn run(self, session: &mut Session) -> Outcome {
        let pipeline = &session.compiler.pipeline;
        let points = Points::of(pipeline);
        let optimizing =
            pipeline.mir.iter().skip_while(|pass| pass.necessity != Necessity::Optimization).count();
        let mut report =
            views::report::Report::new(&points, points.all()[points.all().len() - 1 - optimizing]);
        let title = self.subject.file.display().to_string();
        let mut observe = |point, ir: Ir, cx: &Context| {
            let signature = &cx.declarations.functions[ir.id()];
            let is_imported = || cx.sources.locate(signature.span).is_some_and(|at| at.file.name != title);
            if !self.imports && self.subject.functions().is_all() && is_imported() {
                report.omits_imports = true;
            } else if self.subject.shows(signature) {
                report.observe(point, ir, cx);
            }
        };
        session.compiler.rules.describe = true;
        self.subject.compile(session, Some(&mut observe))?;
        self.subject.require_found(!report.is_empty())?;
        let page = report.page(&title, &session.compiler.sources).to_string();
        match &self.output {
            Some(path) => output::write(path, page.as_bytes(), Output::Document, &session.compiler.sources)?,
            None => print(&page)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
