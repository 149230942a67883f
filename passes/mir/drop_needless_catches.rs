//! `try call @f(); %2 = has_thrown` becomes `call @f()` and `false`, where nothing in `@f` throws.
//!
//! The handler may then go, and the call can be inlined.

use crate::{
    ir::{
        effects::Effects,
        mir::{Function, Module, edit::Substitution},
        op::{Op, Operand},
    },
    middle::{
        analysis::{Callees, Footprint},
        context::Context,
    },
};

pub fn run(module: &mut Module, cx: &mut Context) {
    if cx.facts.throws {
        cx.callees = Callees::infer(module, cx.known());
        module.functions.iter_mut().flatten().for_each(|function| drop_catches(function, cx));
    }
}

fn drop_catches(function: &mut Function, cx: &Context) {
    let mut substitution = Substitution::default();
    for id in function.block_ids() {
        for index in (1..function.blocks[id].insts.len()).rev() {
            let [inst, test] = &function.blocks[id].insts[index - 1..=index] else { continue };
            if inst.catches
                && test.op == Op::HasThrown
                && !Footprint::of(inst, function, cx.known()).effects.has(Effects::THROWS)
            {
                let insts = &mut function.blocks[id].insts;
                insts[index - 1].catches = false;
                substitution.replace(insts.remove(index).dest, Operand::bool(false));
            }
        }
    }
    substitution.apply(function);
}
