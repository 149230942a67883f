//! Finds the checkpoint that serves each instruction.

use index_vec::{IndexVec, index_vec};

use super::visible::Stretch;
use crate::{
    ir::{
        cfg::BlockId,
        mir::Function,
        op::{Hot, Op, ValueId},
    },
    middle::analysis::Known,
};

/// Instructions and checkpoints are named by their results.
#[derive(Default)]
pub struct ActiveCheckpoints {
    /// The checkpoint that serves the instruction, and whether it still serves afterwards.
    by_inst: IndexVec<ValueId, Option<(ValueId, bool)>>,
}

impl ActiveCheckpoints {
    /// A checkpoint serves for as long as it can, so that guards share their way out. That ends at a visible effect,
    /// at a loop's header, and where paths with different checkpoints meet.
    pub fn find(function: &Function, known: Known) -> ActiveCheckpoints {
        let cfg = function.cfg();
        let mut by_inst: IndexVec<ValueId, _> = index_vec![None; function.values.len()];
        let mut at_end: IndexVec<BlockId, Option<ValueId>> = index_vec![None; function.blocks.len()];
        for &id in cfg.order() {
            // A latch comes later in the order, and so has none yet.
            let mut arriving = cfg.predecessors(id).map(|from| at_end[from]);
            let mut active =
                arriving.next().flatten().filter(|&first| arriving.all(|other| other == Some(first)));
            let mut stretch = Stretch::default();
            for inst in &function.blocks[id].insts {
                if active.is_none() && matches!(inst.op, Op::Hot(Hot::Checkpoint(_))) {
                    (active, stretch) = (Some(inst.dest), Stretch::default());
                }
                let survives = !stretch.is_visible(inst, function, known);
                by_inst[inst.dest] = active.map(|checkpoint| (checkpoint, survives));
                active = active.filter(|_| survives);
            }
            at_end[id] = active;
        }
        ActiveCheckpoints { by_inst }
    }

    /// A checkpoint that is needed serves itself.
    pub fn serving(&self, inst: ValueId) -> Option<ValueId> {
        self.by_inst.get(inst)?.map(|(checkpoint, _)| checkpoint)
    }

    /// The checkpoint whose values must outlive a collection during the instruction.
    pub fn surviving(&self, inst: ValueId) -> Option<ValueId> {
        self.by_inst.get(inst)?.filter(|&(_, survives)| survives).map(|(checkpoint, _)| checkpoint)
    }
}
