//! `x += e` becomes `x = x + e`, and `g().f += e` becomes `{ local t = g(); t.f = t.f + e }`.
//!
//! The receiver and the index of the target are evaluated once. A field's receiver that is a variable is simply
//! read twice, so that `me.f += e` is the same code as `me.f = me.f + e`.

use crate::{
    base::symbol::Symbol,
    ir::{
        op::Op,
        steptree::{Expr, ExprKind, Function, NodeMut, StepKind, add_temporary},
    },
    middle::context::Context,
};

pub fn run(function: &mut Function, _: &mut Context) {
    NodeMut::Block(&mut function.body).rewrite_steps(|step| {
        let StepKind::Update { target, op, value } = &mut step.kind else { return };
        let mut steps = Vec::new();
        let (store, mut operands) = match &mut target.kind {
            &mut ExprKind::Var(variable) => {
                step.kind =
                    StepKind::Assign(variable, Expr::binary(*op, target.take(), value.take(), step.span));
                return;
            }
            ExprKind::Op(load @ Op::GetField(_), parts) if parts[0].as_var().is_some() => {
                (store_for(*load), parts.clone())
            }
            ExprKind::Op(load, parts) => {
                for part in parts.iter_mut() {
                    let held = add_temporary(&mut function.variables);
                    steps.push(StepKind::Local(held, part.take()).at(step.span));
                    part.kind = ExprKind::Var(held);
                }
                (store_for(*load), parts.clone())
            }
            _ => unreachable!("the resolver makes only variables, fields and elements targets"),
        };
        operands.push(Expr::binary(*op, target.take(), value.take(), step.span));
        let stored = StepKind::Eval(Expr::op(store, operands, target.span));
        step.kind = match steps.is_empty() {
            true => stored,
            false => StepKind::Block(steps.into_iter().chain([stored.at(step.span)]).collect()),
        };
    });
}

fn store_for(load: Op) -> Op {
    match load {
        Op::GetField(name) => Op::SetField(name),
        _ => Op::call_method(Symbol::new("set")),
    }
}
