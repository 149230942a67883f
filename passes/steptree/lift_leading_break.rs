//! `loop(true) { if c { break }; A }` becomes `loop(!c) { A }`.

use crate::{
    ir::steptree::{Function, Node, Step, StepKind},
    middle::context::Context,
};

pub fn run(function: &mut Function, _: &mut Context) {
    function.for_each_loop_mut(|header, body| {
        let test = body.first().and_then(Step::break_condition);
        // A jump inside the test would act on another loop once it stood in the header.
        if header.as_bool() == Some(true)
            && test.is_some_and(|test| !Node::Expr(test).has_free_jump())
            && let StepKind::If { condition, .. } = body.remove(0).kind
        {
            *header = condition.negated();
        }
    });
}
