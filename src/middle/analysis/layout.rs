//! The order in which back ends place blocks.

use index_vec::{IndexVec, index_vec};

use crate::ir::{cfg::BlockId, mir::Function};

/// Reverse postorder, except that each loop's blocks stand together.
pub fn block_layout(function: &Function) -> Vec<BlockId> {
    let cfg = function.cfg();
    if cfg.order().len() == 1 {
        return cfg.order().to_vec();
    }
    let loops = cfg.loops();
    let mut outermost = Vec::new();
    let mut members: IndexVec<BlockId, _> = index_vec![Vec::new(); function.blocks.len()];
    for &block in cfg.order() {
        match if loops.is_header(block) { loops.parent(block) } else { loops.innermost(block) } {
            Some(header) => members[header].push(block),
            None => outermost.push(block),
        }
    }
    let mut layout = Vec::with_capacity(cfg.order().len());
    let mut pending = outermost;
    pending.reverse();
    while let Some(block) = pending.pop() {
        layout.push(block);
        pending.extend(members[block].iter().rev());
    }
    layout
}
