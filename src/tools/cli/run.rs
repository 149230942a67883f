//! `hakorune [run] FILE [ARGS]`

use std::{ffi::OsString, mem::ManuallyDrop, path::PathBuf, process::ExitCode};

use clap::Args;

use super::{Failure, Outcome, Session, options::Backend, print};
use crate::{
    base::{diagnostic::Diagnostic, listing::LineNumbers, source::Span},
    engine::{self, Ending, eval},
    ir::mir,
    pipeline::driver::Roots,
    runtime,
};

#[derive(Args)]
pub struct Run {
    /// The program's entry file
    file: PathBuf,
    /// What `main` receives. The `--` is needed only before an option, and not even then after a `#!` script
    #[arg(last = true)]
    args: Vec<OsString>,
}

impl Run {
    pub fn run(self, session: &mut Session) -> Outcome {
        session.use_rules_for(Some(&self.file))?;
        let program = session.compiler.load(&self.file)?;
        if session.options.dump_mir {
            let module = session.compiler.compile(program, Roots::All, None)?;
            print(&mir::print::module(&module, LineNumbers::From(&session.compiler.sources)))?;
            return Ok(ExitCode::SUCCESS);
        }
        let ending = if session.options.backend == Backend::Eval {
            eval::run(&program, runtime_options(&self.args, session.options.gc_stress)?)
        } else {
            let module = ManuallyDrop::new(session.compiler.compile(program, Roots::Entry, None)?);
            session.require_sound_rules()?;
            session.show_warnings();
            let options = runtime_options(&self.args, session.options.gc_stress)?;
            execute(&module, options, session)?
        };
        Ok(ExitCode::from(ending.exit_code?))
    }
}

/// Runs the module on the back end that the command line chose.
pub fn execute(module: &mir::Module, options: runtime::Options, session: &Session) -> Outcome<Ending> {
    if session.options.perf_map {
        engine::start_perf_map().map_err(|error| Diagnostic::error(Span::NONE, error.to_string()))?;
    }
    Ok(engine::run(module, options, session.options.tiering()))
}

/// For a program with which the process ends.
pub fn runtime_options(args: &[OsString], gc_stress: bool) -> Outcome<runtime::Options> {
    let text_of = |(index, argument): (usize, &OsString)| {
        argument.to_str().map(str::to_owned).ok_or_else(|| {
            let message = format!("the program's argument {} is not valid UTF-8: {argument:?}", index + 1);
            Failure::Usage(Diagnostic::error(Span::NONE, message))
        })
    };
    let arguments = args.iter().enumerate().map(text_of).collect::<Outcome<_>>()?;
    Ok(runtime::Options { arguments, captures_output: false, gc_stress, ends_process: true })
}
