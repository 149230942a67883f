//! The loops that a search starts from: the pattern with its holes filled as in each example or with variables, and
//! the examples themselves.

use super::{
    candidate::{Candidate, Setting, Template},
    example::Example,
    tokens::top_level_locals,
    trial::Trial,
    variants,
};
use crate::{middle::rules::Rule, pipeline::CanonicalPasses};

/// The pattern comes first, because an example's setup can hide a fault.
pub fn of(rule: &Rule, passes: &CanonicalPasses) -> Vec<Candidate> {
    let (template, mut seeds, mut examples) = (Template::new(&rule.pattern().value), Vec::new(), Vec::new());
    for text in rule.fires() {
        let Ok(example) = Example::load(rule, text, passes) else { continue };
        for verdict in example.matches(rule).unwrap_or_default() {
            seeds.push(Candidate::of_pattern(&template, &verdict.bindings));
        }
        examples.push(Candidate::of_example(&text.value));
    }
    let is_taken = |candidate: &Candidate| Trial::new(candidate, rule, passes).is_some();
    seeds.extend(seeds.first().map(|seed| variants::most_general(seed, is_taken)));
    let declares = |seed: &&Candidate| !top_level_locals(&seed.filled()).is_empty();
    seeds.extend(seeds.first().filter(declares).map(|seed| seed.in_setting(Setting::LocalsRead)));
    seeds.extend(examples);
    seeds.push(Candidate::of_pattern(&template, &[]));
    seeds
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        base::source::SourceMap,
        middle::rules::{RuleSet, Selection},
        pipeline::{Omissions, Pipeline},
    };

    /// If it were not, the search would vary only the examples, and nothing would say so.
    #[test]
    fn the_first_seed_of_each_shipped_rule_is_a_loop_that_it_takes() {
        let passes = Pipeline::standard(Omissions::default()).unwrap().canonical_passes();
        let set = RuleSet::load(&Selection::default(), passes.clone(), &mut SourceMap::default()).unwrap();
        for rule in set.rules().iter().filter(|rule| rule.rewrites()) {
            let seed = &of(rule, &passes)[0];
            assert!(Trial::new(seed, rule, &passes).is_some(), "{}: {}", rule.name(), seed.code());
        }
    }
}
