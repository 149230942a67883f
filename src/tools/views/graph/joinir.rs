//! The graph of join functions and their tail calls.

use super::{Edge, Graph, Node, Row, RowKind};
use crate::{
    base::listing::Line,
    ir::{
        joinir::{self, Tail},
        op::print::Names,
    },
    middle::context::Context,
    tools::views::places::loop_caption,
};

impl Graph {
    pub fn joins(function: &joinir::Function, names: &Names, cx: &Context) -> Graph {
        let home = cx.declarations.functions[function.id].span;
        let mut title = Line::new(0);
        title.plain(format_args!("function {}", names.function(function.id))).span = home;
        let mut graph = Graph::new(title);
        let mut open_loops: Vec<usize> = Vec::new();
        for (from, (join, lines)) in
            function.joins.iter().zip(joinir::print::joins(function, names)).enumerate()
        {
            open_loops.retain(|&open| function.loops[open].end.index() > from);
            let is_step = function.loops.get(graph.loops.len()).is_some_and(|next| next.step.index() == from);
            if is_step {
                let caption = loop_caption(home, join.span, cx);
                open_loops.push(graph.add_loop(join.span, caption, open_loops.last().copied()));
            }
            for (call, holds) in join.tail.calls().zip([true, false]) {
                let condition = matches!(join.tail, Tail::Branch { .. }).then_some(holds);
                graph.edges.push(Edge::new(from, call.target.index(), condition));
            }
            let kind = |index| match index {
                0 => RowKind::Label,
                1 if is_step => RowKind::Merge,
                _ => RowKind::Code,
            };
            let rows = lines.iter().enumerate().flat_map(|(index, line)| Row::wrapped(kind(index), line));
            graph.nodes.push(Node { rows: rows.collect(), innermost_loop: open_loops.last().copied() });
        }
        graph
    }
}
