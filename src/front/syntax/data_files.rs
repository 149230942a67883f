//! Syntax errors in RON and TOML files, whose brackets and quotes pair as those of a program do.

use super::{
    delimiters::{Imbalance, first_imbalance},
    error::{foreign_character, unclosed},
};
use crate::base::{
    diagnostic::{Diagnostic, token_at},
    source::Span,
};

/// The limit of the `ron` crate.
const MAX_RON_NESTING: usize = 128;
/// The limit of the `toml` crate.
const MAX_TOML_NESTING: usize = 80;

/// `span` gives the position of an offset in `text`, and `kind` starts a message that is the library's own.
pub fn ron_error(
    text: &str,
    error: &ron::error::SpannedError,
    kind: &str,
    span: impl Fn(usize) -> Span,
) -> Diagnostic {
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
        other => plain_cause(text, at, &span)
            .unwrap_or_else(|| Diagnostic::error(span(at), format!("{kind}: {other}"))),
    }
}

pub fn toml_error(text: &str, start: Span, error: &toml::de::Error) -> Diagnostic {
    let (at, span) = (error.span().map_or(0, |span| span.start), |offset| start.offset_by(offset));
    if error.message().contains("recursion") {
        return too_deep(span(at), MAX_TOML_NESTING);
    }
    plain_cause(text, at, span).unwrap_or_else(|| {
        Diagnostic::error(span(at), format!("this is not valid TOML: {}", error.message()))
    })
}

fn too_deep(span: Span, limit: usize) -> Diagnostic {
    Diagnostic::error(span, format!("this is nested too deeply: the limit is {limit} levels"))
}

fn plain_cause(text: &str, at: usize, span: impl Fn(usize) -> Span) -> Option<Diagnostic> {
    let foreign = foreign_character(token_at(text.get(at..)?), span(at))
        .filter(|_| !text[at..].starts_with([' ', '\t']));
    foreign.or_else(|| match first_imbalance(text, 0, at)? {
        Imbalance::Unclosed(opening) if opening <= at => Some(unclosed(&text[opening..], span(opening))),
        _ => None,
    })
}
