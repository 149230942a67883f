//! `guard c else { A }` becomes `if !c { A }`, and `guard let Ok(v) = e else { A }` becomes
//! `local v = null; { local t = e; if t is Ok { v = t.payload } else { A } }`.

use crate::{
    ir::{
        form::Form,
        steptree::{Expr, Function, Guard, NodeMut, Step, StepKind, add_temporary, query::splice_after},
    },
    middle::context::Context,
};

pub fn run(function: &mut Function, _: &mut Context) {
    if !function.lacks.has(Form::NoGuard) {
        return;
    }
    NodeMut::Block(&mut function.body).rewrite(&mut |node| {
        let NodeMut::Block(block) = node else { return };
        splice_after(block, |step| {
            let StepKind::Guard(guard) = &mut step.kind else { return None };
            let (Guard { pattern, subject, otherwise }, span) = (&mut **guard, step.span);
            let (subject, otherwise) = (subject.take(), std::mem::take(otherwise));
            let Some(pattern) = pattern.take() else {
                *step = Step::when(subject.negated(), otherwise, span);
                return None;
            };
            let held = add_temporary(&mut function.variables);
            let condition = pattern.test(held, span).expect("`_` is no pattern of a guard");
            let values = pattern.values(held, span).into_iter();
            let then = values.map(|(binding, value)| StepKind::Assign(binding, value).at(span)).collect();
            let tried = [StepKind::Local(held, subject), StepKind::If { condition, then, otherwise }];
            let mut steps = (pattern.bindings().map(|binding| StepKind::Local(binding, Expr::null(span))))
                .chain([StepKind::Block(tried.map(|step| step.at(span)).into())])
                .map(|step| step.at(span));
            *step = steps.next()?;
            Some(steps.collect())
        });
    });
}
