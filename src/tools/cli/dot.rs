//! `hakorune dot FILE[:LINE]`

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

use clap::Args;

use super::{
    Failure, Outcome, Session,
    output::{self, Output},
    place::{self, Position},
    print,
    subject::{Subject, runs_in},
};
use crate::{
    base::{diagnostic::Diagnostic, source::Span},
    front::{load::Loaded, modules::FileId},
    middle::context::Context,
    pipeline::{Ir, Stage},
    tools::views::{
        self,
        drawing::{Drawing, View},
        graphviz, narrowing,
        outline::Quotes,
        selection::Points,
    },
};

#[derive(Args)]
#[command(mut_arg("file", |file| {
    file.value_name("FILE[:LINE]").help("The program's entry file; with a line, only the loop there is drawn")
}))]
pub struct Dot {
    #[command(flatten)]
    subject: Subject,
    /// What to draw
    #[arg(long, value_enum, default_value_t = View::Cfg)]
    view: View,
    /// Draw the IR after this pass; `PASS:2` is its second run
    #[arg(long, value_name = "PASS")]
    after: Option<String>,
    /// Write a .dot file, or have Graphviz draw an .svg, .png or .pdf file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Dot {
    pub fn run(mut self, session: &mut Session) -> Outcome {
        let format = self.output.as_deref().map_or(Ok(None), picture_format)?;
        let position = self.take_position();
        let text = self.text(position, session)?;
        // Graphviz may take long over a picture that the warning advises against.
        session.show_warnings();
        let Some(path) = &self.output else { return print(&text).map(|()| ExitCode::SUCCESS) };
        let contents = match format {
            Some(format) => graphviz::render(&text, &format)?,
            None => text.into_bytes(),
        };
        output::write(path, &contents, Output::Document, &session.compiler.sources)?;
        Ok(ExitCode::SUCCESS)
    }

    /// Takes `:LINE` off the end of the file's name.
    fn take_position(&mut self) -> Option<Position> {
        let (file, position) = place::split(self.subject.file.to_str()?);
        self.subject.file = file.into();
        position
    }

    fn text(&self, position: Option<Position>, session: &mut Session) -> Outcome<String> {
        let (points, stage) = (Points::of(&session.compiler.pipeline), self.view.stage());
        let after = self.after.as_ref().map(|pass| runs_in(&points, pass, Some(stage))).transpose()?;
        let Loaded { program, modules } = self.subject.load(session)?;
        let (tree, file) = (&modules[FileId::ENTRY].tree, self.subject.file.display().to_string());
        let chosen =
            position.map(|_| place::loop_at(&file, position, tree, &session.compiler.sources)).transpose()?;
        let only = chosen.map(|node| node.first_token());

        let quotes = Quotes::of(&modules);
        let mut drawing = Drawing::new(&points, &quotes, self.view, after.map(|runs| runs[0]), only);
        let mut observe = |point, ir: Ir, cx: &Context| {
            let signature = &cx.declarations.functions[ir.id()];
            // Glue has no source to outline.
            if self.subject.shows(signature) && !(signature.is_glue && self.view == View::Outline) {
                drawing.observe(point, ir, cx);
            }
        };
        (session.compiler.rules.describe, session.compiler.rules.skips_nearest) = (true, true);
        if stage != Stage::Mir {
            session.compiler.pipeline.mir.clear();
        }
        self.subject.compile_loaded(program, session, Some(&mut observe))?;
        let mut picture = drawing.finish();
        if let Some(span) = only.filter(|_| picture.graphs.is_empty()) {
            return Err(self.missing_loop(span).into());
        }
        self.subject.require_found(!picture.graphs.is_empty())?;

        let sources = &session.compiler.sources;
        if let Some(advice) = narrowing::advice(&picture, only, sources) {
            picture.legend.extend(advice.help.iter().map(|help| format!("Too large? {help}.")));
            session.compiler.warnings.push(advice);
        }
        Ok(views::dot::Dot { legend: &picture.legend, graphs: &picture.graphs, sources }.to_string())
    }

    fn missing_loop(&self, span: Span) -> Diagnostic {
        let causes = [
            (self.after.is_some(), "a rule or a pass may have replaced it; leave out `--after`"),
            (!self.subject.functions().is_all(), "it may be in another function; leave out `--function`"),
            (self.subject.as_run, "no run may reach its function; leave out `--as-run`"),
        ];
        let error = Diagnostic::error(span, "this loop is not in the code that was chosen");
        causes
            .into_iter()
            .filter(|&(applies, _)| applies)
            .fold(error, |error, (_, help)| error.with_help(help))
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
