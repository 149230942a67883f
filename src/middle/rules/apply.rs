//! Rewrites a function's loops: innermost first, highest priority first.
//!
//! What a rewrite makes is offered only to rules of lower priority, so rewriting always ends.

use super::{
    Rule, RuleEngine,
    engine::write_trace,
    explain,
    matcher::{self, Match, Scratch, Subject},
    prefilter::Features,
    rewrite::{NEW_LOOP, Rewrite},
};
use crate::{
    base::source::Span,
    ir::{
        declarations::Declarations,
        facts::Facts,
        steptree::{Block, Function, Node, NodeMut, Step, StepKind, VarId},
    },
    middle::loops::{Loop, Miss, Survey},
};

/// Rewrites may add `BASE_GROWTH` nodes to a function, plus `GROWTH_PER_NODE` for each node that it has.
const BASE_GROWTH: usize = 2_000;
const GROWTH_PER_NODE: usize = 4;
/// To copy a larger loop costs more compile time than it can win.
const MAX_GROWTH_PER_REWRITE: usize = 5_000;

impl RuleEngine {
    /// Applies the engine's rules to a function in canonical form.
    pub fn rewrite(&mut self, function: &mut Function, declarations: &Declarations, facts: Facts) {
        // The test for a loop comes first, because the first use of the set parses the rule files.
        if let Some(set) = self.set.clone()
            && function.root().any(&mut Node::is_loop)
        {
            let rules: Vec<&Rule> = set.rules().iter().filter(|rule| rule.rewrites()).collect();
            self.rewrite_with(&rules, function, declarations, facts, &mut |_| {});
        }
    }

    /// Applies the given rules, and shows each rewrite to `observe`, which may change it. Returns the variables
    /// that `DeadAfter` guards found dead.
    pub fn rewrite_with(
        &mut self,
        rules: &[&Rule],
        function: &mut Function,
        declarations: &Declarations,
        facts: Facts,
        observe: &mut dyn FnMut(&mut Block),
    ) -> Vec<VarId> {
        // If one rule may match, all are kept: its rewrite may bring in what another rule looks for.
        let features = Features::of(function.root());
        if !rules.iter().any(|rule| rule.may_match(&features)) {
            return Vec::new();
        }
        let survey = Survey::of(function);
        let room = BASE_GROWTH + GROWTH_PER_NODE * survey.size;
        let mut body = std::mem::take(&mut function.body);
        let mut rewriter =
            Rewriter { engine: self, function, declarations, facts, survey, room, observe, dead: Vec::new() };
        for_each_loop(&mut body, |step| {
            rewriter.offer(step, Offer { rules, in_place_of: Some(step.span), is_fallback: false })
        });
        rewriter.function.body = body;
        rewriter.dead
    }
}

/// Visits inner loops first. What `visit` puts in a loop's place is not visited.
fn for_each_loop(block: &mut Block, mut visit: impl FnMut(&mut Step)) {
    NodeMut::Block(block).rewrite_steps(|step| {
        if Node::Step(step).is_loop() {
            visit(step);
        }
    });
}

struct Rewriter<'r> {
    engine: &'r mut RuleEngine,
    /// Its body is taken out while it is being rewritten.
    function: &'r mut Function,
    declarations: &'r Declarations,
    facts: Facts,
    survey: Survey,
    /// How many more nodes rewrites may add.
    room: usize,
    observe: &'r mut dyn FnMut(&mut Block),
    dead: Vec<VarId>,
}

/// The rules that may try a loop, and where that loop came from.
#[derive(Clone, Copy)]
struct Offer<'o> {
    rules: &'o [&'o Rule],
    /// See [`Subject::in_place_of`].
    in_place_of: Option<Span>,
    /// Whether the loop is the copy that runs when a shipped rule's assumptions have failed. The shipped rules
    /// assume much the same as one another, so a second test would only add code that never runs.
    is_fallback: bool,
}

impl Rewriter<'_> {
    fn offer(&mut self, step: &mut Step, offer: Offer) {
        let Some((rule, rewrite)) = self.choose(step, offer) else { return };
        let Rewrite { test, mut steps, variables } = rewrite;
        let span = step.span;
        self.function.variables.extend(variables);
        let rules = &offer.rules[offer.rules.partition_point(|other| other.priority() >= rule.priority())..];

        std::mem::swap(&mut self.function.body, &mut steps);
        rule.snippets.canonicalizer.canonicalize(self.function);
        std::mem::swap(&mut self.function.body, &mut steps);
        let is_one_loop =
            matches!(&steps[..], [only] if Loop::of(only).is_some_and(|it| !it.has_inner_loop()));
        let made = Offer { rules, in_place_of: offer.in_place_of.filter(|_| is_one_loop), ..offer };
        for_each_loop(&mut steps, |step| {
            if step.span == NEW_LOOP {
                step.span = span;
                self.offer(step, made);
            }
        });
        (self.observe)(&mut steps);

        step.kind = match test {
            None => match <[Step; 1]>::try_from(steps) {
                Ok([only]) if !matches!(only.kind, StepKind::Local(..)) => only.kind,
                Ok(one) => StepKind::Block(one.into()),
                Err(steps) => StepKind::Block(steps),
            },
            Some(condition) => {
                let is_fallback = offer.is_fallback || rule.is_shipped();
                let mut original = step.take().at(span);
                self.offer(&mut original, Offer { rules, is_fallback, ..offer });
                StepKind::If { condition, then: steps, otherwise: vec![original] }
            }
        };
    }

    fn choose<'o>(&mut self, step: &Step, offer: Offer<'o>) -> Option<(&'o Rule, Rewrite)> {
        let (scratch, declarations) = (Scratch::default(), self.declarations);
        let (source, variables) = (Loop::of(step)?, &self.function.variables);
        let subject =
            Subject { source, variables, declarations, survey: &self.survey, in_place_of: offer.in_place_of };
        let (features, has_inner_loop) = (Features::of(source.node()), source.has_inner_loop());
        let may_assume = |rule: &Rule| !(has_inner_loop || offer.is_fallback && rule.is_shipped());
        let allowed =
            offer.rules.iter().copied().filter(|rule| rule.spec.assume.is_empty() || may_assume(rule));
        for rule in allowed.filter(|rule| rule.may_match(&features)) {
            let Ok(Match { rewrite: Some(rewrite), bindings, dead }) =
                matcher::attempt(rule, subject, &scratch)
            else {
                continue;
            };

            let added = Node::Block(&rewrite.steps).size();
            let growth = if rewrite.test.is_some() {
                added
            } else {
                added.saturating_sub(source.node().size()).max(1)
            };
            let obstacle = match () {
                _ if self.engine.is_at_rewrite_limit() => Some("--rule-limit was reached"),
                _ if growth > MAX_GROWTH_PER_REWRITE => Some("the loop is too large to copy"),
                _ if growth > self.room => Some("the function's growth budget is used up"),
                _ if self.facts.observes_collection => {
                    Some("the program can see scopes end, through `weak_to_strong`")
                }
                _ => None,
            };
            let fill = |lines| explain::fill(lines, rule, &bindings, variables, declarations);
            if let Some(report) = self.engine.report_at_mut(step.span) {
                let (decision, name) = (&mut report.decision, rule.name().to_owned());
                match obstacle {
                    Some(reason) => {
                        decision.missing_caps.insert(0, Miss { rule: name, reason: reason.to_owned() })
                    }
                    None if decision.rewritten_by.contains(&name) => {}
                    None => {
                        decision.rewritten_by.push(name);
                        let notes =
                            fill(&rule.spec.notes).into_iter().filter(|note| !decision.notes.contains(note));
                        decision.notes.extend(notes.collect::<Vec<_>>());
                    }
                }
            }
            if obstacle.is_some() {
                return None;
            }
            self.engine.count_rewrite(self.function.id);
            self.room -= growth;
            self.dead.extend(dead);
            if self.engine.trace {
                write_trace(&fill(&rule.spec.trace));
            }
            return Some((rule, rewrite));
        }
        None
    }
}
