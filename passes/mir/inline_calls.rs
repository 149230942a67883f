//! `%3 = call @twice(%1)` becomes `%3 = add %1, %1`. Its `Site` remembers the call, for call stacks.
//!
//! Callees are processed first, so a copied body already has its own calls inlined. The size limits keep cold
//! code and large programs cheap to compile.

use index_vec::IndexVec;

use crate::{
    ir::{
        declarations::FunctionId,
        mir::{Function, Module},
        op::Op,
    },
    middle::{analysis::CallGraph, context::Context},
};

/// A callee this small costs about as much as the call, so it is inlined anywhere.
const TINY: usize = 10;
/// The largest callee, where the caller itself is called from a loop or a recursion.
const REPEATED: usize = 60;
const IN_LOOP: usize = 160;
/// The largest callee, for a repeated call that is the callee's only one.
const SOLE_CALL: usize = 400;
/// A function is unrolled into itself until it would pass this size.
const RECURSIVE: usize = 110;
const MAX_CALLER: usize = 1200;
/// Inlining may grow a program by this much, plus a share of its size.
const FREE_GROWTH: usize = 4000;

pub fn run(module: &mut Module, cx: &mut Context) {
    let calls = CallGraph::of(module);
    let mut sizes: IndexVec<FunctionId, usize> =
        module.functions.iter().map(|it| it.as_ref().map_or(0, Function::size)).collect();
    let mut budget = FREE_GROWTH + sizes.iter().sum::<usize>() / 16;
    for &id in calls.callees_first() {
        if cx.declarations.functions[id].is_glue || !calls.has_calls(id) {
            continue;
        }
        let Some(mut caller) = module.functions[id].take() else { continue };
        let (cfg, mut size) = (caller.cfg(), sizes[id]);
        caller.inline_calls(|block, _, callee| {
            let body = module.functions[callee].as_ref().filter(|body| {
                !calls.calls_itself(callee) && body.returns() && !cx.known().may_be_observed(callee)
            })?;
            let is_in_loop = cfg.loops().depth(block) > 0;
            let limit = match (is_in_loop, calls.is_repeated(id)) {
                (false, false) => TINY,
                _ if calls.call_count(callee) == 1 => SOLE_CALL,
                (true, _) => IN_LOOP,
                (false, true) => REPEATED,
            };
            let cost = sizes[callee].saturating_sub(TINY);
            if sizes[callee] > limit || cost > budget || (cost > 0 && size + cost > MAX_CALLER) {
                return None;
            }
            (budget, size) = (budget - cost, size + sizes[callee]);
            Some(body)
        });
        if calls.calls_itself(id) && !cx.known().may_be_observed(id) {
            budget = budget.saturating_sub(unroll(&mut caller, budget.min(RECURSIVE)));
        }
        sizes[id] = caller.size();
        module.functions[id] = Some(caller);
    }
}

/// Inlines a recursive function into itself, and returns how much it grew. Most recursive calls are base
/// cases, which then need no call.
fn unroll(function: &mut Function, limit: usize) -> usize {
    let body = function.clone();
    let has_loop = !body.cfg().loops().headers().is_empty();
    for _ in 0..if body.returns() && !has_loop { 2 } else { 0 } {
        let own_calls = function.insts().filter(|inst| inst.op == Op::Call(body.id)).count();
        if function.size() + own_calls * body.size() <= limit {
            function.inline_calls(|_, _, callee| (callee == body.id).then_some(&body));
        }
    }
    function.size() - body.size()
}
