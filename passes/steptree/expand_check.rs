//! `check { a, b }` becomes `{ local all = 1; if !a { all = 0 }; if !b { all = 0 }; all }`.

use crate::{
    ir::{
        form::Form,
        library::Builtin,
        op::{Literal, Op},
        steptree::{Expr, ExprKind, Function, NodeMut, Step, StepKind, add_temporary},
    },
    middle::context::Context,
};

pub fn run(function: &mut Function, _: &mut Context) {
    if !function.lacks.has(Form::NoCheck) {
        return;
    }
    NodeMut::Block(&mut function.body).rewrite_exprs(|expr| {
        let ExprKind::Op(Op::Builtin(Builtin::Check), items) = &mut expr.kind else { return };
        let (all, span) = (add_temporary(&mut function.variables), expr.span);
        let integer = |value| Expr::literal(Literal::Int(value), span);
        let test =
            |item: Expr| Step::when(item.negated(), vec![StepKind::Assign(all, integer(0)).at(span)], span);
        let steps = [StepKind::Local(all, integer(1)).at(span)].into_iter().chain(items.drain(..).map(test));
        *expr = Expr::block(steps.collect(), Expr::var(all, span), span);
    });
}
