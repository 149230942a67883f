//! Within `if i < n { … }`, another `i < n` becomes `true` and `i >= n` becomes `false`.
//!
//! Inlined helpers often test again what their caller has tested.

use rustc_hash::FxHashMap;

use crate::{
    ir::{
        mir::{Function, Rewrite, Rewriter, Terminator},
        op::{BinaryOp, Inst, Kind, Op, Operand},
    },
    middle::context::Context,
};

pub fn run(function: &mut Function, _: &mut Context) {
    let cfg = function.cfg();
    // For each test, the block that is entered only if it is false, and the one entered only if it is true.
    let mut answered = FxHashMap::<_, [Option<_>; 2]>::default();
    function.rewrite(|rewriter, inst| {
        let (question, is_negated) = question(rewriter, inst)?;
        let sides = answered.entry(question).or_default();
        let is_within =
            |&side: &Option<_>| side.is_some_and(|side| cfg.dominators().dominates(side, rewriter.block));
        if let Some(answer) = sides.iter().position(is_within) {
            return Some(Rewrite::Use(Operand::bool((answer == 1) != is_negated)));
        }
        if let Terminator::Branch { condition, then, otherwise } =
            rewriter.function.blocks[rewriter.block].terminator
            && condition == inst.dest.into()
        {
            let targets = if is_negated { [then, otherwise] } else { [otherwise, then] };
            *sides = targets.map(|target| cfg.sole_predecessor(target).map(|_| target));
        }
        None
    });
}

/// Normalises a test, so that it and its opposite get the same key. The flag says which this one is.
fn question(rewriter: &Rewriter, inst: &Inst) -> Option<((Op, Operand, Operand), bool)> {
    use BinaryOp::*;
    let operand = |index: usize| rewriter.origin(inst.args[index]);
    let op = match inst.op {
        Op::Truth | Op::HasKind(_) | Op::HasBox(_) => {
            return Some(((inst.op, operand(0), Operand::NULL), false));
        }
        Op::Binary(op) if op.is_comparison() => op,
        _ => return None,
    };
    let may_be_nan = inst.args.iter().any(|&arg| rewriter.ty(arg).may_be(Kind::Float));
    let (op, first, is_negated) = match op {
        Ne => (Eq, 0, true),
        Gt => (Lt, 1, false),
        Ge if !may_be_nan => (Lt, 0, true),
        Le if !may_be_nan => (Lt, 1, true),
        _ => (op, 0, false),
    };
    Some(((Op::Binary(op), operand(first), operand(1 - first)), is_negated))
}
