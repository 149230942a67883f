//! `hakorune [run] FILE [ARGS]`

use std::{ffi::OsString, mem::ManuallyDrop, path::PathBuf, process::ExitCode, sync::Arc};

use clap::Args;

use super::{Failure, Outcome, Session, options::Backend, print};
use crate::{
    base::{diagnostic::Diagnostic, listing::LineNumbers, source::Span},
    engine::{eval::Evaluator, vm},
    ir::{declarations::Declarations, mir},
    pipeline::driver::Roots,
    runtime::{self, Runtime},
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
        let program = session.compiler.load(&self.file)?;
        if session.options.dump_mir {
            let module = session.compiler.compile(program, Roots::All, None)?;
            print(&mir::print::module(&module, LineNumbers::From(&session.compiler.sources)))?;
            return Ok(ExitCode::SUCCESS);
        }
        let code = if session.options.backend == Backend::Eval {
            let mut runtime =
                start_runtime(Arc::new(program.declarations.clone()), &self.args, session.options.gc_stress)?;
            let mut evaluator = Evaluator::new(&program, &mut runtime);
            let outcome = evaluator.run();
            runtime::finish(&mut evaluator, outcome)
        } else {
            let module = ManuallyDrop::new(session.compiler.compile(program, Roots::Entry, None)?);
            session.show_warnings();
            vm::run(
                &module,
                &mut *start_runtime(module.declarations.clone(), &self.args, session.options.gc_stress)?,
                session.options.tiering(),
            )
        };
        Ok(ExitCode::from(code?))
    }
}

/// The heap is never freed, since the process ends with the program.
pub fn start_runtime(
    declarations: Arc<Declarations>,
    args: &[OsString],
    gc_stress: bool,
) -> Outcome<ManuallyDrop<Runtime>> {
    let text_of = |(index, argument): (usize, &OsString)| {
        argument.to_str().map(str::to_owned).ok_or_else(|| {
            let message = format!("the program's argument {} is not valid UTF-8: {argument:?}", index + 1);
            Failure::Usage(Diagnostic::error(Span::NONE, message))
        })
    };
    let arguments = args.iter().enumerate().map(text_of).collect::<Outcome<_>>()?;
    let options = runtime::Options { arguments, captures_output: false, gc_stress };
    Ok(ManuallyDrop::new(Runtime::new(declarations, options)))
}
