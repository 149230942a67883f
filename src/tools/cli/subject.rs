//! The arguments that `dump`, `dot` and `report` share.

use std::path::PathBuf;

use clap::Args;

use super::{Failure, Outcome, Session};
use crate::{
    base::{diagnostic::Diagnostic, source::Span},
    front::load::{Loaded, load_program},
    ir::{declarations::Signature, mir, steptree::Program},
    pipeline::{Observer, Point, Stage, driver::Roots},
    tools::views::selection::{Functions, Points},
};

#[derive(Args)]
pub struct Subject {
    /// The program's entry file
    pub file: PathBuf,
    /// Show only this function, as `Box.method` or `method`; may be repeated
    #[arg(long, value_name = "NAME")]
    function: Vec<String>,
    /// Compile just as a run does: only what it can reach, for the arguments that it passes
    #[arg(long)]
    pub as_run: bool,
}

impl Subject {
    pub fn functions(&self) -> Functions<'_> {
        Functions(&self.function)
    }

    /// Pictures leave out the compiler's own glue, unless it is named or may have the program inlined in it.
    pub fn shows(&self, signature: &Signature) -> bool {
        self.functions().has(signature.name)
            && (!signature.is_glue || self.as_run || !self.function.is_empty())
    }

    pub fn compile(&self, session: &mut Session, observer: Option<Observer>) -> Outcome<mir::Module> {
        let program = self.load(session)?.program;
        self.compile_loaded(program, session, observer)
    }

    pub fn load(&self, session: &mut Session) -> Outcome<Loaded> {
        session.use_rules_for(Some(&self.file))?;
        Ok(session.compiler.timed("load", |sources| load_program(&self.file, sources))?)
    }

    pub fn compile_loaded(
        &self,
        program: Program,
        session: &mut Session,
        observer: Option<Observer>,
    ) -> Outcome<mir::Module> {
        let roots = if self.as_run { Roots::Entry } else { Roots::All };
        let module = session.compiler.compile(program, roots, observer)?;
        self.functions().check(&module.declarations).map_err(Failure::Usage)?;
        Ok(module)
    }

    /// Fails if functions were named and nothing of them was found.
    pub fn require_found(&self, is_found: bool) -> Outcome<()> {
        if is_found || self.function.is_empty() {
            return Ok(());
        }
        let message = format!("`{}` has no code at that point", self.function.join("`, `"));
        let help = "a function that nothing calls, or that is inlined everywhere, is removed; `-O0` keeps it";
        Err(Diagnostic::error(Span::NONE, message).with_help(help).into())
    }
}

/// The runs of the pass that `--after` or `--before` names, which must work on `stage` if one is given.
pub fn runs_in(points: &Points, pass: &str, stage: Option<Stage>) -> Outcome<Vec<Point>> {
    let runs = points.runs_of(pass).map_err(Failure::Usage)?;
    match stage {
        Some(stage) if stage != runs[0].stage => {
            let [found, wanted]: [&str; 2] = [runs[0].stage.into(), stage.into()];
            Err(Failure::Usage(Diagnostic::error(
                Span::NONE,
                format!("`{pass}` gives {found}, not {wanted}"),
            )))
        }
        _ => Ok(runs),
    }
}
