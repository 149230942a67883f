//! `%3 = call @twice(%1)` becomes `%3 = add %1, %1`, if the VM has seen that call run often.
//!
//! The hottest calls go first, and only a callee's code that has run counts toward its size. No block or value of the
//! caller is renumbered, so a running call can move to the new function.

use std::rc::Rc;

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::{dispatch_by_feedback, refine_types};
use crate::{
    ir::{
        cfg::BlockId,
        declarations::FunctionId,
        mir::{Function, Rewrite, ValueInfo},
        op::{Inst, Op, Operand, ValueId},
    },
    middle::{checkpoints::reached_from, context::Context},
};

/// What may be added to a function's values, over all its versions.
pub const MAX_NEW_VALUES: usize = 8000;
const ROUNDS: usize = 4;
/// A callee this small is inlined wherever the call has run.
const TINY: usize = 12;
const MAX_CALLEE: usize = 150;
const MAX_CALLER: usize = 700;
/// A call that does more work than this on average costs little in comparison.
const MAX_WORK: f32 = 500.0;
/// A call is hot if it runs at least once for this many runs of the hottest block.
const HEAT_RATIO: f32 = 32.0;

/// The functions that the VM has run, each with what it saw.
pub struct Callees<'a> {
    find: &'a dyn Fn(FunctionId) -> Option<Function>,
    found: FxHashMap<FunctionId, Option<Rc<Function>>>,
}

impl Callees<'_> {
    pub(super) fn get(&mut self, id: FunctionId) -> Option<Rc<Function>> {
        self.found.entry(id).or_insert_with(|| (self.find)(id).map(Rc::new)).clone()
    }

    pub(super) fn is_worth_inlining(&mut self, id: FunctionId, caller: &Function, call: &Inst) -> bool {
        let recursions = caller.frames_at(call.site).filter(|&(function, _)| function == id).count();
        // In a walk over a tree of variants, most calls are for leaves. One copy of the walk takes those without a call.
        let may_recur = |body: &Function| {
            recursions == 0 || recursions == 1 && caller.id == id && tests_a_parameter(body)
        };
        self.get(id).filter(|body| body.returns() && may_recur(body)).is_some_and(|body| {
            let work: f32 = body.blocks.iter().map(|block| block.runs * block.size() as f32).sum();
            body.hot_size() <= MAX_CALLEE && work <= MAX_WORK * body.blocks[BlockId::ENTRY].runs
        })
    }
}

fn tests_a_parameter(function: &Function) -> bool {
    let is_parameter =
        |operand: Operand| operand.as_value().is_some_and(|it| function.parameters.contains(&it));
    function.insts().any(|inst| matches!(inst.op, Op::HasBox(_)) && is_parameter(inst.args[0]))
}

/// Only the code that can run after `start` is changed. `room` is how many values may be added.
pub fn run(
    function: &mut Function,
    cx: &mut Context,
    start: BlockId,
    room: usize,
    find: &dyn Fn(FunctionId) -> Option<Function>,
) {
    let (mut callees, most_values) =
        (Callees { find, found: FxHashMap::default() }, function.values.len() + room);
    for _ in 0..ROUNDS {
        let (is_reached, _) = hot_part(function, start);
        let runs: Vec<f32> = function.blocks.iter().map(|block| block.runs).collect();
        dispatch_by_feedback::run(function, cx, &mut callees, &|id| is_reached[id] && runs[id.index()] > 0.0);
        let chosen = choose(function, cx, start, most_values, &mut callees);
        if chosen.is_empty() {
            break;
        }
        let bodies = keep_feedback(function, chosen);
        function.inline_calls(|_, call, _| bodies.get(&call.dest));
        function.spread_runs();
        refine_types::run(function, cx);
    }
}

/// The blocks that can run after `start`, and the most runs that one of them has.
fn hot_part(function: &Function, start: BlockId) -> (IndexVec<BlockId, bool>, f32) {
    let is_reached = reached_from(function, start);
    let reached = function.block_ids().filter(|&id| is_reached[id]);
    let hottest = reached.map(|id| function.blocks[id].runs).fold(0.0, f32::max);
    (is_reached, hottest)
}

/// By the result of the call: the callee's body, with its runs in proportion to those of the call.
fn choose(
    function: &Function,
    cx: &Context,
    start: BlockId,
    most_values: usize,
    callees: &mut Callees,
) -> FxHashMap<ValueId, Function> {
    let (is_reached, hottest) = hot_part(function, start);
    let blocks =
        || function.blocks.iter().zip(&is_reached).filter(|(it, reached)| **reached && it.runs > 0.0);
    let mut calls =
        Vec::from_iter(blocks().flat_map(|(block, _)| block.insts.iter().map(|inst| (block.runs, inst))));
    calls.retain(|(_, inst)| matches!(inst.op, Op::Call(_)) && !inst.catches);
    calls.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut size, mut values) =
        (blocks().map(|(block, _)| block.size()).sum::<usize>(), function.values.len());
    let mut chosen = FxHashMap::default();
    for (runs, call) in calls {
        let Op::Call(id) = call.op else { continue };
        let is_allowed = !cx.known().may_be_observed(id) && callees.is_worth_inlining(id, function, call);
        let Some(body) = callees.get(id).filter(|_| is_allowed) else { continue };
        let (cost, new_values) = (body.hot_size(), body.values.len() + call.args.len() + 1);
        let is_hot = runs * HEAT_RATIO >= hottest && size + cost <= MAX_CALLER;
        if (is_hot || cost <= TINY) && values + new_values <= most_values {
            (size, values) = (size + cost, values + new_values);
            let (mut body, scale) = (Function::clone(&body), runs / body.blocks[BlockId::ENTRY].runs);
            body.blocks.iter_mut().for_each(|block| block.runs *= scale);
            chosen.insert(call.dest, body);
        }
    }
    chosen
}

/// Inlining replaces a callee's parameters and a call's result, and with them what was seen of those. So each gets a
/// `Narrow` to stand in for it. The calls have new results then, by which the bodies are given.
fn keep_feedback(
    function: &mut Function,
    mut chosen: FxHashMap<ValueId, Function>,
) -> FxHashMap<ValueId, Function> {
    let mut bodies = FxHashMap::default();
    function.rewrite(|rewriter, call| {
        let body = chosen.remove(&call.dest)?;
        let mut arguments = call.args.clone();
        for (argument, &parameter) in arguments.iter_mut().zip(&body.parameters) {
            let info: ValueInfo = body.values[parameter];
            *argument = rewriter.emit(Op::Narrow, &[*argument], info.ty);
            rewriter.function.values[argument.as_value()?] = info;
        }
        let result = rewriter.emit(call.op, &arguments, body.result);
        bodies.insert(result.as_value()?, body);
        Some(Rewrite::to(Op::Narrow, &[result]))
    });
    bodies
}
