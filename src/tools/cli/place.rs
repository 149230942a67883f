//! `FILE:LINE` and `FILE:LINE:COLUMN`, by which a command line names a loop.

use std::path::Path;

use crate::{
    base::{
        diagnostic::Diagnostic,
        source::{SourceMap, Span},
        terminal::Visible,
    },
    front::syntax::{Node, Rule, Tree},
};

/// How many loops an error lists.
const MAX_LISTED: usize = 20;

#[derive(Clone, Copy)]
pub struct Position {
    pub line: u32,
    /// Tells the loops of one line apart.
    column: Option<u32>,
}

/// A number at the end belongs to the name if there is such a file.
pub fn split(place: &str) -> (&str, Option<Position>) {
    let Some((rest, last)) = last_number(place) else { return (place, None) };
    match last_number(rest) {
        Some((file, line)) => (file, Some(Position { line, column: Some(last) })),
        None => (rest, Some(Position { line: last, column: None })),
    }
}

fn last_number(place: &str) -> Option<(&str, u32)> {
    let (rest, number) = place.rsplit_once(':').filter(|_| !Path::new(place).exists())?;
    Some((rest, number.parse().ok()?))
}

/// A loop that starts on the line: the last that does so by the column, or else the first. Failing that, the
/// innermost loop round the line.
pub fn loop_at<'t>(
    file: &str,
    position: Option<Position>,
    tree: &'t Tree,
    sources: &SourceMap,
) -> Result<Node<'t>, Diagnostic> {
    let lines = |node: &Node| {
        let first = sources.locate(node.span()).map_or(0, |location| location.line);
        first..=first + node.text().matches('\n').count() as u32
    };
    let mut loops = Vec::from_iter(tree.find_all(Rule::loop_while).map(|node| (lines(&node), node)));
    let file = Visible(file);
    let message = match position {
        _ if loops.is_empty() => format!("`{file}` has no loops"),
        None => format!("give the line of a loop, as in `{file}:{}`", loops[0].0.start()),
        Some(Position { line, column }) => {
            let mut on_line = loops.iter().filter(|(lines, _)| *lines.start() == line);
            let column_of = |node: &Node| sources.locate(node.span()).map(|location| location.column());
            let starting = on_line.clone().rfind(|(_, node)| column_of(node) <= column).or(on_line.next());
            if let Some((_, node)) =
                starting.or_else(|| loops.iter().rfind(|(lines, _)| lines.contains(&line)))
            {
                return Ok(*node);
            }
            format!("there is no loop at {file}:{line}")
        }
    };
    loops.sort_by_key(|(lines, _)| lines.start().abs_diff(position.map_or(0, |it| it.line)));
    let further = loops.split_off(loops.len().min(MAX_LISTED)).len();
    loops.sort_by_key(|(_, node)| node.span());
    let mut error = Diagnostic::error(Span::NONE, message);
    for (lines, node) in loops {
        let head = node.text().lines().next().unwrap_or_default();
        error.help.push(format!("{file}:{}: {head}", lines.start()));
    }
    error
        .help
        .extend((further > 0).then(|| format!("`hakorune loops {file}` lists these and {further} more")));
    Err(error)
}
