//! The rule engine's settings and records for one compilation. `route` and `apply` hold its two main methods.

use std::{cell::RefCell, io::Write, rc::Rc};

use rustc_hash::FxHashMap;

use super::{Fallbacks, Helpers, Rule, RuleSet};
use crate::{base::source::Span, ir::declarations::FunctionId, middle::loops::LoopReport};

/// The rules of one compilation, and what has been decided with them.
#[derive(Default)]
pub struct RuleEngine {
    /// With `None`, no rule applies.
    pub set: Option<Rc<RuleSet>>,
    /// Set it to have a [`LoopReport`] made for every source loop.
    pub describe: bool,
    /// Set it to leave the nearest rule out of the reports. Finding the first one takes milliseconds.
    pub skips_nearest: bool,
    /// Set it to have each loop checked against the MIR that is made of it.
    pub strict: bool,
    /// Set it to have the rules' `trace` lines, and each loop's PHIs and exits, written to stderr.
    pub trace: bool,
    /// Rewriting stops after this many rewrites.
    pub rewrite_limit: Option<usize>,
    /// The helpers of the program at hand. Without them, guards see through no call.
    pub helpers: Rc<Helpers>,
    /// Set it to have the code count how often assumptions fail.
    pub fallbacks: Option<Fallbacks>,
    rewrites: usize,
    reports: Vec<LoopReport>,
    report_index: FxHashMap<Span, usize>,
    last_rewritten: Option<FunctionId>,
    /// Shared with the engines made by [`Self::anew`].
    user_rewriters: Rc<RefCell<Vec<Rewriter>>>,
}

/// A rule's set, and its name.
pub type Rewriter = (Rc<RuleSet>, String);

impl RuleEngine {
    pub fn new(set: Rc<RuleSet>) -> Self {
        RuleEngine { set: Some(set), ..RuleEngine::default() }
    }

    pub fn describing(self) -> Self {
        RuleEngine { describe: true, ..self }
    }

    /// The reports of all loops so far, in the order in which their functions were compiled.
    pub fn reports(&self) -> &[LoopReport] {
        &self.reports
    }

    pub fn report_at(&self, source_loop: Span) -> Option<&LoopReport> {
        self.report_index.get(&source_loop).map(|&index| &self.reports[index])
    }

    /// Whether a rule rewrote this function, which must be the one that is being compiled.
    pub fn has_rewritten(&self, function: FunctionId) -> bool {
        self.last_rewritten == Some(function)
    }

    /// An engine for the next program, with the same rules and settings but no records.
    pub fn anew(&self) -> RuleEngine {
        let RuleEngine { ref set, describe, skips_nearest, strict, trace, rewrite_limit, .. } = *self;
        let user_rewriters = self.user_rewriters.clone();
        RuleEngine {
            set: set.clone(),
            describe,
            skips_nearest,
            strict,
            trace,
            rewrite_limit,
            user_rewriters,
            fallbacks: self.fallbacks.as_ref().map(|_| Fallbacks::default()),
            ..RuleEngine::default()
        }
    }

    /// The user's rules that have rewritten a loop since the last call, here or in an engine made from this one.
    pub fn take_user_rewriters(&self) -> Vec<Rewriter> {
        self.user_rewriters.take()
    }

    pub(super) fn is_at_rewrite_limit(&self) -> bool {
        self.rewrite_limit == Some(self.rewrites)
    }

    pub(super) fn count_rewrite(&mut self, rule: &Rule, function: FunctionId) {
        if let Some(set) = self.set.as_ref().filter(|_| !rule.is_shipped()) {
            let mut rewriters = self.user_rewriters.borrow_mut();
            if !rewriters.iter().any(|(earlier, name)| Rc::ptr_eq(earlier, set) && name == rule.name()) {
                rewriters.push((set.clone(), rule.name().to_owned()));
            }
        }
        self.rewrites += 1;
        self.last_rewritten = Some(function);
    }

    pub(super) fn report_at_mut(&mut self, source_loop: Span) -> Option<&mut LoopReport> {
        self.report_index.get(&source_loop).map(|&index| &mut self.reports[index])
    }

    pub(super) fn add_report(&mut self, report: LoopReport) {
        self.report_index.insert(report.span, self.reports.len());
        self.reports.push(report);
    }
}

pub(super) fn write_trace(lines: &[String]) {
    let text: String = lines.iter().flat_map(|line| [line, "\n"]).collect();
    // There is nowhere to report that stderr failed.
    _ = std::io::stderr().write_all(text.as_bytes());
}
