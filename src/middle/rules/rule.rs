//! One loaded rule, and the places in its file that messages point to.

use std::{cell::OnceCell, ops::Range, path::Path, rc::Rc};

use super::{
    compile::{self, Compiled},
    format::{Guard, RuleFile, RuleSpec, Text},
    prefilter::Filter,
    snippets::{Parsed, Snippets, range_in_snippet},
};
use crate::{
    base::{diagnostic::Diagnostic, source::Span},
    ir::steptree::Block,
};

pub struct Rule {
    pub(super) spec: RuleSpec,
    pub(super) snippets: Rc<Snippets>,
    file: Rc<RuleFile>,
    is_shipped: bool,
    pub(super) filter: OnceCell<Filter>,
    compiled: OnceCell<Compiled>,
}

impl Rule {
    pub(super) fn new(spec: RuleSpec, file: Rc<RuleFile>, snippets: Rc<Snippets>, is_shipped: bool) -> Self {
        Rule { spec, file, is_shipped, snippets, filter: OnceCell::new(), compiled: OnceCell::new() }
    }

    /// Compiles the rule now and parses its examples, to find any fault in them.
    pub fn validate(&self) -> Result<(), Diagnostic> {
        let compiled = compile::rule(self)?;
        self.compiled.get_or_init(|| compiled);
        compile::examples(self)
    }

    /// A user's rule was validated as it was loaded. A shipped one is compiled when a loop first needs it.
    pub(super) fn compiled(&self) -> &Compiled {
        self.compiled.get_or_init(|| compile::rule(self).expect("the tests validate every shipped rule"))
    }

    /// How many statements the pattern has before its first loop, and how many after it.
    pub(super) fn extent(&self) -> (usize, usize) {
        (self.compiled().before.len(), self.compiled().after.len())
    }

    pub fn is_shipped(&self) -> bool {
        self.is_shipped
    }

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

    /// Whether the rule neither names nor rewrites. Such a rule adds its notes to every loop that it matches.
    pub fn only_annotates(&self) -> bool {
        self.route().is_none() && !self.rewrites()
    }

    /// Whether its file is `path`, or lies in it.
    pub fn is_from(&self, path: &Path) -> bool {
        !self.is_shipped && Path::new(&self.file.name).starts_with(path)
    }

    /// All that the rule says, apart from where it stands and how it is laid out.
    pub fn content(&self) -> String {
        format!("{:?}", self.spec)
    }

    /// The rule with one more guard or assumption, given as RON. `None` if that does not fit the rule.
    pub fn with_condition(&self, condition: &str) -> Option<Rule> {
        let mut spec = self.file.parse().ok()?.into_iter().find(|spec| spec.name.value == self.name())?;
        match ron::from_str(condition) {
            Ok(guard) => spec.when.push(guard),
            Err(_) => spec.assume.push(ron::from_str(condition).ok()?),
        }
        let amended = Rule::new(spec, self.file.clone(), self.snippets.clone(), self.is_shipped);
        amended.validate().is_ok().then_some(amended)
    }

    pub fn pattern(&self) -> &Text {
        &self.spec.pattern
    }

    pub fn rewrite(&self) -> Option<&Text> {
        self.spec.rewrite.as_ref()
    }

    pub fn guards(&self) -> &[Guard<Text>] {
        &self.spec.when
    }

    /// The rewrite, with its holes not yet filled.
    pub fn template(&self) -> Option<&Block> {
        self.compiled().rewrite.as_ref()
    }

    /// The examples that the rule must match.
    pub fn fires(&self) -> &[Text] {
        &self.spec.fires
    }

    /// The examples that it must not match, each after the reason why not.
    pub fn skips(&self) -> &[(Text, Text)] {
        &self.spec.skips
    }

    /// Whether both rules would name, or both would rewrite, a loop that they match, and at the same priority.
    pub(super) fn ties_with(&self, other: &Rule) -> bool {
        self.priority() == other.priority()
            && (self.rewrites() && other.rewrites() || self.route().is_some() && other.route().is_some())
    }

    /// Parses one of the rule's snippets or examples. An error points into the rule's file.
    pub fn parse(&self, text: &Text) -> Result<Parsed, Diagnostic> {
        let in_file = |error: Diagnostic| Diagnostic {
            span: self.span_of(text, range_in_snippet(error.span)),
            ..error
        };
        self.snippets.parse(&text.value).map_err(in_file)
    }

    /// The `file:line` of the rule.
    pub fn location(&self) -> String {
        self.location_of(&self.spec.name, 0)
    }

    /// The `file:line` of a byte in one of the rule's strings.
    pub(super) fn location_of(&self, text: &Text, within: usize) -> String {
        self.file.location(self.offset_of(text, within))
    }

    fn offset_of(&self, text: &Text, within: usize) -> usize {
        self.file.offset_of(text, within, self.file.offset_of(&self.spec.name, 0, 0))
    }

    /// Where some bytes of one of the rule's strings stand in the file.
    pub fn span_of(&self, text: &Text, within: Range<usize>) -> Span {
        self.file.span_of(self.offset_of(text, within.start)..self.offset_of(text, within.end))
    }

    pub fn name_span(&self) -> Span {
        self.span_of(&self.spec.name, self.spec.name.whole())
    }

    /// A message about a whole snippet marks only this, since a snippet can run over many lines.
    pub fn first_token_of(&self, text: &Text) -> Span {
        self.span_of(text, 0..0)
    }

    pub fn error_at(&self, text: &Text, within: Range<usize>, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.span_of(text, within), message)
    }

    /// An error about a whole snippet or example.
    pub fn error_in(&self, text: &Text, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.first_token_of(text), message)
    }
}
