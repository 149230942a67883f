//! Rewrites a function's loops: innermost first, highest priority first.
//!
//! What a rewrite makes is offered only to rules of lower priority, so rewriting always ends.

use super::{
    Rule, RuleEngine,
    engine::write_trace,
    explain, fallbacks,
    helpers::HelperScope,
    matcher::{self, Match, Scratch, Subject},
    prefilter::Features,
    rewrite::{NEW_LOOP, Rewrite},
};
use crate::{
    ir::{
        declarations::Declarations,
        facts::Facts,
        steptree::{Block, Expr, Function, Node, NodeMut, Step, StepKind, VarId},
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
            self.fallbacks.iter_mut().for_each(|counted| fallbacks::count_marked(function, counted));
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
        let helpers = HelperScope::new(&self.helpers, function, declarations);
        let mut body = std::mem::take(&mut function.body);
        let dead = Vec::new();
        let mut rewriter =
            Rewriter { engine: self, function, declarations, facts, survey, helpers, room, observe, dead };
        let offer = Offer { rules, is_in_place: true, is_fallback: false };
        for_each_block(&mut body, |block| rewriter.offer_each(block, offer, |_| true));
        rewriter.function.body = body;
        rewriter.dead
    }
}

/// Visits inner blocks first. What `visit` puts in a block is not visited.
fn for_each_block(block: &mut Block, mut visit: impl FnMut(&mut Block)) {
    NodeMut::Block(block).rewrite(&mut |node| {
        if let NodeMut::Block(block) = node {
            visit(block);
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
    helpers: HelperScope,
    /// How many more nodes rewrites may add.
    room: usize,
    observe: &'r mut dyn FnMut(&mut Block),
    dead: Vec<VarId>,
}

/// The rules that may try a loop, and where that loop came from.
#[derive(Clone, Copy)]
struct Offer<'o> {
    rules: &'o [&'o Rule],
    /// See [`Subject::is_in_place`].
    is_in_place: bool,
    /// Whether the loop is the copy that runs when a shipped rule's assumptions have failed. The shipped rules
    /// assume much the same as one another, so a second test would only add code that never runs.
    is_fallback: bool,
}

impl Rewriter<'_> {
    /// Offers the rules each loop of the block that `is_wanted`.
    fn offer_each(&mut self, block: &mut Block, offer: Offer, is_wanted: impl Fn(&Step) -> bool) {
        let (mut index, mut spare) = (0, Vec::new());
        while index < block.len() {
            // No pattern may take in a step that is about to be removed.
            let start = spare.last().map_or(0, |last| last + 1);
            if Node::Step(&block[index]).is_loop()
                && is_wanted(&block[index])
                && let Some((rule, rewrite)) = self.choose(&block[start..], index - start, offer)
            {
                let (before, after) = rule.extent();
                let region = &mut block[index - before..=index + after];
                let original = region.iter_mut().map(|step| step.take().at(step.span)).collect();
                let replacement = self.replacement(rule, rewrite, original, offer);
                // It is never longer than the region. The steps left over are removed later, all at once.
                spare.extend(index - before + replacement.len()..=index + after);
                region.iter_mut().zip(replacement).for_each(|(step, new)| *step = new);
                index += after;
            }
            index += 1;
        }
        if !spare.is_empty() {
            let mut indices = 0..;
            block.retain(|_| indices.next().is_some_and(|index| spare.binary_search(&index).is_err()));
        }
    }

    /// The declarations that outlive the matched statements, and then one statement that does their work.
    fn replacement(&mut self, rule: &Rule, rewrite: Rewrite, mut original: Block, offer: Offer) -> Block {
        let Rewrite { test, mut steps, variables, outliving } = rewrite;
        let span = original[rule.extent().0].span;
        self.function.variables.extend(variables);
        let rules = &offer.rules[offer.rules.partition_point(|other| other.priority() >= rule.priority())..];

        std::mem::swap(&mut self.function.body, &mut steps);
        rule.snippets.canonicalizer.canonicalize(self.function);
        std::mem::swap(&mut self.function.body, &mut steps);
        let is_one_loop =
            matches!(&steps[..], [only] if Loop::of(only).is_some_and(|it| !it.has_inner_loop()));
        let made =
            Offer { rules, is_in_place: offer.is_in_place && is_one_loop && original.len() == 1, ..offer };
        for_each_block(&mut steps, |block| {
            let mut has_new_loop = false;
            for step in block.iter_mut().filter(|step| Node::Step(step).is_loop() && step.span == NEW_LOOP) {
                (step.span, has_new_loop) = (span, true);
            }
            // A loop that a hole has pasted is an inner one, with a span of its own.
            if has_new_loop {
                self.offer_each(block, made, |step| step.span == span);
            }
        });
        (self.observe)(&mut steps);

        let work = match test {
            None => match <[Step; 1]>::try_from(steps) {
                Ok([only]) if !matches!(only.kind, StepKind::Local(..)) => only.kind,
                Ok(one) => StepKind::Block(one.into()),
                Err(steps) => StepKind::Block(steps),
            },
            Some(condition) => {
                for step in &mut original {
                    if let StepKind::Local(variable, value) = &mut step.kind {
                        step.kind = StepKind::Assign(*variable, value.take());
                    }
                }
                let is_fallback = offer.is_fallback || rule.is_shipped();
                self.offer_each(&mut original, Offer { rules, is_fallback, ..offer }, |_| true);
                if self.engine.fallbacks.is_some() {
                    fallbacks::mark(&mut original, span, rule.name());
                }
                StepKind::If { condition, then: steps, otherwise: original }
            }
        };
        let declarations = outliving.into_iter().map(|variable| StepKind::Local(variable, Expr::null(span)));
        declarations.chain([work]).map(|kind| kind.at(span)).collect()
    }

    fn choose<'o>(&mut self, block: &[Step], index: usize, offer: Offer<'o>) -> Option<(&'o Rule, Rewrite)> {
        let (scratch, declarations) = (Scratch::default(), self.declarations);
        let (source, variables) = (Loop::at(block, index)?, &self.function.variables);
        let (survey, helpers) = (&self.survey, &self.helpers);
        let subject =
            Subject { source, variables, declarations, survey, helpers, is_in_place: offer.is_in_place };
        let features = Features::of(source.node());
        let may_assume = |rule: &Rule| !(offer.is_fallback && rule.is_shipped());
        let allowed =
            offer.rules.iter().copied().filter(|rule| rule.spec.assume.is_empty() || may_assume(rule));
        for rule in allowed.filter(|rule| rule.may_match(&features)) {
            let Ok(Match { rewrite: Some(rewrite), bindings, dead }) =
                matcher::attempt(rule, subject, &scratch)
            else {
                continue;
            };

            let (before, after) = rule.extent();
            let region = source.with_neighbours(before, after)?.iter().map(Node::Step);
            let added = Node::Block(&rewrite.steps).size();
            let growth = if rewrite.test.is_some() {
                added
            } else {
                added.saturating_sub(region.map(Node::size).sum()).max(1)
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
            for span in block[index..=index + after].iter().filter_map(Loop::of).map(|it| it.step.span) {
                let Some(report) = self.engine.report_at_mut(span) else { continue };
                let (decision, name) = (&mut report.decision, rule.name().to_owned());
                match obstacle {
                    Some(reason) => decision
                        .missing_caps
                        .insert(0, Miss { rule: name, reason: reason.to_owned(), is_close: true }),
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
            self.engine.count_rewrite(rule, self.function.id);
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
