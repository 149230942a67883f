//! Turns shapes into nodes and edges.

use super::{
    Detail, rows,
    shape::{ArmKind, Choice, Jump, Loop, Shape},
};
use crate::{
    base::{listing::Line, source::Span},
    tools::views::graph::{Edge, Graph, Node, Row, RowKind},
};

/// A choice with more arms would make the picture wide, and reads better as a list.
const MAX_FAN: usize = 5;

/// `start` and `end` name the first and the last node, if no statement stands there.
pub fn graph(title: Line, shapes: &[Shape], detail: Detail, [start, end]: [&str; 2]) -> Graph {
    let mut flow =
        Flow { graph: Graph::new(title), detail, open: None, loose: Vec::new(), loops: Vec::new() };
    flow.add([Row::new(RowKind::Label, start, Span::NONE)]);
    flow.block(shapes);
    if !flow.loose.is_empty() {
        flow.add([Row::new(RowKind::Label, end, Span::NONE)]);
    }
    flow.graph
}

/// Whether the shape stays within one node.
fn is_folded(shape: &Shape, detail: Detail) -> bool {
    let Shape::Choice(choice) = shape else { return !matches!(shape, Shape::Loop(_)) };
    let is_minor = match detail {
        Detail::Branches => false,
        Detail::Jumps => !shape.has_any_jump(),
        Detail::Above(size) => shape.size() <= size,
    };
    (is_minor || choice.arms.len() > MAX_FAN) && !shape.has_loop()
}

/// Whether the shape can be part of a straight run, which is not shown in full. A chain of conditions never is.
fn is_straight(shape: &Shape, detail: Detail) -> bool {
    let is_chain = matches!(shape, Shape::Choice(choice) if choice.arms.len() > 2);
    !is_chain && !shape.has_any_jump() && is_folded(shape, detail)
}

struct Flow {
    graph: Graph,
    detail: Detail,
    /// The node to which the next statement is added.
    open: Option<usize>,
    /// The edges that lead to the next node. There are none while a node is open.
    loose: Vec<Edge>,
    /// The loops around the statement at hand, innermost last, each with its `break` edges so far.
    loops: Vec<(usize, Vec<Edge>)>,
}

impl Flow {
    fn block(&mut self, shapes: &[Shape]) {
        let detail = self.detail;
        for run in shapes.chunk_by(|a, b| is_straight(a, detail) && is_straight(b, detail)) {
            if self.open.is_none() && self.loose.is_empty() {
                return;
            }
            match &run[0] {
                Shape::Jump(text, Jump::Leave) => {
                    self.add([rows::statement(RowKind::Exit, text)]);
                    self.open = None;
                }
                Shape::Jump(text, jump) => {
                    if self.open.is_some() {
                        self.add([rows::statement(RowKind::Code, text)]);
                    }
                    let edges = self.close();
                    self.jump(*jump, edges);
                }
                shape @ Shape::Choice(choice) if !is_folded(shape, detail) => self.branch(choice),
                shape @ Shape::Choice(choice) if !is_straight(shape, detail) => self.fold(shape, choice),
                Shape::Loop(repeated) => self.repeat(repeated),
                Shape::Plain(_) | Shape::Choice(_) => {
                    self.add(rows::straight_run(run, if detail > Detail::Jumps { 2 } else { 4 }));
                }
            }
        }
    }

    fn fold(&mut self, shape: &Shape, choice: &Choice) {
        let node = self.add(rows::folded(choice));
        for jump in [Jump::Break, Jump::Continue].into_iter().filter(|&jump| shape.has_jump(jump)) {
            self.jump(jump, vec![Edge::new(node, node, None)]);
        }
        if !shape.falls_through() {
            self.open = None;
        }
    }

    fn branch(&mut self, choice: &Choice) {
        let tests =
            Vec::from_iter(choice.arms.iter().filter(|arm| arm.kind == ArmKind::If).map(|arm| &arm.text));
        let texts = choice.head.iter().chain(tests.iter().copied());
        let node = self.add(texts.flat_map(|it| rows::condition(RowKind::Test, &it.text, it.span)));
        self.open = None;
        let is_two_way = tests.len() == 1;
        let mut joining = Vec::new();
        for arm in &choice.arms {
            let condition = match arm.kind {
                ArmKind::If => Some(true),
                ArmKind::Else => Some(false),
                ArmKind::Case | ArmKind::Aside => None,
            };
            let label = (!is_two_way).then(|| rows::edge_label(arm));
            self.loose.push(Edge { label, ..Edge::new(node, node, condition) });
            self.block(&arm.body);
            let ends = self.close();
            if arm.kind != ArmKind::Aside {
                joining.extend(ends);
            }
        }
        if !choice.is_exhaustive {
            let has_test = choice.arms.iter().any(|arm| arm.kind != ArmKind::Aside);
            let label = (has_test && !is_two_way).then(|| "else".into());
            joining.push(Edge { label, ..Edge::new(node, node, has_test.then_some(false)) });
        }
        self.loose = joining;
    }

    fn repeat(&mut self, Loop { head, is_endless, body }: &Loop) {
        self.loose = self.close();
        let index = self.graph.add_loop(head.span, String::new(), self.innermost_loop());
        self.loops.push((index, Vec::new()));
        let header = self.add(rows::condition(RowKind::Test, &head.text, head.span));
        let is_one_node =
            self.detail > Detail::Jumps && body.iter().all(|shape| is_folded(shape, self.detail));
        if !is_endless && !is_one_node {
            self.open = None;
            self.loose.push(Edge::new(header, header, Some(true)));
        }
        self.block(body);
        let latches = self.close();
        self.jump(Jump::Continue, latches);
        self.loose = self.loops.pop().map_or(Vec::new(), |(_, breaks)| breaks);
        if is_one_node && (!is_endless || !self.loose.is_empty()) {
            self.loose = vec![Edge::new(header, header, None)];
        } else if !is_endless {
            self.loose.push(Edge::new(header, header, Some(false)));
        }
    }

    /// Leads the edges out of the innermost loop, or back to its header.
    fn jump(&mut self, jump: Jump, edges: Vec<Edge>) {
        let Some((index, breaks)) = self.loops.last_mut() else { return };
        let (list, to) = match jump {
            Jump::Break => (breaks, 0),
            _ => (&mut self.graph.edges, self.graph.loops[*index].header),
        };
        for mut edge in edges {
            edge.to = to;
            if jump == Jump::Break {
                let cause = edge.label.or(edge.condition.map(|holds| holds.to_string()));
                edge.label = Some(
                    cause.map_or("break".into(), |cause| format!("{}: break", cause.trim_end_matches(" =>"))),
                );
            }
            // Several folded branches of one node may take the same jump.
            if list.last() != Some(&edge) {
                list.push(edge);
            }
        }
    }

    /// Adds rows to the open node, or to a new one, and gives that node.
    fn add(&mut self, rows: impl IntoIterator<Item = Row>) -> usize {
        let node = self.open.unwrap_or_else(|| {
            let to = self.graph.nodes.len();
            self.graph.nodes.push(Node { rows: Vec::new(), innermost_loop: self.innermost_loop() });
            self.graph.edges.extend(self.loose.drain(..).map(|edge| Edge { to, ..edge }));
            to
        });
        self.graph.nodes[node].rows.extend(rows);
        *self.open.insert(node)
    }

    /// Ends the open node, and gives the edges that go on from here.
    fn close(&mut self) -> Vec<Edge> {
        self.loose.extend(self.open.take().map(|node| Edge::new(node, node, None)));
        std::mem::take(&mut self.loose)
    }

    fn innermost_loop(&self) -> Option<usize> {
        self.loops.last().map(|&(index, _)| index)
    }
}
