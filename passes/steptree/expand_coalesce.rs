//! `a ?? b` becomes `{ local t = a; t == null ? b : t }`.

use crate::{
    ir::{
        op::BinaryOp,
        steptree::{Expr, ExprKind, Function, NodeMut, StepKind, add_temporary},
    },
    middle::context::Context,
};

pub fn run(function: &mut Function, _: &mut Context) {
    NodeMut::Block(&mut function.body).rewrite_exprs(|expr| {
        let ExprKind::Coalesce(sides) = &mut expr.kind else { return };
        let (span, [first, fallback]) = (expr.span, &mut **sides);
        let held = add_temporary(&mut function.variables);
        let is_null = Expr::binary(BinaryOp::Eq, Expr::var(held, span), Expr::null(span), span);
        let value = Expr::choice(is_null, fallback.take(), Expr::var(held, span), span);
        *expr = Expr::block(vec![StepKind::Local(held, first.take()).at(span)], value, span);
    });
}
