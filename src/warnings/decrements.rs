//! `i--` and `--i`, which are two minus signs.

use crate::{
    diagnostic::Diagnostic,
    limits::MAX_ERRORS,
    op::{BinaryOp, Op, UnaryOp},
    steptree::{Expr, ExprKind, Node, Program},
};

pub fn find(program: &Program) -> Vec<Diagnostic> {
    let mut places = Vec::new();
    for function in &program.functions {
        function.root().walk(&mut |node| {
            if let Node::Expr(Expr { kind: ExprKind::Op(op, operands), pos }) = node
                && let (Op::Binary(BinaryOp::Sub) | Op::Unary(UnaryOp::Neg), [.., last]) = (op, &operands[..])
                && last.operand_of(Op::Unary(UnaryOp::Neg)).is_some()
                && last.pos == pos.offset_by(1)
            {
                places.push(*pos);
            }
        });
    }
    let warning = |pos| {
        Diagnostic::warning(pos, "`--` is two minus signs here, and changes no variable")
            .with_help("write `i -= 1`")
    };
    places.into_iter().take(MAX_ERRORS).map(warning).collect()
}
