//! An edge that brings `true` to `%1 = phi …; branch %1, b2, b3` goes to a copy that just jumps to `b2`.
//!
//! An inlined predicate, or `a || b` kept in a variable, then branches where it is decided. Tests of the PHI
//! against constants and null are decided in the same way.

use crate::{
    ir::{
        cfg::BlockId,
        mir::{Duplicator, Function, Terminator},
    },
    middle::{analysis::decided_edges, context::Context},
};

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
