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
        rules::{Rule, RuleSet, Session, explain::Explanation, format::Text},
    },
    passes::steptree::PASSES,
    tools::inventory,
};

pub struct Checker<'a> {
    pub set: &'a Rc<RuleSet>,
    /// For each `fires` example of a rule that rewrites.
    pub inputs: usize,
}

impl Checker<'_> {
    /// A line that says what was tried, and the errors and warnings.
    pub fn rule(&self, rule: &Rule) -> (String, Vec<Diagnostic>) {
        let (mut findings, mut total, mut decisions) = (Vec::new(), Tally::default(), Vec::new());
        for text in &rule.spec.fires {
            match self.fires(rule, text, &mut decisions) {
                Ok(example) if rule.rewrites() => {
                    total += trial::run(rule, text, &example, self.inputs, &mut findings)
                }
                Ok(_) => {}
                Err(error) => findings.push(error),
            }
        }
        findings.extend(self.hidden(rule, &decisions));
        findings.extend(rule.spec.skips.iter().filter_map(|(reason, text)| skips(rule, reason, text).err()));
        findings.extend(unexercised_guards(rule));
        let mut summary = format!("{} fires, {} skips", rule.spec.fires.len(), rule.spec.skips.len());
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
        let example = Example::load(rule, text)?;
        let matched = example.matches(rule).map_err(|why| {
            let error =
                rule.error_at(text, 0, format!("rule `{}` does not match this `fires` example", rule.name()));
            with_explanation(error, why)
        })?;
        let (session, _) = self.decide(&mut example.program.clone(), &example.sources);
        decisions.extend(matched.iter().filter_map(|&span| Some(session.report_at(span)?.decision.clone())));
        Ok(example)
    }

    /// The decisions, and a warning for each tie.
    fn decide(&self, program: &mut Program, sources: &SourceMap) -> (Session, Vec<Diagnostic>) {
        let mut session = Session::new(self.set.clone());
        session.describe = true;
        let cx = inventory::run_rules(&Vec::from_iter(PASSES), program, session, sources);
        (cx.rules, cx.warnings)
    }

    /// A finding if other rules take every one of its examples.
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
        let mut finding = rule.error_at(&rule.spec.name, 0, message);
        finding.help.extend(by.map(|by| {
            format!("`{}` ({}) has priority {}, and goes first", by.name(), by.location(), by.priority())
        }));
        // To take over a built-in rule's loops is what a user's rule may be for.
        if names || rule.is_shipped && by.is_some_and(|by| !by.is_shipped) {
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
            for text in rule.spec.fires.iter().chain(rule.spec.skips.iter().map(|(_, text)| text)) {
                let Ok(mut example) = Example::load(rule, text) else { continue };
                let (_, found) = self.decide(&mut example.program, &example.sources);
                found.into_iter().for_each(|tie| add(Diagnostic { span: rule.span_of(text, 0), ..tie }));
            }
        }
        // A program that does not load is another test's business.
        let paths = corpus.iter().flat_map(|path| files::source_files(path, &sources.file_system));
        for file in Vec::from_iter(paths.flatten()) {
            if let Ok(mut program) = load::load_alone(&file, sources) {
                self.decide(&mut program, sources).1.into_iter().for_each(&mut add);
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

fn skips(rule: &Rule, reason: &Text, text: &Text) -> Result<(), Diagnostic> {
    let name = rule.name();
    match Example::load(rule, text)?.matches(rule) {
        Ok(_) => Err(rule.error_at(text, 0, format!("rule `{name}` matches this `skips` example"))),
        Err(Some(why)) if why.reasons.contains(&reason.value.as_str()) => Ok(()),
        Err(why) => {
            let message =
                format!("rule `{name}` skips this example, but not for the reason `{}`", reason.value);
            Err(with_explanation(rule.error_at(reason, 0, message), why))
        }
    }
}

fn unexercised_guards(rule: &Rule) -> Option<Diagnostic> {
    let is_given = |name| rule.spec.skips.iter().any(|(reason, _)| reason.value == name);
    let unexercised = rule.spec.when.iter().filter(|guard| !guard.names().any(is_given));
    let guards: Vec<String> = unexercised.map(|guard| guard.to_string()).collect();
    let message = format!("no `skips` example of rule `{}` exercises {}", rule.name(), guards.join(", "));
    (!guards.is_empty()).then(|| Diagnostic::warning(rule.span_of(&rule.spec.name, 0), message))
}
