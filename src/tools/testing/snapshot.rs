//! Compares what a command shows of a case with the `.snap` file beside it.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{
    Case, Fault, Runner,
    expectations::{self, stderr_of},
    folder_of, is_present,
    process::{Behaviour, Ending},
    runner::Invocation,
    shown,
};
use crate::front::modules::PROJECT_FILE;

/// A snapshot shows the whole of each function that changed.
const DIFF: &str = "--diff --context 1000";

/// What a snapshot holds.
pub enum Subject {
    /// The output of the command in this file.
    Command(PathBuf),
    /// What the pass of this name changes.
    Pass(String),
    /// Each loop's pattern and rule, and what the rules change.
    Rule(String),
}

impl Subject {
    /// Without a `command` file, the folder must be `passes/NAME` or `rules/NAME`. Those names have other uses, so
    /// the folder must also lie in `snapshots`, unless the case has a snapshot already.
    pub fn of(file: &Path) -> Option<Subject> {
        let command = file.with_file_name("command");
        if is_present(&command) && !command.is_dir() {
            return Some(Subject::Command(command));
        }
        let folder = folder_of(file).canonicalize().ok()?;
        let mut names = folder.iter().rev().map(|name| name.to_str().unwrap_or_default());
        let (name, kind) = (names.next()?.to_owned(), names.next()?);
        let is_meant = names.next() == Some("snapshots") || is_present(&file.with_extension("snap"));
        match kind {
            "passes" if is_meant => Some(Subject::Pass(name)),
            "rules" if is_meant => Some(Subject::Rule(name)),
            _ => None,
        }
    }
}

/// If snapshots are being updated and this one is missing or stale, gives its new text.
pub fn check(case: &Case, subject: &Subject, runner: &Runner) -> Result<Option<String>, Fault> {
    let (actual, path) = (portable(take(case, subject, runner)?, case), case.snapshot_file());
    let fault = match case.companion("snap") {
        None => format!("the snapshot `{}` is missing; `hakorune test --update` writes it", shown(&path)),
        Some(_) => match expectations::difference_from(&path, &actual)? {
            None => return Ok(None),
            Some(diff) => {
                format!("the snapshot differs; if the change is right, run `hakorune test --update`\n{diff}")
            }
        },
    };
    if runner.updates_snapshots { Ok(Some(actual)) } else { Err(fault) }
}

/// A message names a project's rule file by its absolute path, which would tie the snapshot to one checkout.
fn portable(text: String, case: &Case) -> String {
    let folder = folder_of(&case.file).canonicalize().unwrap_or_default();
    match folder.ancestors().enumerate().find(|(_, root)| root.join(PROJECT_FILE).is_file()) {
        Some((depth, root)) if root.parent().is_some() => {
            text.replace(&format!("{}/", root.display()), &"../".repeat(depth))
        }
        _ => text,
    }
}

fn take(case: &Case, subject: &Subject, runner: &Runner) -> Result<String, Fault> {
    let flags = flags(case)?;
    let show = |command: &str| {
        let words = format!("{command} --verify {flags}");
        let passes_arguments = (runner.check_command)(&case.command_line(&words)).map_err(|why| {
            format!("{}:1:1: these flags do not suit `{command}`: {why}", shown(&case.file))
        })?;
        runner.run(case, Invocation { words: &words, passes_arguments, has_rule_options: true })
    };
    match subject {
        Subject::Command(path) => {
            let shown = show(&command_in(path, case, runner)?)?;
            let is_plain = shown.ending == Ending::Exited(0) && shown.stderr.is_empty();
            Ok(if is_plain { shown.stdout } else { shown.to_string() })
        }
        Subject::Pass(pass) if case.is_mir() => stdout_of(show(&format!("opt --pass {pass} {DIFF}"))?),
        Subject::Pass(pass) => stdout_of(show(&format!("dump --after {pass} {DIFF}"))?),
        Subject::Rule(rule) => {
            let loops: Vec<Value> = serde_json::from_str(&stdout_of(show("loops --json")?)?)
                .map_err(|error| format!("cannot read the list of loops: {error}"))?;
            let rewrite = stdout_of(show(&format!("dump --after apply-loop-rules {DIFF}"))?)?;
            Ok(loops.iter().map(|decision| describe(decision, rule)).collect::<String>() + &rewrite)
        }
    }
}

/// A command line that would be refused is a fault, so that its refusal never becomes a snapshot.
fn command_in(path: &Path, case: &Case, runner: &Runner) -> Result<String, Fault> {
    let text = expectations::read(path)?;
    let words = Vec::from_iter(text.split_whitespace());
    let command = words.strip_prefix(&["hakorune"]).unwrap_or(&words).join(" ");
    let checked = match command.as_str() {
        "" => Err("it is empty; it should hold a command, such as `dump --stage steptree`".to_owned()),
        _ => (runner.check_command)(&case.command_line(&command)),
    };
    checked
        .map(|_| command)
        .map_err(|why| format!("{}:1:1: this `command` file is broken: {why}", shown(path)))
}

/// From a first line such as `// flags: --as-run`.
fn flags(case: &Case) -> Result<String, Fault> {
    let text = expectations::read(&case.file)?;
    let comment =
        text.lines().next().and_then(|line| line.strip_prefix(if case.is_mir() { ";" } else { "//" }));
    Ok(comment.and_then(|comment| comment.trim_start().strip_prefix("flags:")).unwrap_or_default().to_owned())
}

/// The options of `opt` that choose a MIR case's passes.
pub fn mir_passes(case: &Case) -> Result<String, Fault> {
    let command = match &case.snapshot {
        Some(Subject::Pass(pass)) => format!("--pass {pass}"),
        Some(Subject::Command(path)) => expectations::read(path)?,
        _ => String::new(),
    };
    let line = format!("{command} {}", flags(case)?).replace("--pass=", "--pass ");
    let words = Vec::from_iter(line.split_whitespace());
    Ok(words.windows(2).filter(|pair| pair[0] == "--pass").map(|pair| pair.join(" ") + " ").collect())
}

fn stdout_of(behaviour: Behaviour) -> Result<String, Fault> {
    match behaviour.ending {
        Ending::Exited(0) => Ok(behaviour.stdout),
        ending => Err(format!("cannot take the snapshot: {ending}\n{}", stderr_of(&behaviour))),
    }
}

fn describe(decision: &Value, rule: &str) -> String {
    let line =
        ["line", "pattern", "rule", "rewritten_by"].map(|key| format!("{key}: {}", decision[key])).join(", ");
    // A rule that only adds notes appears in none of those fields.
    let is_side_match = decision["also_matches"].as_array().is_some_and(|all| all.contains(&rule.into()));
    if is_side_match && !line.contains(&format!("{rule:?}")) {
        return format!("{line}, also: {rule:?}, notes: {}\n", decision["notes"]);
    }
    line + "\n"
}
