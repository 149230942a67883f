//! Jumps by table, which pass over the tests of a [`BoxSwitch`](crate::middle::analysis::BoxSwitch) that would fail.

use cranelift_codegen::ir::{InstBuilder, JumpTableData, types::I32};

use super::Lowering;
use crate::ir::cfg::BlockId;

impl Lowering<'_, '_, '_> {
    /// Comes just before the test that ends the block.
    pub(super) fn switch(&mut self, id: BlockId) {
        let Some((switch, (first, blocks))) = self.switches.get(&id).and_then(|it| Some((it, it.table()?)))
        else {
            return;
        };
        let (subject, last, own_test) = (switch.subject, switch.last(), self.b.create_block());
        // What is no instance may pick any test, since it fails them all.
        let subject = self.operand(subject.into());
        let meta = self.meta(subject);
        let high_half = self.b.ins().ushr_imm_s(meta, 32);
        let of = self.b.ins().ireduce(I32, high_half);
        let index = self.b.ins().iadd_imm_s(of, -i64::from(first.0));
        let mut target = |block| {
            let block = if block == id { own_test } else { self.block(block, false) };
            self.b.func.dfg.block_call(block, &[])
        };
        let (targets, otherwise) = (Vec::from_iter(blocks.into_iter().map(&mut target)), target(last));
        let table = self.b.create_jump_table(JumpTableData::new(otherwise, &targets));
        self.b.ins().br_table(index, table);
        self.b.switch_to_block(own_test);
    }
}
