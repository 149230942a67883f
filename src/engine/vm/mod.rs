//! The register VM, and the machine that it shares with native code.

mod code;
mod compile;
mod disassemble;
mod fast_paths;
mod frame;
mod general;
mod instr;
mod interpret;
mod machine;
mod roots;
mod segments;
mod tiering;

pub use disassemble::disassemble;
pub use machine::Machine;
pub use segments::stacks_are_segmented;
pub use tiering::Tiering;

use crate::{
    base::diagnostic::Diagnostic,
    ir::mir::Module,
    runtime::{self, Engine, Runtime, Value},
};

/// Runs the program's entry, and gives its exit code. A function is compiled when it is first called.
pub fn run(module: &Module, runtime: &mut Runtime, tiering: Tiering) -> Result<u8, Diagnostic> {
    let mut machine = Machine::new(module, runtime, tiering);
    let outcome = match module.declarations.entry {
        Some(entry) => machine.call(entry, &[]),
        None => Ok(Value::NULL),
    };
    runtime::finish(&mut machine, outcome)
}

/// Compiles every function to bytecode, and gives the number of instructions.
pub fn compile_all(module: &Module) -> usize {
    let functions = module.functions.iter().flatten();
    functions.map(|function| compile::compile(function, false).instrs.len()).sum()
}
