//! The nodes, edges and loops of a picture, for both `dot` and the report.

mod joinir;
mod mir;
mod one_loop;
mod row;

pub use row::{Row, RowKind};

use crate::base::{listing::Line, source::Span};

#[derive(Debug)]
pub struct Graph {
    /// Its span is the function's.
    pub title: Line,
    /// In reading order: only a back edge goes to an earlier node, and each loop's nodes are together.
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    /// Outer loops come first.
    pub loops: Vec<Loop>,
}

#[derive(Debug)]
pub struct Node {
    pub rows: Vec<Row>,
    /// An index into [`Graph::loops`].
    pub innermost_loop: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    /// For the edges of a branch.
    pub condition: Option<bool>,
    /// Stands in place of `true`, `false` or `back`.
    pub label: Option<String>,
}

#[derive(Debug)]
pub struct Loop {
    /// The span of the source loop.
    pub span: Span,
    pub caption: String,
    pub header: usize,
    pub parent: Option<usize>,
    pub depth: usize,
}

impl Edge {
    pub fn new(from: usize, to: usize, condition: Option<bool>) -> Edge {
        Edge { from, to, condition, label: None }
    }

    /// The earlier node, and the later.
    pub fn ends(&self) -> (usize, usize) {
        (self.from.min(self.to), self.from.max(self.to))
    }

    pub fn is_back(&self) -> bool {
        self.to <= self.from
    }
}

impl Graph {
    pub fn new(title: Line) -> Graph {
        Graph { title, nodes: Vec::new(), edges: Vec::new(), loops: Vec::new() }
    }

    /// Starts a loop whose header is the next node, and gives its index.
    pub fn add_loop(&mut self, span: Span, caption: String, parent: Option<usize>) -> usize {
        let depth = parent.map_or(0, |parent| self.loops[parent].depth) + 1;
        self.loops.push(Loop { span, caption, header: self.nodes.len(), parent, depth });
        self.loops.len() - 1
    }

    /// Each node's rank, counted from the top. A node lies below its predecessors, and below the whole of a loop
    /// that it leaves.
    pub fn ranks(&self) -> Vec<usize> {
        self.ranks_from(|_| 0)
    }

    /// As [`Self::ranks`], but no node lies above an earlier one. The arms of a branch then follow one another
    /// as in the source, which makes a wide graph tall.
    pub fn ranks_in_sequence(&self) -> Vec<usize> {
        self.ranks_from(|earlier| earlier.last().copied().unwrap_or(0))
    }

    /// `least` is given the ranks of the earlier nodes.
    fn ranks_from(&self, least: impl Fn(&[usize]) -> usize) -> Vec<usize> {
        let mut entering = vec![Vec::new(); self.nodes.len()];
        for (upper, lower) in self.edges.iter().map(Edge::ends).filter(|(upper, lower)| upper != lower) {
            entering[lower].push(Edge::new(upper, lower, None));
        }
        let mut ranks: Vec<usize> = Vec::with_capacity(self.nodes.len());
        let mut loop_bottoms = vec![0; self.loops.len()];
        for (node, entering) in entering.into_iter().enumerate() {
            let above =
                |edge: &Edge| self.loop_left_by(edge).map_or(ranks[edge.from], |left| loop_bottoms[left]);
            let rank = entering.iter().map(|edge| above(edge) + 1).fold(least(&ranks), usize::max);
            ranks.push(rank);
            self.loops_around(node).for_each(|around| loop_bottoms[around] = rank.max(loop_bottoms[around]));
        }
        ranks
    }

    /// The outermost loop that holds the edge's start but not its end.
    pub fn loop_left_by(&self, edge: &Edge) -> Option<usize> {
        // Loops are numbered in reading order, so a parent's index is below its children's.
        let mut around_end = self.loops_around(edge.to).peekable();
        let is_left = |&around: &usize| {
            while around_end.next_if(|&other| other > around).is_some() {}
            around_end.peek() != Some(&around)
        };
        self.loops_around(edge.from).take_while(is_left).last()
    }

    /// Innermost first.
    fn loops_around(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.nodes[node].innermost_loop, |&inner| self.loops[inner].parent)
    }

    /// How many loops hold the node.
    pub fn depth(&self, node: &Node) -> usize {
        node.innermost_loop.map_or(0, |index| self.loops[index].depth)
    }

    /// The loop that starts with this node.
    pub fn loop_headed_by(&self, node: usize) -> Option<&Loop> {
        self.nodes[node].innermost_loop.map(|index| &self.loops[index]).filter(|it| it.header == node)
    }
}
