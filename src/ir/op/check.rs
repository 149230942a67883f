//! What every IR's verifier asks of an operation.

use super::{Op, spelling::Immediate};
use crate::ir::declarations::Declarations;

impl Op {
    /// Checks that what the operation names exists, and that it takes `count` operands.
    pub fn check_operands(self, count: usize, declarations: &Declarations) -> Result<(), String> {
        let spelling = self.spelling();
        let is_declared = |immediate: &Immediate| match *immediate {
            Immediate::Function(id) => id.index() < declarations.functions.len(),
            Immediate::Box(id) => id.index() < declarations.boxes.len(),
            _ => true,
        };
        if !spelling.immediates.iter().all(is_declared) {
            return Err(format!("`{}` names something that is not declared", spelling.mnemonic));
        }
        let fits = match self {
            Op::Call(callee) => count == declarations.functions[callee].parameter_count as usize,
            Op::Assemble(of) => count <= declarations.boxes[of].fields.len(),
            Op::NewMap => count.is_multiple_of(2),
            _ => spelling.operands.contains(&count),
        };
        let plural = if count == 1 { "" } else { "s" };
        if fits {
            Ok(())
        } else {
            Err(format!("`{}` cannot take {count} operand{plural}", spelling.mnemonic))
        }
    }
}
