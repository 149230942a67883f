//! `loop(c) { A; continue }` becomes `loop(c) { A }`, so that rules need only one spelling.

use crate::{
    ir::steptree::{Function, StepKind},
    middle::context::Context,
};

pub fn run(function: &mut Function, _: &mut Context) {
    function.for_each_loop_mut(|_, body| {
        body.pop_if(|step| matches!(step.kind, StepKind::Continue));
    });
}
