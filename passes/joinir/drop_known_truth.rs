//! `%t = truth %is_ch_match; if %t …` becomes `if %is_ch_match …`, where the variable is always a Bool.

use index_vec::{IndexVec, index_vec};

use crate::{
    ir::{
        joinir::{Function, bools::bool_values},
        op::{Op, Operand, ValueId},
    },
    middle::context::Context,
};

pub fn run(function: &mut Function, _: &mut Context) {
    if !function.joins.iter().flat_map(|join| &join.insts).any(|inst| inst.op == Op::Truth) {
        return;
    }
    let is_bool = bool_values(function);
    let mut replacements: IndexVec<ValueId, _> = index_vec![None; is_bool.len()];
    for join in &mut function.joins {
        join.insts.retain(|inst| {
            if let (Op::Truth, &[Operand::Value(tested)]) = (inst.op, inst.args.as_slice())
                && is_bool[tested]
            {
                replacements[inst.dest] = replacements[tested].or(Some(tested));
            }
            replacements[inst.dest].is_none()
        });
        join.for_each_operand_mut(|operand| {
            if let Some(tested) = operand.as_value().and_then(|value| replacements[value]) {
                *operand = tested.into();
            }
        });
    }
}
