//! `rules check`: tests rules on their own examples. This is testing, not proof.

mod example;
mod inputs;
mod trial;

use std::{path::PathBuf, rc::Rc};

use self::{example::Example, trial::Tally};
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
    /// How many inputs are tried on each `fires` example of a rule that rewrites.
    pub inputs: usize,
}

impl Checker<'_> {
    /// A line that says what was tried, and the errors and warnings.
    pub fn rule(&self, rule: &Rule) -> (String, Vec<Diagnostic>) {
        let (mut findings, mut total, mut decisions) = (Vec::new(), Tally::default(), Vec::new());
        for text in rule.fires() {
            match self.fires(rule, text, &mut decisions) {
                Ok(example) if rule.rewrites() => {
                    total += trial::run(rule, text, &example, self.inputs, &mut findings)
                }
                Ok(_) => {}
                Err(error) => findings.push(error),
            }
        }
        findings.extend(self.hidden(rule, &decisions));
        findings.extend(
            rule.skips().iter().filter_map(|(reason, text)| skips(rule, reason, text, self.passes).err()),
        );
        findings.extend(unexercised_guards(rule));
        let mut summary = format!("{} fires, {} skips", rule.fires().len(), rule.skips().len());
        if let Tally { runs: runs @ 1.., entered, inconclusive } = total {
            summary += &format!("; {runs} inputs, {entered} through the rewrite, {inconclusive} out of fuel");
        }
        (summary, findings)
    }

    /// Adds what the whole set decides for the loops of the example that the rule matches.
    fn fires(
        &self,
        rule: &Rule,
        text: &Text,
        decisions: &mut Vec<RoutingDecision>,
    ) -> Result<Example, Diagnostic> {
        let example = Example::load(rule, text, self.passes)?;
        let matched = example.matches(rule).map_err(|why| {
            let error =
                rule.error_in(text, format!("rule `{}` does not match this `fires` example", rule.name()));
            with_explanation(error, why)
        })?;
        let (engine, _) = self.decide(&mut example.program.clone());
        decisions.extend(matched.iter().filter_map(|&span| Some(engine.report_at(span)?.decision.clone())));
        Ok(example)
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
        let decision = decisions.first()?;
        let by = if rule.rewrites() { decision.rewritten_by.first() } else { decision.rule.as_ref() };
        let by = by.and_then(|name| self.set.find(name).ok());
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
