//! Compares the reference evaluator with the other configurations on random programs.
//!
//! `PROGRAMS` sets how many, and `SEED` which.

#[path = "../binary.rs"]
mod binary;
mod data;
mod drift;
mod expressions;
mod generator;
mod library;
mod loops;
mod scans;
mod shrink;
mod statements;

use std::{
    cell::Cell,
    fs,
    path::Path,
    time::{Duration, Instant},
};

use binary::{
    TIME_LIMIT,
    configurations::{REFERENCE, STRESS},
    difference::diff,
    hakorune,
    process::{Behaviour, observe},
};
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestError, TestRunner};
use shrink::{Programs, Source};

/// Each program runs in the first configurations, and in one of the others in turn.
const ALWAYS_RUN: usize = 2;

fn setting(name: &str, default: u32) -> u32 {
    std::env::var(name)
        .map_or(default, |value| value.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

fn runner(cases: u32, seed: u32) -> TestRunner {
    let rng_seed = RngSeed::Fixed(seed.into());
    TestRunner::new(Config {
        cases,
        rng_seed,
        max_shrink_iters: 5000,
        failure_persistence: None,
        ..Config::default()
    })
}

fn run(folder: &Path, configuration: &str, limit: Option<Duration>) -> Behaviour {
    let mut command = hakorune(configuration);
    command.current_dir(folder).arg("random.hako");
    observe(&mut command, limit.unwrap_or(TIME_LIMIT)).expect("the binary runs")
}

#[test]
fn every_configuration_agrees_with_the_evaluator() {
    let (cases, seed) = (setting("PROGRAMS", 150), setting("SEED", 0));
    let folder = tempfile::tempdir().unwrap();
    let (count, completed) = (Cell::new(0), Cell::new(0));
    // Once one has failed, shrinking runs only that one.
    let culprit = Cell::new(None);

    let compare = |Source(source): Source| {
        fs::write(folder.path().join("random.hako"), &source).unwrap();
        let start = Instant::now();
        let reference = run(folder.path(), REFERENCE, None);
        // Shrinking a program that was miscompiled into an endless one waits for many such runs.
        let limit = culprit.get().map(|_| Duration::from_secs(1) + start.elapsed() * 20);
        let (always, others) = STRESS.split_at(ALWAYS_RUN);
        let mut configurations = [always, &[others[count.get() % others.len()]]].concat();
        if let Some(culprit) = culprit.get() {
            configurations = vec![culprit];
        } else {
            assert!(reference.stdout.starts_with("start\n"), "this does not start:\n{source}\n{reference}");
            if count.get() % 1000 == 0 {
                println!("{} of {cases} so far", count.get());
            }
            count.set(count.get() + 1);
            completed.set(completed.get() + usize::from(reference.stdout.ends_with("\nend\n")));
        }
        for configuration in configurations {
            let actual = run(folder.path(), configuration, limit);
            if actual != reference {
                let difference = diff(REFERENCE, &reference.to_string(), configuration, &actual.to_string());
                if culprit.replace(Some(configuration)).is_none() {
                    println!("program {} disagrees with `{configuration}`; shrinking it", count.get());
                }
                return Err(TestCaseError::fail(difference));
            }
        }
        Ok(())
    };

    let result = runner(cases, seed).run(&Programs, compare);
    let (count, completed) = (count.get(), completed.get());
    if let Err(TestError::Fail(difference, Source(source))) = &result {
        panic!("program {count} of SEED={seed}, shrunk:\n\n{source}\n{difference}");
    }
    result.unwrap();
    println!("{count} programs agree; {completed} ran to their end");
    assert!(completed * 3 >= count * 2, "too many programs end early, which leaves their code untested");
}

/// The loops of 300 programs, as `hakorune loops` describes them.
fn loops_of_a_batch(seed: u32) -> Vec<serde_json::Value> {
    let (folder, count) = (tempfile::tempdir().unwrap(), Cell::new(0));
    let save = |Source(source): Source| {
        fs::write(folder.path().join(format!("{}.hako", count.replace(count.get() + 1))), source).unwrap();
        Ok(())
    };
    runner(300, seed).run(&Programs, save).unwrap();
    let loops = observe(hakorune("loops --json .").current_dir(folder.path()), TIME_LIMIT).unwrap();
    serde_json::from_str(&loops.stdout).unwrap()
}

/// `listed` is a line of `rules list`.
fn reaches(loops: &[serde_json::Value], listed: &str) -> bool {
    let words: Vec<&str> = listed.split_whitespace().collect();
    let (name, rewrites) = (words[0], words[3] == "rewrites");
    let names = |list: &serde_json::Value| list.as_array().unwrap().iter().any(|it| it == name);
    loops.iter().any(|it| match rewrites {
        true => names(&it["rewritten_by"]),
        false => it["rule"] == name || names(&it["also_matches"]),
    })
}

#[test]
fn the_programs_reach_every_rule() {
    let rules = observe(&mut hakorune("rules list"), TIME_LIMIT).unwrap().stdout;
    let mut missed = Vec::from_iter(rules.lines());
    assert!(!missed.is_empty());
    // The rarest rules are missed by some batches, and which ones changes with the generator.
    for seed in 0..5 {
        let loops = loops_of_a_batch(seed);
        missed.retain(|listed| !reaches(&loops, listed));
        if missed.is_empty() {
            return;
        }
    }
    panic!("add a shape to scans.txt for:\n{}", missed.join("\n"));
}
