//! What a pass knows besides the IR that it works on.

use std::sync::Arc;

use crate::{
    base::{diagnostic::Diagnostic, source::SourceMap},
    ir::{
        declarations::{Declarations, FunctionId},
        facts::Facts,
        mir,
    },
    middle::{
        analysis::{Callees, Initialized, Known},
        observers::Observers,
        rules::RuleEngine,
    },
};

pub struct Context<'a> {
    /// Refreshed from the module after each whole-program pass, since such a pass may add functions.
    pub declarations: Arc<Declarations>,
    pub sources: &'a SourceMap,
    /// While one function's StepTree is at hand, `observes_collection` speaks of that function alone.
    pub facts: Facts,
    pub callees: Callees,
    pub observers: Observers,
    /// Which fields are always initialised. Found by the first `infer-types`, while constructors are still calls.
    pub initialized: Option<Initialized>,
    /// For hot code: whether a guard may move to before its loop, where it can fail needlessly.
    pub hoists_guards: bool,
    /// After a quick start: each function that has a call in progress, with the copy of it that runs that call.
    pub running: Vec<(FunctionId, mir::Function)>,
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
            observers: Observers::default(),
            hoists_guards: true,
            initialized: None,
            running: Vec::new(),
            warnings: Vec::new(),
            rules: RuleEngine::default(),
        }
    }
}
