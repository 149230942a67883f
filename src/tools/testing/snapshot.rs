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

pub struct Snapshot {
    pub text: String,
    /// Of the command. A failure may be what the case is for, or a mistake in its options.
    pub failure: Option<Ending>,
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

/// If snapshots are being updated and this one is missing or stale, gives the new one.
pub fn check(case: &Case, subject: &Subject, runner: &Runner) -> Result<Option<Snapshot>, Fault> {
    let Snapshot { text, failure } = take(case, subject, runner)?;
    let (text, path) = (portable(text, case), case.snapshot_file());
    let fault = match case.companion("snap") {
        None => format!("the snapshot `{}` is missing; `--update` writes it", shown(&path)),
        Some(_) => match expectations::difference_from(&path, &text)? {
            None => return Ok(None),
            Some(diff) => {
                format!("the snapshot differs; if the change is right, `--update` records it\n{diff}")
            }
        },
    };
    if runner.updates_snapshots { Ok(Some(Snapshot { text, failure })) } else { Err(fault) }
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

fn take(case: &Case, subject: &Subject, runner: &Runner) -> Result<Snapshot, Fault> {
    let flags = line_of(&flags(case)?);
    let show = |command: &str| {
        let words = format!("{command} --verify {flags}");
        let passes_arguments = (runner.check_command)(&case.command_line(&words)).map_err(|why| {
            format!("{}:1:1: these flags do not suit `{command}`: {why}", shown(&case.file))
        })?;
        runner.run(case, Invocation { words: &words, passes_arguments, has_rule_options: true })
    };
    let text = match subject {
        Subject::Command(path) => {
            let shown = show(&command_in(path, case, runner)?)?;
            let failure = Some(shown.ending).filter(|&ending| ending != Ending::Exited(0));
            let is_plain = failure.is_none() && shown.stderr.is_empty();
            return Ok(Snapshot { text: if is_plain { shown.stdout } else { shown.to_string() }, failure });
        }
        Subject::Pass(pass) => {
            let command = if case.is_mir() { ["opt", "--pass", pass] } else { ["dump", "--after", pass] };
            stdout_of(show(&format!("{} {DIFF}", line_of(&command)))?)?
        }
        Subject::Rule(rule) => {
            let loops: Vec<Value> = serde_json::from_str(&stdout_of(show("loops --json")?)?)
                .map_err(|error| format!("cannot read the list of loops: {error}"))?;
            let rewrite = stdout_of(show(&format!("dump --after apply-loop-rules {DIFF}"))?)?;
            loops.iter().map(|decision| describe(decision, rule)).collect::<String>() + &rewrite
        }
    };
    Ok(Snapshot { text, failure: None })
}

/// A command line that would be refused is a fault, so that its refusal never becomes a snapshot.
fn command_in(path: &Path, case: &Case, runner: &Runner) -> Result<String, Fault> {
    let words = words_in(&expectations::read(path)?, path)?;
    let command = line_of(words.strip_prefix(&["hakorune".to_owned()]).unwrap_or(&words));
    let checked = match command.as_str() {
        "" => Err("it is empty; it should hold a command, such as `dump --stage steptree`".to_owned()),
        _ => (runner.check_command)(&case.command_line(&command)),
    };
    checked
        .map(|_| command)
        .map_err(|why| format!("{}:1:1: this `command` file is broken: {why}", shown(path)))
}

/// From a first line such as `// flags: --as-run`.
fn flags(case: &Case) -> Result<Vec<String>, Fault> {
    let text = expectations::read(&case.file)?;
    let comment =
        text.lines().next().and_then(|line| line.strip_prefix(if case.is_mir() { ";" } else { "//" }));
    let flags = comment.and_then(|comment| comment.trim_start().strip_prefix("flags:"));
    words_in(flags.unwrap_or_default(), &case.file)
}

/// Splits the text at the start of a file as a shell would, but expands nothing.
fn words_in(text: &str, file: &Path) -> Result<Vec<String>, Fault> {
    // `shlex` would make an empty word of a `\` that continues a line.
    shlex::split(&text.replace("\\\n", "")).ok_or_else(|| {
        format!("{}:1:1: the command line has a quote that is never closed, or ends in `\\`", shown(file))
    })
}

fn line_of(words: &[impl AsRef<str>]) -> String {
    let quoter = shlex::Quoter::new().allow_nul(true);
    quoter.join(words.iter().map(AsRef::as_ref)).expect("only NUL could be refused")
}

/// The options of `opt` that choose a MIR case's passes.
pub fn mir_passes(case: &Case) -> Result<String, Fault> {
    let command = match &case.snapshot {
        Some(Subject::Pass(pass)) => vec!["--pass".to_owned(), pass.clone()],
        Some(Subject::Command(path)) => words_in(&expectations::read(path)?, path)?,
        _ => Vec::new(),
    };
    let words = [command, flags(case)?].concat();
    let words = Vec::from_iter(words.iter().flat_map(|word| word.splitn(2, '=')));
    Ok(words.windows(2).filter(|pair| pair[0] == "--pass").map(|pair| line_of(pair) + " ").collect())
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
