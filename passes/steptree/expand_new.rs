//! `new B(x)` becomes `{ local a = x; local o = allocate B; initializer(o); birth(o, a); o }`.
//!
//! As direct calls, constructors can be inferred through and inlined like any other function.

use crate::{
    base::symbol::Symbol,
    ir::{
        op::Op,
        steptree::{Expr, ExprKind, Function, NodeMut, StepKind, add_temporary},
    },
    middle::context::Context,
};

pub fn run(function: &mut Function, cx: &mut Context) {
    NodeMut::Block(&mut function.body).rewrite_exprs(|expr| {
        let ExprKind::Op(Op::New(id), arguments) = &mut expr.kind else { return };
        let (declared, count, span) = (&cx.declarations.boxes[*id], arguments.len(), expr.span);
        let mut steps = Vec::new();
        let mut hold = |value: Expr| {
            let held = add_temporary(&mut function.variables);
            steps.push(StepKind::Local(held, value).at(span));
            Expr::var(held, span)
        };
        let mut operands: Vec<Expr> = arguments.drain(..).map(&mut hold).collect();
        let instance = hold(Expr::op(Op::Allocate(*id), [], span));
        operands.insert(0, instance.clone());

        let initialize =
            declared.initializers.iter().map(|&it| Expr::op(Op::Call(it), [instance.clone()], span));
        let construct = match declared.constructor(count) {
            Some(constructor) => Some(Expr::op(Op::Call(constructor), operands, span)),
            None if count == 0 => None,
            None => Some(Expr::op(Op::Fail(Symbol::new(&declared.no_constructor_message(count))), [], span)),
        };
        steps.extend(initialize.chain(construct).map(|call| StepKind::Eval(call).at(span)));
        *expr = Expr::block(steps, instance, span);
    });
}
