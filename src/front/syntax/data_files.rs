//! Syntax errors in RON and TOML files, whose brackets and quotes pair as those of a program do.

use super::{
    delimiters::{Imbalance, first_imbalance},
    error::{foreign_character, unclosed},
    token::{token_at, token_span},
};
use crate::base::{diagnostic::Diagnostic, source::Span};

/// The `ron` crate allows 128 steps of recursion, and takes two for most levels.
const MAX_RON_NESTING: usize = 64;
/// The limit of the `toml` crate.
const MAX_TOML_NESTING: usize = 80;

/// `whole` is the span of `text`. `kind` is put before a message that comes from the library.
pub fn ron_error(text: &str, whole: Span, error: &ron::error::SpannedError, kind: &str) -> Diagnostic {
    // RON's range often starts in the white space before the token, and its end is not reliable.
    let span = |offset| token_span(text, whole, offset);
    let ron::error::Position { line, col } = error.span.start;
    let line_start: usize = text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
    let within: usize = text[line_start..].chars().take(col.saturating_sub(1)).map(char::len_utf8).sum();
    let at = text.len() - text[line_start + within..].trim_start_matches([' ', '\t', '\n']).len();
    let unknown = |what: &str, found: &str, known: &[&'static str]| {
        Diagnostic::error(span(at), format!("unknown {what} `{found}`"))
            .with_suggestions(found, known.iter().copied())
            .with_help(format!("the choices are {}", known.join(", ")))
    };
    match &error.code {
        ron::Error::NoSuchEnumVariant { expected, found, outer } => {
            unknown(&outer.as_deref().unwrap_or("name").to_lowercase(), found, expected)
        }
        ron::Error::NoSuchStructField { expected, found, .. } => unknown("field", found, expected),
        ron::Error::ExceededRecursionLimit => too_deep(span(at), MAX_RON_NESTING),
        other => plain_cause(text, whole, at)
            .unwrap_or_else(|| Diagnostic::error(span(at), format!("{kind}: {other}"))),
    }
}

/// `whole` is the span of `text`.
pub fn toml_error(text: &str, whole: Span, error: &toml::de::Error) -> Diagnostic {
    let range = error.span().unwrap_or(0..0);
    let at = range.start;
    let span = if range.is_empty() { token_span(text, whole, at) } else { whole.part(range) };
    if error.message().contains("recursion") {
        return too_deep(span, MAX_TOML_NESTING);
    }
    plain_cause(text, whole, at)
        .unwrap_or_else(|| Diagnostic::error(span, format!("this is not valid TOML: {}", error.message())))
}

fn too_deep(span: Span, limit: usize) -> Diagnostic {
    Diagnostic::error(span, format!("this is nested too deeply: the limit is {limit} levels"))
}

/// A stray character or an unclosed delimiter that explains the error at `at` better than the library does.
fn plain_cause(text: &str, whole: Span, at: usize) -> Option<Diagnostic> {
    let span = |offset| token_span(text, whole, offset);
    let foreign = foreign_character(token_at(text.get(at..)?), span(at))
        .filter(|_| !text[at..].starts_with([' ', '\t']));
    foreign.or_else(|| match first_imbalance(text, 0, at)? {
        Imbalance::Unclosed(opening) if opening <= at => Some(unclosed(&text[opening..], span(opening))),
        _ => None,
    })
}
