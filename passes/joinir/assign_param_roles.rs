//! `loop_step(i, sum, more)` becomes `loop_step(i: LoopParam, sum: Carrier, more: Condition)`, and the
//! `k_exit(sum)` that leads to `return sum` becomes `k_exit(sum: ExprResult)`.
//!
//! Roles make dumps easier to read. They do not affect the generated code.

use index_vec::{IndexVec, index_vec};

use crate::{
    ir::{
        joinir::{Function, Join, JoinKind, ParamRole, Tail, bools::bool_values},
        op::{Operand, ValueId},
    },
    middle::context::Context,
};

pub fn run(function: &mut Function, _: &mut Context) {
    if function.loops.is_empty() {
        return;
    }
    let (is_bool, is_returned) = (bool_values(function), returned_values(function));
    let mut is_stepped: IndexVec<ValueId, _> = index_vec![false; is_bool.len()];
    for (id, join) in function.join_ids().zip(&function.joins) {
        let latches = join.tail.calls().filter(|call| call.target <= id);
        for (parameter, argument) in latches.flat_map(|call| function.bindings(call)) {
            is_stepped[parameter] |= argument != parameter.into();
        }
    }

    let mut is_tested: IndexVec<ValueId, _> = index_vec![false; is_bool.len()];
    for join in &mut function.joins {
        if join.kind == JoinKind::LoopStep {
            mark_tested(join, &mut is_tested);
        }
        let mut is_first = true;
        for parameter in &mut join.parameters {
            let value = parameter.value;
            parameter.role = match join.kind {
                JoinKind::KExit if is_returned[value] && std::mem::take(&mut is_first) => {
                    ParamRole::ExprResult
                }
                JoinKind::LoopStep | JoinKind::KExit if is_bool[value] => ParamRole::Condition,
                _ if is_tested[value] && is_stepped[value] && std::mem::take(&mut is_first) => {
                    ParamRole::LoopParam
                }
                _ => ParamRole::Carrier,
            };
        }
    }
}

/// Marks what the header's branch depends on.
fn mark_tested(header: &Join, is_tested: &mut IndexVec<ValueId, bool>) {
    let Tail::Branch { condition: Operand::Value(condition), .. } = header.tail else { return };
    is_tested[condition] = true;
    for inst in header.insts.iter().rev() {
        if is_tested[inst.dest] {
            inst.args.iter().filter_map(|arg| arg.as_value()).for_each(|arg| is_tested[arg] = true);
        }
    }
}

/// The values that are returned unchanged, without passing through a loop's header.
fn returned_values(function: &Function) -> IndexVec<ValueId, bool> {
    let mut is_returned: IndexVec<ValueId, _> = index_vec![false; function.names.len()];
    for join in function.joins.iter().rev() {
        if let Tail::Return(Operand::Value(result)) = join.tail {
            is_returned[result] = true;
        }
        let onward = join.tail.calls().filter(|call| function.joins[call.target].kind != JoinKind::LoopStep);
        for (parameter, argument) in onward.flat_map(|call| function.bindings(call)) {
            if let Operand::Value(argument) = argument {
                is_returned[argument] |= is_returned[parameter];
            }
        }
    }
    is_returned
}
