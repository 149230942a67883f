//! Compares what the compiler shows of each case under `testdata/snapshots` with the `.snap` file beside it, and
//! runs the case too. `UPDATE_SNAPSHOTS=1` rewrites the `.snap` files. See `docs/contributing.md`.

mod binary;
mod failure;

use std::{
    fs,
    path::{Path, PathBuf},
};

use binary::{
    TIME_LIMIT,
    configurations::REFERENCE,
    difference::diff,
    hakorune,
    process::{Behaviour, Ending, observe},
    test_case,
};
use datatest_stable::Result;
use failure::fail;

const ROOT: &str = "testdata/snapshots";

/// Runs in the file's folder, so that no path gets into the output.
fn run(arguments: &str, file: &Path) -> Result<Behaviour> {
    let folder = file.parent().ok_or("a case is in a folder")?;
    Ok(observe(hakorune(arguments).args(file.file_name()).current_dir(folder), TIME_LIMIT)?)
}

fn stdout_of(behaviour: Behaviour) -> Result<String> {
    if behaviour.ending == Ending::Exited(0) { Ok(behaviour.stdout) } else { fail(behaviour) }
}

fn snapshot(file: &Path, _: Vec<u8>) -> Result<()> {
    let updates = std::env::var_os("UPDATE_SNAPSHOTS").is_some_and(|value| value == "1");
    test_case(file, if updates { "--update" } else { "" }).or_else(fail)?;
    let Ok(snapshot) = fs::read_to_string(file.with_extension("snap")) else {
        return fail("a case belongs in passes/NAME, rules/NAME, views/NAME or hot");
    };
    // A snapshot can bless a miscompilation, so the program must also do what a reader says it does.
    let is_refused = ["-- exit code 1\n", "-- exit code 2\n"].iter().any(|ending| snapshot.ends_with(ending));
    if !is_refused && !file.with_extension("stdout").exists() {
        return fail("the case needs a .stdout file, worked out by reading it");
    }
    Ok(())
}

fn has_its_case(file: &Path, _: String) -> Result<()> {
    if ["hako", "mir"].iter().any(|extension| file.with_extension(extension).exists()) {
        return Ok(());
    }
    fail("this file belongs to no .hako or .mir case; delete it")
}

fn listing(command: &str) -> Result<String> {
    stdout_of(observe(&mut hakorune(command), TIME_LIMIT)?)
}

fn first_words<'a>(lines: &[&'a str]) -> Vec<&'a str> {
    let entries = lines.iter().filter(|line| line.starts_with(|first: char| first.is_ascii_lowercase()));
    entries.filter_map(|line| line.split(' ').next()).collect()
}

/// Each of `names` needs a folder in `kind` with a snapshot that holds `evidence(name)`.
fn check_coverage(kind: &str, names: &[&str], evidence: impl Fn(&str) -> String) -> Result<()> {
    let entries =
        |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let folder = Path::new(ROOT).join(kind);
    let is_covered = |name: &str| {
        let snapshots =
            entries(folder.join(name)).filter(|file| file.extension().is_some_and(|it| it == "snap"));
        snapshots.flat_map(fs::read_to_string).any(|snapshot| snapshot.contains(&evidence(name)))
    };
    let uncovered: Vec<_> = names.iter().filter(|name| !is_covered(name)).collect();
    let unknown: Vec<_> =
        entries(folder.clone()).filter(|path| !names.iter().any(|it| path.ends_with(it))).collect();
    if uncovered.is_empty() && unknown.is_empty() && !names.is_empty() {
        return Ok(());
    }
    fail(format!("{kind} that no case shows at work: {uncovered:?}\nfolders for no such thing: {unknown:?}"))
}

fn every_pass_and_rule_has_a_case(_: &Path, _: String) -> Result<()> {
    let (passes, rules) = (listing("passes")?, listing("rules list")?);
    let (hot, others): (Vec<&str>, Vec<&str>) =
        passes.lines().partition(|line| line.split_whitespace().nth(1) == Some("hot"));
    for name in first_words(&hot) {
        let case = Path::new(ROOT).join(format!("hot/{name}.hako"));
        let without = run(&format!("run --trace-native --disable-pass {name}"), &case)?;
        if without == run("run --trace-native", &case)? {
            return fail(format!("hot/{name}.hako must show the pass `{name}` at work"));
        }
    }
    check_coverage("passes", &first_words(&others), |name| format!(" after {name}"))?;
    check_coverage("rules", &first_words(&rules.lines().collect::<Vec<_>>()), |name| format!("\"{name}\""))
}

fn mir_text_round_trips(file: &Path, _: Vec<u8>) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let copy = scratch.path().join("dumped.mir");
    for command in ["dump -O0", "dump", "dump --as-run"] {
        let dumped = run(command, file)?;
        if dumped.ending == Ending::Exited(1) && run(REFERENCE, file)?.stderr == dumped.stderr {
            // The case is about a compile error.
            return Ok(());
        }
        let text = stdout_of(dumped)?;
        fs::write(&copy, &text)?;
        let again = stdout_of(run("opt", &copy)?)?;
        if again != text {
            return fail(diff(command, &text, "opt", &again));
        }
    }
    Ok(())
}

datatest_stable::harness! {
    { test = snapshot, root = ROOT, pattern = r"\.(hako|mir)$" },
    { test = has_its_case, root = ROOT, pattern = r"^(?!.*\.(hako|mir)$|(.*/)?command$)" },
    { test = every_pass_and_rule_has_a_case, root = "passes", pattern = r"^pipeline\.ron$" },
    { test = mir_text_round_trips, root = "testdata", pattern = r"^(?!(.*/)?lib/).*\.hako$" },
}
