//! `a ?? b` becomes `{ local t = a; t == null ? b : t }`.

use crate::{
    op::BinaryOp,
    pipeline::Context,
    steptree::{Expr, ExprKind, Function, NodeMut, StepKind, add_temporary},
};

pub fn run(function: &mut Function, _: &mut Context) {
    NodeMut::Block(&mut function.body).rewrite_exprs(|expr| {
        let ExprKind::Coalesce(sides) = &mut expr.kind else { return };
        let (pos, [first, fallback]) = (expr.pos, &mut **sides);
        let held = add_temporary(&mut function.variables);
        let is_null = Expr::binary(BinaryOp::Eq, Expr::var(held, pos), Expr::null(pos), pos);
        let value = Expr::choice(is_null, fallback.take(), Expr::var(held, pos), pos);
        *expr = Expr::block(vec![StepKind::Local(held, first.take()).at(pos)], value, pos);
    });
}
