//! The control-flow graph of a function, with its dominators and natural loops.

use std::{borrow::Cow, cell::OnceCell};

use index_vec::{IndexVec, index_vec};
use petgraph::{
    Direction,
    algo::dominators,
    graph::{DiGraph, NodeIndex},
    visit::DfsPostOrder,
};

use crate::base::index::index_type;

index_type!(BlockId);

impl BlockId {
    /// Has no predecessor.
    pub const ENTRY: BlockId = BlockId(0);
}

/// Derived from the terminators. Edges out of unreachable blocks are left out.
#[derive(Debug)]
pub struct Cfg {
    graph: DiGraph<(), ()>,
    targets: Vec<[Option<BlockId>; 2]>,
    order: Vec<BlockId>,
    rank: IndexVec<BlockId, u32>,
    dominators: OnceCell<Dominators>,
    loops: OnceCell<Loops>,
}

const UNREACHABLE: u32 = u32::MAX;

fn node(block: BlockId) -> NodeIndex {
    NodeIndex::new(block.index())
}

impl Cfg {
    /// `targets` has each block's successors, of which there are at most two.
    pub fn new(targets: Vec<[Option<BlockId>; 2]>) -> Cfg {
        let mut graph = DiGraph::with_capacity(targets.len(), targets.len() * 3 / 2);
        targets.iter().for_each(|_| _ = graph.add_node(()));
        // petgraph lists the newest edge first; this order puts `then` before `otherwise` in `order`.
        for (from, targets) in targets.iter().enumerate().rev() {
            for &to in targets.iter().rev().flatten() {
                graph.add_edge(NodeIndex::new(from), node(to), ());
            }
        }
        let mut search = DfsPostOrder::new(&graph, node(BlockId::ENTRY));
        let mut order = Vec::with_capacity(targets.len());
        order.extend(std::iter::from_fn(|| search.next(&graph)).map(|node| BlockId::new(node.index())));
        order.reverse();
        let mut rank: IndexVec<BlockId, _> = index_vec![UNREACHABLE; targets.len()];
        for (position, &block) in order.iter().enumerate() {
            rank[block] = position as u32;
        }
        Cfg { graph, targets, order, rank, dominators: OnceCell::new(), loops: OnceCell::new() }
    }

    /// Each node's successors, as they were given.
    pub fn targets(&self) -> &[[Option<BlockId>; 2]] {
        &self.targets
    }

    /// The reachable blocks in reverse postorder: each comes after those that dominate it.
    pub fn order(&self) -> &[BlockId] {
        &self.order
    }

    /// The block's index in [`Cfg::order`].
    pub fn rank(&self, block: BlockId) -> u32 {
        self.rank[block]
    }

    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.rank[block] != UNREACHABLE
    }

    pub fn predecessors(&self, block: BlockId) -> impl Iterator<Item = BlockId> + Clone {
        let sources = self.graph.neighbors_directed(node(block), Direction::Incoming);
        sources.map(|node| BlockId::new(node.index())).filter(|&source| self.is_reachable(source))
    }

    pub fn sole_predecessor(&self, block: BlockId) -> Option<BlockId> {
        let mut predecessors = self.predecessors(block);
        predecessors.next().filter(|_| predecessors.next().is_none())
    }

    /// Every pass keeps the graph reducible, so an edge that goes back in the order goes to a loop's header.
    pub fn is_back_edge(&self, from: BlockId, to: BlockId) -> bool {
        self.rank[to] <= self.rank[from]
    }

    pub fn dominators(&self) -> &Dominators {
        self.dominators.get_or_init(|| Dominators::new(self))
    }

    pub fn loops(&self) -> &Loops {
        self.loops.get_or_init(|| Loops::new(self))
    }
}

#[derive(Debug)]
pub struct Dominators {
    parent: IndexVec<BlockId, Option<BlockId>>,
    /// A block dominates those whose preorder numbers are in `number..number + size`.
    number: IndexVec<BlockId, u32>,
    size: IndexVec<BlockId, u32>,
    preorder: Vec<BlockId>,
}

impl Dominators {
    fn new(cfg: &Cfg) -> Dominators {
        let count = cfg.targets.len();
        let found = dominators::simple_fast(&*with_narrow_joins(cfg), node(BlockId::ENTRY));
        let nearest_block = |block: usize| {
            let above = found.strict_dominators(NodeIndex::new(block))?;
            above.map(NodeIndex::index).find(|&index| index < count).map(BlockId::new)
        };
        let parent: IndexVec<BlockId, _> = (0..count).map(nearest_block).collect();
        let mut size: IndexVec<BlockId, _> = index_vec![1; count];
        for &block in cfg.order.iter().rev() {
            if let Some(parent) = parent[block] {
                size[parent] += size[block];
            }
        }
        let mut number: IndexVec<BlockId, _> = index_vec![UNREACHABLE; count];
        let mut next_child: IndexVec<BlockId, _> = index_vec![0; count];
        let mut preorder = cfg.order.clone();
        for &block in &cfg.order {
            number[block] = parent[block].map_or(0, |parent| {
                next_child[parent] += size[block];
                next_child[parent] - size[block]
            });
            next_child[block] = number[block] + 1;
            preorder[number[block] as usize] = block;
        }
        Dominators { parent, number, size, preorder }
    }

    pub fn immediate(&self, block: BlockId) -> Option<BlockId> {
        self.parent[block]
    }

    /// A block dominates itself.
    pub fn dominates(&self, dominator: BlockId, block: BlockId) -> bool {
        self.number[block].wrapping_sub(self.number[dominator]) < self.size[dominator]
    }

    /// The reachable blocks, each followed at once by all that it dominates.
    pub fn preorder(&self) -> &[BlockId] {
        &self.preorder
    }
}

/// `simple_fast` climbs the dominator tree once for each predecessor. That is quadratic where the arms of a
/// long `else if` chain meet. This adds nodes that merge such edges in pairs, which keeps the climbs short.
fn with_narrow_joins(cfg: &Cfg) -> Cow<'_, DiGraph<(), ()>> {
    const WIDEST_JOIN: usize = 32;
    let is_wide = |block: BlockId| cfg.predecessors(block).nth(WIDEST_JOIN).is_some();
    if !cfg.order.iter().any(|&block| is_wide(block)) {
        return Cow::Borrowed(&cfg.graph);
    }
    let mut graph = cfg.graph.filter_map(|_, ()| Some(()), |_, ()| None);
    for &block in &cfg.order {
        let mut predecessors: Vec<BlockId> = cfg.predecessors(block).collect();
        predecessors.sort_unstable_by_key(|&from| cfg.rank(from));
        let mut sources: Vec<NodeIndex> = predecessors.into_iter().map(node).collect();
        while sources.len() > 2 {
            let merge = |pair: &[NodeIndex]| {
                let merged = graph.add_node(());
                graph.extend_with_edges(pair.iter().map(|&from| (from, merged)));
                merged
            };
            sources = sources.chunks(2).map(merge).collect();
        }
        graph.extend_with_edges(sources.into_iter().map(|from| (from, node(block))));
    }
    Cow::Owned(graph)
}

/// The natural loops, each named by its header.
#[derive(Debug)]
pub struct Loops {
    innermost: IndexVec<BlockId, Option<BlockId>>,
    parent: IndexVec<BlockId, Option<BlockId>>,
    depth: IndexVec<BlockId, u32>,
    headers: Vec<BlockId>,
}

impl Loops {
    fn new(cfg: &Cfg) -> Loops {
        let count = cfg.targets.len();
        let mut innermost: IndexVec<BlockId, _> = index_vec![None; count];
        let mut parent = innermost.clone();
        let (mut headers, mut pending) = (Vec::new(), Vec::new());
        for &header in cfg.order.iter().rev() {
            pending.extend(cfg.predecessors(header).filter(|&latch| cfg.is_back_edge(latch, header)));
            if pending.is_empty() {
                continue;
            }
            headers.push(header);
            innermost[header] = Some(header);
            while let Some(block) = pending.pop() {
                let Some(mut outermost) = innermost[block] else {
                    innermost[block] = Some(header);
                    pending.extend(cfg.predecessors(block));
                    continue;
                };
                while let Some(outer) = parent[outermost] {
                    outermost = outer;
                }
                if outermost != header {
                    parent[outermost] = Some(header);
                    pending.extend(
                        cfg.predecessors(outermost).filter(|&from| !cfg.is_back_edge(from, outermost)),
                    );
                }
            }
        }
        headers.reverse();
        let mut depth: IndexVec<BlockId, _> = index_vec![0; count];
        for &header in &headers {
            depth[header] = parent[header].map_or(1, |outer| depth[outer] + 1);
        }
        Loops { innermost, parent, depth, headers }
    }

    /// Outer loops come before the loops in them.
    pub fn headers(&self) -> &[BlockId] {
        &self.headers
    }

    pub fn is_header(&self, block: BlockId) -> bool {
        self.innermost[block] == Some(block)
    }

    pub fn innermost(&self, block: BlockId) -> Option<BlockId> {
        self.innermost[block]
    }

    pub fn parent(&self, header: BlockId) -> Option<BlockId> {
        self.parent[header]
    }

    /// How many loops hold the block.
    pub fn depth(&self, block: BlockId) -> u32 {
        self.innermost[block].map_or(0, |header| self.depth[header])
    }

    /// The loops that hold the block, innermost first.
    pub fn enclosing(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        std::iter::successors(self.innermost[block], |&header| self.parent[header])
    }

    pub fn contains(&self, header: BlockId, block: BlockId) -> bool {
        self.enclosing(block).find(|&outer| self.depth[outer] <= self.depth[header]) == Some(header)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        /// A chain in which many blocks also go to one of two others.
        #[test]
        fn narrowing_joins_keeps_the_dominators(hubs: [u8; 2], sides in prop::collection::vec(0..3usize, 256)) {
            let targets = sides.iter().enumerate().map(|(block, &side)| {
                let next = (block < 255).then(|| BlockId::new(block + 1));
                [next, hubs.get(side).map(|&hub| BlockId(hub.max(1).into())).filter(|&hub| Some(hub) != next)]
            });
            let cfg = Cfg::new(targets.collect());
            let direct = dominators::simple_fast(&cfg.graph, node(BlockId::ENTRY));
            for &block in cfg.order() {
                prop_assert_eq!(cfg.dominators().immediate(block).map(node), direct.immediate_dominator(node(block)));
            }
        }
    }
}
