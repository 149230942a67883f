//! `NotNull`, `Narrow` and `GuardType` give a copy of a value with a narrower type. This makes later uses read that copy.

use index_vec::{IndexVec, index_vec};

use super::Function;
use crate::{
    base::index::Lists,
    ir::{
        cfg::BlockId,
        op::{Hot, Op, Operand, ValueId},
    },
};

impl Function {
    /// Rewrites the uses that each such instruction dominates, and removes any that narrows nothing.
    pub fn use_narrowed_values(&mut self) {
        let cfg = self.cfg();
        let dominators = cfg.dominators();
        let mut phi_inputs = Lists::new(self.blocks.len());
        for (id, block) in self.block_ids().zip(&self.blocks) {
            for (phi_index, phi) in block.phis.iter().enumerate() {
                for (input_index, &(from, _)) in phi.inputs.iter().enumerate() {
                    phi_inputs.push(from.index(), (id, phi_index, input_index));
                }
            }
        }
        // In dominator-tree preorder, a copy that stops dominating the current block never does so again. One
        // entry for each value is therefore enough.
        let mut names: IndexVec<ValueId, Option<(ValueId, BlockId)>> = index_vec![None; self.values.len()];
        for &id in dominators.preorder() {
            let rename = |names: &IndexVec<ValueId, Option<(ValueId, BlockId)>>, operand: &mut Operand| {
                while let Some((name, home)) = operand.as_value().and_then(|value| names[value])
                    && dominators.dominates(home, id)
                {
                    *operand = name.into();
                }
            };
            let mut insts = std::mem::take(&mut self.blocks[id].insts);
            insts.retain_mut(|inst| {
                inst.args.iter_mut().for_each(|arg| rename(&names, arg));
                if !matches!(inst.op, Op::Narrow | Op::NotNull(..) | Op::Hot(Hot::GuardType)) {
                    return true;
                }
                let (operand, known) = (inst.args[0], self.type_of(inst.args[0]));
                let claimed = &mut self.values[inst.dest].ty;
                let Operand::Value(value) = operand else { return true };
                if claimed.covers(known) {
                    names[inst.dest] = Some((value, id));
                    return false;
                }
                if claimed.overlaps(known) {
                    *claimed = claimed.intersection(known);
                    names[value] = Some((inst.dest, id));
                }
                true
            });
            self.blocks[id].insts = insts;
            self.blocks[id].terminator.operand_mut().into_iter().for_each(|operand| rename(&names, operand));
            for (block, phi, input) in phi_inputs.get(id.index()) {
                rename(&names, &mut self.blocks[block].phis[phi].inputs[input].1);
            }
        }
    }
}
