//! The register VM.

mod code;
mod compile;
mod disassemble;
mod fast_paths;
mod frame;
mod general;
mod instr;
mod interpret;
mod plain_calls;
mod roots;
mod sampled;
mod state;

pub use disassemble::disassemble;
pub(super) use frame::Frame;
pub(super) use state::{Codes, Interpreter};

use crate::ir::mir::Module;

/// Compiles every function to bytecode, and gives the number of instructions.
pub fn compile_all(module: &Module) -> usize {
    let functions = module.functions.iter().flatten();
    functions.map(|function| compile::compile(function, false).instrs.len()).sum()
}
