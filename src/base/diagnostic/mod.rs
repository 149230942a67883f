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
    /// The text to mark, which is usually one token, or [`Span::NONE`].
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

    /// Gives it a span if it has none.
    pub fn or_at(self, span: Span) -> Self {
        if self.span == Span::NONE { Self { span, ..self } } else { self }
    }

    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help.push(help.into());
        self
    }

    /// Adds help for a variable or function that does not exist: close names, and what to write instead if
    /// the name is another language's word.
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

/// Keeps the first [`MAX_ERRORS`] diagnostics. At that limit, the last one says that there may be more.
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
