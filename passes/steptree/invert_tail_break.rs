//! `loop(c) { A; if d { B; continue }; break }` becomes `loop(c) { A; if !d { break }; B }`.

use crate::{
    ir::steptree::{Function, Step, StepKind},
    middle::context::Context,
};

pub fn run(function: &mut Function, _: &mut Context) {
    function.for_each_loop_mut(|_, body| {
        if let [.., branch, Step { kind: StepKind::Break, .. }] = body.as_mut_slice()
            && let StepKind::If { condition, then, otherwise } = &mut branch.kind
            && otherwise.is_empty()
            && let Some(exit) = then.pop_if(|step| matches!(step.kind, StepKind::Continue))
        {
            *condition = condition.take().negated();
            let rest = std::mem::replace(then, vec![StepKind::Break.at(exit.span)]);
            body.pop();
            body.extend(rest);
        }
    });
}
