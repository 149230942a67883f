//! `match s { 1 | 2 => a, T(v) if g => b }` becomes
//! `{ local t = s; t == 1 || t == 2 ? a : { local v = t; t.is("T") && g ? b : no_match(t) } }`.

use index_vec::IndexVec;

use crate::{
    base::source::Span,
    ir::{
        library::Builtin,
        op::{BinaryOp, Literal, Op},
        steptree::{
            Arm, Expr, ExprKind, Function, NodeMut, Pattern, StepKind, VarId, Variable, add_temporary,
        },
    },
    middle::context::Context,
};

pub fn run(function: &mut Function, cx: &mut Context) {
    NodeMut::Block(&mut function.body).rewrite_exprs(|expr| {
        let ExprKind::Match(selection) = &mut expr.kind else { return };
        let (subject, span) = (add_temporary(&mut function.variables), expr.span);
        let no_match = Expr::op(Op::Builtin(Builtin::NoMatch), [Expr::var(subject, span)], span);
        let chain = selection.arms.drain(..).rfold(no_match, |rest, arm| match arm.pattern {
            Pattern::Type(..) if cx.facts.observes_collection => {
                try_arm_apart(arm, rest, subject, &mut function.variables, span)
            }
            _ => try_arm(arm, rest, subject, span),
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
    let subject = || Expr::var(subject, span);
    let test = match &arm.pattern {
        Pattern::Any => None,
        Pattern::Literals(literals) => literals
            .iter()
            .map(|&literal| Expr::binary(BinaryOp::Eq, subject(), Expr::literal(literal, span), span))
            .reduce(|left, right| ExprKind::Or(Box::new([left, right])).at(span)),
        Pattern::Type(name, _) => {
            let operands = [subject(), Expr::literal(Literal::Str(*name), span)];
            Some(Expr::op(Op::Builtin(Builtin::IsType), operands, span).into_condition(span))
        }
    };
    let conditions = test.into_iter().chain(arm.guard);
    let value = match conditions.reduce(|left, right| ExprKind::And(Box::new([left, right])).at(span)) {
        Some(condition) => Expr::choice(condition, arm.value, rest, span),
        None => arm.value,
    };
    match arm.pattern {
        Pattern::Type(_, binding) => {
            Expr::block(vec![StepKind::Local(binding, subject()).at(span)], value, span)
        }
        _ => value,
    }
}
