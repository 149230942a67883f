//! Parses the code in rules, and gives it the same canonical form as the programs that it is matched against.

use std::{cell::RefCell, ops::Range, rc::Rc};

use rustc_hash::FxHashMap;

use super::prefilter::Features;
use crate::{
    base::{diagnostic::Diagnostic, source::Span},
    front::resolve,
    ir::steptree::{Expr, Function, Step, StepKind},
};

/// The spans of a snippet's nodes count from here. They lie in no source map.
pub const SNIPPET_START: Span = Span { start: 1, end: 1 };

/// The bytes of a snippet's text that one of its spans covers.
pub fn range_in_snippet(span: Span) -> Range<usize> {
    let offset = |position: u32| position.saturating_sub(SNIPPET_START.start) as usize;
    offset(span.start)..offset(span.end)
}

/// The passes that a program goes through before it meets the rules. The pipeline in force provides them.
pub trait Canonicalizer {
    /// Replaces `+=`, `match` and other sugar with plainer code.
    fn expand(&self, function: &mut Function);

    /// Gives each loop of an expanded function its canonical spelling.
    fn canonicalize(&self, function: &mut Function);
}

#[derive(Clone)]
pub struct Parsed {
    pub function: Function,
    /// The suffixes, such as `:var`, that the text gives its holes.
    pub kinds: Vec<resolve::HoleKind>,
}

/// Shared by all the rules of a set. Rules have many snippets in common, so each text is parsed once.
pub struct Snippets {
    pub canonicalizer: Box<dyn Canonicalizer>,
    parsed: RefCell<FxHashMap<String, Parsed>>,
    features: RefCell<FxHashMap<String, Features>>,
}

impl Snippets {
    pub fn new(canonicalizer: impl Canonicalizer + 'static) -> Rc<Self> {
        let canonicalizer = Box::new(canonicalizer);
        Rc::new(Snippets { canonicalizer, parsed: RefCell::default(), features: RefCell::default() })
    }

    /// An error's span counts from [`SNIPPET_START`].
    pub fn parse(&self, text: &str) -> Result<Parsed, Diagnostic> {
        if let Some(parsed) = self.parsed.borrow().get(text) {
            return Ok(parsed.clone());
        }
        let (function, kinds) = resolve::snippet(text, SNIPPET_START.start)?;
        let parsed = Parsed { function, kinds };
        self.parsed.borrow_mut().insert(text.to_owned(), parsed.clone());
        Ok(parsed)
    }

    /// The features that code must have to match this pattern, which must be valid.
    pub fn features_of(&self, pattern: &str) -> Features {
        if let Some(features) = self.features.borrow().get(pattern) {
            return features.clone();
        }
        let mut function = self.parse(pattern).expect("a rule's snippets were checked").function;
        self.canonicalize_pattern(&mut function);
        let features = Features::sought_by(&function.body);
        self.features.borrow_mut().insert(pattern.to_owned(), features.clone());
        features
    }

    pub fn canonicalize_pattern(&self, function: &mut Function) {
        self.canonicalizer.expand(function);
        // The canonical passes act only inside a loop, so the pattern is wrapped in one. They treat a loop's
        // first and last statements specially, so a dummy statement goes at each end.
        let null = || Expr::null(SNIPPET_START);
        let padding = || StepKind::Eval(null()).at(SNIPPET_START);
        let body = [padding()].into_iter().chain(function.body.drain(..)).chain([padding()]).collect();
        function.body.push(StepKind::Loop { condition: null(), body }.at(SNIPPET_START));
        self.canonicalizer.canonicalize(function);
        if let Some(Step { kind: StepKind::Loop { mut body, .. }, .. }) = function.body.pop() {
            function.body = body.drain(1..body.len() - 1).collect();
        }
    }
}
