//! What each block is for, and an order in which blocks read well.

use index_vec::{IndexVec, index_vec};
use strum::IntoStaticStr;

use super::{Function, Terminator};
use crate::ir::cfg::{BlockId, Cfg};

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum BlockRole {
    Entry,
    Exit,
    Join,
    Header,
    Preheader,
    Latch,
    Unreachable,
}

impl Function {
    /// By [`BlockId`].
    pub fn roles(&self) -> IndexVec<BlockId, Vec<BlockRole>> {
        let cfg = self.cfg();
        self.block_ids().map(|block| self.roles_of(block, &cfg)).collect()
    }

    fn roles_of(&self, block: BlockId, cfg: &Cfg) -> Vec<BlockRole> {
        if !cfg.is_reachable(block) {
            return vec![BlockRole::Unreachable];
        }
        let loops = cfg.loops();
        let terminator = self.blocks[block].terminator;
        let is_header = loops.is_header(block);
        let leaves_loop = |from| loops.innermost(from).is_some_and(|header| !loops.contains(header, block));
        let is_exit = cfg.predecessors(block).any(leaves_loop);
        let enters_loop = |to| loops.is_header(to) && !cfg.is_back_edge(block, to);
        let candidates = [
            (BlockRole::Entry, block == BlockId::ENTRY),
            (BlockRole::Exit, is_exit),
            (BlockRole::Join, !is_header && cfg.predecessors(block).nth(1).is_some()),
            (BlockRole::Header, is_header),
            (BlockRole::Preheader, matches!(terminator, Terminator::Jump(to) if enters_loop(to))),
            (BlockRole::Latch, terminator.successors().any(|to| cfg.is_back_edge(block, to))),
        ];
        candidates.into_iter().filter(|&(_, applies)| applies).map(|(role, _)| role).collect()
    }

    /// Reverse postorder with each loop's blocks kept together, then the unreachable blocks.
    pub fn reading_order(&self) -> Vec<BlockId> {
        let cfg = self.cfg();
        let loops = cfg.loops();
        let mut members: IndexVec<BlockId, _> = index_vec![Vec::new(); self.blocks.len()];
        let mut pending = Vec::new();
        for &block in cfg.order().iter().rev() {
            match if loops.is_header(block) { loops.parent(block) } else { loops.innermost(block) } {
                Some(header) => members[header].push(block),
                None => pending.push(block),
            }
        }
        let mut order = Vec::with_capacity(self.blocks.len());
        while let Some(block) = pending.pop() {
            order.push(block);
            pending.append(&mut members[block]);
        }
        order.extend(self.block_ids().filter(|&block| !cfg.is_reachable(block)));
        order
    }
}
