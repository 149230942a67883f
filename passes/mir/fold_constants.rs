//! `mul 250, 1000` becomes `250000`, and `call_method length("abc")` becomes `3`.
//!
//! The runtime's own arithmetic gives the result. An operation that would fail is left to fail when it runs.

use crate::{
    ir::{
        mir::{Function, Rewrite},
        op::Operand,
    },
    middle::{analysis::results, context::Context},
};

pub fn run(function: &mut Function, _: &mut Context) {
    if function.insts().any(|inst| results::constant(inst.op, &inst.args).is_some()) {
        function
            .rewrite(|_, inst| Some(Rewrite::Use(Operand::Const(results::constant(inst.op, &inst.args)?))));
    }
}
