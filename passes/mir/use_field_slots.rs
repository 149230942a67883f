//! `get_field y(%1)`, where `%1: $Point`, becomes `get_slot 1(%1)`.
//!
//! Where all the boxes that the receiver may have keep the field in one slot, it is a plain load or store.

use crate::{
    ir::{
        mir::Function,
        op::{Kind, Op},
    },
    middle::context::Context,
};

pub fn run(function: &mut Function, cx: &mut Context) {
    function.replace_ops(|function, inst| {
        let (Op::GetField(name) | Op::SetField(name) | Op::HasField(name)) = inst.op else { return None };
        // Only a look-up by name checks that the instance has not been finalised.
        let receiver = Some(function.type_of(inst.args[0])).filter(|&ty| !cx.known().may_be_dead(ty))?;
        receiver.common(|id| {
            let declared = &cx.declarations.boxes[id];
            match inst.op {
                Op::GetField(_) => declared.slot(name).map(Op::GetSlot),
                Op::HasField(_) => {
                    declared.slot(name).filter(|_| !declared.is_plain()).map(|_| Op::HasKind(Kind::Instance))
                }
                _ => declared.writable_slot(name).map(Op::SetSlot),
            }
        })
    });
}
