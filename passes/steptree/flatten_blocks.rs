//! In a loop, `A; { B }; C` becomes `A; B; C`.
//!
//! Names are already resolved, so a bare block has no effect. The exception is a program that calls
//! `weak_to_strong`, which can observe where a scope ends.

use crate::{
    ir::steptree::{
        Function, NodeMut, StepKind,
        query::{declares_locals, splice_after},
    },
    middle::context::Context,
};

pub fn run(function: &mut Function, cx: &mut Context) {
    function.for_each_in_loops(|node| {
        let NodeMut::Block(block) = node else { return };
        splice_after(block, |step| match &mut step.kind {
            StepKind::Block(steps) if !(cx.facts.observes_collection && declares_locals(steps)) => {
                Some(std::mem::take(steps))
            }
            _ => None,
        });
        block.retain(|step| !matches!(&step.kind, StepKind::Block(steps) if steps.is_empty()));
    });
}
