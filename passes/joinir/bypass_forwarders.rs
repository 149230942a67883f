//! With `join_k(x): tail k_exit(x, y)`, the call `join_k(1)` becomes `k_exit(1, y)`.
//!
//! `if c { break }` then branches straight to `k_exit`, and an `else if` chain meets in one `join_k`.

use index_vec::{IndexVec, index_vec};

use crate::{
    ir::{
        joinir::{Function, Join, JoinId, JoinKind, Tail, TailCall},
        op::{Operand, ValueId},
    },
    middle::context::Context,
};

pub fn run(function: &mut Function, _: &mut Context) {
    // Counts each value's reads, except where a join function passes on its own parameter.
    let mut other_reads = function.use_counts();
    let mut places: IndexVec<ValueId, _> = index_vec![None; other_reads.len()];
    for (id, join) in function.join_ids().zip(&function.joins) {
        for (index, parameter) in join.parameters.iter().enumerate() {
            places[parameter.value] = Some((id, index as u32));
        }
        let args = join.tail.calls().flat_map(|call| &call.args).filter_map(|arg| arg.as_value());
        args.filter(|&value| places[value].is_some_and(|(owner, _)| owner == id))
            .for_each(|value| other_reads[value] -= 1);
    }

    // Later functions go first, so a forwarder's own call has already been bypassed.
    let mut forwards: IndexVec<JoinId, _> = index_vec![false; function.joins.len()];
    for id in function.join_ids().rev() {
        let mut tail = std::mem::replace(&mut function.joins[id].tail, Tail::Unreachable);
        let bypass = |call: &mut TailCall, sibling: Option<JoinId>| {
            if forwards[call.target]
                && let Tail::Call(next) = &function.joins[call.target].tail
                && Some(next.target) != sibling
            {
                *call = follow(call, next, &places);
            }
        };
        match &mut tail {
            Tail::Call(call) => bypass(call, None),
            Tail::Branch { then, otherwise, .. } => {
                bypass(then, Some(otherwise.target));
                bypass(otherwise, Some(then.target));
            }
            Tail::Return(_) | Tail::Unreachable => {}
        }
        function.joins[id].tail = tail;
        forwards[id] = is_forwarder(function, id, |value| other_reads[value] > 0);
    }
}

fn is_forwarder(function: &Function, id: JoinId, is_read_elsewhere: impl Fn(ValueId) -> bool) -> bool {
    let Join { kind: JoinKind::Arm | JoinKind::JoinK, parameters, insts, tail: Tail::Call(call), .. } =
        &function.joins[id]
    else {
        return false;
    };
    let must_stay = match function.joins[call.target].kind {
        // A loop must keep a single entry. A latch with parameters stays too, since it shows how the carriers
        // are updated.
        JoinKind::LoopStep => call.target > id || !parameters.is_empty(),
        kind => kind == JoinKind::Arm,
    };
    insts.is_empty() && !must_stay && !parameters.iter().any(|it| is_read_elsewhere(it.value))
}

/// The one call that does `call` and then `next`. `places` gives each parameter's function and index.
fn follow(call: &TailCall, next: &TailCall, places: &IndexVec<ValueId, Option<(JoinId, u32)>>) -> TailCall {
    let substitute = |&arg: &Operand| match arg.as_value().and_then(|value| places[value]) {
        Some((owner, index)) if owner == call.target => call.args[index as usize],
        _ => arg,
    };
    TailCall { target: next.target, args: next.args.iter().map(substitute).collect() }
}
