//! Chooses what to leave out after a syntax error, so that the errors after it can be found too.

use std::ops::Range;

use super::{Rule, Tree, delimiters::is_balanced};

/// The lines of the innermost statement or member round the fault, going by indentation.
/// `open` are the entries that hold the fault, outermost first.
pub fn faulty_lines(tree: &Tree, open: &[usize], fault: usize) -> Option<Range<usize>> {
    let text = &*tree.text;
    let holds_statements = |&parent: &usize| matches!(tree.entries[parent].rule, Rule::block | Rule::members);
    let is_statement = |depth: &usize| *depth == 0 || holds_statements(&open[depth - 1]);
    let start_at = |depth: usize| open.get(depth).map_or(fault, |&entry| tree.entries[entry].start as usize);
    // A few levels are enough, and keep this linear.
    (0..=open.len()).rev().filter(is_statement).take(4).find_map(|depth| {
        let start = text[..start_at(depth)].rfind('\n').map_or(0, |newline| newline + 1);
        let lines = start..end_of_statement(text, start, fault);
        is_balanced(&text[lines.clone()]).then_some(lines)
    })
}

/// The start of the first line after the fault that does not continue the line at `start`.
fn end_of_statement(text: &str, start: usize, fault: usize) -> usize {
    let indentation = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let own = indentation(&text[start..]);
    let line_starts =
        memchr::memchr_iter(b'\n', &text.as_bytes()[fault..]).map(|newline| fault + newline + 1);
    let continues = |&at: &usize| {
        let depth = indentation(&text[at..]);
        let line = &text[at + depth..];
        let is_attached =
            ["}", ")", "]", "{", ".", "else", "catch", "cleanup"].iter().any(|word| line.starts_with(word));
        depth > own || line.starts_with('\n') || depth == own && is_attached
    };
    line_starts.into_iter().find(|at| !continues(at)).unwrap_or(text.len())
}
