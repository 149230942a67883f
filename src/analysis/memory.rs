//! Which loads see the same memory, and what each loop writes.

use super::{Behavior, Effects};
use crate::{
    mir::{Cfg, Function},
    op::ValueId,
    pipeline::Context,
};

/// The behaviour of each instruction of a function.
pub struct Behaviors {
    by_value: Vec<Behavior>,
    /// By header: the effects of all that is in the loop.
    pub of_loops: Vec<Effects>,
    read: Effects,
    written: Effects,
}

impl Behaviors {
    pub fn of(function: &Function, cfg: &Cfg, cx: &Context) -> Behaviors {
        let mut by_value = vec![Behavior::doing(Effects::ALL); function.values.len()];
        let mut of_loops = vec![Effects::NONE; function.blocks.len()];
        let (mut read, mut written) = (Effects::NONE, Effects::NONE);
        let loops = cfg.loops();
        for (id, block) in function.block_ids().zip(&function.blocks) {
            let mut effects = Effects::NONE;
            for inst in &block.insts {
                let behavior = Behavior::of(inst, function, cx);
                by_value[inst.dest] = behavior;
                effects |= behavior.effects;
                read |= behavior.reads.unwrap_or_default();
            }
            written |= effects;
            loops.innermost(id).into_iter().for_each(|header| of_loops[header] |= effects);
        }
        for &header in loops.headers().iter().rev() {
            let effects = of_loops[header];
            loops.parent(header).into_iter().for_each(|outer| of_loops[outer] |= effects);
        }
        Behaviors { by_value, of_loops, read, written }
    }

    pub fn get(&self, dest: ValueId) -> Behavior {
        self.by_value[dest]
    }

    /// By value: a number for the state of the memory that its instruction reads, or has just written.
    /// If one instruction dominates another and they have the same number, that memory is unchanged between them.
    pub fn memory_versions(&self, function: &Function, cfg: &Cfg) -> Vec<u32> {
        let mut versions = vec![0; function.values.len()];
        let tracked = self.read & self.written & Effects::MEMORY;
        let width = tracked.count();
        if width == 0 {
            return versions;
        }
        // Rows of `width` versions. A block that changes nothing shares its predecessor's row.
        let mut rows = vec![0; width];
        let mut row_after = vec![0; function.blocks.len()];
        let (mut state, mut latest) = (vec![0; width], 0);
        for &id in cfg.order() {
            let forward = cfg.predecessors(id).filter(|&from| !cfg.is_back_edge(from, id));
            let first = forward.clone().next().map_or(0, |from| row_after[from]);
            state.copy_from_slice(&rows[first..first + width]);
            latest += 1;
            for row in forward.map(|from| row_after[from]).filter(|&row| row != first) {
                let differing = state.iter_mut().zip(&rows[row..]).filter(|(own, other)| **own != **other);
                differing.for_each(|(own, _)| *own = latest);
            }
            tracked.positions_of(self.of_loops[id]).for_each(|part| state[part] = latest);
            for inst in &function.blocks[id].insts {
                let Behavior { effects, reads } = self.by_value[inst.dest];
                latest += 1;
                tracked.positions_of(effects).for_each(|part| state[part] = latest);
                let parts = tracked.positions_of(reads.unwrap_or(effects));
                versions[inst.dest] = parts.map(|part| state[part]).max().unwrap_or(0);
            }
            row_after[id] = if state == rows[first..first + width] { first } else { rows.len() };
            if row_after[id] != first {
                rows.extend(&state);
            }
        }
        versions
    }
}
