//! `i--` and `--i`, which are two minus signs.

use crate::{
    base::{diagnostic::Diagnostic, limits::MAX_ERRORS, source::Span},
    ir::{
        op::{BinaryOp, Op, UnaryOp},
        steptree::{Expr, ExprKind, Node, Program},
    },
};

pub fn find(program: &Program) -> Vec<Diagnostic> {
    let mut places = Vec::new();
    for function in &program.functions {
        function.root().walk(&mut |node| {
            if let Node::Expr(Expr { kind: ExprKind::Op(op, operands), span }) = node
                && let (Op::Binary(BinaryOp::Sub) | Op::Unary(UnaryOp::Neg), [.., last]) = (op, &operands[..])
                && last.operand_of(Op::Unary(UnaryOp::Neg)).is_some()
                && last.span.start == span.end
            {
                places.push(Span { start: span.start, end: last.span.end });
            }
        });
    }
    let warning = |span| {
        Diagnostic::warning(span, "`--` is two minus signs here, and changes no variable")
            .with_help("write `i -= 1`")
    };
    places.into_iter().take(MAX_ERRORS).map(warning).collect()
}
