//! Cuts a graph down to one source loop.

use super::{Edge, Graph, Node, Row, RowKind};
use crate::base::source::Span;

impl Graph {
    /// Keeps every copy of the loop, and a stub of each node from which it is entered or to which it leads.
    /// `None` if the graph has no such loop.
    pub fn only_loop(self, span: Span) -> Option<Graph> {
        let is_chosen = |node| self.loops_around(node).any(|around| self.loops[around].span == span);
        let is_inside = Vec::from_iter((0..self.nodes.len()).map(is_chosen));
        let edges =
            Vec::from_iter(self.edges.iter().filter(|edge| is_inside[edge.from] || is_inside[edge.to]));
        let mut is_exit = vec![false; self.nodes.len()];
        let mut is_kept = is_inside.clone();
        for edge in &edges {
            (is_kept[edge.from], is_kept[edge.to], is_exit[edge.to]) = (true, true, true);
        }
        let mut graph = Graph::new(self.title.clone());
        let (mut node_of, mut loop_of) = (vec![0; self.nodes.len()], vec![None; self.loops.len()]);
        for (index, node) in self.nodes.iter().enumerate().filter(|&(index, _)| is_kept[index]) {
            node_of[index] = graph.nodes.len();
            if let Some((own, headed)) = node.innermost_loop.zip(self.loop_headed_by(index))
                && is_inside[index]
            {
                let parent = headed.parent.and_then(|parent| loop_of[parent]);
                loop_of[own] = Some(graph.add_loop(headed.span, headed.caption.clone(), parent));
            }
            let rows = if is_inside[index] { node.rows.clone() } else { stub(node, is_exit[index]) };
            graph.nodes.push(Node { rows, innermost_loop: node.innermost_loop.and_then(|own| loop_of[own]) });
        }
        let moved = |edge: &Edge| Edge { from: node_of[edge.from], to: node_of[edge.to], ..edge.clone() };
        graph.edges.extend(edges.into_iter().map(moved));
        (!graph.loops.is_empty()).then_some(graph)
    }
}

/// An exit keeps its PHIs, which show what leaves the loop.
fn stub(node: &Node, is_exit: bool) -> Vec<Row> {
    let is_shown = |row: &&Row| row.kind == RowKind::Label || (is_exit && row.kind == RowKind::Merge);
    node.rows.iter().filter(is_shown).cloned().chain([Row::new(RowKind::Remark, "…", Span::NONE)]).collect()
}
