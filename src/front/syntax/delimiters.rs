//! Finds the bracket, quote or comment that was left open.
//!
//! A missing delimiter makes the parser fail far from the cause, so this pairs them without the syntax.

use pest::Parser;

use super::{Grammar, Rule};
use crate::base::limits::MAX_NESTING;

pub enum Imbalance {
    /// The offset of an opening delimiter.
    Unclosed(usize),
    /// The offset of the bracket that opens one level too many.
    TooDeep(usize),
}

/// The first imbalance in the text that starts at `from`.
pub fn first_imbalance(text: &str, from: usize, fault: usize) -> Option<Imbalance> {
    let mut open: Vec<usize> = Vec::new();
    let mut first_long_string = None;
    // A pair of braces whose lines are indented differently.
    let mut suspect = None;
    for (rule, at, token) in delimiters(text, from) {
        match (rule, token) {
            (Rule::unclosed, "\"" | "'") => {
                return Some(Imbalance::Unclosed(first_long_string.unwrap_or(at)));
            }
            (Rule::unclosed, _) => return Some(Imbalance::Unclosed(at)),
            (Rule::string, _) if token.contains('\n') => first_long_string = first_long_string.or(Some(at)),
            (Rule::bracket, "(" | "[" | "{") if open.len() == MAX_NESTING => {
                return Some(Imbalance::TooDeep(at));
            }
            (Rule::bracket, "(" | "[" | "{") => open.push(at),
            (Rule::bracket, _) => {
                let opening = open.pop()?;
                if !pairs_with(text, opening, token) {
                    // The quote is the likelier cause; a closing bracket that fits nothing is a stray one.
                    let is_stray = !open.iter().any(|&outer| pairs_with(text, outer, token));
                    return first_long_string.or((!is_stray).then_some(opening)).map(Imbalance::Unclosed);
                }
                if suspect.is_none() && token == "}" && is_outdented(text, opening, at) {
                    suspect = Some(opening);
                }
                if open.is_empty() && at >= fault && first_long_string.is_none() {
                    return None;
                }
            }
            _ => {}
        }
    }
    open.pop().map(|innermost| Imbalance::Unclosed(suspect.filter(|&at| at > innermost).unwrap_or(innermost)))
}

/// Whether every bracket, quote and comment in the text has its partner there.
pub fn is_balanced(text: &str) -> bool {
    let mut open = Vec::new();
    let fits = |(rule, at, token)| match (rule, token) {
        (Rule::bracket, "(" | "[" | "{") => {
            open.push(at);
            true
        }
        (Rule::bracket, _) => open.pop().is_some_and(|opening| pairs_with(text, opening, token)),
        _ => rule != Rule::unclosed,
    };
    delimiters(text, 0).all(fits) && open.is_empty()
}

pub fn delimiters(text: &str, mut offset: usize) -> impl Iterator<Item = (Rule, usize, &str)> {
    std::iter::from_fn(move || {
        let token =
            Grammar::parse(Rule::delimiter, &text[offset..]).ok()?.next()?.into_inner().next_back()?;
        let start = offset + token.as_span().start();
        offset += token.as_span().end();
        Some((token.as_rule(), start, token.as_str()))
    })
}

fn pairs_with(text: &str, opening: usize, closing: &str) -> bool {
    matches!((text.as_bytes()[opening], closing), (b'(', ")") | (b'[', "]") | (b'{', "}"))
}

/// Whether the closing brace starts a line that is indented less than the opening one's.
fn is_outdented(text: &str, opening: usize, closing: usize) -> bool {
    let before = text[..closing].trim_end_matches([' ', '\t']);
    if !before.ends_with('\n') {
        return false;
    }
    let line = &text[text[..opening].rfind('\n').map_or(0, |newline| newline + 1)..];
    closing - before.len() < line.len() - line.trim_start_matches([' ', '\t']).len()
}
