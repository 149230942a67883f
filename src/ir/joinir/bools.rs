//! Finds the values that are Bools without type inference: results of tests, and parameters that only receive
//! such results or Bool literals.

use index_vec::{IndexVec, index_vec};

use super::{Function, JoinId};
use crate::{
    base::index::Lists,
    ir::op::{Literal, Operand, ValueId},
};

/// Whether each value is certainly a Bool.
pub fn bool_values(function: &Function) -> IndexVec<ValueId, bool> {
    let mut is_bool: IndexVec<ValueId, _> = index_vec![false; function.names.len()];
    for (id, join) in function.join_ids().zip(&function.joins) {
        join.parameters.iter().for_each(|parameter| is_bool[parameter.value] = id != JoinId::ENTRY);
        join.insts.iter().for_each(|inst| is_bool[inst.dest] = inst.op.gives_bool());
    }
    // Each parameter is assumed to be a Bool until an argument shows otherwise.
    let mut receivers = Lists::new(is_bool.len());
    let mut refuted = Vec::new();
    for (parameter, argument) in function.calls().flat_map(|call| function.bindings(call)) {
        match argument {
            _ if !is_bool[parameter] => {}
            Operand::Const(Literal::Bool(_)) => {}
            Operand::Value(value) if is_bool[value] => receivers.push(value.index(), parameter),
            _ => refuted.push(parameter),
        }
        while let Some(value) = refuted.pop() {
            if std::mem::take(&mut is_bool[value]) {
                refuted.extend(receivers.get(value.index()));
            }
        }
    }
    is_bool
}
