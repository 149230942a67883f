//! `%2 = get_slot 0(%1); …; %5 = get_slot 0(%1)` uses `%2` for `%5`, if nothing between can write that field.
//!
//! The same goes for arithmetic, and a load after a store takes the stored value. Tests are left alone, since a
//! test beside its branch costs less than a kept Bool.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use crate::{
    analysis::Behaviors,
    mir::{Function, Rewrite, Rewriter},
    op::{Inst, Kind, Method, Op, Operand},
    pipeline::Context,
    symbol::Symbol,
};

#[derive(PartialEq, Eq, Hash)]
struct Key {
    op: Op,
    count: u8,
    operands: [Operand; 3],
    memory: u32,
}

pub fn run(function: &mut Function, cx: &mut Context) {
    let cfg = function.cfg();
    let behaviors = Behaviors::of(function, &cfg, cx);
    let versions = behaviors.memory_versions(function, &cfg);
    let mut known = FxHashMap::with_capacity_and_hasher(function.values.len() / 2, Default::default());
    function.rewrite(|rewriter, inst| {
        let key = |op, args: &[Operand]| {
            let mut operands = [Operand::NULL; 3];
            operands
                .get_mut(..args.len())?
                .iter_mut()
                .zip(args)
                .for_each(|(to, &arg)| *to = rewriter.origin(arg));
            Some(Key { op, count: args.len() as u8, operands, memory: versions[inst.dest] })
        };
        if inst.catches || inst.op.gives_bool() {
            return None;
        }
        if behaviors.get(inst.dest).reads.is_none() {
            let load = load_of_store(rewriter, inst)?;
            let (&stored, place) = inst.args.split_last()?;
            known.insert(key(load, place)?, (stored, rewriter.block));
            return None;
        }
        let own = (Operand::from(inst.dest), rewriter.block);
        match known.entry(key(inst.op, &inst.args)?) {
            Entry::Occupied(mut entry) => {
                let (earlier, block) = *entry.get();
                if block == rewriter.block || cfg.dominators().dominates(block, rewriter.block) {
                    return Some(Rewrite::Use(earlier));
                }
                entry.insert(own);
            }
            Entry::Vacant(entry) => _ = entry.insert(own),
        }
        None
    });
}

/// The operation that reads back a store's last operand, given the others.
fn load_of_store(rewriter: &Rewriter, inst: &Inst) -> Option<Op> {
    match inst.op {
        Op::SetSlot(slot) => Some(Op::GetSlot(slot)),
        Op::CellSet => Some(Op::CellGet),
        Op::CallMethod(_, Method::Set)
            if rewriter.ty(inst.args[0]).is(Kind::Array) && inst.args.len() == 3 =>
        {
            Some(Op::CallMethod(Symbol::new("get"), Method::Get))
        }
        _ => None,
    }
}
