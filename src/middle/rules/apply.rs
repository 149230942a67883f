//! Rewrites a function's loops: innermost first, highest priority first.
//!
//! What a rewrite makes is offered only to rules of lower priority, so rewriting always ends.

use std::io::Write;

use super::{
    Features, Rule, explain,
    matcher::{self, Match, Scratch, Subject},
    rewrite::{NEW_LOOP, Rewrite},
};
use crate::{
    base::source::Span,
    ir::steptree::{Block, Function, Node, NodeMut, Step, StepKind, VarId},
    middle::{
        context::Context,
        loops::{Loop, Miss, Survey},
    },
    passes,
};

/// The nodes that rewrites may add to a function: so many, and so many more for each node that it has.
const BASE_GROWTH: usize = 2_000;
const GROWTH_PER_NODE: usize = 4;
/// To copy a larger loop costs more compile time than it can win.
const MAX_GROWTH_PER_REWRITE: usize = 5_000;

pub fn function(function: &mut Function, cx: &mut Context) {
    let Some(set) = cx.rules.rules.clone() else { return };
    let features = Features::below(function.root());
    if features.covers(Features::LOOP) {
        with_rules(&set.rewriting(features), function, cx, &mut |_| {});
    }
}

/// Shows each rewrite to `observe`, which may change it. Gives the variables that guards found dead.
pub fn with_rules(
    rules: &[&Rule],
    function: &mut Function,
    cx: &mut Context,
    observe: &mut dyn FnMut(&mut Block),
) -> Vec<VarId> {
    if rules.is_empty() {
        return Vec::new();
    }
    let survey = Survey::of(function);
    let room = BASE_GROWTH + GROWTH_PER_NODE * survey.size;
    let mut body = std::mem::take(&mut function.body);
    let mut rewriter = Rewriter { function, cx, survey, room, observe, dead: Vec::new() };
    rewriter.visit(NodeMut::Block(&mut body), &mut |rewriter, step, features| {
        rewriter.offer(step, features, Offer { rules, in_place_of: Some(step.span), is_fallback: false })
    });
    rewriter.function.body = body;
    rewriter.dead
}

pub(super) fn trace(lines: &[String]) {
    let text: String = lines.iter().flat_map(|line| [line, "\n"]).collect();
    // There is nowhere to report that stderr failed.
    _ = std::io::stderr().write_all(text.as_bytes());
}

struct Rewriter<'r, 'c> {
    /// Its body is taken out while it is being rewritten.
    function: &'r mut Function,
    cx: &'r mut Context<'c>,
    survey: Survey,
    room: usize,
    observe: &'r mut dyn FnMut(&mut Block),
    dead: Vec<VarId>,
}

#[derive(Clone, Copy)]
struct Offer<'o> {
    rules: &'o [&'o Rule],
    in_place_of: Option<Span>,
    /// This is the copy that runs when assumptions have failed. The shipped rules assume much the same as
    /// one another, so a second test would only add code that never runs.
    is_fallback: bool,
}

impl Rewriter<'_, '_> {
    /// Calls `at_loop` for each loop, inner ones first, with the features of its inside.
    fn visit(
        &mut self,
        mut node: NodeMut,
        at_loop: &mut impl FnMut(&mut Self, &mut Step, Features),
    ) -> Features {
        let mut features = Features::default();
        node.for_each_child(|child| features |= self.visit(child, at_loop));
        match node {
            NodeMut::Step(step) => {
                let own = Features::of_step(&step.kind);
                if own == Features::LOOP {
                    at_loop(self, step, features);
                }
                features |= own;
            }
            NodeMut::Expr(expr) => features |= Features::of_expr(&expr.kind),
            NodeMut::Block(_) => {}
        }
        features
    }

    fn offer(&mut self, step: &mut Step, features: Features, offer: Offer) {
        let Some((rule, rewrite)) = self.choose(step, features, offer) else { return };
        let Rewrite { test, mut steps, variables } = rewrite;
        let span = step.span;
        self.function.variables.extend(variables);
        let rules = &offer.rules[offer.rules.partition_point(|other| other.priority() >= rule.priority())..];

        std::mem::swap(&mut self.function.body, &mut steps);
        passes::steptree::canonicalize(self.function, self.cx);
        std::mem::swap(&mut self.function.body, &mut steps);
        let is_one_loop =
            matches!(&steps[..], [only] if Loop::of(only).is_some_and(|it| !it.has_inner_loop()));
        let made = Offer { rules, in_place_of: offer.in_place_of.filter(|_| is_one_loop), ..offer };
        self.visit(NodeMut::Block(&mut steps), &mut |this, step, features| {
            if step.span == NEW_LOOP {
                step.span = span;
                this.offer(step, features, made);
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
                let is_fallback = offer.is_fallback || rule.is_shipped;
                let mut original = step.take().at(span);
                self.offer(&mut original, features, Offer { rules, is_fallback, ..offer });
                StepKind::If { condition, then: steps, otherwise: vec![original] }
            }
        };
    }

    fn choose<'o>(
        &mut self,
        step: &Step,
        features: Features,
        offer: Offer<'o>,
    ) -> Option<(&'o Rule, Rewrite)> {
        let mut candidates =
            offer.rules.iter().copied().filter(|rule| features.covers(rule.needs)).peekable();
        candidates.peek()?;
        let (scratch, declarations) = (Scratch::default(), self.cx.declarations.clone());
        let (source, variables) = (Loop::of(step)?, &self.function.variables);
        let subject = Subject {
            source,
            variables,
            declarations: &declarations,
            survey: &self.survey,
            in_place_of: offer.in_place_of,
        };
        let has_inner_loop = features.covers(Features::LOOP) && source.has_inner_loop();
        for rule in candidates.filter(|rule| {
            rule.spec.assume.is_empty() || !(has_inner_loop || offer.is_fallback && rule.is_shipped)
        }) {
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
            let session = &mut self.cx.rules;
            let obstacle = match () {
                _ if session.rewrite_limit == Some(session.rewrites) => Some("--rule-limit was reached"),
                _ if growth > MAX_GROWTH_PER_REWRITE => Some("the loop is too large to copy"),
                _ if growth > self.room => Some("the function's growth budget is used up"),
                _ if self.cx.facts.observes_collection => {
                    Some("the program can see scopes end, through `weak_to_strong`")
                }
                _ => None,
            };
            let fill = |lines| explain::fill(lines, rule, &bindings, variables, &declarations);
            if let Some(report) = session.report_at_mut(step.span) {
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
            session.rewrites += 1;
            session.last_rewritten = Some(self.function.id);
            self.room -= growth;
            self.dead.extend(dead);
            if self.cx.trace {
                trace(&fill(&rule.spec.trace));
            }
            return Some((rule, rewrite));
        }
        None
    }
}
