//! Decides each source loop's pattern, before any rewrite has changed it.

use std::cmp::Reverse;

use super::{
    Features, Rule,
    compile::Hole,
    explain::{self, Explanation, Stage},
    matcher::{self, Fragment, Scratch, Subject},
};
use crate::{
    base::{diagnostic::Diagnostic, source::Span},
    ir::{
        declarations::Declarations,
        steptree::{Function, StepKind, print::Printer},
    },
    middle::{
        context::Context,
        loops::{Loop, LoopReport, Miss, RoutingDecision, Survey},
    },
};

/// How many near misses a decision lists.
const MAX_MISSES: usize = 3;

/// Names cannot change what a program does, so a plain compilation does not look for them.
pub fn function(function: &Function, cx: &mut Context) {
    let set = cx.rules.rules.clone();
    if !(cx.rules.describe || cx.rules.strict || cx.trace || set.as_ref().is_some_and(|set| set.may_tie())) {
        return;
    }
    let declarations = cx.declarations.clone();
    for_each_subject(function, &declarations, |subject, depth, printer| {
        let mut report = LoopReport::new(subject.source, depth, function, subject.survey, printer);
        report.decision = decide(set.as_ref().map_or(&[], |set| set.rules()), subject, printer, cx);
        cx.rules.add_report(report);
    });
}

pub(super) fn for_each_subject(
    function: &Function,
    declarations: &Declarations,
    mut visit: impl FnMut(Subject, u32, &Printer),
) {
    let loops = Loop::all_in(function);
    if loops.is_empty() {
        return;
    }
    let (survey, printer) = (&Survey::of(function), Printer::new(&function.variables, declarations));
    for (source, depth) in loops {
        let in_place_of = Some(source.step.span);
        visit(
            Subject { source, variables: &function.variables, declarations, survey, in_place_of },
            depth,
            &printer,
        );
    }
}

fn decide(rules: &[Rule], subject: Subject, printer: &Printer, cx: &mut Context) -> RoutingDecision {
    let (scratch, features) = (Scratch::default(), Features::below(subject.source.node()));
    let mut decision = RoutingDecision::default();
    let (mut matching, mut misses): (Vec<&Rule>, Vec<_>) = (Vec::new(), Vec::new());
    for rule in rules.iter().filter(|rule| features.covers(rule.needs)) {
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
            cx.warnings.push(Diagnostic::warning(subject.source.step.span, message).with_help(help));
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
        if cx.trace && !rule.rewrites() {
            super::apply::trace(&fill(&rule.spec.trace));
        }
    }
    if matching.iter().any(|rule| rule.rewrites()) {
        misses.retain(|(rule, _)| rule.route().is_some() || !rule.is_shipped);
    }
    // The user's own rules come first, then those with the most to their shape.
    misses.sort_by_key(|(rule, failure)| {
        (rule.is_shipped, Reverse((specific_steps(rule), failure.stage.rank())))
    });
    decision.missing_caps.extend(misses.iter().take(MAX_MISSES).map(|(rule, failure)| {
        let Explanation { summary, detail, .. } = failure.explain(rule, printer);
        let summary = summary.trim_start_matches("shape matched, ");
        let reason = if detail.is_empty() { summary.to_owned() } else { format!("{summary}; {detail}") };
        Miss { rule: rule.name().to_owned(), reason }
    }));
    decision
}

/// How many statements the pattern's body spells out before its first `$$` hole.
fn specific_steps(rule: &Rule) -> usize {
    let body = Loop::of(&rule.compiled().pattern).map_or(&[][..], |pattern| pattern.body);
    body.iter()
        .take_while(|step| !matches!(&step.kind, StepKind::Eval(value) if value.as_var().is_some()))
        .count()
}

/// A pattern that many loops fit says nothing until some of its guards hold too.
fn is_near(rule: &Rule, stage: &Stage) -> bool {
    let enough = if rule.rewrites() { 2 } else { 3 };
    match *stage {
        Stage::Shape { .. } => false,
        Stage::Guard { index, .. } => !rule.is_shipped || specific_steps(rule) + index >= enough,
        _ => true,
    }
}

/// What one rule makes of one loop.
pub struct Verdict {
    pub span: Span,
    /// Of the loop's last node.
    pub end: Span,
    /// For a match, each named hole with the code that it took.
    pub outcome: Result<Vec<(&'static str, String)>, Explanation>,
}

/// Tries the rule on each loop of a function in canonical form.
pub fn verdicts(rule: &Rule, function: &Function, declarations: &Declarations) -> Vec<Verdict> {
    let mut verdicts = Vec::new();
    for_each_subject(function, declarations, |subject, _, printer| {
        let scratch = Scratch::default();
        let named = |(hole, bound): (&Hole, Option<Fragment>)| {
            let name = Some(hole.name.as_str()).filter(|name| !name.is_empty() && !name.ends_with("$_"))?;
            Some((name, explain::quote(bound?, printer)))
        };
        let outcome = match matcher::attempt(rule, subject, &scratch) {
            Ok(found) => Ok(rule.compiled().holes.iter().zip(found.bindings).filter_map(named).collect()),
            Err(failure) => Err(failure.explain(rule, printer)),
        };
        let (span, mut end) = (subject.source.step.span, Span::NONE);
        subject.source.node().walk(&mut |node| end = end.max(explain::span_of(node).unwrap_or(span)));
        verdicts.push(Verdict { span, end, outcome });
    });
    verdicts
}
