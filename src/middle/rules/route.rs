//! Decides each source loop's pattern, before any rewrite has changed it.

use std::{cmp::Reverse, rc::Rc};

use super::{
    Rule, RuleEngine, RuleSet,
    compile::{Hole, HoleKind},
    engine::write_trace,
    explain::{self, Explanation, Failure, Stage},
    helpers::{HelperScope, Helpers},
    matcher::{self, Fragment, Scratch, Subject},
    nearest::Nearest,
    prefilter::Features,
};
use crate::{
    base::{diagnostic::Diagnostic, source::Span},
    ir::{
        declarations::Declarations,
        steptree::{Function, StepKind, print::Printer},
    },
    middle::loops::{Loop, LoopReport, Miss, RoutingDecision, Survey},
};

/// How many near misses a decision lists.
const MAX_MISSES: usize = 3;

impl RuleEngine {
    /// Makes a report for each loop of a function in canonical form. Returns a warning for each tie between rules.
    ///
    /// A loop's name cannot change what the program does, so this does nothing unless something will read it.
    pub fn route(&mut self, function: &Function, declarations: &Declarations) -> Vec<Diagnostic> {
        let (set, mut ties) = (self.set.clone(), Vec::new());
        if self.describe || self.strict || self.trace || set.as_ref().is_some_and(|set| set.may_tie()) {
            for_each_subject(function, declarations, &self.helpers.clone(), |subject, depth, printer| {
                let mut report = LoopReport::new(subject.source, depth, function, subject.survey, printer);
                let rules = set.as_ref().map_or(&[][..], |set| set.rules());
                report.decision = decide(rules, subject, printer, self.trace, &mut ties);
                if let Some(set) = set.as_ref().filter(|_| self.describe && !self.skips_nearest) {
                    add_nearest(set, subject, printer, &mut report.decision);
                }
                self.add_report(report);
            });
        }
        ties
    }

    /// Makes up for `skips_nearest` in the decision on one loop. `function` is as [`Self::route`] saw it.
    pub fn add_nearest(
        &self,
        source_loop: Span,
        function: &Function,
        declarations: &Declarations,
        decision: &mut RoutingDecision,
    ) {
        let Some(set) = &self.set else { return };
        for_each_subject(function, declarations, &self.helpers, |subject, _, printer| {
            if subject.source.step.span == source_loop {
                add_nearest(set, subject, printer, decision);
            }
        });
    }
}

pub(super) fn for_each_subject(
    function: &Function,
    declarations: &Declarations,
    helpers: &Rc<Helpers>,
    mut visit: impl FnMut(Subject, u32, &Printer),
) {
    let loops = Loop::all_in(function);
    if loops.is_empty() {
        return;
    }
    let (survey, printer) = (&Survey::of(function), Printer::new(&function.variables, declarations));
    let helpers = &HelperScope::new(helpers, function, declarations);
    for (source, depth) in loops {
        visit(
            Subject {
                source,
                variables: &function.variables,
                declarations,
                survey,
                helpers,
                is_in_place: true,
            },
            depth,
            &printer,
        );
    }
}

fn decide(
    rules: &[Rule],
    subject: Subject,
    printer: &Printer,
    trace: bool,
    ties: &mut Vec<Diagnostic>,
) -> RoutingDecision {
    let (scratch, features) = (Scratch::default(), Features::of(subject.source.node()));
    let mut decision = RoutingDecision::default();
    let (mut matching, mut misses): (Vec<&Rule>, Vec<_>) = (Vec::new(), Vec::new());
    // A user's rule is tried even if it cannot match, so that the report can name the guard that failed.
    for rule in rules.iter().filter(|rule| !rule.is_shipped() || rule.may_match(&features)) {
        let found = match matcher::attempt(rule, subject, &scratch) {
            Ok(found) => found,
            Err(failure) => {
                let would_name = rule.route().is_some() && decision.rule.is_none();
                let would_rewrite = rule.rewrites() && !matching.iter().any(|earlier| earlier.rewrites());
                if (would_name || would_rewrite) && is_near(rule, &failure.stage) {
                    misses.push((rule, failure));
                }
                continue;
            }
        };
        if let Some(first) = matching.iter().find(|earlier| earlier.ties_with(rule)) {
            let (first, second, priority) = (first.name(), rule.name(), rule.priority());
            let message =
                format!("rules `{first}` and `{second}` both match this loop at priority {priority}");
            let help = format!("the tie goes to `{first}`; give one of them another priority");
            ties.push(Diagnostic::warning(subject.source.step.span, message).with_help(help));
        }
        matching.push(rule);
        if rule.route().is_some() && decision.rule.is_none() {
            (decision.pattern, decision.rule) =
                (rule.route().map(str::to_owned), Some(rule.name().to_owned()));
        } else {
            decision.also_matches.push(rule.name().to_owned());
            if !rule.only_annotates() {
                continue;
            }
        }
        let fill =
            |lines| explain::fill(lines, rule, &found.bindings, subject.variables, subject.declarations);
        decision.notes.extend(fill(&rule.spec.notes));
        // A rule that rewrites is traced when it does so.
        if trace && !rule.rewrites() {
            write_trace(&fill(&rule.spec.trace));
        }
    }
    if matching.iter().any(|rule| rule.rewrites()) {
        misses.retain(|(rule, _)| rule.route().is_some() || !rule.is_shipped());
    }
    // The user's own rules come first, then those with the most to their shape.
    misses.sort_by_key(|(rule, failure)| {
        (rule.is_shipped(), Reverse((specific_steps(rule), failure.stage.rank())))
    });
    let explained =
        misses.iter().take(MAX_MISSES).map(|(rule, failure)| miss(rule, failure, subject, printer));
    decision.missing_caps.extend(explained);
    decision
}

/// Puts the nearest rewriting rule first among the misses, unless a rewriting rule matches.
fn add_nearest(set: &RuleSet, subject: Subject, printer: &Printer, decision: &mut RoutingDecision) {
    let mut matching = decision.rule.iter().chain(&decision.also_matches);
    if matching.any(|name| set.find(name).is_ok_and(Rule::rewrites)) {
        return;
    }
    if let Some(Nearest { rule, failure, is_close }) = set.nearest(subject, &Scratch::default()) {
        let is_close = is_close || is_near(rule, &failure.stage);
        decision.missing_caps.retain(|miss| miss.rule != rule.name());
        decision.missing_caps.insert(0, Miss { is_close, ..miss(rule, &failure, subject, printer) });
        decision.missing_caps.truncate(MAX_MISSES);
    }
}

fn miss(rule: &Rule, failure: &Failure, subject: Subject, printer: &Printer) -> Miss {
    let Explanation { summary, detail, .. } = failure.explain(rule, subject.source, printer);
    let summary = summary.trim_start_matches("shape matched, ");
    let reason = match failure.stage {
        Stage::Shape { .. } => detail,
        _ if detail.is_empty() => summary.to_owned(),
        _ => format!("{summary}; {detail}"),
    };
    Miss { rule: rule.name().to_owned(), reason, is_close: true }
}

/// How many statements the pattern's body spells out before its first `$$` hole.
fn specific_steps(rule: &Rule) -> usize {
    let body = Loop::of(&rule.compiled().pattern).map_or(&[][..], |pattern| pattern.body);
    body.iter()
        .take_while(|step| !matches!(&step.kind, StepKind::Eval(value) if value.as_var().is_some()))
        .count()
}

/// Whether a failure is worth reporting. Many loops fit a general pattern, so a shipped rule with such a pattern
/// counts as a near miss only if some of its guards held too.
fn is_near(rule: &Rule, stage: &Stage) -> bool {
    let enough = if rule.rewrites() { 2 } else { 3 };
    match *stage {
        Stage::Shape { .. } => false,
        Stage::Guard { index, .. } => !rule.is_shipped() || specific_steps(rule) + index >= enough,
        _ => true,
    }
}

/// What one rule makes of one loop.
pub struct Verdict {
    pub span: Span,
    /// The span of the node that starts last in the loop.
    pub last_node: Span,
    /// For a match, each named hole with the code that it took.
    pub outcome: Result<Vec<(&'static str, String)>, Explanation>,
    /// The same holes with their code in full, where `outcome` quotes only the start.
    pub bindings: Vec<(&'static str, String)>,
}

impl Rule {
    /// Tries the rule on each loop of a function in canonical form. The prefilter is not used.
    pub fn verdicts(&self, function: &Function, declarations: &Declarations) -> Vec<Verdict> {
        self.verdicts_seeing(&Rc::default(), function, declarations)
    }

    /// As [`Self::verdicts`], with guards that see through the program's helpers.
    pub fn verdicts_seeing(
        &self,
        helpers: &Rc<Helpers>,
        function: &Function,
        declarations: &Declarations,
    ) -> Vec<Verdict> {
        let mut verdicts = Vec::new();
        for_each_subject(function, declarations, helpers, |subject, _, printer| {
            let scratch = Scratch::default();
            let named = |(hole, bound): (&Hole, Option<Fragment>)| {
                let name =
                    Some(hole.name.as_str()).filter(|name| !name.is_empty() && !name.ends_with("$_"))?;
                Some((name, explain::quote(bound?, printer)))
            };
            let in_full = |(hole, bound): (&Hole, &Option<Fragment>)| match (*bound)? {
                _ if hole.name.as_str().ends_with("$_") => None,
                Fragment::Expr(name) if hole.kind == HoleKind::Field => {
                    Some((hole.name.as_str(), name.as_str()?.to_owned()))
                }
                Fragment::Expr(expr) => Some((hole.name.as_str(), printer.expr(expr))),
                Fragment::Steps(steps) => Some((hole.name.as_str(), printer.steps(steps))),
            };
            let attempt = matcher::attempt(self, subject, &scratch);
            let bound = attempt.iter().flat_map(|found| self.compiled().holes.iter().zip(&found.bindings));
            let bindings = bound.filter_map(in_full).collect();
            let outcome = match attempt {
                Ok(found) => Ok(self.compiled().holes.iter().zip(found.bindings).filter_map(named).collect()),
                Err(failure) => Err(failure.explain(self, subject.source, printer)),
            };
            let (span, mut last_node) = (subject.source.step.span, Span::NONE);
            subject
                .source
                .node()
                .walk(&mut |node| last_node = last_node.max(explain::span_of(node).unwrap_or(span)));
            verdicts.push(Verdict { span, last_node, outcome, bindings });
        });
        verdicts
    }
}
