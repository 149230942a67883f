//! `hakorune build FILE -o EXE`, and what such an executable does when it starts.

use std::{ffi::OsString, io, mem::ManuallyDrop, path::PathBuf, process::ExitCode};

use clap::Args;

use super::{
    Failure, Outcome, Session,
    output::{self, Output},
    run::runtime_options,
};
use crate::{
    base::{
        diagnostic::{Diagnostic, Format},
        source::{SourceMap, Span},
    },
    engine::{self, Plan, Tiering, standalone},
    front::warnings::Warnings,
    ir::mir::Module,
    pipeline::{driver::Roots, hot::HotPasses},
};

#[derive(Args)]
pub struct Build {
    /// The program's entry file
    file: PathBuf,
    /// The executable to write
    #[arg(short, long, value_name = "EXE")]
    output: PathBuf,
}

impl Build {
    pub fn run(self, session: &mut Session) -> Outcome {
        session.use_rules_for(Some(&self.file))?;
        let program = session.compiler.load_and_warn(&self.file, Warnings::LostImports)?;
        let module = session.compiler.compile(program, Roots::Entry, None)?;
        session.require_sound_rules()?;
        let executable = standalone::executable(&module, &session.compiler.sources)
            .map_err(|error| Diagnostic::error(Span::NONE, format!("cannot copy the runtime: {error}")))?;
        output::write(&self.output, &executable, Output::Executable, &session.compiler.sources)?;
        Ok(ExitCode::SUCCESS)
    }
}

/// Every argument is the program's.
pub fn run_attached(attached: io::Result<(Module, SourceMap)>) -> ExitCode {
    let (module, sources) = match attached {
        Ok((module, sources)) => (ManuallyDrop::new(module), sources),
        Err(error) => {
            let error =
                Diagnostic::error(Span::NONE, format!("cannot read the program in this executable: {error}"));
            return Failure::from(error).report(&SourceMap::default(), Format::Human);
        }
    };
    let args: Vec<OsString> = std::env::args_os().skip(1).collect();
    let plan =
        Plan { tiering: Tiering::Auto, hot_passes: HotPasses::standard(Default::default()), watcher: None };
    let outcome =
        runtime_options(&args, false).and_then(|options| Ok(engine::run(&module, options, plan).exit_code?));
    outcome.map_or_else(|failure| failure.report(&sources, Format::Human), ExitCode::from)
}
