//! The register VM.

mod code;
mod compile;
mod disassemble;
mod fast_paths;
mod feedback;
mod frame;
mod general;
mod instr;
mod interpret;
mod plain_calls;
mod roots;
mod sampled;
mod state;

pub(super) use self::{code::Code, frame::Frame, state::Interpreter};
use super::machine::{Tiering, VersionId};
use crate::ir::mir::Module;
pub use disassemble::disassemble;

/// Compiles every function to bytecode, and gives the number of instructions.
pub fn compile_all(module: &Module) -> usize {
    let functions = module.functions.iter().flatten();
    functions
        .map(|function| {
            compile::compile(function, &module.declarations, VersionId::first_of(function.id), Tiering::Vm)
                .instrs
                .len()
        })
        .sum()
}
