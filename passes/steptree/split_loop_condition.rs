//! `loop(a && b) { A }` becomes `loop(a) { if !b { break }; A }`.
//!
//! The first term is usually the bounds test, which rules expect to find alone in the header.

use crate::{
    ir::steptree::{ExprKind, Function, Step},
    middle::context::Context,
};

pub fn run(function: &mut Function, _: &mut Context) {
    function.for_each_loop_mut(|header, body| {
        let mut exits = Vec::new();
        while let ExprKind::And(sides) = &mut header.kind {
            exits.push(Step::break_if(sides[1].take().negated()));
            *header = sides[0].take();
        }
        body.splice(..0, exits.into_iter().rev());
    });
}
