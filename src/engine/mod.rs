//! What runs a program: the reference evaluator, the VM and native code.
//!
//! No runtime and no value leaves this layer. Its callers give a program, and get an [`Ending`].

pub mod eval;
mod machine;
mod native;
pub mod profile;
pub mod standalone;
#[cfg(test)]
mod tests;
pub mod vm;

use std::sync::Arc;

pub use machine::{Plan, Tiering, run, run_quickly};
pub use native::start_perf_map;

use crate::{
    base::diagnostic::Diagnostic,
    ir::declarations::Declarations,
    runtime::{Options, Runtime},
};

/// How a run ended.
pub struct Ending {
    pub exit_code: Result<u8, Diagnostic>,
    /// Both are empty unless [`Options::captures_output`] was set.
    pub stdout: String,
    pub stderr: String,
}

/// Gives `run` a runtime of its own.
///
/// # Safety
/// `run` keeps none of the runtime's values, and brings in none of another's.
unsafe fn with_runtime(
    declarations: Arc<Declarations>,
    options: Options,
    run: impl FnOnce(&mut Runtime) -> Result<u8, Diagnostic>,
) -> Ending {
    let ends_process = options.ends_process;
    // SAFETY: the caller's promise.
    let mut runtime = unsafe { Runtime::new(declarations, options) };
    let exit_code = run(&mut runtime);
    let (stdout, stderr) = runtime.take_output();
    if ends_process {
        std::mem::forget(runtime);
    }
    Ending { exit_code, stdout, stderr }
}
