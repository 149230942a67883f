//! `call_method total(%1)`, where `%1: $Leaf|$Branch`, becomes `has_box $Leaf(%1)` and two direct calls.
//!
//! With few boxes the tests cost less than a look-up, and the calls can be inlined.

use crate::{
    ir::{
        declarations::{BoxId, FunctionId},
        mir::{Block, Function, Phi, Terminator},
        op::{Inst, Kind, Op},
        types::Type,
    },
    middle::context::Context,
};

const MAX_BOXES: usize = 4;

pub fn run(function: &mut Function, cx: &mut Context) {
    if cx.facts.calls_fini || !function.insts().any(|inst| targets(function, inst, cx).is_some()) {
        return;
    }
    function.expand_insts(|function, _, mut current, inst| {
        let targets = targets(function, inst, cx)?;
        let empty = || Block::new(Terminator::Unreachable);
        let end = function.add_block(empty());
        let mut phi = Phi { dest: inst.dest, inputs: Default::default() };
        for (index, &(id, callee)) in targets.iter().enumerate() {
            let mut arm = current;
            if index + 1 < targets.len() {
                let test = function.add_value(None, Type::BOOL);
                let otherwise;
                (arm, otherwise) = (function.add_block(empty()), function.add_block(empty()));
                let block = &mut function.blocks[current];
                block.insts.push(Inst::new(test, Op::HasBox(id), [inst.args[0]], inst.site));
                block.terminator = Terminator::Branch { condition: test.into(), then: arm, otherwise };
                current = otherwise;
            }
            let receiver = function.add_value(None, Type::instance(id));
            let result = function.add_value(None, function.values[inst.dest].ty);
            let arguments = std::iter::once(receiver.into()).chain(inst.args[1..].iter().copied());
            let block = &mut function.blocks[arm];
            block.insts.push(Inst::new(receiver, Op::Narrow, [inst.args[0]], inst.site));
            block.insts.push(Inst::new(result, Op::Call(callee), arguments, inst.site));
            block.terminator = Terminator::Jump(end);
            phi.inputs.push((arm, result.into()));
        }
        function.blocks[end].phis.push(phi);
        Some(end)
    });
}

fn targets(function: &Function, inst: &Inst, cx: &Context) -> Option<Vec<(BoxId, FunctionId)>> {
    let Op::CallMethod(name, _) = inst.op else { return None };
    let receiver = function.type_of(inst.args[0]);
    let boxes = receiver.boxes().filter(|_| receiver.is(Kind::Instance) && !inst.catches)?;
    let target = |id: BoxId| Some((id, cx.declarations.boxes[id].method(name, inst.args.len() - 1)?));
    (2..=MAX_BOXES).contains(&boxes.clone().count()).then(|| boxes.map(target).collect())?
}
