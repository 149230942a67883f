//! Says how to narrow a picture that is too large to read.

use std::cmp::Reverse;

use super::{
    drawing::{Picture, View},
    graph::Graph,
};
use crate::base::{
    diagnostic::Diagnostic,
    source::{SourceMap, Span},
};

const READABLE_NODES: usize = 60;

/// `None` for a picture of a readable size. `only` is the one loop that it shows.
pub fn advice(picture: &Picture, only: Option<Span>, sources: &SourceMap) -> Option<Diagnostic> {
    let nodes: usize = picture.graphs.iter().map(|graph| graph.nodes.len()).sum();
    if nodes <= READABLE_NODES {
        return None;
    }
    let mut advice =
        Diagnostic::warning(Span::NONE, format!("this picture has {nodes} nodes, and will be hard to read"));
    if picture.graphs.len() > 1 {
        advice.help.push(format!("`--function NAME` draws one of its {} functions", picture.graphs.len()));
    }
    if picture.view != View::Outline {
        advice.help.push("`--view outline` draws the structure alone".into());
    }
    let loops = picture.graphs.iter().flat_map(loop_sizes);
    let narrower = loops.filter(|&(span, _)| Some(span) != only);
    // The example is the largest loop that is readable.
    let example = narrower.min_by_key(|&(_, size)| (size > READABLE_NODES, Reverse(size)));
    if let Some(at) = example.and_then(|(span, _)| sources.locate(span)) {
        advice.help.push(format!("`FILE:LINE` draws one loop, as in `{}:{}`", at.file.name, at.line));
    }
    if advice.help.is_empty() {
        advice.help.push("`hakorune report` draws the CFG with zoom and pan".into());
    }
    Some(advice)
}

/// Each loop's span, and how many nodes it has.
fn loop_sizes(graph: &Graph) -> Vec<(Span, usize)> {
    let mut sizes = Vec::from_iter(graph.loops.iter().map(|it| (it.span, 0)));
    graph.nodes.iter().filter_map(|node| node.innermost_loop).for_each(|index| sizes[index].1 += 1);
    for (index, inner) in graph.loops.iter().enumerate().rev() {
        inner.parent.into_iter().for_each(|parent| sizes[parent].1 += sizes[index].1);
    }
    sizes
}
