//! The control-flow graph and the dominator tree of MIR.

use index_vec::{IndexVec, index_vec};

use super::{Edge, Graph, Node, Row, RowKind};
use crate::{
    base::{listing::Line, source::Span},
    ir::{
        cfg::BlockId,
        declarations::FunctionId,
        mir::{Function, Terminator, print::Printer},
        op::{InlinedId, print::Names},
    },
    middle::context::Context,
    tools::views::places::{loop_caption, short_name},
};

type NodeOf = IndexVec<BlockId, usize>;

impl Graph {
    pub fn cfg(function: &Function, names: &Names, cx: &Context) -> Graph {
        let (mut graph, node_of) = Graph::blocks(function, names, cx, |body| body);
        for block in function.reading_order() {
            let edge = |to: BlockId, condition| Edge::new(node_of[block], node_of[to], condition);
            match function.blocks[block].terminator {
                Terminator::Jump(to) => graph.edges.push(edge(to, None)),
                Terminator::Branch { then, otherwise, .. } => {
                    graph.edges.extend([edge(then, Some(true)), edge(otherwise, Some(false))]);
                }
                Terminator::Return(_) | Terminator::Unreachable => {}
            }
        }
        graph
    }

    /// The dominator tree. A block shows its PHIs and how it ends.
    pub fn dominators(function: &Function, names: &Names, cx: &Context) -> Graph {
        let (mut graph, node_of) = Graph::blocks(function, names, cx, |body| &body[body.len() - 1..]);
        let cfg = function.cfg();
        let edge = |block| Some(Edge::new(node_of[cfg.dominators().immediate(block)?], node_of[block], None));
        graph.edges.extend(function.reading_order().into_iter().filter_map(edge));
        graph
    }

    /// The nodes and the loops, without edges. `shown` picks the lines of a block's body.
    fn blocks(
        function: &Function,
        names: &Names,
        cx: &Context,
        shown: fn(&[Line]) -> &[Line],
    ) -> (Graph, NodeOf) {
        let (printer, cfg) = (Printer { declarations: &cx.declarations, names }, function.cfg());
        let mut graph = Graph::new(printer.header(function));
        let mut node_of: NodeOf = index_vec![0; function.blocks.len()];
        let mut loop_of = node_of.clone();
        for block in printer.blocks(function) {
            node_of[block.id] = graph.nodes.len();
            if cfg.loops().is_header(block.id) {
                let caption = loop_caption(graph.title.span, block.label.span, cx);
                let parent = cfg.loops().parent(block.id).map(|header| loop_of[header]);
                loop_of[block.id] = graph.add_loop(block.label.span, caption, parent);
            }
            let mut rows = Row::wrapped(RowKind::Label, &block.label);
            rows.extend(block.phis.iter().flat_map(|phi| Row::wrapped(RowKind::Merge, phi)));
            rows.extend(code_rows(shown(&block.body), function, cx));
            let innermost_loop = cfg.loops().innermost(block.id).map(|header| loop_of[header]);
            graph.nodes.push(Node { rows, innermost_loop });
        }
        (graph, node_of)
    }
}

/// Each stretch of inlined code is headed by its function and file.
fn code_rows(body: &[Line], function: &Function, cx: &Context) -> Vec<Row> {
    let callee = |line: &Line| line.inlined.map(|call| function.inlined[InlinedId(call)].callee);
    let mut rows = Vec::new();
    for stretch in body.chunk_by(|a, b| callee(a) == callee(b)) {
        let callee = callee(&stretch[0]);
        rows.extend(callee.map(|callee| origin(callee, cx)));
        let kind = if callee.is_some() { RowKind::Inlined } else { RowKind::Code };
        rows.extend(stretch.iter().flat_map(|line| Row::wrapped(kind, line)));
    }
    rows
}

fn origin(callee: FunctionId, cx: &Context) -> Row {
    let signature = &cx.declarations.functions[callee];
    let mut text = format!("inlined {}", signature.name);
    text.extend(cx.sources.locate(signature.span).map(|at| format!(", {}", short_name(at.file, cx.sources))));
    Row::new(RowKind::Origin, &text, Span::NONE)
}
