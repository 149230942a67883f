//! Loop rules: the files, and the one matcher and rewriter that reads them all. It knows no pattern by name.
//!
//! `format` reads a file and `compile` its snippets. `matcher` fits a pattern to a loop, `guards` proves the
//! conditions, `assume` makes the run-time test and `rewrite` the new code. `route` and `apply` do so for a
//! whole function, `explain` says why a rule missed, and `check` tests rules.

pub mod apply;
mod assume;
mod characters;
pub mod compile;
pub mod explain;
mod factor;
pub mod format;
mod guards;
mod matcher;
mod prefilter;
mod rewrite;
pub mod route;
mod set;
mod types;

use std::{cell::OnceCell, path::Path, rc::Rc};

use rustc_hash::FxHashMap;
pub use set::{RuleSet, Selection};

use self::{
    compile::{Compiled, Depth, SnippetCache},
    format::{RuleFile, RuleSpec, Text},
    prefilter::Features,
};
use crate::{
    base::{diagnostic::Diagnostic, source::Span},
    ir::declarations::FunctionId,
    middle::loops::LoopReport,
};

pub struct Rule {
    pub spec: RuleSpec,
    pub file: Rc<RuleFile>,
    pub is_shipped: bool,
    /// What a loop must have to be worth an attempt.
    needs: Features,
    /// By [`Depth`]. A shipped rule's snippets are parsed only as far as some loop has come.
    compiled: [OnceCell<Compiled>; 3],
    snippets: Rc<SnippetCache>,
}

impl Rule {
    pub fn name(&self) -> &str {
        &self.spec.name.value
    }

    pub fn priority(&self) -> i32 {
        self.spec.priority
    }

    pub fn route(&self) -> Option<&str> {
        self.spec.route.as_deref()
    }

    pub fn doc(&self) -> &str {
        &self.spec.doc
    }

    pub fn rewrites(&self) -> bool {
        self.spec.rewrite.is_some()
    }

    /// It neither names nor rewrites, and adds its notes to every loop that it matches.
    pub fn only_annotates(&self) -> bool {
        self.route().is_none() && !self.rewrites()
    }

    /// Whether its file is `path`, or lies in it.
    pub fn is_from(&self, path: &Path) -> bool {
        !self.is_shipped && Path::new(&self.file.name).starts_with(path)
    }

    /// `file:line`
    pub fn location(&self) -> String {
        self.location_of(&self.spec.name, 0)
    }

    /// Whether it would be left to their names which of the two names or rewrites a loop that both match.
    fn ties_with(&self, other: &Rule) -> bool {
        self.priority() == other.priority()
            && (self.rewrites() && other.rewrites() || self.route().is_some() && other.route().is_some())
    }

    pub fn compiled(&self) -> &Compiled {
        self.compiled_to(Depth::Whole)
    }

    fn compiled_to(&self, depth: Depth) -> &Compiled {
        self.compiled[depth as usize]
            .get_or_init(|| compile::rule(self, depth).expect("the tests load every shipped rule"))
    }

    /// The depths at which to try it in turn: those that no loop has got past, and the whole.
    fn depths(&self) -> &'static [Depth] {
        let reached = self.compiled.iter().rposition(|stage| stage.get().is_some());
        &[Depth::Shape, Depth::Guards, Depth::Whole][reached.unwrap_or(0)..]
    }

    pub fn offset_of(&self, text: &Text, within: usize) -> usize {
        self.file.offset_of(text, within, self.file.offset_of(&self.spec.name, 0, 0))
    }

    fn location_of(&self, text: &Text, within: usize) -> String {
        self.file.location(self.offset_of(text, within))
    }

    pub fn span_of(&self, text: &Text, within: usize) -> Span {
        self.file.token_span(self.offset_of(text, within))
    }

    /// Where `span` lies in the rule's file. It is a span in `text`, whose first byte is at `start`.
    pub fn span_in_file(&self, text: &Text, start: u32, span: Span) -> Span {
        let offset = |position: u32| self.offset_of(text, position.saturating_sub(start) as usize);
        let range = offset(span.start)..offset(span.end);
        if range.is_empty() { self.file.token_span(range.start) } else { self.file.span.part(range) }
    }

    pub fn error_at(&self, text: &Text, within: usize, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.span_of(text, within), message)
    }
}

/// The rules of one compilation, and what has been decided with them.
#[derive(Default)]
pub struct Session {
    /// `None` is as good as an empty set.
    pub rules: Option<Rc<RuleSet>>,
    /// Set it to have a [`LoopReport`] made for every source loop.
    pub describe: bool,
    /// Set it to have each loop checked against the MIR that is made of it.
    pub strict: bool,
    /// Rewriting stops after this many.
    pub rewrite_limit: Option<usize>,
    rewrites: usize,
    reports: Vec<LoopReport>,
    report_index: FxHashMap<Span, usize>,
    last_rewritten: Option<FunctionId>,
}

impl Session {
    pub fn new(rules: Rc<RuleSet>) -> Self {
        Session { rules: Some(rules), ..Session::default() }
    }

    pub fn describing(self) -> Self {
        Session { describe: true, ..self }
    }

    /// In the order in which the functions were compiled.
    pub fn reports(&self) -> &[LoopReport] {
        &self.reports
    }

    pub fn report_at(&self, span: Span) -> Option<&LoopReport> {
        self.report_index.get(&span).map(|&index| &self.reports[index])
    }

    /// Asked of the function at hand.
    pub fn has_rewritten(&self, function: FunctionId) -> bool {
        self.last_rewritten == Some(function)
    }

    /// For the next program: the same rules, with nothing decided.
    pub fn anew(&self) -> Session {
        let Session { ref rules, describe, strict, rewrite_limit, .. } = *self;
        Session { rules: rules.clone(), describe, strict, rewrite_limit, ..Session::default() }
    }

    fn report_at_mut(&mut self, span: Span) -> Option<&mut LoopReport> {
        self.report_index.get(&span).map(|&index| &mut self.reports[index])
    }

    fn add_report(&mut self, report: LoopReport) {
        self.report_index.insert(report.span, self.reports.len());
        self.reports.push(report);
    }
}
