//! `loop(1 == 1)` and `loop(1)` become `loop(true)`.

use crate::{
    ir::{
        op::{BinaryOp, Literal, Op},
        steptree::{Expr, Function},
    },
    middle::context::Context,
};

pub fn run(function: &mut Function, _: &mut Context) {
    function.for_each_loop_mut(|condition, _| {
        if always_holds(condition) {
            *condition = Expr::literal(Literal::Bool(true), condition.span);
        }
    });
}

fn always_holds(condition: &Expr) -> bool {
    match condition.as_binary() {
        Some((BinaryOp::Eq, left, right)) => left.as_int().is_some() && left.as_int() == right.as_int(),
        _ => condition.operand_of(Op::Truth).and_then(Expr::as_int).is_some_and(|value| value != 0),
    }
}
