//! What a pass knows besides the IR that it works on.

use std::sync::Arc;

use crate::{
    base::{diagnostic::Diagnostic, source::SourceMap},
    ir::{declarations::Declarations, facts::Facts},
    middle::{
        analysis::{Callees, Initialized, Known},
        rules::RuleEngine,
    },
};

pub struct Context<'a> {
    /// Refreshed from the module after each whole-program pass, since such a pass may add functions.
    pub declarations: Arc<Declarations>,
    pub sources: &'a SourceMap,
    pub facts: Facts,
    pub callees: Callees,
    /// Which fields are always initialised. Found by the first `infer-types`, while constructors are still calls.
    pub initialized: Option<Initialized>,
    pub warnings: Vec<Diagnostic>,
    /// The loop rules, and their decisions so far.
    pub rules: RuleEngine,
}

impl<'a> Context<'a> {
    pub fn known(&self) -> Known<'_> {
        Known { declarations: &self.declarations, facts: self.facts, callees: &self.callees }
    }

    /// Assumes nothing about the program until `facts` is set.
    pub fn new(declarations: Arc<Declarations>, sources: &'a SourceMap) -> Self {
        Context {
            declarations,
            sources,
            facts: Facts::UNKNOWN,
            callees: Callees::default(),
            initialized: None,
            warnings: Vec::new(),
            rules: RuleEngine::default(),
        }
    }
}
