//! Runs each program under `testdata/programs` in every configuration. `docs/testing.md` lists the files
//! that make a case.

mod configurations;
mod failure;

use std::{fs, io, path::Path};

use configurations::{Behaviour, CONFIGURATIONS, REFERENCE, diff, disagreement, hakorune, observe};
use failure::fail;

/// A program that holds this is too slow with a collection at every allocation.
const NO_STRESS_MARK: &str = "// Too large for --gc-stress.";

fn companion(program: &Path, extension: &str) -> io::Result<Option<String>> {
    let path = program.with_extension(extension);
    path.exists().then(|| fs::read_to_string(path)).transpose()
}

fn run(program: &Path, configuration: &str) -> io::Result<Behaviour> {
    let scratch = tempfile::tempdir()?;
    let mut command = hakorune(configuration);
    command.current_dir(program.parent().expect("a case is in a folder")).env("SCRATCH", scratch.path());
    command.args(program.file_name());
    if let Some(arguments) = companion(program, "args")? {
        command.arg("--").args(arguments.lines());
    }
    if program.with_extension("stdin").exists() {
        command.stdin(fs::File::open(program.with_extension("stdin"))?);
    }
    observe(&mut command)
}

fn check_expectations(program: &Path, actual: &Behaviour) -> datatest_stable::Result<()> {
    let stdout = companion(program, "stdout")?.ok_or("the case has no .stdout file")?;
    let exit_code = companion(program, "exit")?.map_or(Ok(0), |code| code.trim().parse())?;
    if actual.stdout != stdout {
        let diff = diff("expected", &stdout, REFERENCE, &actual.stdout);
        return fail(format!("wrong output:\n{diff}\n{}", actual.stderr));
    }
    if actual.exit_code != Some(exit_code) {
        return fail(format!("expected exit code {exit_code}, but got:\n{actual}"));
    }
    let mut rest = actual.stderr.as_str();
    for line in companion(program, "stderr")?.unwrap_or_default().lines() {
        rest = rest.split_once(line).ok_or_else(|| format!("stderr lacks `{line}`:\n{}", actual.stderr))?.1;
    }
    Ok(())
}

/// A returned error would be shown on one line, with escapes.
fn check(program: &Path, source: String) -> datatest_stable::Result<()> {
    compare(program, &source).inspect_err(|error| panic!("{error}"))
}

fn compare(program: &Path, source: &str) -> datatest_stable::Result<()> {
    let reference = run(program, REFERENCE)?;
    check_expectations(program, &reference)?;
    for configuration in CONFIGURATIONS {
        if configuration.contains("--gc-stress") && source.contains(NO_STRESS_MARK) {
            continue;
        }
        if let Some(difference) = disagreement(&reference, configuration, &run(program, configuration)?) {
            return fail(difference);
        }
    }
    Ok(())
}

datatest_stable::harness! {
    // Files under a `lib` folder are only imported.
    { test = check, root = "testdata/programs", pattern = r"^(?!(.*/)?lib/).*\.hako$" },
}
