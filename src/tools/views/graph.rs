//! The nodes, edges and loops of a picture, for both the DOT and the SVG writer.

use index_vec::{IndexVec, index_vec};

use super::text::IrPrinter;
use crate::{
    base::{
        listing::Line,
        source::{SourceMap, Span},
    },
    ir::{
        cfg::BlockId,
        joinir::{self, Tail},
        mir::{self, Terminator},
        op::print::Names,
    },
    middle::{context::Context, loops::LoopReport},
    pipeline::Ir,
};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum View {
    /// The MIR's blocks and edges
    Cfg,
    /// The MIR's dominator tree
    Dom,
    /// The join functions and their tail calls
    Joinir,
}

#[derive(Debug)]
pub struct Graph {
    pub title: Line,
    /// In reading order: only a back edge goes to an earlier node, and each loop's nodes are together.
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    /// Outer loops come first.
    pub loops: Vec<Loop>,
}

#[derive(Debug)]
pub struct Node {
    pub label: Line,
    /// PHIs, or the boundary of a JoinIR loop.
    pub merges: Vec<Line>,
    pub body: Vec<Line>,
    /// An index into [`Graph::loops`].
    pub innermost_loop: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    /// For the two edges of a branch.
    pub condition: Option<bool>,
}

#[derive(Debug)]
pub struct Loop {
    /// The span of the source loop.
    pub span: Span,
    pub caption: String,
    pub header: usize,
    pub depth: usize,
}

impl Loop {
    fn new(span: Span, header: usize, depth: usize, cx: &Context) -> Loop {
        Loop { span, caption: caption(span, cx.rules.report_at(span), cx.sources), header, depth }
    }
}

/// `trim loop, line 6`
pub fn caption(span: Span, report: Option<&LoopReport>, sources: &SourceMap) -> String {
    let pattern = report.and_then(|report| report.decision.pattern.as_ref());
    let kind = pattern.map_or("loop".into(), |pattern| format!("{pattern} loop"));
    sources.locate(span).map_or(kind.clone(), |location| format!("{kind}, line {}", location.line))
}

impl Edge {
    /// The earlier node, and the later.
    pub fn ends(self) -> (usize, usize) {
        (self.from.min(self.to), self.from.max(self.to))
    }

    pub fn is_back(self) -> bool {
        self.to <= self.from
    }
}

impl Graph {
    /// `None` for StepTree, which is no graph.
    pub fn of(ir: Ir, view: View, printer: &mut IrPrinter, cx: &Context) -> Option<Graph> {
        let names = printer.names(&cx.declarations);
        let printer = mir::print::Printer { declarations: &cx.declarations, names };
        match ir {
            Ir::StepTree(_) => None,
            Ir::JoinIr(function) => Some(Graph::joins(function, names, cx)),
            Ir::Mir(function) if view == View::Dom => Some(Graph::dominators(function, &printer, cx)),
            Ir::Mir(function) => Some(Graph::cfg(function, &printer, cx)),
        }
    }

    fn joins(function: &joinir::Function, names: &Names, cx: &Context) -> Graph {
        let mut title = Line::new(0);
        title.plain(format_args!("function {}", names.function(function.id)));
        let mut graph = Graph::new(title);
        let mut open_loops: Vec<usize> = Vec::new();
        for (from, (join, mut body)) in
            function.joins.iter().zip(joinir::print::joins(function, names)).enumerate()
        {
            open_loops.retain(|&open| function.loops[open].end.index() > from);
            let (label, mut merges) = (body.remove(0), Vec::new());
            if function.loops.get(graph.loops.len()).is_some_and(|next| next.step.index() == from) {
                open_loops.push(graph.loops.len());
                graph.loops.push(Loop::new(join.span, from, open_loops.len(), cx));
                merges.push(body.remove(0));
            }
            for (call, holds) in join.tail.calls().zip([true, false]) {
                let condition = matches!(join.tail, Tail::Branch { .. }).then_some(holds);
                graph.edges.push(Edge { from, to: call.target.index(), condition });
            }
            graph.nodes.push(Node { label, merges, body, innermost_loop: open_loops.last().copied() });
        }
        graph
    }

    fn cfg(function: &mir::Function, printer: &mir::print::Printer, cx: &Context) -> Graph {
        let cfg = function.cfg();
        let blocks = printer.blocks(function);
        let mut node_of: IndexVec<BlockId, _> = index_vec![0; blocks.len()];
        blocks.iter().enumerate().for_each(|(index, block)| node_of[block.id] = index);
        let mut loop_of: IndexVec<BlockId, _> = index_vec![0; blocks.len()];
        let mut graph = Graph::new(printer.header(function));
        for (from, block) in blocks.into_iter().enumerate() {
            if cfg.loops().is_header(block.id) {
                loop_of[block.id] = graph.loops.len();
                let depth = cfg.loops().depth(block.id) as usize;
                graph.loops.push(Loop::new(block.label.span, from, depth, cx));
            }
            let edge = |to: BlockId, condition| Edge { from, to: node_of[to], condition };
            match function.blocks[block.id].terminator {
                Terminator::Jump(to) => graph.edges.push(edge(to, None)),
                Terminator::Branch { then, otherwise, .. } => {
                    graph.edges.extend([edge(then, Some(true)), edge(otherwise, Some(false))]);
                }
                Terminator::Return(_) | Terminator::Unreachable => {}
            }
            let innermost_loop = cfg.loops().innermost(block.id).map(|header| loop_of[header]);
            graph.nodes.push(Node {
                label: block.label,
                merges: block.phis,
                body: block.body,
                innermost_loop,
            });
        }
        graph
    }

    /// The dominator tree. A block shows its PHIs and how it ends.
    fn dominators(function: &mir::Function, printer: &mir::print::Printer, cx: &Context) -> Graph {
        let cfg = function.cfg();
        let order = function.reading_order();
        let mut node_of: IndexVec<BlockId, _> = index_vec![0; order.len()];
        order.iter().enumerate().for_each(|(index, &block)| node_of[block] = index);
        let edge = |&block: &BlockId| {
            let parent = cfg.dominators().immediate(block)?;
            Some(Edge { from: node_of[parent], to: node_of[block], condition: None })
        };
        let mut graph =
            Graph { edges: order.iter().filter_map(edge).collect(), ..Graph::cfg(function, printer, cx) };
        for node in &mut graph.nodes {
            node.body.drain(..node.body.len() - 1);
        }
        graph
    }

    fn new(title: Line) -> Graph {
        Graph { title, nodes: Vec::new(), edges: Vec::new(), loops: Vec::new() }
    }

    /// Each node's row. A node lies below its predecessors, and below the whole of a loop that it leaves.
    pub fn rows(&self) -> Vec<usize> {
        let mut predecessors = vec![Vec::new(); self.nodes.len()];
        for (upper, lower) in
            self.edges.iter().map(|edge| edge.ends()).filter(|(upper, lower)| upper != lower)
        {
            predecessors[lower].push(upper);
        }
        let mut rows: Vec<usize> = Vec::with_capacity(self.nodes.len());
        let mut loop_bottoms = vec![0; self.loops.len()];
        for (node, predecessors) in self.nodes.iter().zip(predecessors) {
            let below = |from: usize| match self.nodes[from].innermost_loop {
                Some(left) if self.loops[left].depth > self.depth(node) => loop_bottoms[left] + 1,
                _ => rows[from] + 1,
            };
            let row = predecessors.into_iter().map(below).max().unwrap_or(0);
            rows.push(row);
            if let Some(own) = node.innermost_loop {
                loop_bottoms[own] = row.max(loop_bottoms[own]);
            }
        }
        rows
    }

    /// How many loops hold the node.
    pub fn depth(&self, node: &Node) -> usize {
        node.innermost_loop.map_or(0, |index| self.loops[index].depth)
    }
}
