//! Edits that many passes share. Each takes time linear in what it touches.

use index_vec::{IndexVec, index_vec};

use super::{Block, Function, Phi, Terminator};
use crate::ir::{
    cfg::{BlockId, Cfg},
    op::{Inst, Op, Operand, ValueId},
};

/// Replacements of values, gathered one by one and applied in one walk.
#[derive(Default)]
pub struct Substitution {
    /// By [`ValueId`]; it grows on demand, so an unused substitution allocates nothing.
    table: IndexVec<ValueId, Option<Operand>>,
}

impl Substitution {
    /// `replacement` may itself be replaced, earlier or later, but not by `value`.
    pub fn replace(&mut self, value: ValueId, replacement: Operand) {
        if self.table.len() <= value.index() {
            self.table.resize(value.index() + 1, None);
        }
        self.table[value] = Some(replacement);
    }

    pub fn is_empty(&self) -> bool {
        self.table.is_empty()
    }

    pub fn is_replaced(&self, value: ValueId) -> bool {
        self.next(value.into()).is_some()
    }

    /// Follows the chain of replacements of `operand` to its end.
    #[inline]
    pub fn resolve(&mut self, mut operand: Operand) -> Operand {
        let mut end = operand;
        while let Some(next) = self.next(end) {
            end = next;
        }
        // Shortening the chain keeps a long run of replacements linear.
        while let (Operand::Value(value), Some(next)) = (operand, self.next(operand)) {
            self.table[value] = Some(end);
            operand = next;
        }
        end
    }

    #[inline]
    fn next(&self, operand: Operand) -> Option<Operand> {
        *self.table.get(operand.as_value()?.index())?
    }

    /// Rewrites every use and removes the replaced PHIs. Instructions stay, since they may have effects.
    pub fn apply(&mut self, function: &mut Function) {
        if self.is_empty() {
            return;
        }
        for block in &mut function.blocks {
            block.phis.retain(|phi| !self.is_replaced(phi.dest));
            block.for_each_operand_mut(|operand| *operand = self.resolve(*operand));
        }
    }
}

impl Block {
    /// Forgets the edge from `predecessor`.
    pub fn remove_phi_inputs(&mut self, predecessor: BlockId) {
        self.phis.iter_mut().for_each(|phi| phi.inputs.retain(|(from, _)| *from != predecessor));
    }

    /// Makes the inputs that came from `old` come from `new`.
    pub fn rename_predecessor(&mut self, old: BlockId, new: BlockId) {
        let inputs = self.phis.iter_mut().flat_map(|phi| &mut phi.inputs);
        inputs.filter(|(from, _)| *from == old).for_each(|(from, _)| *from = new);
    }

    /// Maps every value that the block reads or defines. One that it defines must stay a value.
    pub fn map_values(&mut self, mut map: impl FnMut(ValueId) -> Operand) {
        let phis = self.phis.iter_mut().map(|phi| &mut phi.dest);
        for dest in phis.chain(self.insts.iter_mut().map(|inst| &mut inst.dest)) {
            *dest = map(*dest).as_value().expect("a definition maps to a value");
        }
        self.for_each_operand_mut(|operand| *operand = operand.as_value().map_or(*operand, &mut map));
    }
}

impl Function {
    /// Changes operations in place; their operands stay.
    pub fn replace_ops(&mut self, mut replacement: impl FnMut(&Function, &Inst) -> Option<Op>) {
        for id in self.block_ids() {
            for index in 0..self.blocks[id].insts.len() {
                if let Some(op) = replacement(self, &self.blocks[id].insts[index]) {
                    self.blocks[id].insts[index].op = op;
                }
            }
        }
    }

    /// Lets `expand` replace instructions with code that has branches. It gets the instruction's original
    /// block, and the block to append to. It returns the block where the code continues, or `None` to keep
    /// the instruction.
    pub fn expand_insts(
        &mut self,
        mut expand: impl FnMut(&mut Function, BlockId, BlockId, &Inst) -> Option<BlockId>,
    ) {
        let mut ends: IndexVec<BlockId, BlockId> = self.block_ids().collect();
        let mut waiting = Vec::new();
        for id in self.block_ids() {
            let terminator = self.blocks[id].terminator;
            waiting.append(&mut self.blocks[id].insts);
            for inst in waiting.drain(..) {
                match expand(self, id, ends[id], &inst) {
                    Some(end) => ends[id] = end,
                    None => self.blocks[ends[id]].insts.push(inst),
                }
            }
            self.blocks[ends[id]].terminator = terminator;
        }
        for phi in self.blocks[..BlockId::new(ends.len())].iter_mut().flat_map(|block| &mut block.phis) {
            phi.inputs.iter_mut().for_each(|(from, _)| *from = ends[*from]);
        }
    }

    /// The block that runs just before the loop is entered and at no other time; it is made if there is none.
    pub fn preheader(&mut self, header: BlockId, cfg: &Cfg) -> BlockId {
        let entries: Vec<BlockId> =
            cfg.predecessors(header).filter(|&from| !cfg.is_back_edge(from, header)).collect();
        if let [only] = entries[..] {
            let is_plain = self.blocks[only].terminator == Terminator::Jump(header);
            return if is_plain { only } else { self.split_edge(only, header) };
        }
        let preheader = self.add_block(Block::new(Terminator::Jump(header)));
        self.blocks[preheader].runs =
            entries.iter().map(|&from| self.blocks[from].runs).sum::<f32>().min(self.blocks[header].runs);
        entries.iter().for_each(|&from| self.blocks[from].terminator.retarget(header, preheader));
        for index in 0..self.blocks[header].phis.len() {
            let info = self.values[self.blocks[header].phis[index].dest];
            let dest = self.add_value(info.name, info.ty);
            let carrier = &mut self.blocks[header].phis[index];
            let inputs;
            (carrier.inputs, inputs) =
                carrier.inputs.drain(..).partition(|&(from, _)| cfg.is_back_edge(from, header));
            carrier.inputs.push((preheader, dest.into()));
            self.blocks[preheader].phis.push(Phi { dest, inputs });
        }
        preheader
    }

    /// The VM counts the runs of headers and of the targets of branches. This works out the others.
    pub fn spread_runs(&mut self) {
        let cfg = self.cfg();
        for &id in cfg.order() {
            let forward = cfg.predecessors(id).filter(|&from| !cfg.is_back_edge(from, id));
            let jumping =
                forward.map(|from| &self.blocks[from]).filter(|from| from.terminator == Terminator::Jump(id));
            self.blocks[id].runs = jumping.map(|from| from.runs).sum::<f32>().max(self.blocks[id].runs);
        }
    }

    pub fn predecessor_counts(&self) -> IndexVec<BlockId, u32> {
        let mut counts: IndexVec<BlockId, _> = index_vec![0; self.blocks.len()];
        self.blocks.iter().flat_map(|block| block.terminator.successors()).for_each(|to| counts[to] += 1);
        counts
    }

    /// Puts a new, empty block on the edge.
    pub fn split_edge(&mut self, from: BlockId, to: BlockId) -> BlockId {
        let between = self.add_block(Block::new(Terminator::Jump(to)));
        self.blocks[between].runs = self.blocks[from].runs.min(self.blocks[to].runs);
        self.blocks[from].terminator.retarget(to, between);
        self.blocks[to].rename_predecessor(from, between);
        between
    }

    /// Sets a terminator, and drops the PHI inputs of removed edges. The caller adds inputs for new edges.
    pub fn replace_terminator(&mut self, block: BlockId, terminator: Terminator) {
        let old = std::mem::replace(&mut self.blocks[block].terminator, terminator);
        for lost in old.successors().filter(|&target| terminator.successors().all(|kept| kept != target)) {
            self.blocks[lost].remove_phi_inputs(block);
        }
    }

    /// Renumbers the remaining blocks, in their old order. Returns whether any block was removed.
    pub fn remove_unreachable_blocks(&mut self) -> bool {
        let mut is_reached: IndexVec<BlockId, _> = index_vec![false; self.blocks.len()];
        let mut pending = vec![BlockId::ENTRY];
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut is_reached[block], true) {
                pending.extend(self.blocks[block].terminator.successors());
            }
        }
        if !is_reached.contains(&false) {
            return false;
        }
        let kept: Vec<BlockId> = self.block_ids().filter(|&block| is_reached[block]).collect();
        self.reorder_blocks(&kept);
        true
    }

    /// Keeps only these blocks, numbered in this order. The list starts with the entry, and includes every
    /// successor of its blocks.
    pub fn reorder_blocks(&mut self, order: &[BlockId]) {
        let mut new_ids: IndexVec<BlockId, _> = index_vec![None; self.blocks.len()];
        for (index, &block) in order.iter().enumerate() {
            new_ids[block] = Some(BlockId::new(index));
        }
        let renumber = |&old: &BlockId| {
            let mut block = std::mem::replace(&mut self.blocks[old], Block::new(Terminator::Unreachable));
            block.terminator.for_each_target_mut(|to| *to = new_ids[*to].expect("successors are kept"));
            for phi in &mut block.phis {
                phi.inputs.retain(|(from, _)| new_ids[*from].map(|new| *from = new).is_some());
            }
            block
        };
        self.blocks = order.iter().map(renumber).collect();
    }
}

impl Terminator {
    pub fn retarget(&mut self, old: BlockId, new: BlockId) {
        self.for_each_target_mut(|target| *target = if *target == old { new } else { *target });
    }
}
