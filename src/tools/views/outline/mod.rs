//! A function's structure alone, in the words of its source.
//!
//! A straight run of statements is one node, and so is a whole condition or chain of `else if`. A function that
//! would still have too many nodes gets less [`Detail`].

mod flow;
mod quotes;
mod rows;
mod shape;

pub use quotes::Quotes;

use self::shape::{Reader, Shape};
use super::graph::Graph;
use crate::{
    base::{listing::Line, source::Span},
    ir::declarations::FunctionKind,
    ir::steptree::{Function, print::Printer},
    middle::{context::Context, loops::Loop},
};

const MAX_NODES: usize = 40;

/// What gets nodes of its own. Any other branch is folded into a row of text.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    Branches,
    /// The branches that hold a loop, `break`, `continue`, `return` or `throw`.
    Jumps,
    /// The branches that hold a loop, or more statements than this. A loop without such branches is one node.
    Above(usize),
}

/// The outline of the function, or of its loop at `only`. `None` if there is no such loop. The loops have no
/// captions yet.
pub fn outline(
    function: &Function,
    only: Option<Span>,
    quotes: &Quotes,
    cx: &Context,
) -> Option<(Graph, Detail)> {
    let printer = Printer::new(&function.variables, &cx.declarations);
    let signature = &cx.declarations.functions[function.id];
    let named = function
        .parameters
        .iter()
        .map(|&it| function.variables[it].name.as_str())
        .filter(|name| !matches!(*name, "" | "me"));
    let mut title = Line::new(0);
    title.plain(format_args!("{}(", signature.name)).list(named, |line, name| _ = line.plain(name));
    title.plain(")").span = signature.span;

    let is_method = matches!(signature.kind, FunctionKind::Method(_))
        && !signature.is_glue
        && !signature.name.as_str().ends_with('>');
    let method_name = is_method.then_some(signature.span);
    let reader = Reader {
        function,
        method_name,
        is_declared: signature.kind != FunctionKind::Lambda,
        printer,
        quotes,
        sources: cx.sources,
    };
    let (shapes, ends) = match only {
        None => (reader.block(&function.body), ["start", "end"]),
        Some(span) => {
            // A rule may have made copies of the loop. The last is the one that works for all input.
            let (found, _) = Loop::all_in(function).into_iter().rfind(|(it, _)| it.step.span == span)?;
            (reader.block(std::slice::from_ref(found.step)), ["before the loop", "after the loop"])
        }
    };
    let draw = |detail| (flow::graph(title.clone(), &shapes, detail, ends), detail);
    let fits = |(graph, _): &(Graph, Detail)| graph.nodes.len() <= MAX_NODES;
    let finer = [Detail::Branches, Detail::Jumps].into_iter().map(draw).find(fits);
    Some(finer.unwrap_or_else(|| {
        // The smallest branches are folded first, and no more of them than must be.
        let sizes = Vec::from_iter(0..shapes.iter().map(Shape::size).sum());
        draw(Detail::Above(sizes.partition_point(|&size| !fits(&draw(Detail::Above(size))))))
    }))
}
