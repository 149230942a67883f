//! What a pass knows besides the IR that it works on.

use std::{sync::Arc, time::Duration};

use crate::{
    base::{diagnostic::Diagnostic, source::SourceMap},
    ir::{declarations::Declarations, facts::Facts},
    middle::{
        analysis::{Callees, Initialized, Known},
        rules,
    },
};

pub struct Context<'a> {
    /// Follows the module's after each whole-program pass, so such a pass may add functions.
    pub declarations: Arc<Declarations>,
    pub sources: &'a SourceMap,
    pub facts: Facts,
    pub callees: Callees,
    /// Found by the first `infer-types`, while constructors are still calls.
    pub initialized: Option<Initialized>,
    /// Whether `NYASH_JOINIR_DEBUG` asks for a trace on stderr.
    pub trace: bool,
    pub warnings: Vec<Diagnostic>,
    /// The loop rules, and their decisions so far.
    pub rules: rules::Session,
    pub verification: Verification,
    /// Set it to have the time of each pass added, in pipeline order.
    pub timings: Option<Vec<(&'static str, Duration)>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verification {
    Never,
    /// Of the finished MIR only.
    AtEnd,
    AfterEachPass,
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
            trace: false,
            warnings: Vec::new(),
            rules: rules::Session::default(),
            verification: Verification::Never,
            timings: None,
        }
    }
}
