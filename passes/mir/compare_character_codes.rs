//! `eq (char_at %s, %i), " "` becomes `eq (char_code %s, %i), 32`.
//!
//! Strings of at most one character are ordered as their codes are, with -1 for `""`. So the test is one of
//! Integers, and the character is not made unless something else needs it.

use crate::{
    analysis::Type,
    mir::{Function, Rewrite, Rewriter},
    op::{Literal, Op, Operand},
    pipeline::Context,
};

pub fn run(function: &mut Function, _: &mut Context) {
    if !function.insts().any(|inst| inst.op == Op::CharAt) {
        return;
    }
    function.rewrite(|rewriter, inst| {
        if !matches!(inst.op, Op::Binary(op) if op.is_comparison()) {
            return None;
        }
        let sides = [code(rewriter, inst.args[0])?, code(rewriter, inst.args[1])?];
        let operands = sides.map(|side| match side {
            Code::Constant(code) => Operand::int(code),
            Code::At(place) => rewriter.emit(Op::CharCode, &place, Type::INT),
        });
        Some(Rewrite::to(inst.op, &operands))
    });
}

enum Code {
    Constant(i64),
    /// A string and a position.
    At([Operand; 2]),
}

fn code(rewriter: &Rewriter, operand: Operand) -> Option<Code> {
    if let Operand::Const(Literal::Str(text)) = operand {
        let mut characters = text.as_str().chars();
        let code = characters.next().map_or(-1, |character| character as i64);
        return characters.next().is_none().then_some(Code::Constant(code));
    }
    let read = rewriter.definition(operand).filter(|inst| inst.op == Op::CharAt)?;
    Some(Code::At([read.args[0], read.args[1]]))
}
