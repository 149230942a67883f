//! Removes each instruction or PHI whose result is unused, unless it can fail or has a visible effect.

use index_vec::{IndexVec, index_vec};

use crate::{
    ir::{
        effects::Effects,
        mir::Function,
        op::{Operand, ValueId},
    },
    middle::{analysis::Footprint, context::Context},
};

pub fn run(function: &mut Function, cx: &mut Context) {
    let cfg = function.cfg();
    let mut is_needed: IndexVec<ValueId, _> = index_vec![false; function.values.len()];
    // The walk goes backwards, so it may pass a value before it finds the PHI that needs it. `places` records
    // where such values are, so that they can still be marked.
    let mut places: IndexVec<ValueId, _> = index_vec![None; function.values.len()];
    let mut late = Vec::new();
    for &id in cfg.order().iter().rev() {
        let block = &function.blocks[id];
        block
            .terminator
            .operand()
            .and_then(Operand::as_value)
            .into_iter()
            .for_each(|it| is_needed[it] = true);
        for (index, inst) in block.insts.iter().enumerate().rev() {
            if is_needed[inst.dest] || inst.catches || {
                // A loop that chains objects together can run out of memory, and that error must stay.
                let holds_others =
                    inst.args.iter().any(|arg| arg.as_value().is_some()) && cfg.loops().depth(id) > 0;
                let allowed = if holds_others { Effects::NONE } else { Effects::ALLOCATES };
                !Footprint::of(inst, function, cx.known()).effects.is_within(allowed)
            } {
                is_needed[inst.dest] = true;
                inst.args.iter().filter_map(|arg| arg.as_value()).for_each(|it| is_needed[it] = true);
            } else {
                places[inst.dest] = Some((id, block.phis.len() + index));
            }
        }
        for (index, phi) in block.phis.iter().enumerate() {
            places[phi.dest] = Some((id, index));
            late.extend(is_needed[phi.dest].then_some(phi.dest));
        }
        while let Some(value) = late.pop() {
            is_needed[value] = true;
            let Some((home, index)) = places[value].take() else { continue };
            let home = &function.blocks[home];
            match home.phis.get(index) {
                Some(phi) => late.extend(phi.inputs.iter().filter_map(|(_, input)| input.as_value())),
                None => late
                    .extend(home.insts[index - home.phis.len()].args.iter().filter_map(|it| it.as_value())),
            }
        }
    }
    for block in &mut function.blocks {
        block.phis.retain(|phi| is_needed[phi.dest]);
        block.insts.retain(|inst| is_needed[inst.dest]);
    }
}
