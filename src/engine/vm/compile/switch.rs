//! Jumps by table, which pass over the tests of a [`BoxSwitch`](crate::middle::analysis::BoxSwitch) that would fail.

use super::Emitter;
use crate::{
    engine::vm::{
        code::JumpTable,
        instr::{Instr, Target},
    },
    ir::cfg::BlockId,
};

impl Emitter<'_> {
    /// Comes just before the test that ends the block.
    pub(super) fn switch(&mut self, id: BlockId) {
        if let Some(switch) = self.switches.get(&id).filter(|switch| switch.table().is_some()) {
            let (a, table) = (self.code.registers[switch.subject], self.tables.len() as u32);
            self.tables.push((self.code.instrs.len(), id));
            self.push(Instr::SwitchBox { a, table }, None, &[a.into()]);
        }
    }

    pub(super) fn fill_tables(&mut self) {
        for &(at, id) in &self.tables {
            let switch = &self.switches[&id];
            let target = |block| Target::between(at, if block == id { at + 1 } else { self.labels[block] });
            let (first, blocks) = switch.table().expect("`switch` has checked");
            let targets = blocks.into_iter().map(target).collect();
            self.code.switches.push(JumpTable { first, targets, otherwise: target(switch.last()) });
        }
    }
}
