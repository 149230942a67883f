//! Makes a counterexample as small as it can be while it still fails.

use std::collections::BTreeSet;

use super::{
    candidate::{Candidate, Setting, Takes},
    input::{self, Input},
    search::{Counterexample, named, unnamed},
    tokens,
    trial::Trial,
};
use crate::{base::symbol::Symbol, ir::op::Literal, middle::rules::Rule, pipeline::CanonicalPasses};

/// The fuel for all the runs of one shrinking.
const BUDGET: u64 = 4_000_000;
/// What any attempt is charged, for the work round its run.
const OVERHEAD: u64 = 500;
/// The plainest comes first.
const PLAIN_CHARACTERS: &str = "abc0 é";

pub fn shrink(mut found: Counterexample, rule: &Rule, passes: &CanonicalPasses) -> (Counterexample, Trial) {
    let mut trial = Trial::new(&found.candidate, rule, passes).expect("the search has made this trial");
    let mut budget = BUDGET;
    let fuel = found.fuel;
    let only_moves = trial.run(&unnamed(&found.inputs), fuel).fails_alike();
    let mut fails = |trial: &mut Trial, inputs: &[Input]| {
        budget > 0 && {
            let run = trial.run(inputs, fuel);
            let used = run.source.fuel_used + run.rewrite.as_ref().map_or(0, |it| it.fuel_used);
            budget = budget.saturating_sub(OVERHEAD + used);
            run.differs && run.fails_alike() == only_moves
        }
    };
    while let Some(simpler) = simpler_loops(&found.candidate).into_iter().find_map(|candidate| {
        let mut trial = Trial::new(&candidate, rule, passes)?;
        let inputs = found.inputs_for(&trial)?;
        fails(&mut trial, &inputs).then_some((candidate, trial))
    }) {
        (found.candidate, trial) = simpler;
    }
    let mut inputs = found.inputs_for(&trial).expect("it has just run on them");
    // First with the relations between the inputs kept, which an assumption may need, and then without.
    for _ in 0..2 {
        while let Some(simpler) = (0..inputs.len()).find_map(|slot| {
            let with = |value| [&inputs[..slot], &[value], &inputs[slot + 1..]].concat();
            let is_me = trial.needs.slots[slot].name.as_str() == "me";
            let values = simpler_values(&inputs[slot])
                .into_iter()
                .filter(|it| !is_me || matches!(it, Input::Probe(_)));
            values.map(with).find(|simpler| fails(&mut trial, simpler))
        }) {
            inputs = simpler;
        }
        inputs = input::settle(&inputs, &trial.needs);
    }
    while let Some(simpler) = with_plainer_characters(&inputs).into_iter().find(|it| fails(&mut trial, it)) {
        inputs = simpler;
    }
    found.inputs = named(&trial, &inputs);
    (found, trial)
}

/// Each is shorter, or has a plainer setting.
fn simpler_loops(candidate: &Candidate) -> Vec<Candidate> {
    let mut simpler = Vec::new();
    if candidate.setting != Setting::Alone {
        simpler.push(candidate.in_setting(Setting::Alone));
    }
    for (index, (hole, fill)) in candidate.template.holes.iter().zip(&candidate.fills).enumerate() {
        let shorter: Vec<String> = match hole.takes {
            Takes::Statements => {
                let without = |range: std::ops::Range<usize>| {
                    let end = range.end + usize::from(fill[range.end..].starts_with(';'));
                    tokens::replaced(fill, range.start..end, "").trim_matches([' ', ';']).to_owned()
                };
                tokens::statements(fill).into_iter().map(without).collect()
            }
            Takes::Expression => {
                tokens::places(fill).into_iter().map(|range| fill[range].to_owned()).collect()
            }
            _ => Vec::new(),
        };
        let shorter = shorter.into_iter().filter(|code| code.len() < fill.len());
        simpler.extend(shorter.map(|code| candidate.with_fill(index, code)));
    }
    simpler
}

/// Each has one character replaced by a plainer one. It is replaced in all the texts, since they may have to match.
fn with_plainer_characters(inputs: &[Input]) -> Vec<Vec<Input>> {
    let mut used = BTreeSet::new();
    inputs.iter().for_each(|input| input.for_each_text(&mut |text| used.extend(text.as_str().chars())));
    let swaps = used.into_iter().flat_map(|old| {
        PLAIN_CHARACTERS.chars().take_while(move |&new| new != old).map(move |new| (old, new))
    });
    let swapped = |(old, new): (char, char)| {
        let swap = |text: Symbol| Symbol::new(&text.as_str().replace(old, &new.to_string()));
        inputs.iter().map(|input| input.with_texts(&swap)).collect()
    };
    swaps.map(swapped).collect()
}

fn simpler_values(input: &Input) -> Vec<Input> {
    let fewer = |count: usize| nearer_zero(count as i64).map(|count| count as usize);
    let mut simpler: Vec<Input> = match input {
        Input::Plain(Literal::Int(value)) => return nearer_zero(*value).map(Input::int).collect(),
        Input::Plain(Literal::Str(text)) => {
            let characters = Vec::from_iter(text.as_str().chars());
            shorter(&characters).map(|it| Input::text(&String::from_iter(it))).collect()
        }
        &Input::LongText { before, unit, count, after } if count <= 8 => {
            vec![Input::text(&format!("{before}{}{after}", unit.as_str().repeat(count)))]
        }
        &Input::LongText { before, unit, count, after } => {
            fewer(count).map(|count| Input::LongText { before, unit, count, after }).collect()
        }
        Input::Array(count, elements) => {
            let less_padding = fewer(*count).map(|count| Input::Array(count, elements.clone()));
            less_padding.chain(simpler_lists(elements).map(|it| Input::Array(*count, it))).collect()
        }
        Input::Map(count, entries) => {
            let less_padding = fewer(*count).map(|count| Input::Map(count, entries.clone()));
            less_padding.chain(shorter(entries).map(|it| Input::Map(*count, it))).collect()
        }
        Input::Probe(answers) => {
            simpler_lists(answers).filter(|it| !it.is_empty()).map(Input::Probe).collect()
        }
        _ => Vec::new(),
    };
    // A probe needs a whole box declared, where null often fails in the same way.
    if input.is_probe() {
        simpler.insert(0, Input::Plain(Literal::Null));
    }
    simpler.insert(0, Input::int(0));
    simpler
}

/// 0, half the value, three quarters of it, and so on up to its neighbour.
fn nearer_zero(value: i64) -> impl Iterator<Item = i64> {
    let gaps = std::iter::successors(Some(value), |gap| Some(gap / 2)).take_while(|&gap| gap != 0);
    let small = [1, 2].into_iter().filter(move |&it| value.unsigned_abs() > it as u64);
    gaps.clone()
        .take(1)
        .map(move |gap| value - gap)
        .chain(small)
        .chain(gaps.skip(1).map(move |gap| value - gap))
}

fn shorter<T: Clone>(items: &[T]) -> impl Iterator<Item = Vec<T>> {
    (0..items.len()).map(|index| [&items[..index], &items[index + 1..]].concat())
}

fn simpler_lists(items: &[Input]) -> impl Iterator<Item = Vec<Input>> {
    let not_zero = (0..items.len()).filter(|&index| items[index] != Input::int(0));
    shorter(items)
        .chain(not_zero.map(|index| [&items[..index], &[Input::int(0)], &items[index + 1..]].concat()))
}
