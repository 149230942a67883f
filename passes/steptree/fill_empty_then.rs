//! In a loop, `if c {} else { A }` becomes `if !c { A }`.

use crate::{
    ir::steptree::{Function, NodeMut, StepKind},
    middle::context::Context,
};

pub fn run(function: &mut Function, _: &mut Context) {
    function.for_each_in_loops(|node| {
        if let NodeMut::Step(step) = node
            && let StepKind::If { condition, then, otherwise } = &mut step.kind
            && then.is_empty()
            && !otherwise.is_empty()
        {
            *condition = condition.take().negated();
            std::mem::swap(then, otherwise);
        }
    });
}
