//! `call_method area(%1)`, where `%1` has only been a `$Square`, becomes `has_box $Square(%1)` and a direct call.
//!
//! The same goes for properties and function values. The original operation stays, for any other receiver.

use super::inline_hot_calls::Callees;
use crate::{
    ir::{
        cfg::BlockId,
        declarations::{BoxId, FunctionId},
        library::Method,
        mir::{Arms, Function},
        op::{Inst, Kind, Op},
        types::Type,
    },
    middle::context::Context,
};

/// With more receivers than this, only the calls of the smallest methods are made direct, and the rest go by table.
const MAX_ARMS: usize = 5;
const MAX_TINY_ARMS: usize = 3;
const TINY: usize = 12;

struct Arm {
    test: Op,
    receiver: Type,
    callee: FunctionId,
}

pub fn run(function: &mut Function, cx: &Context, callees: &mut Callees, is_hot: &dyn Fn(BlockId) -> bool) {
    function.expand_insts(|function, original, current, inst| {
        (is_hot(original) && !inst.catches).then_some(())?;
        let (arms, rest_share) = choose_arms(function, inst, cx, callees)?;
        let mut builder = Arms::new(function, current, inst);
        let mut left = 1.0;
        for (arm, remaining) in arms.iter().zip((1..=arms.len()).rev()) {
            let share = (1.0 - rest_share) / arms.len() as f32;
            builder.require(
                arm.test,
                inst.args[0],
                if rest_share == 0.0 && remaining == 1 { 1.0 } else { share / left },
            );
            left -= share;
            let receiver = builder.emit(Op::Narrow, [inst.args[0]], arm.receiver).into();
            if cx.known().may_be_dead(arm.receiver) {
                builder.require(Op::IsAlive, receiver, 1.0);
            }
            builder.give(Op::Call(arm.callee), receiver);
        }
        // A value of its own lets the VM record just the receivers that get this far.
        let rest = builder.emit(Op::Narrow, [inst.args[0]], Type::ANY);
        builder.give(inst.op, rest.into());
        Some(builder.finish())
    });
}

/// The arms, and about what share of the calls none of them takes.
fn choose_arms(
    function: &Function,
    inst: &Inst,
    cx: &Context,
    callees: &mut Callees,
) -> Option<(Vec<Arm>, f32)> {
    let info = function.values[inst.args.first()?.as_value()?];
    let seen = if info.ty.is_exact() { info.ty } else { info.ty.intersection(info.seen).without(Kind::Null) };
    let target = |id: BoxId| match inst.op {
        Op::CallMethod(name, method) if method != Method::FINI => {
            cx.declarations.boxes[id].method(name, inst.args.len() - 1)
        }
        Op::GetField(name) => cx.declarations.boxes[id].properties.get(&name).copied(),
        _ => None,
    };
    let mut arms: Vec<Arm> = match inst.op {
        Op::CallValue | Op::CallMethod(_, Method::CALL) if seen.is(Kind::Function) => {
            let lambda = seen.function()?;
            let callee = cx.declarations.overload(lambda, inst.args.len())?;
            vec![Arm { test: Op::HasFunction(lambda), receiver: Type::closure(lambda), callee }]
        }
        _ => (seen.boxes()?)
            .filter_map(|id| {
                Some(Arm { test: Op::HasBox(id), receiver: Type::instance(id), callee: target(id)? })
            })
            .collect(),
    };
    arms.retain(|arm| callees.get(arm.callee).is_some());
    let count = arms.len();
    if count > 1 {
        arms.retain(|arm| callees.is_worth_inlining(arm.callee, function, inst));
    }
    if count > MAX_ARMS {
        let mut size = |arm: &Arm| callees.get(arm.callee).map_or(usize::MAX, |body| body.hot_size());
        arms.retain(|arm| size(arm) <= TINY);
        arms.sort_by_cached_key(size);
        arms.truncate(MAX_TINY_ARMS);
    }
    let takes_all = arms.len() == count && (seen.is(Kind::Instance) || seen.is(Kind::Function));
    (!arms.is_empty()).then_some((arms, if takes_all { 0.0 } else { 0.5 }))
}
