//! `hakorune [run] FILE [-- ARGS]`

use std::{ffi::OsString, mem::ManuallyDrop, path::PathBuf, process::ExitCode, sync::Arc};

use clap::Args;

use super::{Outcome, Session, options::Backend, print};
use crate::{
    declarations::Declarations,
    driver::Roots,
    eval::Evaluator,
    listing::LineNumbers,
    mir,
    runtime::{self, Runtime},
    vm,
};

#[derive(Args)]
pub struct Run {
    /// The program's entry file
    file: PathBuf,
    /// What `main` receives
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
                start_runtime(Arc::new(program.declarations.clone()), &self.args, session.options.gc_stress);
            let mut evaluator = Evaluator::new(&program, &mut runtime);
            let outcome = evaluator.run();
            runtime::finish(&mut evaluator, outcome)
        } else {
            let module = ManuallyDrop::new(session.compiler.compile(program, Roots::Entry, None)?);
            session.show_warnings();
            vm::run(
                &module,
                &mut start_runtime(module.declarations.clone(), &self.args, session.options.gc_stress),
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
) -> ManuallyDrop<Runtime> {
    let arguments = args.iter().map(|argument| argument.to_string_lossy().into_owned()).collect();
    let options = runtime::Options { arguments, captures_output: false, gc_stress };
    ManuallyDrop::new(Runtime::new(declarations, options))
}
