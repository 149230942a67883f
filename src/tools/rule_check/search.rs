//! Looks for a loop and an input on which a rule's rewrite differs from the source.
//!
//! The `seeds` get the most inputs. Their variants get fewer, taken mostly from those that made a seed enter the rewrite.

use std::{fmt, rc::Rc};

use rustc_hash::FxHashSet;

use super::{
    candidate::{Candidate, Setting},
    dice::Dice,
    input::Input,
    long_runs::{self, Stretch, TRIAL_SIZE},
    sample::{Named, Sampler},
    seeds,
    slots::Slot,
    small_cases::{Extent, SmallCases},
    trial::{Run, Trial},
    variants,
};
use crate::{
    middle::rules::{Guard, Rule},
    pipeline::CanonicalPasses,
};

/// The blocks that a short run may enter.
const FUEL: u64 = 160;
/// What a long run may use for each round that it is meant to take.
const FUEL_PER_ROUND: u64 = 8;
/// How many inputs that entered the rewrite are kept for each loop.
const KEPT_INPUTS: usize = 64;
/// The inputs for each variant that is always tried, and for each random one.
const USUAL_INPUTS: usize = 60;
const RANDOM_INPUTS: usize = 30;
const LONG_INPUTS: usize = 3;
const MAX_STRETCHES: usize = 12;
const HUGE: u64 = 1 << 32;

pub struct Counterexample {
    pub candidate: Candidate,
    pub inputs: Named,
    pub fuel: u64,
}

#[derive(Default)]
pub struct Coverage {
    /// Those that the rule rewrote, of `loops_offered`.
    pub loops: usize,
    loops_offered: usize,
    inputs: usize,
    pub entered: usize,
    small_cases: Option<Extent>,
    longest_run: usize,
}

/// A loop that the rule rewrites.
struct Parent {
    candidate: Candidate,
    /// Inputs on which it entered the rewrite and ended.
    inputs: Vec<Named>,
    /// The variables that it has and its own parent has not.
    fresh: Vec<String>,
}

struct Search<'a> {
    rule: &'a Rule,
    passes: &'a CanonicalPasses,
    effort: usize,
    dice: Dice,
    offered: FxHashSet<(String, Setting)>,
    coverage: Coverage,
    /// The first error that only moved. The search goes on, since a wrong result says more about the fault.
    moved_error: Option<Box<Counterexample>>,
    /// The first fault that took a huge number. An everyday input makes a better counterexample, if one turns up.
    extreme: Option<Box<Counterexample>>,
    /// The shortest inputs, with their fuel, that enter a rewrite which is only for long runs.
    long_entries: Vec<(Named, u64)>,
    /// The fuel that variants may still spend on those.
    long_fuel: u64,
}

type Searched<T = ()> = Result<T, Box<Counterexample>>;

/// All budgets are in proportion to `effort`, which is the number of random inputs for the seeds.
pub fn run(rule: &Rule, passes: &CanonicalPasses, effort: usize) -> Searched<Coverage> {
    let (dice, offered, coverage) = Default::default();
    let mut search = Search {
        rule,
        passes,
        effort,
        dice,
        offered,
        coverage,
        moved_error: None,
        extreme: None,
        long_entries: Vec::new(),
        long_fuel: 600 * effort as u64,
    };
    let (mut seeds, mut refused) = (Vec::new(), Vec::new());
    for candidate in seeds::of(rule, passes) {
        match search.offer(&candidate) {
            Some(trial) => seeds.push((Parent { candidate, inputs: Vec::new(), fresh: Vec::new() }, trial)),
            None => refused.push(Parent { candidate, inputs: Vec::new(), fresh: Vec::new() }),
        }
    }
    let count = seeds.len().max(1);
    for (seed, trial) in &mut seeds {
        search.sample(seed, trial, &[], 2 * effort / count)?;
    }
    search.extreme.take().map_or(Ok(()), Err)?;
    for (seed, trial) in &mut seeds {
        search.small_cases(seed, trial, 5 * effort / count.min(3))?;
    }
    for (seed, trial) in &mut seeds {
        // The longest runs are slow, so only one seed gets them.
        let limit = if search.coverage.longest_run < effort { 34 * effort } else { effort / 2 };
        if search.long_runs(seed, trial, limit)? && limit > effort {
            search.past_size_limits(seed)?;
        }
    }
    search.variants(seeds.into_iter().map(|(seed, _)| seed).collect(), refused)?;
    search.extreme.or(search.moved_error).map_or(Ok(search.coverage), Err)
}

impl Search<'_> {
    fn offer(&mut self, candidate: &Candidate) -> Option<Trial> {
        self.offered.insert((candidate.code(), candidate.setting.clone())).then_some(())?;
        self.coverage.loops_offered += 1;
        let trial = Trial::new(candidate, self.rule, self.passes)?;
        self.coverage.loops += 1;
        Some(trial)
    }

    fn attempt(
        &mut self,
        candidate: &Candidate,
        trial: &mut Trial,
        inputs: &[Input],
        fuel: u64,
    ) -> Searched<Run> {
        let run = trial.run(inputs, fuel);
        self.coverage.inputs += 1;
        self.coverage.entered += usize::from(run.is_entered);
        if run.differs {
            let found =
                Box::new(Counterexample { candidate: candidate.clone(), inputs: named(trial, inputs), fuel });
            let is_huge = |input: &Input| matches!(input, Input::Plain(_)) && !input.is_within(HUGE);
            match () {
                _ if run.fails_alike() => self.moved_error.get_or_insert(found),
                _ if inputs.iter().any(is_huge) => self.extreme.get_or_insert(found),
                _ => return Err(found),
            };
        }
        Ok(run)
    }

    /// Tries random inputs, and adds some that entered the rewrite to the loop's own.
    fn sample(&mut self, own: &mut Parent, trial: &mut Trial, inherited: &[Named], count: usize) -> Searched {
        // Keeping few of each length of run favours the inputs that do something.
        let mut kept_by_length = [0; 16];
        let fuel = FUEL + FUEL_PER_ROUND * trial.needs.thresholds().max().unwrap_or(0) as u64;
        for round in 0..count {
            let pool = if inherited.is_empty() || self.dice.chance(30) { &own.inputs } else { inherited };
            let stays_close = !inherited.is_empty() && round < USUAL_INPUTS;
            let is_fresh = pool.is_empty() || self.dice.chance(if stays_close { 15 } else { 50 });
            let earlier = (!is_fresh).then(|| &pool[self.dice.below(pool.len())]);
            let mut sampler = Sampler::new(&trial.needs, &mut self.dice);
            let inputs = match earlier {
                Some(earlier) if !inherited.is_empty() && sampler.dice.chance(15) => {
                    sampler.with_float(earlier)
                }
                Some(earlier) => sampler.like(earlier),
                None => sampler.fresh(),
            };
            let run = self.attempt(&own.candidate, trial, &inputs, fuel)?;
            let kept = &mut kept_by_length[(run.source.fuel_used as usize).min(30) / 2];
            if run.is_entered && run.is_clean() && *kept < KEPT_INPUTS / 16 {
                *kept += 1;
                own.inputs.push(named(trial, &inputs));
            }
        }
        Ok(())
    }

    fn small_cases(&mut self, seed: &Parent, trial: &mut Trial, budget: usize) -> Searched {
        let base = match seed.inputs.last() {
            Some(inputs) => unnamed(inputs),
            None => Sampler::new(&trial.needs, &mut self.dice).fresh(),
        };
        let Some(cases) = SmallCases::new(&trial.needs, &base, budget) else { return Ok(()) };
        for index in 0..cases.count() {
            self.attempt(&seed.candidate, trial, &cases.case(index), FUEL / 4)?;
        }
        self.coverage.small_cases.get_or_insert(cases.extent);
        Ok(())
    }

    /// Tries the usual variants of each seed, and then random changes to any loop so far.
    fn variants(&mut self, mut parents: Vec<Parent>, refused: Vec<Parent>) -> Searched {
        let seeds = parents.len();
        // A seed that the guards refuse may be one change from a loop that they take.
        parents.extend(refused);
        let (starts, constants) = (parents.len(), guard_constants(self.rule));
        let (mut unsteady, mut usual) = (Vec::new(), Vec::new());
        for (index, parent) in parents.iter().enumerate() {
            let mut own = variants::usual(&parent.candidate, &constants);
            self.dice.shuffle(&mut own);
            let is_pattern = Rc::ptr_eq(&parent.candidate.template, &parents[0].candidate.template);
            let share = if index == 0 {
                6
            } else if is_pattern && index < seeds {
                20
            } else {
                60
            };
            own.truncate(self.effort / share);
            if is_pattern {
                own.extend(variants::of_other_kinds(&parent.candidate).into_iter().take(self.effort / 30));
                let mut own = variants::unsteady(&parent.candidate);
                self.dice.shuffle(&mut own);
                unsteady.extend(own.into_iter().take(self.effort / 20).map(|variant| (index, variant)));
            }
            usual.extend(own.into_iter().map(|variant| (index, variant)));
        }
        self.unsteady_variants(&mut parents, unsteady)?;
        for (parent, variant) in usual {
            self.variant(&mut parents, parent, variant, USUAL_INPUTS)?;
        }
        for _ in 0..self.effort / 6 {
            let among = if self.dice.chance(50) { seeds.max(1).min(starts) } else { parents.len() };
            if among == 0 {
                break;
            }
            let parent = self.dice.below(among);
            if let Some(variant) =
                variants::random(&parents[parent].candidate, &parents[parent].fresh, &mut self.dice)
            {
                self.variant(&mut parents, parent, variant, RANDOM_INPUTS)?;
            }
        }
        Ok(())
    }

    /// A rule with `Invariant` guards takes few of these. They share one budget, so those few get many inputs.
    fn unsteady_variants(
        &mut self,
        parents: &mut Vec<Parent>,
        variants: Vec<(usize, Candidate)>,
    ) -> Searched {
        let offer = |(parent, candidate)| Some((parent, self.offer(&candidate)?, candidate));
        let taken: Vec<_> = variants.into_iter().filter_map(offer).collect();
        let inputs = (3 * self.effort / taken.len().max(10)).max(RANDOM_INPUTS);
        taken
            .into_iter()
            .try_for_each(|(parent, trial, it)| self.try_variant(parents, parent, it, trial, inputs))
    }

    fn variant(
        &mut self,
        parents: &mut Vec<Parent>,
        parent: usize,
        candidate: Candidate,
        inputs: usize,
    ) -> Searched {
        self.offer(&candidate)
            .map_or(Ok(()), |trial| self.try_variant(parents, parent, candidate, trial, inputs))
    }

    fn try_variant(
        &mut self,
        parents: &mut Vec<Parent>,
        parent: usize,
        candidate: Candidate,
        mut trial: Trial,
        inputs: usize,
    ) -> Searched {
        let (known, mut fresh) = (parents[parent].candidate.places(), candidate.places());
        fresh.retain(|place| !known.contains(place));
        let mut own = Parent { candidate, inputs: Vec::new(), fresh };
        self.sample(&mut own, &mut trial, &parents[parent].inputs, inputs)?;
        for _ in 0..LONG_INPUTS {
            let Some((earlier, fuel)) = self.dice.pick_any(&self.long_entries).filter(|_| self.long_fuel > 0)
            else {
                break;
            };
            let inputs = Sampler::new(&trial.needs, &mut self.dice).carried_over(&earlier);
            let run = self.attempt(&own.candidate, &mut trial, &inputs, fuel)?;
            self.long_fuel = self.long_fuel.saturating_sub(run.source.fuel_used);
        }
        if !own.inputs.is_empty() {
            parents.push(own);
        }
        Ok(())
    }

    /// Short runs stand in for those that are too long for an intrinsic to take.
    fn past_size_limits(&mut self, seed: &Parent) -> Searched {
        let candidate = seed.candidate.in_setting(Setting::PastSizeLimits);
        let Some(mut trial) = self.offer(&candidate) else { return Ok(()) };
        let mut own = Parent { candidate, inputs: Vec::new(), fresh: Vec::new() };
        self.sample(&mut own, &mut trial, &seed.inputs, USUAL_INPUTS)
    }

    /// Says whether the longest size entered the rewrite.
    fn long_runs(&mut self, seed: &Parent, trial: &mut Trial, limit: usize) -> Searched<bool> {
        let fuel = |size: usize| FUEL + FUEL_PER_ROUND * size as u64;
        let mut stretches = Vec::new();
        for seed_of_stretch in 0..self.effort as u64 / 15 {
            let base = match self.dice.pick_any(&seed.inputs).filter(|_| self.dice.chance(75)) {
                Some(inputs) => unnamed(&inputs),
                None => Sampler::new(&trial.needs, &mut self.dice).fresh(),
            };
            let stretch = Stretch { base, seed: seed_of_stretch << 32 };
            let run = self.attempt(&seed.candidate, trial, &stretch.to(TRIAL_SIZE), fuel(TRIAL_SIZE))?;
            if run.is_clean() && run.source.fuel_used >= TRIAL_SIZE as u64 * 3 / 4 {
                stretches.push((!run.is_entered, stretch));
            }
        }
        // One that does not enter the rewrite may yet do so at a larger size.
        stretches.sort_by_key(|&(is_outside, _)| is_outside);
        let mut entered = 0;
        for size in long_runs::sizes(&trial.needs, limit) {
            let wanted = (4 * self.effort / size).clamp(1, MAX_STRETCHES);
            entered = 0;
            for (is_outside, stretch) in stretches.iter().take(wanted + 2) {
                let run = self.attempt(&seed.candidate, trial, &stretch.to(size), fuel(size))?;
                if run.is_entered && run.is_clean() && run.source.fuel_used >= size as u64 * 3 / 4 {
                    self.coverage.longest_run = self.coverage.longest_run.max(size);
                    entered += 1;
                    if *is_outside && self.long_entries.first().is_none_or(|&(_, first)| first == fuel(size))
                    {
                        self.long_entries.push((named(trial, &stretch.to(size)), fuel(size)));
                    }
                }
                if entered == wanted {
                    break;
                }
            }
        }
        Ok(entered > 0)
    }
}

/// The bounds of the rule's `Steps` guards, and their neighbours.
fn guard_constants(rule: &Rule) -> Vec<i64> {
    let bounds = rule.guards().iter().filter_map(|guard| match guard {
        Guard::Steps(_, low, high) => Some([low.saturating_sub(1), *low, *high, high.saturating_add(1)]),
        _ => None,
    });
    bounds.flatten().collect()
}

pub fn named(trial: &Trial, inputs: &[Input]) -> Named {
    trial.needs.slots.iter().map(|slot| slot.name).zip(inputs.iter().cloned()).collect()
}

pub fn unnamed(inputs: &Named) -> Vec<Input> {
    inputs.iter().map(|(_, input)| input.clone()).collect()
}

impl Counterexample {
    /// Its inputs for a trial of a similar loop. `None` if that loop needs others.
    pub fn inputs_for(&self, trial: &Trial) -> Option<Vec<Input>> {
        let given = |slot: &Slot| self.inputs.iter().find(|(name, _)| *name == slot.name);
        trial.needs.slots.iter().map(|slot| Some(given(slot)?.1.clone())).collect()
    }
}

impl Coverage {
    pub fn has_long_run(&self) -> bool {
        self.longest_run > 0
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Coverage { loops, loops_offered, inputs, entered, .. } = self;
        write!(f, "{loops} of {loops_offered} loops taken; {inputs} inputs, {entered} through the rewrite")?;
        if let Some(extent) = &self.small_cases {
            write!(f, "; {extent}")?;
        }
        match self.longest_run {
            0 => f.write_str("; no long run"),
            rounds => write!(f, "; runs of up to {rounds} rounds"),
        }
    }
}
