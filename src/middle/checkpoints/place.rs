//! Puts a checkpoint wherever a guard may come to need one.

use index_vec::{IndexVec, index_vec};

use super::visible::Stretch;
use crate::{
    base::index::Lists,
    ir::{
        cfg::BlockId,
        mir::{Block, Function, Terminator},
        op::{Hot, Inst, Op, Operand, ValueId},
        types::Type,
    },
    middle::analysis::{Known, Liveness},
};

/// Makes the function fit to be the unguarded one: a block ends after each visible effect, the entry is empty, and each
/// loop has one way in. No block or value is renumbered, and a second run changes nothing.
pub fn split_after_effects(function: &mut Function, known: Known) {
    remove_unused_names(function);
    let cfg = function.cfg();
    for &header in cfg.loops().headers() {
        function.preheader(header, &cfg);
    }
    let predecessor_counts = function.predecessor_counts();
    for id in function.block_ids() {
        let (block, mut stretch) = (&function.blocks[id], Stretch::default());
        let mut cuts = Vec::from_iter((id == BlockId::ENTRY).then_some(0));
        for (inst, end) in block.insts.iter().zip(1..) {
            if stretch.is_visible(inst, function, known) {
                cuts.push(end);
                stretch = Stretch::default();
            }
        }
        let ends_there_anyway = match block.terminator {
            Terminator::Jump(next) => predecessor_counts[next] == 1,
            other => other == Terminator::Unreachable,
        };
        cuts.pop_if(|&mut last| last == block.insts.len() && ends_there_anyway);
        for &cut in cuts.iter().rev() {
            let Block { insts, terminator, runs, .. } = &mut function.blocks[id];
            let tail = Block { insts: insts.split_off(cut), runs: *runs, ..Block::new(*terminator) };
            let (successors, tail) = (terminator.successors(), function.add_block(tail));
            successors.for_each(|next| function.blocks[next].rename_predecessor(id, tail));
            function.blocks[id].terminator = Terminator::Jump(tail);
        }
    }
    function.spread_runs();
}

/// Bytecode does not read the input of a PHI or a `Narrow` that nothing needs, so the collector may free it. Such a
/// value must not count as live.
fn remove_unused_names(function: &mut Function) {
    let (mut inputs, mut pending) = (Lists::new(function.values.len()), Vec::new());
    for block in &function.blocks {
        for phi in &block.phis {
            phi.inputs.iter().for_each(|&(_, input)| inputs.push(phi.dest.index(), input));
        }
        for inst in &block.insts {
            if inst.op == Op::Narrow {
                inputs.push(inst.dest.index(), inst.args[0])
            } else {
                pending.extend(&inst.args)
            }
        }
        pending.extend(block.terminator.operand());
    }
    let mut is_needed: IndexVec<ValueId, _> = index_vec![false; function.values.len()];
    while let Some(operand) = pending.pop() {
        if let Some(value) = operand.as_value().filter(|&value| !is_needed[value]) {
            is_needed[value] = true;
            pending.extend(inputs.get(value.index()));
        }
    }
    for block in &mut function.blocks {
        block.phis.retain(|phi| is_needed[phi.dest]);
        block.insts.retain(|inst| inst.op != Op::Narrow || is_needed[inst.dest]);
    }
}

/// What the VM needs in order to go on at the start of a block.
pub struct ResumeValues(Liveness);

impl ResumeValues {
    pub fn of(unguarded: &Function) -> ResumeValues {
        ResumeValues(Liveness::of_each_name(unguarded))
    }

    /// In the order of the checkpoint's operands.
    pub fn at<'a>(&'a self, unguarded: &'a Function, block: BlockId) -> impl Iterator<Item = ValueId> + 'a {
        unguarded.blocks[block].phis.iter().map(|phi| phi.dest).chain(self.0.live_in(block).iter().copied())
    }
}

/// Starts each block that has run with a checkpoint. Most are dropped again, once it is known which are needed.
pub fn add_checkpoints(function: &mut Function, values: &ResumeValues) {
    for id in function.block_ids().skip(1) {
        if function.blocks[id].runs > 0.0 {
            let dest = function.add_value(None, Type::NULL);
            let live = values.at(function, id).map(Operand::from);
            let checkpoint = Inst::new(dest, Op::Hot(Hot::Checkpoint(id)), live, Default::default());
            function.blocks[id].insts.insert(0, checkpoint);
        }
    }
}
