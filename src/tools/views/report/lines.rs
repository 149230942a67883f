//! The lines of IR that the page holds. Each is stored once, however many listings and graphs show it.

use std::fmt::Write;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use serde::Serialize;

use crate::{
    base::{
        listing::{Class, Line},
        source::{SourceMap, Span},
        symbol::Symbol,
    },
    ir::{declarations::FunctionId, op::InlinedId},
    middle::context::Context,
    pipeline::Ir,
};

/// A file's index among those of the page, and a line of it.
pub type Place = (usize, u32);

/// The indentation, the text, its tokens, its place, and the function from which it was inlined.
#[derive(PartialEq, Eq, Hash, Serialize)]
pub struct StoredLine(
    usize,
    String,
    String,
    Option<Place>,
    #[serde(skip_serializing_if = "Option::is_none")] Option<Symbol>,
);

#[derive(Default)]
pub struct Lines {
    stored: IndexSet<StoredLine, FxBuildHasher>,
    /// The spans of the files that some place refers to.
    files: IndexSet<Span, FxBuildHasher>,
}

impl Lines {
    /// Gives the line's index. It is a line of `ir`.
    pub fn add(&mut self, line: &Line, ir: Ir, cx: &Context) -> usize {
        let callee = match (ir, line.inlined) {
            (Ir::Mir(function), Some(call)) => Some(function.inlined[InlinedId(call)].callee),
            // The label of a loop's header has the loop's place, but does not record the call that brought it.
            (Ir::Mir(function), None) => {
                let span_of = |id: FunctionId| cx.declarations.functions[id].span;
                let owner = cx.rules.report_at(line.span).map(|report| report.function);
                owner.filter(|&owner| span_of(owner) != span_of(function.id))
            }
            _ => None,
        };
        let (place, callee) =
            (self.place(line.span, cx.sources), callee.map(|id| cx.declarations.functions[id].name));
        self.stored
            .insert_full(StoredLine(line.indent(), line.text().into(), token_codes(line), place, callee))
            .0
    }

    pub fn place(&mut self, span: Span, sources: &SourceMap) -> Option<Place> {
        sources.locate(span).map(|at| (self.files.insert_full(at.file.span).0, at.line))
    }

    pub fn all(&self) -> impl Iterator<Item = &StoredLine> {
        self.stored.iter()
    }

    pub fn files(&self) -> impl Iterator<Item = Span> {
        self.files.iter().copied()
    }
}

/// `v2p3k3`: a letter for each token's class, and its length as JavaScript counts it.
fn token_codes(line: &Line) -> String {
    let tokens = Vec::from_iter(line.tokens());
    let mut codes = String::new();
    for run in tokens.chunk_by(|a, b| a.0 == Class::Plain && b.0 == Class::Plain) {
        let letter = match run[0].0 {
            Class::Plain => 'p',
            Class::Keyword => 'k',
            Class::Value => 'v',
            Class::Label => 'b',
            Class::Literal => 'l',
            Class::Type => 't',
            Class::Remark => 'r',
        };
        _ = write!(
            codes,
            "{letter}{}",
            run.iter().map(|(_, text)| text.encode_utf16().count()).sum::<usize>()
        );
    }
    codes
}
