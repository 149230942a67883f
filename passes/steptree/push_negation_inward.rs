//! In a loop, `!(a == x || a == y)` becomes `a != x && a != y`, and `!!c` becomes `c`.

use crate::{
    ir::{
        op::{BinaryOp, Op, UnaryOp},
        steptree::{Expr, ExprKind, Function, NodeMut},
    },
    middle::context::Context,
};

pub fn run(function: &mut Function, _: &mut Context) {
    function.for_each_in_loops(|node| {
        let NodeMut::Expr(expr) = node else { return };
        while let ExprKind::Op(Op::Unary(UnaryOp::Not), operands) = &mut expr.kind
            && absorbs_negation(&operands[0])
        {
            **expr = operands[0].take().negated();
        }
    });
}

fn absorbs_negation(condition: &Expr) -> bool {
    matches!(
        condition.kind,
        ExprKind::Literal(_)
            | ExprKind::And(_)
            | ExprKind::Or(_)
            | ExprKind::Op(Op::Unary(UnaryOp::Not) | Op::Binary(BinaryOp::Eq | BinaryOp::Ne), _)
    )
}
