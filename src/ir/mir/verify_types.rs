//! Checks the promises about types that back ends rely on. The function's form is already verified.

use super::{Function, Module, Terminator, verify::Violation};
use crate::ir::{
    cfg::BlockId,
    op::{Inst, Kind, Op, Operand, ValueId},
    types::Type,
};

fn violation(block: BlockId, value: Option<ValueId>, message: &str) -> Result<(), Violation> {
    Err(Violation { message: message.into(), block: Some(block), value })
}

pub(super) fn verify_types(function: &Function) -> Result<(), Violation> {
    let covers = |ty: Type, operand: Operand| ty.covers(function.type_of(operand));
    for (id, block) in function.block_ids().zip(&function.blocks) {
        for phi in &block.phis {
            if !phi.inputs.iter().all(|&(_, input)| covers(function.values[phi.dest].ty, input)) {
                return violation(id, Some(phi.dest), "the PHI's type does not cover its inputs");
            }
        }
        for inst in &block.insts {
            if !required_types(inst).iter().zip(&inst.args).all(|(&ty, &arg)| covers(ty, arg)) {
                return violation(
                    id,
                    Some(inst.dest),
                    "an operand is not proved to be of the kind it must be",
                );
            }
        }
        if matches!(block.terminator, Terminator::Return(result) if !covers(function.result, result)) {
            return violation(id, None, "the function's result type does not cover what it returns");
        }
    }
    Ok(())
}

fn required_types(inst: &Inst) -> &'static [Type] {
    match inst.op {
        Op::GetSlot(_) | Op::SetSlot(_) | Op::IsAlive => const { &[Type::of(Kind::Instance)] },
        Op::GetElement => const { &[Type::of(Kind::Array), Type::INT] },
        Op::CharAt | Op::CharCode => &[Type::STR, Type::INT],
        _ => &[],
    }
}

/// Checks each direct call in the function against its callee.
pub fn verify_calls(function: &Function, module: &Module) -> Result<(), Violation> {
    for (id, block) in function.block_ids().zip(&function.blocks) {
        for inst in &block.insts {
            let Op::Call(callee) = inst.op else { continue };
            let Some(callee) = &module.functions[callee] else {
                return violation(id, Some(inst.dest), "the callee has no body");
            };
            let mut pairs = callee.parameters.iter().zip(&inst.args);
            if !pairs.all(|(&parameter, &arg)| callee.values[parameter].ty.covers(function.type_of(arg))) {
                return violation(id, Some(inst.dest), "a parameter's type does not cover the argument");
            }
            if !function.values[inst.dest].ty.covers(callee.result) {
                return violation(id, Some(inst.dest), "the call's type does not cover the callee's result");
            }
            if !callee.effects.is_within(function.effects) {
                return violation(id, Some(inst.dest), "the function's effects do not cover the callee's");
            }
        }
    }
    Ok(())
}
