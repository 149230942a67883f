//! Finds one guard or assumption that would have kept a rule from its counterexample.

use super::{
    candidate::{Candidate, Takes, Template},
    example::Example,
    search::{self, Counterexample},
    slots::Usage,
    tokens::tokens,
    trial::Trial,
};
use crate::{base::symbol::Symbol, middle::rules::Rule, pipeline::CanonicalPasses};

/// How many conditions get a search of their own, and with what share of the first search's effort.
const SECOND_SEARCHES: usize = 8;
const EFFORT_DIVISOR: usize = 10;

pub fn advise(
    found: &Counterexample,
    rule: &Rule,
    passes: &CanonicalPasses,
    effort: usize,
) -> Option<String> {
    let examples = rule.fires().iter().filter_map(|text| Example::load(rule, text, passes).ok());
    let examples: Vec<Example> = examples.filter(|example| example.matches(rule).is_ok()).collect();
    let excludes = |amended: &Rule| match Trial::new(&found.candidate, amended, passes) {
        Some(mut trial) => {
            found.inputs_for(&trial).is_some_and(|inputs| !trial.run(&inputs, found.fuel).differs)
        }
        None => true,
    };
    let amend = |(field, condition): (&'static str, String)| {
        let amended = rule.with_condition(&condition)?;
        let keeps_examples = examples.iter().all(|example| example.matches(&amended).is_ok());
        (keeps_examples && excludes(&amended)).then_some((field, condition, amended))
    };
    let excluding: Vec<_> =
        conditions(rule, passes).into_iter().filter_map(amend).take(SECOND_SEARCHES).collect();
    // An assumption that leaves the rewrite only the loops that run no round would mend any rule.
    let mends =
        |amended: &Rule, effort| search::run(amended, passes, effort).is_ok_and(|it| it.has_long_run());
    // A `Holds` may only make the fault rarer, so it must pass a full search too.
    let best = excluding.iter().find(|(_, condition, amended)| {
        mends(amended, effort / EFFORT_DIVISOR) && (!condition.starts_with("Holds") || mends(amended, effort))
    });
    let (field, condition, _) =
        best.or(excluding.iter().find(|(_, condition, _)| !condition.starts_with("Holds")))?;
    Some(format!("adding `{condition}` to `{field}` would exclude this case"))
}

/// Those that the pattern's holes allow, the likeliest first, each with the field that it belongs in.
fn conditions(rule: &Rule, passes: &CanonicalPasses) -> Vec<(&'static str, String)> {
    let template = Template::new(&rule.pattern().value);
    let holes = |wanted: &[Takes]| -> Vec<&str> {
        let named = template.holes.iter().filter(|hole| !hole.is_anonymous() && wanted.contains(&hole.takes));
        named.map(|hole| hole.name.as_str()).collect()
    };
    let (expressions, blocks) = (holes(&[Takes::Expression]), holes(&[Takes::Statements]));
    let code = [&blocks[..], &expressions].concat();
    let variables = holes(&[Takes::Variable, Takes::Name, Takes::Expression]);
    let values = holes(&[Takes::Variable, Takes::Expression, Takes::Integer]);
    let each =
        |name: &str, holes: &[&str]| Vec::from_iter(holes.iter().map(|hole| format!("{name}(\"{hole}\")")));
    let pairs = |firsts: &[&str], seconds: &[&str], write: &dyn Fn(&str, &str) -> String| {
        let pairs = firsts.iter().flat_map(|first| seconds.iter().map(move |second| (first, second)));
        Vec::from_iter(
            pairs.filter(|(first, second)| first != second).map(|(first, second)| write(first, second)),
        )
    };
    let guards = [
        each("Invariant", &expressions),
        ["Break", "Continue", "Return"].map(|exit| format!("Not(Exits({exit}))")).into(),
        pairs(&code, &variables, &|code, variable| format!("Not(Writes(\"{code}\", \"{variable}\"))")),
        pairs(&code, &variables, &|code, variable| format!("Not(Mentions(\"{code}\", \"{variable}\"))")),
        each("Pure", &code),
        variables.iter().map(|variable| format!("Steps(\"{variable}\", 1, 1)")).collect(),
    ];
    let assumptions = [
        kinds(rule, passes).unwrap_or_default(),
        values.iter().map(|value| format!("Holds(\"0 <= {value}\")")).collect(),
        pairs(&values, &values, &|low, high| format!("Holds(\"{low} <= {high}\")")),
        pairs(&values, &values, &|low, sized| format!("Holds(\"{low} <= {sized}.length()\")")),
        pairs(&values, &values, &|ours, theirs| format!("Holds(\"{ours} != {theirs}\")")),
        pairs(&values, &values, &|low, high| format!("Holds(\"{low} < {high}\")")),
    ];
    // `DeadAfter` would hide any wrong value, so it is only for a variable that the rewrite leaves out.
    let rewrite = tokens(rule.rewrite().map_or("", |text| &text.value));
    let mut dropped = holes(&[Takes::Variable]);
    dropped.retain(|hole| rewrite.iter().all(|token| token.text != *hole));
    let guards = guards.into_iter().flatten().chain(each("DeadAfter", &dropped)).map(|guard| ("when", guard));
    guards.chain(assumptions.into_iter().flatten().map(|assumption| ("assume", assumption))).collect()
}

/// For each hole that takes a variable in the first example, the assumption that its use there suggests.
fn kinds(rule: &Rule, passes: &CanonicalPasses) -> Option<Vec<String>> {
    let text = rule.fires().first()?;
    let verdict = Example::load(rule, text, passes).ok()?.matches(rule).ok()?.swap_remove(0);
    let needs = Trial::new(&Candidate::of_example(&text.value), rule, passes)?.needs;
    let kinds_of = |code: &str| match needs.find(Symbol::new(code)).map(|slot| needs.slots[slot].usage) {
        Some(Usage::Number) => &["Int"][..],
        Some(Usage::Text | Usage::Sized) => &["Str", "Array"],
        Some(Usage::Array | Usage::Map) => &["Array", "Map"],
        _ => &[],
    };
    let of_hole = |(hole, code): &(&str, String)| {
        Vec::from_iter(kinds_of(code).iter().map(|kind| format!("{kind}(\"{hole}\")")))
    };
    Some(verdict.bindings.iter().flat_map(of_hole).collect())
}
