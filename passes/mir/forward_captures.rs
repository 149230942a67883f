//! `%2 = closure @f(%1); … capture 0(%2)` becomes `%1`.
//!
//! Once a lambda is inlined into the function that creates it, its closure and cells can be removed.

use crate::{
    ir::{
        mir::{Function, Rewrite},
        op::Op,
    },
    middle::context::Context,
};

pub fn run(function: &mut Function, _: &mut Context) {
    if !function.insts().any(|inst| matches!(inst.op, Op::Closure(_))) {
        return;
    }
    function.rewrite(|rewriter, inst| {
        let Op::Capture(index) = inst.op else { return None };
        let closure = rewriter.definition(inst.args[0]).filter(|made| matches!(made.op, Op::Closure(_)))?;
        closure.args.get(index as usize).copied().map(Rewrite::Use)
    });
}
