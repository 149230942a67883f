//! Errors and warnings.

mod render;
mod stack;

use std::collections::BTreeSet;

pub use render::{Format, render};

use crate::{limits::MAX_ERRORS, source::Pos, symbol::Symbol};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

/// One call that was in progress when a runtime error happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StackFrame {
    pub function: Symbol,
    pub pos: Pos,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    /// The start of the offending token, or [`Pos::NONE`].
    pub pos: Pos,
    pub help: Vec<String>,
    /// Innermost first; empty except for runtime errors.
    pub stack: Vec<StackFrame>,
}

impl Diagnostic {
    pub fn error(pos: Pos, message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, message: message.into(), pos, help: Vec::new(), stack: Vec::new() }
    }

    pub fn warning(pos: Pos, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(pos, message) }
    }

    /// Gives it a position if it has none.
    pub fn or_at(self, pos: Pos) -> Self {
        if self.pos == Pos::NONE { Self { pos, ..self } } else { self }
    }

    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help.push(help.into());
        self
    }

    /// Adds "did you mean" if some of `candidates` are close to `name`.
    pub fn with_suggestions<'a>(self, name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        match closest(name, candidates).as_slice() {
            [] => self,
            close => self.with_help(format!("did you mean `{}`?", close.join("` or `"))),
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

/// Up to three of `candidates` that `name` may be a misspelling of, the closest first.
pub fn closest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let lowercase = name.to_lowercase();
    // Names are not alike for sharing a module prefix, or the customary suffix of a box.
    let own_part = name.rsplit(['.', '/']).next().unwrap_or(name).trim_end_matches("Box");
    let tolerance = (own_part.chars().count() / 3).clamp(1, 8);
    let mut scored: Vec<(usize, &str)> = candidates
        .into_iter()
        .filter(|candidate| *candidate != name && candidate.len().abs_diff(name.len()) <= tolerance * 4)
        .filter(|candidate| candidate.len() <= 200)
        .map(|candidate| (strsim::osa_distance(&lowercase, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= tolerance && distance < name.len())
        .collect();
    scored.sort_unstable();
    scored.dedup();
    scored.into_iter().take(3).map(|(_, candidate)| candidate).collect()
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
