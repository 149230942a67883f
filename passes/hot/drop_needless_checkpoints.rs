//! `checkpoint 1(…); %2 = add %1, 1; checkpoint 2(…)` loses the second checkpoint.
//!
//! Nothing visible has happened since the first, so the VM can start there. What only the second one read is then dead.

use crate::{
    ir::{
        mir::Function,
        op::{Hot, Op},
    },
    middle::{checkpoints::ActiveCheckpoints, context::Context},
};

pub fn run(function: &mut Function, cx: &mut Context) {
    let active = ActiveCheckpoints::find(function, cx.known());
    for block in &mut function.blocks {
        block.insts.retain(|inst| {
            !matches!(inst.op, Op::Hot(Hot::Checkpoint(_))) || active.serving(inst.dest) == Some(inst.dest)
        });
    }
}
