//! `match s { 1 | 2 => a, T(v) if g => b }` becomes
//! `{ local t = s; t == 1 || t == 2 ? a : { local v = t; t.is("T") && g ? b : no_match(t) } }`.

use crate::{
    op::{BinaryOp, Builtin, Literal, Op},
    pipeline::Context,
    source::Pos,
    steptree::{Arm, Expr, ExprKind, Function, NodeMut, Pattern, StepKind, VarId, Variable, add_temporary},
};

pub fn run(function: &mut Function, cx: &mut Context) {
    NodeMut::Block(&mut function.body).rewrite_exprs(|expr| {
        let ExprKind::Match(selection) = &mut expr.kind else { return };
        let (subject, pos) = (add_temporary(&mut function.variables), expr.pos);
        let no_match = Expr::op(Op::Builtin(Builtin::NoMatch), [Expr::var(subject, pos)], pos);
        let chain = selection.arms.drain(..).rfold(no_match, |rest, arm| match arm.pattern {
            Pattern::Type(..) if cx.facts.observes_collection => {
                try_arm_apart(arm, rest, subject, &mut function.variables, pos)
            }
            _ => try_arm(arm, rest, subject, pos),
        });
        *expr = Expr::block(vec![StepKind::Local(subject, selection.subject.take()).at(pos)], chain, pos);
    });
}

/// Ends the scope of the arm's binding before the later arms, where `weak_to_strong` could tell.
fn try_arm_apart(arm: Arm, rest: Expr, subject: VarId, variables: &mut Vec<Variable>, pos: Pos) -> Expr {
    let [fits, result] = [(); 2].map(|()| add_temporary(variables));
    let flag = |value| Expr::literal(Literal::Bool(value), pos);
    let value = Expr::block(vec![StepKind::Assign(fits, flag(true)).at(pos)], arm.value, pos);
    let tried = try_arm(Arm { value, ..arm }, Expr::null(pos), subject, pos);
    let steps = [StepKind::Local(fits, flag(false)), StepKind::Local(result, tried)].map(|step| step.at(pos));
    let choice = Expr::choice(Expr::var(fits, pos).into_condition(pos), Expr::var(result, pos), rest, pos);
    Expr::block(steps.into(), choice, pos)
}

fn try_arm(arm: Arm, rest: Expr, subject: VarId, pos: Pos) -> Expr {
    let subject = || Expr::var(subject, pos);
    let test = match &arm.pattern {
        Pattern::Any => None,
        Pattern::Literals(literals) => literals
            .iter()
            .map(|&literal| Expr::binary(BinaryOp::Eq, subject(), Expr::literal(literal, pos), pos))
            .reduce(|left, right| ExprKind::Or(Box::new([left, right])).at(pos)),
        Pattern::Type(name, _) => {
            let operands = [subject(), Expr::literal(Literal::Str(*name), pos)];
            Some(Expr::op(Op::Builtin(Builtin::IsType), operands, pos).into_condition(pos))
        }
    };
    let conditions = test.into_iter().chain(arm.guard);
    let value = match conditions.reduce(|left, right| ExprKind::And(Box::new([left, right])).at(pos)) {
        Some(condition) => Expr::choice(condition, arm.value, rest, pos),
        None => arm.value,
    };
    match arm.pattern {
        Pattern::Type(_, binding) => {
            Expr::block(vec![StepKind::Local(binding, subject()).at(pos)], value, pos)
        }
        _ => value,
    }
}
