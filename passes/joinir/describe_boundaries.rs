//! Gives each loop its `boundary inputs(%n) exit_bindings(%i, %sum) expr_result(%sum)`.
//!
//! A boundary shows a reader which values enter and leave a loop. It does not affect the generated code.

use index_vec::{IndexVec, index_vec};

use crate::{
    ir::{
        joinir::{Boundary, Function, JoinId, ParamRole},
        op::ValueId,
    },
    middle::context::Context,
};

pub fn run(function: &mut Function, _: &mut Context) {
    if function.loops.is_empty() {
        return;
    }
    let mut homes: IndexVec<ValueId, _> = index_vec![JoinId::ENTRY; function.names.len()];
    let mut entry_calls: IndexVec<JoinId, _> = index_vec![None; function.joins.len()];
    for (id, join) in function.join_ids().zip(&function.joins) {
        join.definitions().for_each(|value| homes[value] = id);
        join.tail.calls().for_each(|call| _ = entry_calls[call.target].get_or_insert(call));
    }
    let describe = |index: usize| {
        let each = &function.loops[index];
        let first_values = entry_calls[each.step].into_iter().flat_map(|call| &call.args);
        let mut inputs: Vec<_> = first_values.filter_map(|operand| operand.as_value()).collect();
        for id in function.own_joins(index) {
            function.joins[id]
                .for_each_read(|value| inputs.extend((homes[value] < each.step).then_some(value)));
        }
        inputs.sort_unstable();
        inputs.dedup();
        let leaving = each.exit.iter().flat_map(|&exit| &function.joins[exit].parameters);
        let result = leaving.clone().find(|parameter| parameter.role == ParamRole::ExprResult);
        Boundary {
            inputs,
            exit_bindings: leaving.map(|parameter| parameter.value).collect(),
            expr_result: result.map(|parameter| parameter.value),
        }
    };
    let boundaries: Vec<Boundary> = (0..function.loops.len()).map(describe).collect();
    function.loops.iter_mut().zip(boundaries).for_each(|(each, boundary)| each.boundary = boundary);
}
