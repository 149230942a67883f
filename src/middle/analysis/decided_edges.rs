//! The edges into a block that settle which way it will branch.

use super::results;
use crate::ir::{
    cfg::BlockId,
    mir::{Function, Terminator},
    op::{Literal, Operand, Operands},
};

/// Passes copy the block to act on the answer, so a larger one is not looked at.
const MAX_COPIED_INSTS: usize = 4;
const MAX_PREDECESSORS: usize = 64;

/// The predecessors whose inputs decide the block's branch, with the outcomes.
pub fn decided_edges(function: &Function, id: BlockId) -> Vec<(BlockId, bool)> {
    let block = &function.blocks[id];
    let (Terminator::Branch { condition, .. }, Some(first)) = (block.terminator, block.phis.first()) else {
        return Vec::new();
    };
    if block.size() > MAX_COPIED_INSTS + 1 || first.inputs.len() > MAX_PREDECESSORS {
        return Vec::new();
    }
    let outcome = |from| {
        let seen = |operand: Operand| {
            let phi = block.phis.iter().find(|phi| operand == phi.dest.into());
            phi.and_then(|phi| phi.input_from(from)).unwrap_or(operand)
        };
        if let Operand::Const(Literal::Bool(holds)) = seen(condition) {
            return Some(holds);
        }
        let test = block.insts.iter().find(|inst| condition == inst.dest.into())?;
        results::decided(function, test.op, &test.args.iter().map(|&arg| seen(arg)).collect::<Operands>())
    };
    first.inputs.iter().filter_map(|&(from, _)| Some((from, outcome(from)?))).collect()
}
