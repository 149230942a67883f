//! `call_method substring(%s, %i, %i + 1)` becomes `char_at %s, %i`, and so does `(%s, %j - 1, %j)`.
//!
//! This is how programs read a character. As one operation it needs one bounds test, and can be compared by code.

use crate::{
    mir::{Function, Rewrite, Rewriter},
    op::{BinaryOp, Inst, Kind, Method, Op, Operand},
    pipeline::Context,
};

pub fn run(function: &mut Function, _: &mut Context) {
    let is_read = |inst: &Inst| {
        matches!(inst.op, Op::CallMethod(_, Method::Substring | Method::CharAt | Method::CharCodeAt))
    };
    if !function.insts().any(is_read) {
        return;
    }
    function.rewrite(|rewriter, inst| {
        let Op::CallMethod(_, method) = inst.op else { return None };
        let op = match (method, &inst.args[1..]) {
            (Method::Substring, &[from, to]) if is_next(rewriter, from, to) => Op::CharAt,
            (Method::CharAt, [_]) => Op::CharAt,
            (Method::CharCodeAt, [_]) => Op::CharCode,
            _ => return None,
        };
        let is_proved = rewriter.ty(inst.args[0]).is(Kind::Str)
            && inst.args[1..].iter().all(|&position| rewriter.ty(position).is(Kind::Int));
        is_proved.then(|| Rewrite::to(op, &inst.args[..2]))
    });
}

/// Where the sum wraps, both readings give `""`.
fn is_next(rewriter: &Rewriter, from: Operand, to: Operand) -> bool {
    let (from, to) = (as_sum(rewriter, from), as_sum(rewriter, to));
    from.0 == to.0 && to.1.wrapping_sub(from.1) == 1
}

/// An Integer as a base and a constant offset.
fn as_sum(rewriter: &Rewriter, operand: Operand) -> (Operand, i64) {
    let (mut base, mut offset) = (rewriter.origin(operand), 0i64);
    for _ in 0..4 {
        let Some(Inst { op: Op::Binary(op), args, .. }) = rewriter.definition(base) else { break };
        let (rest, step) = match (op, args[0].as_int(), args[1].as_int()) {
            (BinaryOp::Add, _, Some(step)) => (args[0], step),
            (BinaryOp::Add, Some(step), _) => (args[1], step),
            (BinaryOp::Sub, _, Some(step)) => (args[0], step.wrapping_neg()),
            _ => break,
        };
        (base, offset) = (rewriter.origin(rest), offset.wrapping_add(step));
    }
    base.as_int().map_or((base, offset), |constant| (Operand::int(0), offset.wrapping_add(constant)))
}
