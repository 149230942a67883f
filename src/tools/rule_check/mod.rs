//! `rules check`: tests a rule on its examples, and its rewrite on loops made from its pattern. This is testing,
//! not proof.
//!
//! - Loops: `candidate` fills the pattern's holes, `seeds` gives the first fills, `variants` finds other code for
//!   them, and `scaffold` makes a program of the result.
//! - Inputs: `slots` says what a loop needs. `sample`, `small_cases` and `long_runs` each supply an `input` for it.
//! - `trial` runs one loop both ways, and `search` spends the budget on all of these.
//! - A failure: `shrink` makes it small, `witness` writes it as a program, and `advice` names a missing guard.
//! - `soundness` gives the verdict, and `verdicts` remembers it.

mod advice;
mod candidate;
mod dice;
mod example;
mod input;
mod long_runs;
mod sample;
mod scaffold;
mod search;
mod seeds;
mod shrink;
mod slots;
mod small_cases;
mod soundness;
mod tokens;
mod trial;
mod variants;
mod verdicts;
mod witness;

use std::{path::PathBuf, rc::Rc};

use self::{example::Example, verdicts::Entry};
pub use self::{soundness::FULL_EFFORT, verdicts::verdict};
use crate::{
    base::{
        diagnostic::{Diagnostic, Severity},
        files,
        source::SourceMap,
    },
    front::load,
    ir::steptree::Program,
    middle::{
        loops::RoutingDecision,
        rules::{Explanation, Rule, RuleEngine, RuleSet, Text},
    },
    pipeline::CanonicalPasses,
    tools::inventory,
};

pub struct Checker<'a> {
    pub set: &'a Rc<RuleSet>,
    /// The passes that the set was loaded with. The examples go through them too.
    pub passes: &'a CanonicalPasses,
    /// The effort spent on a rule that rewrites. Every budget of the search is in proportion to it.
    pub inputs: usize,
}

impl Checker<'_> {
    /// A line that says what was tried, and the errors and warnings.
    pub fn rule(&self, rule: &Rule) -> (String, Vec<Diagnostic>) {
        let (mut findings, mut decisions) = (Vec::new(), Vec::new());
        findings.extend(rule.fires().iter().filter_map(|text| self.fires(rule, text, &mut decisions).err()));
        let misses_an_example = !findings.is_empty();
        findings.extend(self.hidden(rule, &decisions));
        findings.extend(
            rule.skips().iter().filter_map(|(reason, text)| skips(rule, reason, text, self.passes).err()),
        );
        findings.extend(unexercised_guards(rule));
        let mut summary = format!("{} fires, {} skips", rule.fires().len(), rule.skips().len());
        if rule.rewrites() {
            let verdict = soundness::check(rule, self.passes, self.inputs);
            if self.inputs == FULL_EFFORT && !rule.is_shipped() {
                Entry::of(rule, self.passes).inspect(|entry| entry.remember(verdict.clone().map(drop)));
            }
            match verdict {
                Ok(coverage) => summary += &format!("; {coverage}"),
                Err(fault) if fault.takes_no_loop && misses_an_example => {}
                Err(fault) => findings.insert(0, fault.to_error(rule)),
            }
        }
        (summary, findings)
    }

    /// A warning for each built-in rule whose examples all go to one of the chosen rules.
    pub fn hidden_by(&self, chosen: &[&Rule]) -> Vec<Diagnostic> {
        let is_chosen = |name: &str| chosen.iter().any(|rule| rule.name() == name);
        let finding = |rule: &Rule| {
            let mut decisions = Vec::new();
            rule.fires().iter().for_each(|text| _ = self.fires(rule, text, &mut decisions));
            self.hidden(rule, &decisions).filter(|_| taker(rule, &decisions).is_some_and(is_chosen))
        };
        let others = self.set.rules().iter().filter(|rule| rule.is_shipped() && !is_chosen(rule.name()));
        others.filter_map(finding).collect()
    }

    /// Adds what the whole set decides for the loops of the example that the rule matches.
    fn fires(
        &self,
        rule: &Rule,
        text: &Text,
        decisions: &mut Vec<RoutingDecision>,
    ) -> Result<(), Diagnostic> {
        let example = Example::load(rule, text, self.passes)?;
        let matched = example.matches(rule).map_err(|why| {
            let error =
                rule.error_in(text, format!("rule `{}` does not match this `fires` example", rule.name()));
            with_explanation(error, why)
        })?;
        let (engine, _) = self.decide(&mut example.program.clone());
        decisions.extend(matched.iter().filter_map(|it| Some(engine.report_at(it.span)?.decision.clone())));
        Ok(())
    }

    /// Runs the whole set on a canonical program. Returns the decisions, and a warning for each tie.
    fn decide(&self, program: &mut Program) -> (RuleEngine, Vec<Diagnostic>) {
        let mut engine = RuleEngine::new(self.set.clone()).describing();
        let ties = inventory::run_rules(program, &mut engine, true);
        (engine, ties)
    }

    /// A finding if rules of higher priority take every one of this rule's examples.
    fn hidden(&self, rule: &Rule, decisions: &[RoutingDecision]) -> Option<Diagnostic> {
        let names = decisions.iter().any(|decision| decision.rule.as_deref() == Some(rule.name()));
        let rewrites =
            decisions.iter().flat_map(|decision| &decision.rewritten_by).any(|name| name == rule.name());
        if rewrites || names && !rule.rewrites() || rule.only_annotates() {
            return None;
        }
        decisions.first()?;
        let by = taker(rule, decisions).and_then(|name| self.set.find(name).ok());
        let what = if names { "never gets to rewrite" } else { "never gets to fire on" };
        let cause = by.map_or(String::new(), |by| format!(": it is hidden by `{}`", by.name()));
        let message = format!("rule `{}` {what} its own examples{cause}", rule.name());
        let mut finding = Diagnostic::error(rule.name_span(), message);
        finding.help.extend(by.map(|by| {
            format!("`{}` ({}) has priority {}, and goes first", by.name(), by.location(), by.priority())
        }));
        // A user's rule may be meant to take over a built-in rule's loops, so that is only a warning.
        if names || rule.is_shipped() && by.is_some_and(|by| !by.is_shipped()) {
            finding.severity = Severity::Warning;
        }
        Some(finding)
    }

    /// An error for each pair of rules, one of them chosen, that tie on a loop of any example or of the corpus.
    pub fn ties(&self, chosen: &[&Rule], corpus: &[PathBuf], sources: &mut SourceMap) -> Vec<Diagnostic> {
        let mut ties: Vec<Diagnostic> = Vec::new();
        if !self.set.may_tie() {
            return ties;
        }
        let mut add = |tie: Diagnostic| {
            let is_ours = chosen.iter().any(|rule| tie.message.contains(&format!("`{}`", rule.name())));
            if is_ours && ties.iter().all(|earlier| earlier.message != tie.message) {
                ties.push(Diagnostic { severity: Severity::Error, ..tie });
            }
        };
        for rule in self.set.rules() {
            for text in rule.fires().iter().chain(rule.skips().iter().map(|(_, text)| text)) {
                let Ok(mut example) = Example::load(rule, text, self.passes) else { continue };
                let (_, found) = self.decide(&mut example.program);
                found.into_iter().for_each(|tie| add(Diagnostic { span: rule.first_token_of(text), ..tie }));
            }
        }
        // A program that does not load is another test's business.
        let paths = corpus.iter().flat_map(|path| files::source_files(path, &sources.file_system));
        for file in Vec::from_iter(paths.flatten()) {
            if let Ok(mut program) = load::load_alone(&file, sources) {
                inventory::canonicalize(&mut program, self.passes, sources);
                self.decide(&mut program).1.into_iter().for_each(&mut add);
            }
        }
        ties
    }
}

/// The rule that does to the first of these loops what `rule` would.
fn taker<'a>(rule: &Rule, decisions: &'a [RoutingDecision]) -> Option<&'a str> {
    let decision = decisions.first()?;
    if rule.rewrites() { decision.rewritten_by.first().map(String::as_str) } else { decision.rule.as_deref() }
}

fn with_explanation(error: Diagnostic, why: Option<Box<Explanation>>) -> Diagnostic {
    match why {
        Some(why) if why.detail.is_empty() => error.with_help(why.summary),
        Some(why) => error.with_help(why.summary).with_help(why.detail),
        None => error.with_help("the example has no loop"),
    }
}

fn skips(rule: &Rule, reason: &Text, text: &Text, passes: &CanonicalPasses) -> Result<(), Diagnostic> {
    let name = rule.name();
    match Example::load(rule, text, passes)?.matches(rule) {
        Ok(_) => Err(rule.error_in(text, format!("rule `{name}` matches this `skips` example"))),
        Err(Some(why)) if why.reasons.contains(&reason.value.as_str()) => Ok(()),
        Err(why) => {
            let message =
                format!("rule `{name}` skips this example, but not for the reason `{}`", reason.value);
            Err(with_explanation(rule.error_at(reason, reason.whole(), message), why))
        }
    }
}

fn unexercised_guards(rule: &Rule) -> Option<Diagnostic> {
    let is_given = |name| rule.skips().iter().any(|(reason, _)| reason.value == name);
    let unexercised = rule.guards().iter().filter(|guard| !guard.names().any(is_given));
    let guards: Vec<String> = unexercised.map(|guard| guard.to_string()).collect();
    let message = format!("no `skips` example of rule `{}` exercises {}", rule.name(), guards.join(", "));
    (!guards.is_empty()).then(|| Diagnostic::warning(rule.name_span(), message))
}
