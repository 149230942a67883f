//! An edge that brings `true` to `%1 = phi …; branch %1, b2, b3` goes to a copy of that block that jumps to `b2`.
//!
//! An inlined predicate, or `a || b` kept in a variable, then branches where it is decided. Tests of the PHI
//! against constants and null are decided in the same way.

use crate::{
    analysis::results,
    mir::{BlockId, Duplicator, Function, Terminator},
    op::{Literal, Operand, Operands},
    pipeline::Context,
};

const MAX_COPIED_INSTS: usize = 4;
const MAX_PREDECESSORS: usize = 64;

pub fn run(function: &mut Function, _: &mut Context) {
    if !function.block_ids().any(|id| !decided_edges(function, id).is_empty()) {
        return;
    }
    let cfg = function.cfg();
    let mut duplicator = Duplicator::new(function, &cfg);
    for &id in cfg.order().iter().filter(|&&id| !cfg.loops().is_header(id)) {
        let edges = decided_edges(function, id);
        if edges.is_empty() || !duplicator.is_cheap_to_copy(function, id, &cfg) {
            continue;
        }
        for (side, target) in function.blocks[id].terminator.successors().enumerate() {
            let sources: Vec<BlockId> =
                edges.iter().filter(|edge| edge.1 == (side == 0)).map(|edge| edge.0).collect();
            if !sources.is_empty() {
                let copy = duplicator.copy(function, &[id], &sources);
                function.replace_terminator(copy, Terminator::Jump(target));
            }
        }
    }
    duplicator.finish(function);
}

/// The predecessors whose inputs decide the block's branch, with the outcomes.
fn decided_edges(function: &Function, id: BlockId) -> Vec<(BlockId, bool)> {
    let block = &function.blocks[id];
    let (Terminator::Branch { condition, .. }, Some(first)) = (block.terminator, block.phis.first()) else {
        return Vec::new();
    };
    if block.insts.len() > MAX_COPIED_INSTS || first.inputs.len() > MAX_PREDECESSORS {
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
