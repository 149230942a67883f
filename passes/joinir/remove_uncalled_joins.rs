//! Removes the join functions that inlining and bypassing left without a call, and renumbers the rest.

use index_vec::{IndexVec, index_vec};

use crate::{
    ir::joinir::{Function, JoinId},
    middle::context::Context,
};

pub fn run(function: &mut Function, _: &mut Context) {
    let mut is_called: IndexVec<JoinId, _> = index_vec![false; function.joins.len()];
    is_called[JoinId::ENTRY] = true;
    // A function's new id is the number of kept functions before it. The end of the list gets one too.
    let mut new_ids: IndexVec<JoinId, _> = IndexVec::with_capacity(is_called.len() + 1);
    let mut kept = 0;
    for id in function.join_ids() {
        new_ids.push(JoinId(kept));
        if is_called[id] {
            kept += 1;
            function.joins[id].tail.calls().for_each(|call| is_called[call.target] = true);
        }
    }
    if kept as usize == is_called.len() {
        return;
    }
    new_ids.push(JoinId(kept));

    let mut verdicts = is_called.iter();
    function.joins.retain(|_| verdicts.next() == Some(&true));
    for call in function.joins.iter_mut().flat_map(|join| join.tail.calls_mut()) {
        call.target = new_ids[call.target];
    }
    for each in &mut function.loops {
        (each.step, each.end) = (new_ids[each.step], new_ids[each.end]);
        each.exit = each.exit.map(|exit| new_ids[exit]);
    }
}
