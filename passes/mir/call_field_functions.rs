//! `call_method step(%1)`, where `step` is a field of `%1`'s box, becomes `get_slot` and `call_value`.
//!
//! The function that the field holds can then be found, and called directly. If it holds none, the original call runs.

use crate::{
    ir::{
        library::Method,
        mir::{Arms, Function},
        op::{Inst, Kind, Op},
        types::Type,
    },
    middle::context::Context,
};

pub fn run(function: &mut Function, cx: &mut Context) {
    if !function.insts().any(|inst| called_slot(function, inst, cx).is_some()) {
        return;
    }
    function.expand_insts(|function, _, current, inst| {
        let slot = called_slot(function, inst, cx)?;
        let mut arms = Arms::new(function, current, inst);
        let held = arms.emit(Op::GetSlot(slot), [inst.args[0]], Type::ANY).into();
        arms.require(Op::HasKind(Kind::Function), held, 1.0);
        let callee = arms.emit(Op::Narrow, [held], Type::of(Kind::Function));
        arms.give(Op::CallValue, callee.into());
        arms.give(inst.op, inst.args[0]);
        Some(arms.finish())
    });
}

fn called_slot(function: &Function, inst: &Inst, cx: &Context) -> Option<u32> {
    let (Op::CallMethod(name, method), false) = (inst.op, inst.catches) else { return None };
    let receiver = function.type_of(inst.args[0]);
    let slot = receiver.common(|id| {
        let declared = &cx.declarations.boxes[id];
        declared.slot(name).filter(|_| declared.method(name, inst.args.len() - 1).is_none())
    });
    slot.filter(|_| method != Method::FINI && !cx.known().may_be_dead(receiver))
}
