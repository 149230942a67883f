//! `%1 = allocate $Point; set_slot 0(%1, %x); … get_slot 0(%1)` becomes just `%x`.
//!
//! An instance or a cell that is only loaded from and stored to is never made. Its slots become variables.

use rustc_hash::FxHashMap;

use crate::{
    ir::{
        declarations::OrderedMap,
        mir::{Function, Variables, edit::Substitution},
        op::{Inst, Op, Operand, ValueId},
        types::Type,
    },
    middle::context::Context,
};

/// Limits the total length, in blocks, of the new variables' live ranges. A function may use this much, plus
/// a multiple of its number of blocks.
const FREE_SPAN: usize = 5000;

pub fn run(function: &mut Function, _: &mut Context) {
    let slots = dissolvable_slots(function);
    if slots.is_empty() {
        return;
    }
    let cfg = function.cfg();
    let mut variables = Variables::default();
    let mut loads = Substitution::default();
    let mut first_loads = Vec::new();
    for id in function.block_ids() {
        let mut held = FxHashMap::default();
        function.blocks[id].insts.retain(|inst| {
            let Some(own) = slots.get(&object(inst)) else { return true };
            let variable =
                |slot| own.iter().find(|&&(number, _)| number == slot).map(|&(_, variable)| variable);
            let mut store = |variable, value| {
                held.insert(variable, value);
                variables.define(variable, id, value);
            };
            match (access(inst), inst.args.get(1)) {
                (None, _) => {
                    own.iter().for_each(|&(_, it)| store(it, *inst.args.first().unwrap_or(&Operand::NULL)))
                }
                (Some(slot), Some(&value)) => {
                    variable(slot).into_iter().for_each(|variable| store(variable, value));
                    loads.replace(inst.dest, Operand::NULL);
                }
                (Some(slot), None) => match variable(slot).map(|variable| (variable, held.get(&variable))) {
                    Some((_, Some(&value))) => loads.replace(inst.dest, value),
                    other => first_loads.extend(other.map(|(variable, _)| (inst.dest, variable, id))),
                },
            }
            false
        });
    }
    for (dest, variable, block) in first_loads {
        loads.replace(dest, variables.at_start(variable, block, &cfg, &mut function.values));
    }
    variables.finish(function, &cfg);
    loads.apply(function);
}

/// The slot that a load or store accesses.
fn access(inst: &Inst) -> Option<u32> {
    match inst.op {
        Op::GetSlot(slot) | Op::SetSlot(slot) => Some(slot),
        Op::CellGet | Op::CellSet => Some(0),
        _ => None,
    }
}

/// The object that a load or store accesses. For any other instruction, its result.
fn object(inst: &Inst) -> ValueId {
    access(inst).and_then(|_| inst.args[0].as_value()).unwrap_or(inst.dest)
}

#[derive(Default)]
struct Candidate {
    first_rank: u32,
    accesses: u32,
    /// Each loaded slot, with one of its loads. All loads of a slot must have the same type.
    slots: Vec<(u32, ValueId)>,
    stores: Vec<(u32, Type)>,
    has_mixed_loads: bool,
}

fn dissolvable_slots(function: &Function) -> FxHashMap<ValueId, Vec<(u32, ValueId)>> {
    if !function.insts().any(|inst| matches!(inst.op, Op::Allocate(_) | Op::NewCell)) {
        return FxHashMap::default();
    }
    let cfg = function.cfg();
    let mut candidates = OrderedMap::<ValueId, Candidate>::default();
    for &id in cfg.order() {
        for inst in &function.blocks[id].insts {
            if let Op::Allocate(_) | Op::NewCell = inst.op {
                let stores = inst.args.iter().map(|&first| (0, function.type_of(first))).collect();
                candidates.insert(
                    inst.dest,
                    Candidate { first_rank: cfg.rank(id), stores, ..Candidate::default() },
                );
            }
            let Some((slot, found)) =
                access(inst).and_then(|slot| Some((slot, candidates.get_mut(&object(inst))?)))
            else {
                continue;
            };
            found.accesses += 1;
            match (inst.args.get(1), found.slots.iter().find(|&&(number, _)| number == slot)) {
                (Some(&stored), _) => found.stores.push((slot, function.type_of(stored))),
                (None, Some(&(_, load))) => {
                    found.has_mixed_loads |= function.values[load].ty != function.values[inst.dest].ty
                }
                (None, None) => found.slots.push((slot, inst.dest)),
            }
        }
    }
    let (use_counts, last_reads) = (function.use_counts(), function.last_reads(&cfg));
    let latches = |header| {
        cfg.predecessors(header)
            .filter(|&from| cfg.is_back_edge(from, header))
            .map(|from| cfg.rank(from))
            .max()
    };
    let back_edges: Vec<(u32, u32)> =
        cfg.order().iter().filter_map(|&header| Some((cfg.rank(header), latches(header)?))).collect();
    let mut span = FREE_SPAN + 8 * function.blocks.len();
    candidates.retain(|&object, found| {
        let fits = |&(slot, ty): &(u32, Type)| {
            found.slots.iter().all(|&(number, load)| number != slot || function.values[load].ty.covers(ty))
        };
        let is_private = found.accesses == use_counts[object];
        if !is_private || found.has_mixed_loads || !found.stores.iter().all(fits) {
            return false;
        }
        let cost = life(found.first_rank, last_reads[object], &back_edges) * found.slots.len();
        span.checked_sub(cost).inspect(|&left| span = left).is_some()
    });
    candidates.into_iter().map(|(object, found)| (object, found.slots)).collect()
}

/// Estimates a live range, in blocks. It runs from rank `first` to rank `last`, and on to the end of any loop
/// that starts in between. `back_edges` has the ranks of each header and its last latch, in order.
fn life(first: u32, last: u32, back_edges: &[(u32, u32)]) -> usize {
    let later = &back_edges[back_edges.partition_point(|&(header, _)| header <= first)..];
    let entered = later.iter().take_while(|&&(header, _)| header <= last);
    entered.fold(last, |end, &(_, latch)| end.max(latch)).saturating_sub(first) as usize
}
