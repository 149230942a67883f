//! Builds SSA for a few variables to which a pass has given several definitions.

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::{Function, Phi, ValueInfo};
use crate::ir::{
    cfg::{BlockId, Cfg},
    op::{Operand, ValueId},
};

/// Searches back from each read, so the cost is the length of the live ranges. It may leave trivial PHIs.
///
/// A variable is identified by a value. Its PHIs take that value's name and type.
#[derive(Default)]
pub struct Variables {
    at_end: FxHashMap<(ValueId, BlockId), Operand>,
    at_start: FxHashMap<(ValueId, BlockId), Operand>,
    /// PHIs that have no inputs yet.
    open: Vec<(ValueId, BlockId, ValueId)>,
}

impl Variables {
    /// All definitions must be given before the first read, and one must lie on every path to a read.
    pub fn define(&mut self, variable: ValueId, block: BlockId, value: Operand) {
        self.at_end.insert((variable, block), value);
    }

    pub fn at_end(
        &mut self,
        variable: ValueId,
        block: BlockId,
        cfg: &Cfg,
        values: &mut IndexVec<ValueId, ValueInfo>,
    ) -> Operand {
        match self.at_end.get(&(variable, block)) {
            Some(&value) => value,
            None => self.at_start(variable, block, cfg, values),
        }
    }

    pub fn at_start(
        &mut self,
        variable: ValueId,
        block: BlockId,
        cfg: &Cfg,
        values: &mut IndexVec<ValueId, ValueInfo>,
    ) -> Operand {
        let mut current = block;
        let value = loop {
            if let Some(&value) = self.at_start.get(&(variable, current)) {
                break value;
            }
            let Some(predecessor) = cfg.sole_predecessor(current) else {
                let phi = ValueId::new(values.len());
                values.push(values[variable]);
                self.open.push((variable, current, phi));
                self.at_start.insert((variable, current), phi.into());
                break phi.into();
            };
            match self.at_end.get(&(variable, predecessor)) {
                Some(&value) => break value,
                None => current = predecessor,
            }
        };
        let mut passed = block;
        while passed != current {
            self.at_start.insert((variable, passed), value);
            passed = cfg.sole_predecessor(passed).unwrap_or(current);
        }
        value
    }

    /// Adds the PHIs that the reads have called for.
    pub fn finish(mut self, function: &mut Function, cfg: &Cfg) {
        while let Some((variable, block, dest)) = self.open.pop() {
            let input = |from| (from, self.at_end(variable, from, cfg, &mut function.values));
            let inputs = cfg.predecessors(block).map(input).collect();
            function.blocks[block].phis.push(Phi { dest, inputs });
        }
    }
}
