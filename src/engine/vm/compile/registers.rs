//! Register allocation. A PHI shares a register with its inputs wherever their lives do not overlap.

use std::{cmp::Reverse, collections::BinaryHeap};

use index_vec::{IndexVec, index_vec};
use smallvec::SmallVec;

use crate::{
    engine::vm::instr::Reg,
    ir::{cfg::BlockId, mir::Function, op::ValueId},
    middle::analysis::Liveness,
};

pub struct Allocation {
    /// By [`ValueId`]. Parameters have the first registers, in order.
    pub registers: IndexVec<ValueId, Reg>,
    pub count: u32,
}

/// Half-open spans of positions in the layout, in ascending order.
type Life = SmallVec<[(u32, u32); 2]>;

/// Merging copies both lives, so a limit on their pieces keeps a long chain of PHIs linear.
const MOST_PIECES: usize = 256;

pub fn allocate(function: &Function, layout: &[BlockId], liveness: &Liveness) -> Allocation {
    let mut lives = lives(function, layout, liveness);
    let mut groups = Groups((0..function.values.len()).map(ValueId::new).collect());
    coalesce(function, layout, liveness, &mut lives, &mut groups);

    let mut numbers: IndexVec<ValueId, _> = index_vec![None; function.values.len()];
    let mut active = BinaryHeap::new();
    let end_of = |life: &Life| life[life.len() - 1].1;
    for (number, &parameter) in function.parameters.iter().enumerate() {
        let group = groups.find(parameter);
        numbers[group] = Some(number as u32);
        active.push(Reverse((end_of(&lives[group]), number as u32)));
    }
    let mut waiting: Vec<(u32, ValueId)> = (0..lives.len())
        .filter(|&group| numbers[group].is_none() && !lives[group].is_empty())
        .map(|group| (lives[group][0].0, ValueId::new(group)))
        .collect();
    waiting.sort_unstable();

    let mut count = function.parameters.len() as u32;
    let mut free = Vec::new();
    for (start, group) in waiting {
        while let Some(&Reverse((_, number))) = active.peek().filter(|Reverse((end, _))| *end <= start) {
            active.pop();
            free.push(number);
        }
        let number = free.pop().unwrap_or(count);
        count = count.max(number + 1);
        numbers[group] = Some(number);
        active.push(Reverse((end_of(&lives[group]), number)));
    }
    let register = |value| Reg::new(numbers[groups.find(liveness.owner(ValueId::new(value)))].unwrap_or(0));
    Allocation { registers: (0..lives.len()).map(register).collect(), count }
}

fn lives(function: &Function, layout: &[BlockId], liveness: &Liveness) -> IndexVec<ValueId, Life> {
    fn extend(life: &mut Life, block_start: u32, until: u32) {
        match life.last_mut() {
            Some((_, end)) if *end >= block_start => *end = until.max(*end),
            _ => life.push((block_start, until)),
        }
    }
    let mut lives: IndexVec<ValueId, _> = index_vec![Life::new(); function.values.len()];
    function.parameters.iter().for_each(|&parameter| lives[parameter].push((0, 1)));
    let mut position = 0;
    for &id in layout {
        let (block, start) = (&function.blocks[id], position);
        block.phis.iter().for_each(|phi| lives[phi.dest].push((start, start + 1)));
        for inst in &block.insts {
            position += 1;
            // A life ends where it is last read, so an instruction may write over its own operand.
            for value in inst.args.iter().filter_map(|&arg| liveness.owner_of(arg)) {
                extend(&mut lives[value], start, position);
            }
            if liveness.owner(inst.dest) == inst.dest {
                lives[inst.dest].push((position, position + 1));
            }
        }
        position += 1;
        let tested = block.terminator.operand().and_then(|operand| liveness.owner_of(operand));
        for value in liveness.live_out(function, id).chain(tested) {
            extend(&mut lives[value], start, position);
        }
    }
    for (value, life) in lives.iter_mut().enumerate() {
        if liveness.is_long_lived(ValueId::new(value)) {
            *life = Life::from_slice(&[(life[0].0, position)]);
        }
    }
    lives
}

fn coalesce(
    function: &Function,
    layout: &[BlockId],
    liveness: &Liveness,
    lives: &mut IndexVec<ValueId, Life>,
    groups: &mut Groups,
) {
    let mut copies = Vec::new();
    let cfg = function.cfg();
    for phi in layout.iter().flat_map(|&block| &function.blocks[block].phis) {
        for &(from, input) in &phi.inputs {
            copies.extend(
                liveness.owner_of(input).map(|input| (Reverse(cfg.loops().depth(from)), phi.dest, input)),
            );
        }
    }
    copies.sort_by_key(|&(depth, ..)| depth);
    for (_, dest, input) in copies {
        let (dest, input) = (groups.find(dest), groups.find(input));
        if dest != input
            && let Some(merged) = merge(&lives[dest], &lives[input])
        {
            lives[dest] = merged;
            lives[input] = Life::new();
            groups.0[input] = dest;
        }
    }
}

/// `None` if the lives overlap.
fn merge(first: &Life, second: &Life) -> Option<Life> {
    if first.len() + second.len() > MOST_PIECES {
        return None;
    }
    let mut pieces: SmallVec<[(u32, u32); 16]> = first.iter().chain(second).copied().collect();
    pieces.sort_unstable();
    let mut merged = Life::new();
    for (start, end) in pieces {
        match merged.last_mut() {
            Some((_, previous_end)) if *previous_end > start => return None,
            Some((_, previous_end)) if *previous_end == start => *previous_end = end,
            _ => merged.push((start, end)),
        }
    }
    Some(merged)
}

/// Union-find over the values that share a register.
struct Groups(IndexVec<ValueId, ValueId>);

impl Groups {
    fn find(&mut self, mut value: ValueId) -> ValueId {
        while self.0[value] != value {
            self.0[value] = self.0[self.0[value]];
            value = self.0[value];
        }
        value
    }
}
