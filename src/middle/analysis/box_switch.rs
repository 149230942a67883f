//! A row of tests of one value's box, as a `match` on variants makes. A back end can jump over it through a table.

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use crate::ir::{
    cfg::{BlockId, Cfg},
    declarations::BoxId,
    mir::{Block, Function, Terminator},
    op::{Hot, Op, ValueId},
};

/// Fewer tests cost less than the jump, which the processor predicts worse.
const FEWEST_TESTS: usize = 10;
/// A table may be this many times as long as the row.
const MOST_SPREAD: usize = 8;

/// Each block of the row ends in a test, and goes on to the next if that fails. Only the first does anything else, so
/// a jump to any later one changes nothing.
pub struct BoxSwitch {
    pub subject: ValueId,
    /// Each box with the block that tests for it, in order.
    pub tests: Vec<(BoxId, BlockId)>,
}

impl BoxSwitch {
    /// Each row, by its first block.
    pub fn find_all(function: &Function) -> FxHashMap<BlockId, BoxSwitch> {
        if function.blocks.iter().filter_map(final_test).count() < FEWEST_TESTS {
            return FxHashMap::default();
        }
        let (cfg, use_counts) = (function.cfg(), function.use_counts());
        cfg.order()
            .iter()
            .filter_map(|&id| Some((id, BoxSwitch::at(function, &cfg, &use_counts, id)?)))
            .collect()
    }

    fn at(
        function: &Function,
        cfg: &Cfg,
        use_counts: &IndexVec<ValueId, u32>,
        first: BlockId,
    ) -> Option<BoxSwitch> {
        let is_only_tested =
            |block: &Block| block.insts.last().is_some_and(|test| use_counts[test.dest] == 1);
        let final_test = |block| final_test(block).filter(|_| is_only_tested(block));
        let (subject, of, mut next) = final_test(&function.blocks[first])?;
        let continues = |id: BlockId| {
            let block = &function.blocks[id];
            let is_bare =
                block.insts.iter().filter(|it| !matches!(it.op, Op::Hot(Hot::Checkpoint(_)))).count() == 1;
            final_test(block).filter(|test| test.0 == subject && is_bare && block.phis.is_empty())
        };
        let is_inner = cfg.sole_predecessor(first).and_then(|from| final_test(&function.blocks[from]));
        if is_inner.is_some_and(|(tested, _, next)| (tested, next) == (subject, first))
            && continues(first).is_some()
        {
            return None;
        }
        let mut tests = vec![(of, first)];
        while let Some((_, of, after)) = continues(next).filter(|_| cfg.sole_predecessor(next).is_some()) {
            tests.push((of, next));
            next = after;
        }
        (tests.len() >= FEWEST_TESTS).then_some(BoxSwitch { subject, tests })
    }

    /// The first box of a table, and for each box from there the block to go to. Any other value goes to [`Self::last`].
    pub fn table(&self) -> Option<(BoxId, Vec<BlockId>)> {
        let boxes = || self.tests.iter().map(|&(of, _)| of);
        let (lowest, highest) = (boxes().min()?, boxes().max()?);
        let length =
            Some(highest.index() - lowest.index() + 1).filter(|&it| it <= MOST_SPREAD * self.tests.len())?;
        let mut table = vec![self.last(); length];
        self.tests.iter().rev().for_each(|&(of, block)| table[of.index() - lowest.index()] = block);
        Some((lowest, table))
    }

    /// The VM does not count the tests that it jumps over, but each stands for a run.
    pub fn count_skipped_tests(&self, function: &mut Function) {
        for &[(_, earlier), (_, later)] in self.tests.array_windows().rev() {
            function.blocks[earlier].runs = function.blocks[earlier].runs.max(function.blocks[later].runs);
        }
    }

    pub fn last(&self) -> BlockId {
        self.tests[self.tests.len() - 1].1
    }
}

/// The value and the box that the block branches on, and where it goes if the value has another.
fn final_test(block: &Block) -> Option<(ValueId, BoxId, BlockId)> {
    let (Terminator::Branch { condition, otherwise, .. }, test) = (block.terminator, block.insts.last()?)
    else {
        return None;
    };
    let Op::HasBox(of) = test.op else { return None };
    (condition == test.dest.into()).then_some((test.args[0].as_value()?, of, otherwise))
}
