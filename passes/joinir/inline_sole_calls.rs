//! `arm(): A; tail join_k()` and `join_k(): B` become `arm(): A; B`, if nothing else calls `join_k`.
//!
//! Lowering leaves such calls after an `if` whose other arm exits, and at the start of `loop(true)`.

use crate::{
    ir::joinir::{Function, Join, JoinKind, Tail},
    middle::context::Context,
};

pub fn run(function: &mut Function, _: &mut Context) {
    let call_counts = function.call_counts();
    for id in function.join_ids() {
        while let Tail::Call(call) = &function.joins[id].tail {
            let target = call.target;
            let callee = &mut function.joins[target];
            let is_plain =
                matches!(callee.kind, JoinKind::Arm | JoinKind::JoinK) && callee.parameters.is_empty();
            if call_counts[target] != 1 || !is_plain {
                break;
            }
            let callee = std::mem::replace(callee, Join::new(callee.kind, callee.span));
            function.joins[id].insts.extend(callee.insts);
            function.joins[id].tail = callee.tail;
        }
    }
}
