//! `call_method total(%1)`, where `%1: $Leaf|$Branch`, becomes `has_box $Leaf(%1)` and two direct calls.
//!
//! With few boxes the tests cost less than a look-up, and the calls can be inlined.

use crate::{
    ir::{
        declarations::{BoxId, FunctionId},
        mir::{Arms, Function},
        op::{Inst, Kind, Op},
        types::Type,
    },
    middle::context::Context,
};

const MAX_BOXES: usize = 4;

pub fn run(function: &mut Function, cx: &mut Context) {
    if !function.insts().any(|inst| targets(function, inst, cx).is_some()) {
        return;
    }
    function.expand_insts(|function, _, current, inst| {
        let targets = targets(function, inst, cx)?;
        let mut arms = Arms::new(function, current, inst);
        for (index, &(id, callee)) in targets.iter().enumerate() {
            if index + 1 < targets.len() {
                arms.require(Op::HasBox(id), inst.args[0], 0.5);
            }
            let receiver = arms.emit(Op::Narrow, [inst.args[0]], Type::instance(id));
            arms.give(Op::Call(callee), receiver.into());
        }
        Some(arms.finish())
    });
}

fn targets(function: &Function, inst: &Inst, cx: &Context) -> Option<Vec<(BoxId, FunctionId)>> {
    let Op::CallMethod(name, _) = inst.op else { return None };
    let receiver = function.type_of(inst.args[0]);
    let is_plain = receiver.is(Kind::Instance) && !inst.catches && !cx.known().may_be_dead(receiver);
    let boxes = receiver.boxes().filter(|_| is_plain)?;
    let target = |id: BoxId| Some((id, cx.declarations.boxes[id].method(name, inst.args.len() - 1)?));
    (2..=MAX_BOXES).contains(&boxes.clone().count()).then(|| boxes.map(target).collect())?
}
