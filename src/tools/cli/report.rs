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
    base::source::SourceMap,
    ir::declarations::Signature,
    middle::context::Context,
    pipeline::{Ir, Point},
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
        let points = Points::of(&session.compiler.pipeline);
        let program = self.subject.load(session)?.program;
        let written = program.declarations.functions.iter().filter(|signature| !signature.is_glue);
        let (imported, own): (Vec<_>, Vec<_>) =
            written.partition(|signature| self.leaves_out(signature, &session.compiler.sources));
        let (imported, own, mut compiled) = (imported.len(), own.len(), 0);
        let has_entry = program.declarations.entry.is_some();

        let mut report = views::report::Report::new(&points);
        let mut observe = |point: Point, ir: Ir, cx: &Context| {
            let signature = &cx.declarations.functions[ir.id()];
            let is_shown = self.subject.shows(signature) && !self.leaves_out(signature, cx.sources);
            compiled += usize::from(is_shown && point.index == 0 && !signature.is_glue);
            report.observe(point, ir, cx, is_shown);
        };
        session.compiler.rules.describe = true;
        self.subject.compile_loaded(program, session, Some(&mut observe))?;
        self.subject.require_found(!report.is_empty())?;

        let unreached = if self.subject.functions().is_all() { own - compiled } else { 0 };
        let omissions = omissions(own, imported, unreached, has_entry);
        let page = report.page(&self.title(&session.compiler.sources), &omissions, &session.compiler.sources);
        match &self.output {
            Some(path) => output::write(path, page.as_bytes(), Output::Document, &session.compiler.sources)?,
            None => print(&page)?,
        }
        Ok(ExitCode::SUCCESS)
    }

    fn title(&self, sources: &SourceMap) -> String {
        sources.file_system.name_of(&self.subject.file)
    }

    /// Whether the function is left out for being imported.
    fn leaves_out(&self, signature: &Signature, sources: &SourceMap) -> bool {
        let is_imported =
            || sources.locate(signature.span).is_some_and(|at| at.file.name != self.title(sources));
        !self.imports && self.subject.functions().is_all() && is_imported()
    }
}

/// Says which functions the page lacks, and how to get them. `own` counts those that it could have.
fn omissions(own: usize, imported: usize, unreached: usize, has_entry: bool) -> Vec<String> {
    let omissions = [
        (own == 0, "The file has no function and no statement.".into()),
        (imported > 0, format!("Imported functions left out: {imported}. `--imports` adds them.")),
        (
            unreached > 0 && !has_entry,
            "The file has no `main` and no statement, so a run reaches nothing.".into(),
        ),
        (
            unreached > 0,
            format!("Functions that no run reaches: {unreached}. Leave out `--as-run` to see them."),
        ),
    ];
    omissions.into_iter().filter_map(|(applies, text)| applies.then_some(text)).collect()
}
