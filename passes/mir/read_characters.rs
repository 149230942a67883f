//! `call_method substring(%s, %i, %i + 1)` becomes `char_at %s, %i`, and so does `(%s, %j - 1, %j)`.
//!
//! This is how programs read a character. As one operation it needs one bounds test, and can be compared by code.

use crate::{
    analysis::{Sum, Sums},
    mir::{Function, Rewrite},
    op::{Inst, Kind, Method, Op},
    pipeline::Context,
};

pub fn run(function: &mut Function, _: &mut Context) {
    let is_read = |inst: &Inst| {
        matches!(inst.op, Op::CallMethod(_, Method::Substring | Method::CharAt | Method::CharCodeAt))
    };
    if !function.insts().any(is_read) {
        return;
    }
    let sums = Sums::of(function);
    // Where the sum wraps, both readings give `""`.
    let is_next = |from, to| {
        sums.get(from)
            .is_some_and(|from| sums.get(to) == Some(Sum { offset: from.offset.wrapping_add(1), ..from }))
    };
    function.rewrite(|rewriter, inst| {
        let Op::CallMethod(_, method) = inst.op else { return None };
        let op = match (method, &inst.args[1..]) {
            (Method::Substring, &[from, to]) if is_next(from, to) => Op::CharAt,
            (Method::CharAt, [_]) => Op::CharAt,
            (Method::CharCodeAt, [_]) => Op::CharCode,
            _ => return None,
        };
        let is_proved = rewriter.ty(inst.args[0]).is(Kind::Str)
            && inst.args[1..].iter().all(|&position| rewriter.ty(position).is(Kind::Int));
        is_proved.then(|| Rewrite::to(op, &inst.args[..2]))
    });
}
