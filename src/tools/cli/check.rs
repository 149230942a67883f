//! `hakorune check FILE…`

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

use clap::Args;

use super::{Outcome, Session};
use crate::{
    engine::vm,
    front::warnings::Warnings,
    ir::mir,
    pipeline::{Verification, driver::Roots},
};

#[derive(Args)]
pub struct Check {
    /// Each is checked as a program of its own, with the files that it imports
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

impl Check {
    pub fn run(self, session: &mut Session) -> Outcome {
        if session.compiler.verification == Verification::Never {
            session.compiler.verification = Verification::AtEnd;
        }
        let (mut code, mut last) = (ExitCode::SUCCESS, None);
        for file in &self.files {
            match check(file, session) {
                Ok(module) => last = Some(module),
                Err(failure) => code = session.report(failure),
            }
            session.show_warnings();
        }
        std::mem::forget(last);
        Ok(code)
    }
}

fn check(file: &Path, session: &mut Session) -> Outcome<mir::Module> {
    let program = session.compiler.load_and_warn(file, Warnings::All)?;
    let module = session.compiler.compile(program, Roots::All, None)?;
    session.compiler.timed("bytecode", |_| vm::compile_all(&module));
    Ok(module)
}
