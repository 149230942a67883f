//! `match s { 1 | 2 => a, T(v) if g => b }` becomes
//! `{ local t = s; t == 1 || t == 2 ? a : { local v = t; t.is("T") && g ? b : no_match(t) } }`.
//!
//! The tests for variants stand one after another, which the back ends turn into one jump.

use index_vec::IndexVec;

use crate::{
    base::source::Span,
    ir::{
        library::Builtin,
        op::{Literal, Op},
        steptree::{
            Arm, Block, Expr, ExprKind, Function, NodeMut, Pattern, StepKind, VarId, Variable, add_temporary,
        },
    },
    middle::context::Context,
};

pub fn run(function: &mut Function, cx: &mut Context) {
    NodeMut::Block(&mut function.body).rewrite_exprs(|expr| {
        let ExprKind::Match(selection) = &mut expr.kind else { return };
        let (subject, span) = (add_temporary(&mut function.variables), expr.span);
        let no_match = Expr::op(Op::Builtin(Builtin::NoMatch), [Expr::var(subject, span)], span);
        let chain = selection.arms.drain(..).rfold(no_match, |rest, arm| {
            if cx.facts.observes_collection && arm.pattern.bindings().next().is_some() {
                try_arm_apart(arm, rest, subject, &mut function.variables, span)
            } else {
                try_arm(arm, rest, subject, span)
            }
        });
        *expr = Expr::block(vec![StepKind::Local(subject, selection.subject.take()).at(span)], chain, span);
    });
}

/// Like `try_arm`, but the arm's binding goes out of scope before the later arms run. Only `weak_to_strong`
/// can tell the difference.
fn try_arm_apart(
    arm: Arm,
    rest: Expr,
    subject: VarId,
    variables: &mut IndexVec<VarId, Variable>,
    span: Span,
) -> Expr {
    let [fits, result] = [(); 2].map(|()| add_temporary(variables));
    let flag = |value| Expr::literal(Literal::Bool(value), span);
    // Once an arm is taken the subject is cleared. Otherwise only optimised code would let it be collected.
    let taken = [StepKind::Assign(fits, flag(true)), StepKind::Assign(subject, Expr::null(span))];
    let value = Expr::block(taken.map(|step| step.at(span)).into(), arm.value, span);
    let tried = try_arm(Arm { value, ..arm }, Expr::null(span), subject, span);
    let steps =
        [StepKind::Local(fits, flag(false)), StepKind::Local(result, tried)].map(|step| step.at(span));
    let choice =
        Expr::choice(Expr::var(fits, span).into_condition(span), Expr::var(result, span), rest, span);
    Expr::block(steps.into(), choice, span)
}

fn try_arm(arm: Arm, rest: Expr, subject: VarId, span: Span) -> Expr {
    let Arm { pattern, mut guard, mut value } = arm;
    let declare = |(binding, value)| StepKind::Local(binding, value).at(span);
    let values = pattern.values(subject, span).into_iter();
    // A payload can be read only after the test.
    let before_test: Block = match (&pattern, &mut guard) {
        _ if values.len() == 0 => Vec::new(),
        (Pattern::Variants(_), None) => {
            value = Expr::block(values.map(declare).collect(), value, span);
            Vec::new()
        }
        (Pattern::Variants(_), Some(guard)) => {
            let assignments = values.map(|(binding, value)| StepKind::Assign(binding, value).at(span));
            *guard = Expr::block(assignments.collect(), guard.take(), span);
            pattern.bindings().map(|binding| declare((binding, Expr::null(span)))).collect()
        }
        _ => values.map(declare).collect(),
    };
    let conditions = pattern.test(subject, span).into_iter().chain(guard);
    let value = match conditions.reduce(|left, right| ExprKind::And(Box::new([left, right])).at(span)) {
        Some(condition) => Expr::choice(condition, value, rest, span),
        None => value,
    };
    if before_test.is_empty() { value } else { Expr::block(before_test, value, span) }
}
