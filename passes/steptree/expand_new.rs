//! `new B(x)` becomes `{ local a = x; local o = allocate B; initializer(o); birth(o, a); o }`.
//!
//! As direct calls, constructors can be inferred through and inlined like any other function.

use crate::{
    ir::{
        op::Op,
        steptree::{Construction, Expr, ExprKind, Function, NodeMut, add_temporary},
    },
    middle::context::Context,
};

pub fn run(function: &mut Function, cx: &mut Context) {
    NodeMut::Block(&mut function.body).rewrite_exprs(|expr| {
        let ExprKind::Op(Op::New(id), arguments) = &mut expr.kind else { return };
        let (declared, arguments, span) = (&cx.declarations.boxes[*id], std::mem::take(arguments), expr.span);
        let temporary = || add_temporary(&mut function.variables);
        let Construction { mut allocation, instance, calls } =
            Construction::of((*id, declared), &declared.initializers, arguments, temporary, span);
        allocation.extend(calls);
        *expr = Expr::block(allocation, Expr::var(instance, span), span);
    });
}
