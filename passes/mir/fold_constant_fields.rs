//! `get_slot 0(%1)` becomes `1000003`, where that is all that the program ever puts in the field.
//!
//! Sizes and moduli are often kept in fields. As constants they need no load, and division by them is cheap.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    ir::{
        declarations::BoxId,
        library::Method,
        mir::{Function, Module, Rewrite},
        op::{Inst, Kind, Op, Operand},
    },
    middle::context::Context,
};

pub fn run(module: &mut Module, cx: &mut Context) {
    // By box and slot: the one constant that is stored, or `None` if anything else is.
    let mut stored = FxHashMap::default();
    let mut note = |id: BoxId, slot: u32, value: Operand| {
        let value = Some(value).filter(|value| value.as_value().is_none());
        stored.entry((id, slot)).or_insert(value).take_if(|known| Some(*known) != value);
    };
    let mut stored_by_name = FxHashSet::default();
    let mut readers = Vec::new();
    for function in module.functions.iter().flatten() {
        for inst in function.insts() {
            match (inst.op, inst.args.first().map(|&receiver| function.type_of(receiver))) {
                (Op::GetSlot(_), _) if readers.last() != Some(&function.id) => readers.push(function.id),
                (Op::SetField(name) | Op::With(name), _) => _ = stored_by_name.insert(name),
                (Op::CallMethod(_, Method::SET_FIELD), Some(receiver)) if receiver.may_be(Kind::Instance) => {
                    return;
                }
                (Op::SetSlot(slot), Some(receiver)) => {
                    let Some(boxes) = receiver.boxes() else { return };
                    boxes.for_each(|id| note(id, slot, inst.args[1]));
                }
                (Op::Assemble(id), _) => {
                    inst.args.iter().zip(0..).for_each(|(&value, slot)| note(id, slot, value))
                }
                _ => {}
            }
        }
    }
    let constant = |function: &Function, inst: &Inst| -> Option<Operand> {
        // Every field starts as null. A load whose type excludes null never sees that initial value.
        let (Op::GetSlot(slot), false) = (inst.op, function.values[inst.dest].ty.may_be(Kind::Null)) else {
            return None;
        };
        function.type_of(inst.args[0]).common(|id| {
            let (name, _) = cx.declarations.boxes[id].fields.get_index(slot as usize)?;
            stored.get(&(id, slot))?.filter(|_| !stored_by_name.contains(name))
        })
    };
    for id in readers {
        if let Some(function) =
            module.functions[id].as_mut().filter(|it| it.insts().any(|inst| constant(it, inst).is_some()))
        {
            function.rewrite(|rewriter, inst| constant(rewriter.function, inst).map(Rewrite::Use));
        }
    }
}
