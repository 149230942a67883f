//! `%1 = allocate $Point; set_slot 0(%1, %x); … get_slot 0(%1)` becomes just `%x`.
//!
//! An instance or a cell that is only loaded from and stored to is never made. Its slots become variables.
//! In hot code a checkpoint may list the instance too, and then gets a `rebuild` of it.

use rustc_hash::FxHashMap;

use crate::{
    ir::{
        declarations::{BoxId, OrderedMap},
        mir::{Function, Variables, edit::Substitution},
        op::{Hot, Inst, Op, Operand, ValueId},
        types::Type,
    },
    middle::context::Context,
};

/// Limits the total length, in blocks, of the new variables' live ranges. A function may use this much, plus
/// a multiple of its number of blocks.
const FREE_SPAN: usize = 5000;

pub fn run(function: &mut Function, cx: &mut Context) {
    let objects = dissolvable_objects(function, cx);
    if objects.is_empty() {
        return;
    }
    let cfg = function.cfg();
    let mut variables = Variables::default();
    let mut loads = Substitution::default();
    let mut first_loads = Vec::new();
    for id in function.block_ids() {
        let (mut held, mut rebuilt) = (FxHashMap::default(), FxHashMap::default());
        for mut inst in std::mem::take(&mut function.blocks[id].insts) {
            let mut load = |dest, variable, loads: &mut Substitution| match held.get(&variable) {
                Some(&value) => loads.replace(dest, value),
                None => first_loads.push((dest, variable, id)),
            };
            let mut load_new = |function: &mut Function, variable, loads: &mut Substitution| {
                let dest = function.values.push(function.values[variable]);
                load(dest, variable, loads);
                Operand::from(dest)
            };
            for arg in inst.args.iter_mut().filter(|_| inst.op.is_only_for_the_vm()) {
                let Some(Object { rebuilt_as: Some(of), slots }) =
                    arg.as_value().and_then(|it| objects.get(&it))
                else {
                    continue;
                };
                *arg = *rebuilt.entry(*arg).or_insert_with(|| {
                    let fields =
                        Vec::from_iter(slots.iter().map(|&(_, it)| load_new(function, it, &mut loads)));
                    let dest = function.add_value(None, Type::instance(*of));
                    function.blocks[id].insts.push(Inst::new(
                        dest,
                        Op::Hot(Hot::Rebuild(*of)),
                        fields,
                        inst.site,
                    ));
                    dest.into()
                });
            }
            if matches!(inst.op, Op::Hot(Hot::Checkpoint(_))) {
                rebuilt.clear();
            }
            let Some(own) = objects.get(&object(&inst)) else {
                function.blocks[id].insts.push(inst);
                continue;
            };
            let variable = |slot| own.slots.iter().find(|&&(number, _)| number == slot).map(|&(_, it)| it);
            let stores = match (access(&inst), inst.args.get(1)) {
                _ if inst.op == Op::IsAlive => {
                    loads.replace(inst.dest, Operand::bool(true));
                    continue;
                }
                (None, _) => Vec::from_iter(
                    own.slots.iter().map(|&(_, it)| (it, *inst.args.first().unwrap_or(&Operand::NULL))),
                ),
                (Some(slot), Some(&value)) => {
                    loads.replace(inst.dest, Operand::NULL);
                    Vec::from_iter(variable(slot).map(|variable| (variable, value)))
                }
                (Some(slot), None) => {
                    let variable = variable(slot).expect("a slot that is loaded has a variable");
                    if own.rebuilt_as.is_some() {
                        // The variable may hold anything, so the load's type must be kept.
                        let args = [load_new(function, variable, &mut loads)].into_iter().collect();
                        function.blocks[id].insts.push(Inst { op: Op::Narrow, args, ..inst });
                    } else {
                        load(inst.dest, variable, &mut loads);
                    }
                    continue;
                }
            };
            for (variable, value) in stores {
                held.insert(variable, value);
                variables.define(variable, id, value);
            }
        }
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
    let is_access = access(inst).is_some() || inst.op == Op::IsAlive;
    is_access.then(|| inst.args[0].as_value()).flatten().unwrap_or(inst.dest)
}

struct Object {
    /// Each slot that is needed, with its variable.
    slots: Vec<(u32, ValueId)>,
    /// Set if a checkpoint lists it. It then has all its slots, in order.
    rebuilt_as: Option<BoxId>,
}

#[derive(Default)]
struct Candidate {
    first_rank: u32,
    accesses: u32,
    /// Each loaded slot, with one of its loads. All loads of a slot must have the same type.
    slots: Vec<(u32, ValueId)>,
    stores: Vec<(u32, Type)>,
    has_mixed_loads: bool,
    of: Option<BoxId>,
    is_in_checkpoint: bool,
}

fn dissolvable_objects(function: &mut Function, cx: &Context) -> FxHashMap<ValueId, Object> {
    if !function.insts().any(|inst| matches!(inst.op, Op::Allocate(_) | Op::NewCell)) {
        return FxHashMap::default();
    }
    let cfg = function.cfg();
    let mut candidates = OrderedMap::<ValueId, Candidate>::default();
    for &id in cfg.order() {
        for inst in &function.blocks[id].insts {
            if let Op::Allocate(_) | Op::NewCell = inst.op {
                let stores = inst.args.iter().map(|&first| (0, function.type_of(first))).collect();
                let of = if let Op::Allocate(of) = inst.op { Some(of) } else { None };
                candidates.insert(
                    inst.dest,
                    Candidate { first_rank: cfg.rank(id), stores, of, ..Candidate::default() },
                );
            }
            for value in inst.args.iter().filter(|_| inst.op.is_only_for_the_vm() || inst.op == Op::IsAlive) {
                if let Some(found) =
                    value.as_value().and_then(|it| candidates.get_mut(&it)).filter(|it| it.of.is_some())
                {
                    found.accesses += 1;
                    found.is_in_checkpoint |= inst.op != Op::IsAlive;
                }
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
        if !is_private || !found.is_in_checkpoint && (found.has_mixed_loads || !found.stores.iter().all(fits))
        {
            return false;
        }
        let cost = life(found.first_rank, last_reads[object], &back_edges) * found.slots.len();
        span.checked_sub(cost).inspect(|&left| span = left).is_some()
    });
    let mut object = |found: Candidate| match found.of.filter(|_| found.is_in_checkpoint) {
        None => Object { slots: found.slots, rebuilt_as: None },
        Some(of) => {
            let slots = 0..cx.declarations.boxes[of].fields.len() as u32;
            Object {
                slots: slots.map(|slot| (slot, function.add_value(None, Type::ANY))).collect(),
                rebuilt_as: Some(of),
            }
        }
    };
    candidates.into_iter().map(|(value, found)| (value, object(found))).collect()
}

/// Estimates a live range, in blocks. It runs from rank `first` to rank `last`, and on to the end of any loop
/// that starts in between. `back_edges` has the ranks of each header and its last latch, in order.
fn life(first: u32, last: u32, back_edges: &[(u32, u32)]) -> usize {
    let later = &back_edges[back_edges.partition_point(|&(header, _)| header <= first)..];
    let entered = later.iter().take_while(|&&(header, _)| header <= last);
    entered.fold(last, |end, &(_, latch)| end.max(latch)).saturating_sub(first) as usize
}
