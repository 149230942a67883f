//! In a loop, `if c { A } else { break }` becomes `if !c { break }; A`, and likewise for any arm that exits.
//!
//! The exit then comes first and the rest of the body is flat, however it was spelled.

use std::mem::{swap, take};

use crate::{
    ir::steptree::{
        Function, NodeMut, StepKind,
        query::{always_exits, declares_locals, is_break, splice_after},
    },
    middle::context::Context,
};

pub fn run(function: &mut Function, cx: &mut Context) {
    function.for_each_in_loops(|node| {
        let NodeMut::Block(block) = node else { return };
        splice_after(block, |step| {
            let StepKind::If { condition, then, otherwise } = &mut step.kind else { return None };
            if otherwise.is_empty() {
                return None;
            }
            let then_exits = !is_break(otherwise) && always_exits(then);
            if !then_exits && !always_exits(otherwise) {
                return None;
            }
            if cx.facts.observes_collection && declares_locals(if then_exits { otherwise } else { then }) {
                return None;
            }
            if !then_exits {
                *condition = condition.take().negated();
                swap(then, otherwise);
            }
            Some(take(otherwise))
        });
    });
}
