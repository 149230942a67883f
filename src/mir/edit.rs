//! Edits that many passes share. Each takes time linear in what it touches.

use super::{Block, BlockId, Function, Terminator};
use crate::op::{Operand, ValueId};

/// Replacements of values, gathered one by one and applied in one walk.
#[derive(Default)]
pub struct Substitution {
    /// By [`ValueId`]; it grows on demand, so an unused substitution allocates nothing.
    table: Vec<Option<Operand>>,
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

    /// What `operand` stands for in the end.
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

    /// Rewrites every use and removes the PHIs that were replaced. Instructions stay, for they may have effects.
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
}

impl Function {
    /// Sets a terminator, and drops the PHI inputs of the edges that go. Inputs for new edges are up to the caller.
    pub fn replace_terminator(&mut self, block: BlockId, terminator: Terminator) {
        let old = std::mem::replace(&mut self.blocks[block].terminator, terminator);
        for lost in old.successors().filter(|&target| terminator.successors().all(|kept| kept != target)) {
            self.blocks[lost].remove_phi_inputs(block);
        }
    }

    /// Renumbers the remaining blocks, in their old order. Says whether any block went.
    pub fn remove_unreachable_blocks(&mut self) -> bool {
        let mut is_reached = vec![false; self.blocks.len()];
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

    /// Keeps just these blocks, numbered in this order. They start with the entry and hold their own successors.
    pub fn reorder_blocks(&mut self, order: &[BlockId]) {
        let mut new_ids = vec![None; self.blocks.len()];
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
