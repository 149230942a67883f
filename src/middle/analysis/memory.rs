//! Which loads see the same memory, and what each loop writes.

use index_vec::{IndexVec, index_vec};

use super::{Footprint, Known};
use crate::ir::{
    cfg::{BlockId, Cfg},
    effects::Effects,
    mir::Function,
    op::ValueId,
};

/// The footprint of each instruction of a function.
pub struct Footprints {
    by_value: IndexVec<ValueId, Footprint>,
    /// By header: the effects of all that is in the loop.
    pub of_loops: IndexVec<BlockId, Effects>,
    read: Effects,
    written: Effects,
}

impl Footprints {
    pub fn of(function: &Function, cfg: &Cfg, known: Known) -> Footprints {
        let mut by_value: IndexVec<ValueId, _> =
            index_vec![Footprint::doing(Effects::ALL); function.values.len()];
        let mut of_loops: IndexVec<BlockId, _> = index_vec![Effects::NONE; function.blocks.len()];
        let (mut read, mut written) = (Effects::NONE, Effects::NONE);
        let loops = cfg.loops();
        for (id, block) in function.block_ids().zip(&function.blocks) {
            let mut effects = Effects::NONE;
            for inst in &block.insts {
                let footprint = Footprint::of(inst, function, known);
                by_value[inst.dest] = footprint;
                effects |= footprint.effects;
                read |= footprint.reads.unwrap_or_default();
            }
            written |= effects;
            loops.innermost(id).into_iter().for_each(|header| of_loops[header] |= effects);
        }
        for &header in loops.headers().iter().rev() {
            let effects = of_loops[header];
            loops.parent(header).into_iter().for_each(|outer| of_loops[outer] |= effects);
        }
        Footprints { by_value, of_loops, read, written }
    }

    pub fn get(&self, dest: ValueId) -> Footprint {
        self.by_value[dest]
    }

    /// By value: a number for the state of the memory that its instruction reads, or has just written.
    /// If one instruction dominates another and they have the same number, that memory is unchanged between them.
    pub fn memory_versions(&self, function: &Function, cfg: &Cfg) -> IndexVec<ValueId, u32> {
        let mut versions: IndexVec<ValueId, _> = index_vec![0; function.values.len()];
        let tracked = self.read & self.written & Effects::MEMORY;
        let width = tracked.count();
        if width == 0 {
            return versions;
        }
        // Rows of `width` versions. A block that changes nothing shares its predecessor's row.
        let mut rows = vec![0; width];
        let mut row_after: IndexVec<BlockId, _> = index_vec![0; function.blocks.len()];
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
                let Footprint { effects, reads } = self.by_value[inst.dest];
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
