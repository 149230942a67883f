//! Compares what the compiler shows of each case under `testdata/snapshots` with the `.snap` file beside it, and
//! runs the case too. `UPDATE_SNAPSHOTS=1` rewrites the `.snap` files. See `docs/contributing.md`.

mod configurations;
mod failure;

use std::{
    fs,
    path::{Path, PathBuf},
};

use configurations::{Behaviour, CONFIGURATIONS, REFERENCE, diff, disagreement, hakorune, observe};
use datatest_stable::Result;
use failure::fail;

const ROOT: &str = "testdata/snapshots";
const UPDATE: &str = "UPDATE_SNAPSHOTS=1 cargo test --test snapshots";
/// A snapshot shows the whole of each function that changed.
const DIFF: &str = "--diff --context 1000";

/// Runs in the file's folder, so that no path gets into the output.
fn run(arguments: &str, file: &Path) -> Result<Behaviour> {
    let folder = file.parent().ok_or("a case is in a folder")?;
    Ok(observe(hakorune(arguments).args(file.file_name()).current_dir(folder))?)
}

fn stdout_of(behaviour: Behaviour) -> Result<String> {
    if behaviour.exit_code == Some(0) { Ok(behaviour.stdout) } else { fail(behaviour) }
}

/// `FOLDER/SUBJECT/NAME.hako` or `NAME.mir`
struct Case<'a> {
    file: &'a Path,
    subject: &'a str,
    is_mir: bool,
    /// From a first line such as `// flags: --as-run`.
    flags: &'a str,
}

impl<'a> Case<'a> {
    fn new(file: &'a Path, text: &'a str) -> Result<Self> {
        let subject = file.parent().and_then(Path::file_name).and_then(|name| name.to_str());
        let first_line = text.lines().next().unwrap_or("").trim_start_matches(['/', ';', ' ']);
        Ok(Case {
            file,
            subject: subject.ok_or("a case is in the folder of its pass, rule or view")?,
            is_mir: file.extension().is_some_and(|extension| extension == "mir"),
            flags: first_line.strip_prefix("flags:").unwrap_or(""),
        })
    }

    fn show(&self, command: &str, arguments: &str) -> Result<Behaviour> {
        run(&format!("{command} --verify {} {arguments}", self.flags), self.file)
    }

    fn compare(&self, actual: &str) -> Result<()> {
        let path = self.file.with_extension("snap");
        match fs::read_to_string(&path) {
            Ok(expected) if expected == actual => Ok(()),
            _ if std::env::var_os("UPDATE_SNAPSHOTS").is_some_and(|value| value == "1") => {
                Ok(fs::write(&path, actual)?)
            }
            Ok(expected) => {
                let diff = diff(&path.display().to_string(), &expected, "now", actual);
                fail(format!("the snapshot differs; if the change is right, run `{UPDATE}`\n{diff}"))
            }
            Err(error) => fail(format!("{}: {error}; `{UPDATE}` writes it", path.display())),
        }
    }

    /// A snapshot can bless a miscompilation, so the program must also do what a reader says it does.
    fn check_runs(&self, mir_passes: &str) -> Result<()> {
        let stdout = fs::read_to_string(self.file.with_extension("stdout"))
            .map_err(|_| "the case needs a .stdout file, worked out by reading it")?;
        let exit_code =
            fs::read_to_string(self.file.with_extension("exit")).map_or(Ok(0), |it| it.trim().parse())?;
        let reference = run(if self.is_mir { "opt --run" } else { REFERENCE }, self.file)?;
        if (&reference.stdout, reference.exit_code) != (&stdout, Some(exit_code)) {
            return fail(format!("expected exit code {exit_code} and\n{stdout}\nbut got\n{reference}"));
        }
        let after_passes = ["", "--gc-stress"].map(|option| format!("opt --run {mir_passes} {option}"));
        let after_passes = after_passes.each_ref().map(String::as_str);
        for configuration in if self.is_mir { &after_passes } else { CONFIGURATIONS } {
            disagreement(&reference, configuration, &run(configuration, self.file)?).map_or(Ok(()), fail)?;
        }
        Ok(())
    }
}

fn snapshot(file: &Path, text: String) -> Result<()> {
    let case = Case::new(file, &text)?;
    match file.ancestors().nth(2).and_then(Path::file_name).and_then(|name| name.to_str()) {
        Some("passes") => pass(case),
        Some("rules") => rule(case),
        Some("views") => view(case),
        _ => fail("a case belongs in passes/NAME, rules/NAME or views/NAME"),
    }
}

fn pass(case: Case) -> Result<()> {
    let (command, option) = if case.is_mir { ("opt", "--pass") } else { ("dump", "--after") };
    let pass = format!("{option} {}", case.subject);
    case.compare(&stdout_of(case.show(command, &format!("{pass} {DIFF}"))?)?)?;
    case.check_runs(&format!("{} {pass}", case.flags))
}

fn rule(case: Case) -> Result<()> {
    let loops: Vec<serde_json::Value> = serde_json::from_str(&stdout_of(case.show("loops", "--json")?)?)?;
    let describe = |decision: &serde_json::Value| {
        let fields =
            ["line", "pattern", "rule", "rewritten_by"].map(|key| format!("{key}: {}", decision[key]));
        let line = fields.join(", ");
        // A rule that only adds notes appears in none of those fields.
        let is_side_match =
            decision["also_matches"].as_array().is_some_and(|all| all.contains(&case.subject.into()));
        if is_side_match && !line.contains(&format!("{:?}", case.subject)) {
            return format!("{line}, also: {:?}, notes: {}\n", case.subject, decision["notes"]);
        }
        line + "\n"
    };
    let rewrite = stdout_of(case.show("dump", &format!("--after apply-loop-rules {DIFF}"))?)?;
    case.compare(&(loops.iter().map(describe).collect::<String>() + &rewrite))?;
    case.check_runs("")
}

/// The folder's `command` file holds the arguments. A case that the command refuses is not run.
fn view(case: Case) -> Result<()> {
    let command =
        fs::read_to_string(case.file.with_file_name("command")).map_err(|_| "the folder has no `command`")?;
    let shown = case.show(&command, "")?;
    if shown.exit_code == Some(0) {
        case.compare(&shown.stdout)?;
        return case.check_runs(case.flags);
    }
    case.compare(&shown.to_string())
}

fn has_its_case(file: &Path, _: String) -> Result<()> {
    if ["hako", "mir"].iter().any(|extension| file.with_extension(extension).exists()) {
        return Ok(());
    }
    fail("this file belongs to no .hako or .mir case; delete it")
}

/// Each of `names` needs a folder in `kind` with a snapshot that holds `evidence(name)`.
fn check_coverage(kind: &str, command: &str, evidence: impl Fn(&str) -> String) -> Result<()> {
    let listing = stdout_of(observe(&mut hakorune(command))?)?;
    let names = listing.lines().filter(|line| line.starts_with(|first: char| first.is_ascii_lowercase()));
    let names: Vec<&str> = names.filter_map(|line| line.split(' ').next()).collect();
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
    check_coverage("passes", "passes", |name| format!(" after {name}"))?;
    check_coverage("rules", "rules list", |name| format!("\"{name}\""))
}

fn mir_text_round_trips(file: &Path, _: Vec<u8>) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let copy = scratch.path().join("dumped.mir");
    for command in ["dump -O0", "dump", "dump --as-run"] {
        let dumped = run(command, file)?;
        if dumped.exit_code == Some(1) && run(REFERENCE, file)?.stderr == dumped.stderr {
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
    { test = has_its_case, root = ROOT, pattern = r"^(?!.*\.(hako|mir)$|views/.*/command$)" },
    { test = every_pass_and_rule_has_a_case, root = "passes", pattern = r"^pipeline\.ron$" },
    { test = mir_text_round_trips, root = "testdata", pattern = r"^(?!(.*/)?lib/).*\.hako$" },
}
