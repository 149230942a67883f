//! `get_field y(%1)`, where `%1` may have been finalised, becomes `guard_true (is_alive %1); get_slot 1(%1)`.
//!
//! Using a finalised instance is an error, so the guard all but never fails.

use crate::{
    ir::{
        mir::{Function, Rewrite},
        op::{Hot, Op},
        types::Type,
    },
    middle::context::Context,
};

pub fn run(function: &mut Function, cx: &mut Context) {
    if !cx.facts.calls_fini {
        return;
    }
    function.rewrite(|rewriter, inst| {
        let (Op::GetField(name) | Op::SetField(name)) = inst.op else { return None };
        let slot = rewriter.ty(inst.args[0]).common(|id| {
            let declared = &cx.declarations.boxes[id];
            if inst.args.len() == 1 { declared.slot(name) } else { declared.writable_slot(name) }
        })?;
        let is_alive = rewriter.emit(Op::IsAlive, &inst.args[..1], Type::BOOL);
        rewriter.emit(Op::Hot(Hot::GuardBool(true)), &[is_alive], Type::NULL);
        Some(Rewrite::to(
            if inst.args.len() == 1 { Op::GetSlot(slot) } else { Op::SetSlot(slot) },
            &inst.args,
        ))
    });
}
