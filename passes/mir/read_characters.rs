//! `call_method substring(%s, %i, %i + 1)` becomes `char_at %s, %i`, and so does `(%s, %j - 1, %j)`.
//!
//! This is how programs read a character. `char_at` needs one bounds test, and can be compared by code.

use crate::{
    ir::{
        library::Method,
        mir::{Function, Rewrite},
        op::{Inst, Kind, Op},
        types::Type,
    },
    middle::{
        analysis::{Sum, Sums},
        context::Context,
    },
};

pub fn run(function: &mut Function, _: &mut Context) {
    let is_read = |inst: &Inst| {
        matches!(inst.op, Op::CallMethod(_, Method::SUBSTRING | Method::CHAR_AT | Method::CHAR_CODE_AT))
    };
    if !function.insts().any(is_read) {
        return;
    }
    let sums = Sums::of(function);
    // If `from + 1` overflows, `substring` and `char_at` both give `""`.
    let is_next = |from, to| {
        sums.get(from)
            .is_some_and(|from| sums.get(to) == Some(Sum { offset: from.offset.wrapping_add(1), ..from }))
    };
    function.rewrite(|rewriter, inst| {
        let Op::CallMethod(_, method) = inst.op else { return None };
        let text = Some(inst.args[0]).filter(|&text| rewriter.ty(text).is(Kind::Str))?;
        let (op, position) = match (method, &inst.args[1..]) {
            (Method::SUBSTRING, &[from, to]) if is_next(from, to) => (Op::CharAt, from),
            (Method::CHAR_AT, &[at]) if rewriter.ty(at).is(Kind::Int) => (Op::CharAt, at),
            (Method::CHAR_CODE_AT, &[at]) if rewriter.ty(at).is(Kind::Int) => (Op::CharCode, at),
            _ => return None,
        };
        // `from + 1` is an Integer, so `from` is one too, even if its type allows more.
        let is_exact = rewriter.ty(position).is(Kind::Int);
        let position = if is_exact { position } else { rewriter.emit(Op::Narrow, &[position], Type::INT) };
        Some(Rewrite::to(op, &[text, position]))
    });
}
