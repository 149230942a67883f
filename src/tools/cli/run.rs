//! `hakorune [run] FILE [ARGS]` and `hakorune [run] -e CODE [ARGS]`

use std::{
    ffi::{OsStr, OsString},
    mem::ManuallyDrop,
    path::{Path, PathBuf},
    process::ExitCode,
};

use clap::Args;

use super::{Failure, Outcome, Session, options::Backend, print, session::print_error};
use crate::{
    base::{diagnostic::Diagnostic, listing::LineNumbers, source::Span},
    engine::{self, Ending, Plan, eval},
    ir::{mir, steptree::Program},
    pipeline::driver::Roots,
    runtime,
    tools::views::hot_code,
};

#[derive(Args)]
pub struct Run {
    /// The program's entry file, or `-` for stdin
    #[arg(required_unless_present = "code")]
    file: Option<PathBuf>,
    /// Run this code instead of a file; if repeated, each is one line
    #[arg(short = 'e', value_name = "CODE", allow_hyphen_values = true, conflicts_with = "file")]
    code: Vec<OsString>,
    /// What `main` receives. The `--` is needed only before an option, and not even then after a `#!` script
    #[arg(last = true)]
    args: Vec<OsString>,
}

impl Run {
    pub fn run(self, session: &mut Session) -> Outcome {
        if self.file.is_none() {
            let code = self.code.join(OsStr::new("\n"));
            session.compiler.sources.file_system.replace_stdin(code.into_encoded_bytes());
        }
        let file = self.file.as_deref().unwrap_or(Path::new("-"));
        session.use_rules_for(Some(file))?;
        let program = session.compiler.load(file)?;
        if session.options.dump_mir {
            let module = session.compiler.compile(program, Roots::All, None)?;
            print(&mir::print::module(&module, LineNumbers::From(&session.compiler.sources)))?;
            return Ok(ExitCode::SUCCESS);
        }
        let ending = if session.options.backend == Backend::Eval {
            eval::run(&program, runtime_options(&self.args, session.options.gc_stress)?)
        } else {
            self.compile_and_run(program, session)?
        };
        Ok(ExitCode::from(ending.exit_code?))
    }

    fn compile_and_run(&self, mut program: Program, session: &mut Session) -> Outcome<Ending> {
        let options = runtime_options(&self.args, session.options.gc_stress);
        if let Some(least_size) = session.options.tiering().quick_start_size() {
            session.show_warnings();
            match session.compiler.start_quickly(program, least_size) {
                Ok(started) => {
                    return with_plan(session, |plan| Ok(engine::run_quickly(started, options?, plan)));
                }
                Err(returned) => program = *returned,
            }
        }
        let module = ManuallyDrop::new(session.compiler.compile(program, Roots::Entry, None)?);
        session.require_sound_rules()?;
        session.show_warnings();
        execute(&module, options?, session)
    }
}

/// Runs the module on the back end that the command line chose.
pub fn execute(module: &mir::Module, options: runtime::Options, session: &Session) -> Outcome<Ending> {
    with_plan(session, |plan| Ok(engine::run(module, options, plan)))
}

fn with_plan(session: &Session, run: impl FnOnce(Plan) -> Outcome<Ending>) -> Outcome<Ending> {
    if session.options.perf_map {
        engine::start_perf_map().map_err(|error| Diagnostic::error(Span::NONE, error.to_string()))?;
    }
    let (compiler, tiering) = (&session.compiler, session.options.tiering());
    let show = |module: &mir::Module, function: &mir::Function, start| {
        print_error(&hot_code::text(module, function, start, &compiler.sources))
    };
    let mut hot_passes = compiler.pipeline.hot.clone();
    hot_passes.verifies |= session.options.verify;
    run(Plan { tiering, hot_passes, watcher: if session.options.trace_native { Some(&show) } else { None } })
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
