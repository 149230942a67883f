//! `call_method area(%1)`, where `%1: $Square`, becomes `call @Square.area(%1)`.
//!
//! The same goes for properties and function values. A direct call needs no look-up, and can be inlined.

use crate::{
    ir::{
        declarations::FunctionId,
        library::Method,
        mir::Function,
        op::{Inst, Kind, Op},
    },
    middle::context::Context,
};

pub fn run(function: &mut Function, cx: &mut Context) {
    function.replace_ops(|function, inst| target(function, inst, cx).map(Op::Call));
}

fn target(function: &Function, inst: &Inst, cx: &Context) -> Option<FunctionId> {
    let receiver = || function.type_of(inst.args[0]);
    match inst.op {
        Op::CallValue | Op::CallMethod(_, Method::CALL) if receiver().is(Kind::Function) => {
            cx.declarations.overload(receiver().function()?, inst.args.len())
        }
        // Any use of a finalised instance must fail, and only the runtime's own dispatch checks that.
        Op::CallMethod(..) | Op::GetField(_) if cx.known().may_be_dead(receiver()) => None,
        Op::CallMethod(name, _) => {
            receiver().common(|id| cx.declarations.boxes[id].method(name, inst.args.len() - 1))
        }
        Op::GetField(name) => {
            receiver().common(|id| cx.declarations.boxes[id].properties.get(&name).copied())
        }
        _ => None,
    }
}
