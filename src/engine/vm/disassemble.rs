//! Bytecode as text.

use std::fmt::Write;

use super::{compile::compile, instr::Instr};
use crate::{
    engine::machine::{Tiering, VersionId},
    ir::{declarations::FunctionId, mir::Module, op::Op},
};

/// Empty for a function that is not in the module.
pub fn disassemble(module: &Module, id: FunctionId) -> String {
    let Some(function) = &module.functions[id] else { return String::new() };
    let declarations = &module.declarations;
    let code = compile(function, &module.declarations, VersionId::first_of(id), Tiering::Vm);
    let mut text = format!("function {} ({} registers)\n", declarations.functions[id].name, code.frame_size);
    for (index, (&instr, origin)) in code.instrs.iter().zip(&code.origins).enumerate() {
        let show = |&src| match code.constant(src).and_then(|constant| constant.to_literal()) {
            Some(literal) => literal.to_string(),
            None => format!("{src:?}"),
        };
        let mut line = format!("{instr:?}").replace(" { ", " ").replace(" }", "");
        let has_hidden_operands =
            line.contains("args:") || code.args(origin).iter().any(|src| src.is_constant());
        if let Some(target) = { instr }.target_mut() {
            _ = write!(line, " ({})", target.index_from(index));
        }
        let operation = match origin.op {
            Op::Call(callee) => declarations.functions[callee].name.to_string(),
            Op::CallMethod(name, _) | Op::GetField(name) | Op::SetField(name) => format!(".{name}"),
            op if matches!(instr, Instr::General {}) => format!("{op:?}"),
            _ => String::new(),
        };
        if let (Instr::General {}, Some(dst)) = (instr, origin.dst) {
            _ = write!(line, " dst: {dst:?}");
        }
        if has_hidden_operands || !operation.is_empty() {
            let operands: Vec<String> = code.args(origin).iter().map(show).collect();
            line = format!("{line:<56} ; {operation}({})", operands.join(", "));
        }
        _ = writeln!(text, "{index:>5}  {line}");
    }
    text
}
