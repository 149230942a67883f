//! `{ A } ensures (result) { C }` becomes `{ A } cleanup { if returned { local result = value; C } }`, where each
//! `return` in `A` first sets `value` and `returned`.
//!
//! So the checks stand once, and come after the body's own cleanups.

use crate::{
    ir::{
        form::Form,
        op::Literal,
        steptree::{Ensure, Expr, Function, NodeMut, Step, StepKind, Try, add_temporary},
    },
    middle::context::Context,
};

pub fn run(function: &mut Function, _: &mut Context) {
    if !function.lacks.has(Form::NoEnsure) {
        return;
    }
    NodeMut::Block(&mut function.body).rewrite_steps(|step| {
        let StepKind::Ensure(ensure) = &mut step.kind else { return };
        let (Ensure { body, result, checks }, span) = (&mut **ensure, step.span);
        let [value, returned] = [(); 2].map(|()| add_temporary(&mut function.variables));
        let flag = |holds| Expr::literal(Literal::Bool(holds), span);

        let mut body =
            vec![StepKind::Block(std::mem::take(body)).at(span), StepKind::Return(Expr::null(span)).at(span)];
        NodeMut::Block(&mut body).rewrite_steps(|step| {
            let StepKind::Return(given) = &mut step.kind else { return };
            let steps = [
                StepKind::Assign(value, given.take()),
                StepKind::Assign(returned, flag(true)),
                StepKind::Return(Expr::var(value, step.span)),
            ];
            step.kind = StepKind::Block(steps.map(|kind| kind.at(step.span)).into());
        });
        checks.insert(0, StepKind::Local(*result, Expr::var(value, span)).at(span));
        let cleanup =
            Step::when(Expr::var(returned, span).into_condition(span), std::mem::take(checks), span);
        let guarded = Try { cleanup_may_throw: true, ..Try::with_cleanup(body, vec![cleanup]) };
        let steps = [
            StepKind::Local(value, Expr::null(span)),
            StepKind::Local(returned, flag(false)),
            StepKind::Try(Box::new(guarded)),
        ];
        step.kind = StepKind::Block(steps.map(|kind| kind.at(span)).into());
    });
}
