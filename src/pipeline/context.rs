//! What a pass knows besides the IR that it works on.

use std::{sync::Arc, time::Duration};

use crate::{
    analysis::{Callees, Initialized},
    declarations::Declarations,
    diagnostic::Diagnostic,
    op::{Method, Op, SystemBox},
    rules,
    source::SourceMap,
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
    pub loops: rules::Session,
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

/// What the compiled functions of a program may do, taken together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Facts {
    pub throws: bool,
    /// Without a call of `fini()`, no instance is ever dead.
    pub calls_fini: bool,
    /// Calls `weak_to_strong`.
    pub observes_collection: bool,
    /// Every function is compiled, and may be called with anything, as for `check` and `dump`.
    pub all_functions_are_roots: bool,
}

impl Facts {
    pub const UNKNOWN: Facts =
        Facts { throws: true, calls_fini: true, observes_collection: true, all_functions_are_roots: true };

    /// Takes in that the program has this operation.
    #[inline]
    pub fn note(&mut self, op: Op) {
        match op {
            Op::Throw | Op::Rethrow => self.throws = true,
            // Nearly every program calls some `get`, and only that of `env` throws.
            Op::Predefined(SystemBox::Env) => self.throws = true,
            Op::CallMethod(_, method) if method.reads_text() && method != Method::Get => self.throws = true,
            Op::CallMethod(_, Method::Fini) => self.calls_fini = true,
            Op::CallMethod(_, Method::WeakToStrong) => self.observes_collection = true,
            _ => {}
        }
    }
}

impl<'a> Context<'a> {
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
            loops: rules::Session::default(),
            verification: Verification::Never,
            timings: None,
        }
    }
}
