//! Errors and warnings.

mod render;
pub mod spelling;
mod stack;

use std::collections::BTreeSet;

pub use render::{Format, render};
pub use spelling::closest;

use crate::base::{limits::MAX_ERRORS, source::Span, symbol::Symbol, terminal::Visible};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

/// One call that was in progress when a runtime error happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StackFrame {
    pub function: Symbol,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    /// The start of the offending token, or [`Span::NONE`].
    pub span: Span,
    pub help: Vec<String>,
    /// Innermost first; empty except for runtime errors.
    pub stack: Vec<StackFrame>,
}

impl Diagnostic {
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, message: message.into(), span, help: Vec::new(), stack: Vec::new() }
    }

    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(span, message) }
    }

    /// Gives it a position if it has none.
    pub fn or_at(self, span: Span) -> Self {
        if self.span == Span::NONE { Self { span, ..self } } else { self }
    }

    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help.push(help.into());
        self
    }

    /// For a variable or function that does not exist: what other languages mean by it, or a close name.
    pub fn with_advice_on<'a>(self, name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        match spelling::foreign_word(name) {
            Some(advice) => {
                let names = candidates.into_iter().filter(|it| !spelling::KEYWORDS.contains(it));
                self.with_suggestions(name, names).with_help(advice)
            }
            None => self.with_suggestions(name, candidates),
        }
    }

    /// Adds "did you mean" if some of `candidates` are close to `name`.
    pub fn with_suggestions<'a>(self, name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        match closest(name, candidates).as_slice() {
            [] => self,
            close => self.with_help(format!("did you mean `{}`?", Visible(close.join("` or `")))),
        }
    }
}

/// The first [`MAX_ERRORS`] of them. If there may be more, the last says so.
pub fn limited(mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    diagnostics.truncate(MAX_ERRORS);
    if let Some(last) = diagnostics.get_mut(MAX_ERRORS - 1) {
        last.help.push(format!("there may be more: the limit for one run is {MAX_ERRORS}"));
    }
    diagnostics
}

/// "`f` takes 1 or 2 arguments, but 3 were given".
pub fn wrong_argument_count(callee: &str, expected: impl IntoIterator<Item = usize>, given: usize) -> String {
    let counts: Vec<String> = BTreeSet::from_iter(expected).iter().map(usize::to_string).collect();
    let noun = if counts == ["1"] { "argument" } else { "arguments" };
    let verb = if given == 1 { "was" } else { "were" };
    format!("{callee} takes {} {noun}, but {given} {verb} given", counts.join(" or "))
}

/// The word, number, short string or symbol that `text` starts with: what a message quotes and marks.
pub fn token_at(text: &str) -> &str {
    const LONGEST: usize = 60;
    const PAIRS: &str = "== != <= >= && || << >> += -= *= /= => ?. ?? |> :: %{ /*";
    let text = &text[..text.floor_char_boundary(LONGEST)];
    let is_word_part = |character: char| character.is_alphanumeric() || matches!(character, '_' | '$');
    let length = match text.chars().next() {
        None => 0,
        Some(quote @ ('"' | '\'')) => {
            text[1..].lines().next().and_then(|line| line.find(quote)).map_or(1, |inside| inside + 2)
        }
        Some(first) if is_word_part(first) => text.find(|next| !is_word_part(next)).unwrap_or(text.len()),
        Some(_) if PAIRS.split(' ').any(|pair| text.starts_with(pair)) => 2,
        Some(first) => first.len_utf8(),
    };
    &text[..length]
}
