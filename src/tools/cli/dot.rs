//! `hakorune dot FILE`

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    process::ExitCode,
};

use clap::Args;

use super::{
    Failure, Outcome, Session,
    output::{self, Output},
    print,
    subject::{Subject, runs_in},
};
use crate::{
    base::{diagnostic::Diagnostic, listing::LineNumbers, source::Span},
    middle::context::Context,
    pipeline::{Ir, Stage},
    tools::views::{
        self,
        graph::{Graph, View},
        graphviz,
        selection::Points,
        text::IrPrinter,
    },
};

#[derive(Args)]
pub struct Dot {
    #[command(flatten)]
    subject: Subject,
    /// What to draw
    #[arg(long, value_enum, default_value_t = View::Cfg)]
    view: View,
    /// Draw the IR after this pass, not after the last; `PASS:2` is its second run
    #[arg(long, value_name = "PASS")]
    after: Option<String>,
    /// Write a .dot file, or have Graphviz draw an .svg, .png or .pdf file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Dot {
    pub fn run(self, session: &mut Session) -> Outcome {
        let Some(path) = &self.output else {
            return print(&self.text(session)?).map(|()| ExitCode::SUCCESS);
        };
        let format = picture_format(path)?;
        let text = self.text(session)?;
        let contents = match format {
            Some(format) => graphviz::render(&text, &format)?,
            None => text.into_bytes(),
        };
        output::write(path, &contents, Output::Document, &session.compiler.sources)?;
        Ok(ExitCode::SUCCESS)
    }

    fn text(&self, session: &mut Session) -> Outcome<String> {
        let points = Points::of(&session.compiler.pipeline);
        let stage = if self.view == View::Joinir { Stage::JoinIr } else { Stage::Mir };
        let chosen = match &self.after {
            Some(pass) => runs_in(&points, pass, Some(stage))?[0],
            None => points.end_of(stage),
        };
        let (mut graphs, mut printer) = (BTreeMap::new(), IrPrinter::default());
        let mut observe = |point, ir: Ir, cx: &Context| {
            if point == chosen && self.subject.shows(&cx.declarations.functions[ir.id()]) {
                graphs.extend(Graph::of(ir, self.view, &mut printer, cx).map(|graph| (ir.id(), graph)));
            }
        };
        session.compiler.rules.describe = true;
        self.subject.compile(session, Some(&mut observe))?;
        self.subject.require_found(!graphs.is_empty())?;
        let graphs: Vec<Graph> = graphs.into_values().collect();
        Ok(views::dot::Dot { graphs: &graphs, numbers: LineNumbers::From(&session.compiler.sources) }
            .to_string())
    }
}

/// `None` for DOT itself.
fn picture_format(path: &Path) -> Outcome<Option<String>> {
    match path.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
        None | Some("dot" | "gv") => Ok(None),
        Some(format @ ("svg" | "png" | "pdf")) => Ok(Some(format.into())),
        Some(other) => {
            let error = Diagnostic::error(Span::NONE, format!("cannot draw a .{other} file"));
            Err(Failure::Usage(error.with_help("the name must end in .dot, .svg, .png or .pdf")))
        }
    }
}
