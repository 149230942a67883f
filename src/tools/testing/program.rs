//! Runs a case's program: once against its expectations, and then in each other configuration against that run.

use super::{
    Case, Coverage, Fault, Runner,
    configurations::{ENGINES, REFERENCE, STRESS},
    difference::diff,
    expectations,
    runner::Invocation,
    snapshot,
};

/// A program that holds this is too slow with a collection at every allocation.
const NO_STRESS_MARK: &str = "// Too large for --gc-stress.";

pub fn check(case: &Case, runner: &Runner) -> Result<(), Fault> {
    let (first, others) = if case.is_mir() { mir_runs(case, runner)? } else { source_runs(case, runner)? };
    let with = |words: &str, fault| if words.is_empty() { fault } else { format!("with `{words}`: {fault}") };
    let run = |words: &str| {
        let has_rule_options = !words.contains("--no-rules");
        let invocation = Invocation { words, passes_arguments: !case.is_mir(), has_rule_options };
        runner.run(case, invocation).map_err(|fault| with(words, fault))
    };
    let reference = run(first)?;
    expectations::check(case, &reference).map_err(|fault| with(first, fault))?;
    for words in others {
        let actual = run(&words)?;
        if actual != reference {
            let diff = diff(first, &reference.to_string(), &words, &actual.to_string());
            return Err(format!("two ways of running it disagree:\n{diff}"));
        }
    }
    Ok(())
}

fn source_runs(case: &Case, runner: &Runner) -> Result<(&'static str, Vec<String>), Fault> {
    let all = match runner.coverage {
        Coverage::OneRun => return Ok(("", Vec::new())),
        Coverage::AllEngines => ENGINES,
        Coverage::Stress => STRESS,
    };
    let is_large = expectations::read(&case.file)?.contains(NO_STRESS_MARK);
    let affordable = all.iter().filter(|words| !(is_large && words.contains("--gc-stress")));
    Ok((REFERENCE, affordable.map(|&words| words.to_owned()).collect()))
}

/// MIR text runs only on the interpreter that checks types: before the case's passes, and after them.
fn mir_runs(case: &Case, runner: &Runner) -> Result<(&'static str, Vec<String>), Fault> {
    let after = format!("opt --run {}", snapshot::mir_passes(case)?);
    let stressed = (runner.coverage == Coverage::Stress).then(|| format!("{after} --gc-stress"));
    Ok(("opt --run", [after].into_iter().chain(stressed).collect()))
}
