//! Copies blocks within a function, and mends SSA afterwards.

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::{Function, Variables};
use crate::ir::{
    cfg::{BlockId, Cfg},
    op::{Operand, ValueId},
};

/// A block is cheap to copy if its values are last read within this many blocks of it. Each block in between
/// may need a new PHI.
const MAX_REACH: u32 = 200;

pub struct Duplicator {
    last_reads: IndexVec<ValueId, u32>,
    variables: Variables,
    /// The values that have copies, each with its own block.
    homes: FxHashMap<ValueId, BlockId>,
}

impl Duplicator {
    pub fn new(function: &Function, cfg: &Cfg) -> Duplicator {
        Duplicator {
            last_reads: function.last_reads(cfg),
            variables: Variables::default(),
            homes: FxHashMap::default(),
        }
    }

    pub fn is_cheap_to_copy(&self, function: &Function, block: BlockId, cfg: &Cfg) -> bool {
        function.blocks[block]
            .definitions()
            .all(|value| self.last_reads[value] <= cfg.rank(block) + MAX_REACH)
    }

    /// Copies a region whose only entry is its first block, and returns the copy of that block. The edges
    /// from `sources` are redirected to the copy. All other edges to the first block, even from the copied
    /// region, still go to the original.
    pub fn copy(&mut self, function: &mut Function, region: &[BlockId], sources: &[BlockId]) -> BlockId {
        let (first, first_copy) = (region[0], function.blocks.len());
        let copy_of = |id| Some(BlockId::new(first_copy + region.iter().position(|&own| own == id)?));
        let mut renamed = FxHashMap::<ValueId, Operand>::default();
        for (&id, index) in region.iter().zip(first_copy..) {
            for value in function.blocks[id].definitions() {
                renamed.insert(value, ValueId::new(function.values.len()).into());
                function.values.push(function.values[value]);
                self.variables.define(value, id, value.into());
                self.variables.define(value, BlockId::new(index), renamed[&value]);
                self.homes.insert(value, id);
            }
        }
        for &id in region {
            let mut copy = function.blocks[id].clone();
            copy.map_values(|value| renamed.get(&value).copied().unwrap_or(value.into()));
            for (phi, original) in copy.phis.iter_mut().zip(&function.blocks[id].phis) {
                if id == first {
                    phi.inputs =
                        original.inputs.iter().copied().filter(|(from, _)| sources.contains(from)).collect();
                } else {
                    phi.inputs.iter_mut().for_each(|(from, _)| *from = copy_of(*from).unwrap_or(*from));
                }
            }
            copy.terminator
                .for_each_target_mut(|to| *to = copy_of(*to).filter(|_| *to != first).unwrap_or(*to));
            copy.source_loop = None;
            function.add_block(copy);
        }
        for (&id, copy) in region.iter().zip((first_copy..).map(BlockId::new)) {
            for target in function.blocks[copy].terminator.successors().filter(|to| to.index() < first_copy) {
                for phi in &mut function.blocks[target].phis {
                    phi.inputs.extend(phi.input_from(id).map(|input| (copy, input)));
                }
            }
        }
        for &from in sources {
            function.blocks[from].terminator.retarget(first, BlockId::new(first_copy));
            function.blocks[first].remove_phi_inputs(from);
        }
        BlockId::new(first_copy)
    }

    /// Makes each use of a copied value read the copy that reaches it.
    pub fn finish(mut self, function: &mut Function) {
        if self.homes.is_empty() {
            return;
        }
        let cfg = function.cfg();
        let values = &mut function.values;
        let home = |operand: Operand| self.homes.get_key_value(&operand.as_value()?);
        for &id in cfg.order() {
            let block = &mut function.blocks[id];
            for (from, input) in block.phis.iter_mut().flat_map(|phi| &mut phi.inputs) {
                if let Some((&value, _)) = home(*input).filter(|_| cfg.is_reachable(*from)) {
                    *input = self.variables.at_end(value, *from, &cfg, values);
                }
            }
            let args = block.insts.iter_mut().flat_map(|inst| &mut inst.args);
            for operand in args.chain(block.terminator.operand_mut()) {
                if let Some((&value, _)) = home(*operand).filter(|&(_, &home)| home != id) {
                    *operand = self.variables.at_start(value, id, &cfg, values);
                }
            }
        }
        self.variables.finish(function, &cfg);
        function.remove_unreachable_blocks();
    }
}
