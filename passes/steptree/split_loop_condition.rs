//! `loop(a && b) { A }` becomes `loop(a) { if !b { break }; A }`.
//!
//! The header is left with the bound, which is what rules look for there.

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
