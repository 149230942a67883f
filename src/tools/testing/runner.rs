//! Starts this binary on a case, with the settings of the whole test run.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::Duration,
};

use shlex::Shlex;

use super::{
    Case, Fault, cannot_read,
    difference::excerpt,
    expectations::{self, end_of_stdout, stderr_of},
    folder_of,
    process::{Behaviour, Ending, observe},
};
use crate::runtime;

/// A folder of rules gets as long as this many runs of a case.
const RUNS_PER_RULE_CHECK: u32 = 30;

/// Says whether a command line runs its program, or else what is wrong with it.
pub type CommandCheck = fn(&[OsString]) -> Result<bool, String>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Coverage {
    OneRun,
    AllEngines,
    Stress,
}

pub struct Runner {
    pub binary: PathBuf,
    /// Every run gets these first, so that its own options win.
    pub options: Vec<OsString>,
    /// The same, except for a run that is to have no rules.
    pub rule_options: Vec<OsString>,
    pub coverage: Coverage,
    pub updates_snapshots: bool,
    pub time_limit: Duration,
    /// Each run gets a new folder in this one.
    pub scratch: PathBuf,
    pub check_command: CommandCheck,
}

/// How one run of a case is made.
#[derive(Clone, Copy)]
pub struct Invocation<'a> {
    /// The command and its options, quoted as for a shell.
    pub words: &'a str,
    pub passes_arguments: bool,
    pub has_rule_options: bool,
}

impl Runner {
    /// Runs in the case's folder, so that no path gets into the output. A run that does not exit is a fault.
    pub(super) fn run(&self, case: &Case, invocation: Invocation) -> Result<Behaviour, Fault> {
        let mut command = self.command_in(folder_of(&case.file), invocation.has_rule_options);
        command.args(case.command_line(invocation.words));
        if let Some(path) = case.companion("args").filter(|_| invocation.passes_arguments) {
            command.arg("--").args(expectations::read(&path)?.lines());
        }
        if let Some(path) = case.companion("stdin") {
            command.stdin(expectations::open(&path)?);
        }
        let scratch = tempfile::tempdir_in(&self.scratch)
            .map_err(|error| format!("cannot make a scratch folder: {error}"))?;
        finish(command.env("SCRATCH", scratch.path()), self.time_limit)
    }

    /// Checks a folder of rules, beside the others that are in force for the case in `file`.
    pub fn check_rules(&self, rules: &Path, file: &Path) -> Result<(), Fault> {
        let rules = rules.canonicalize().map_err(|error| cannot_read(rules, error))?;
        let mut command = self.command_in(folder_of(file), true);
        command.args(["rules", "check", "--"]).arg(rules);
        let checked = finish(&mut command, self.time_limit.saturating_mul(RUNS_PER_RULE_CHECK))?;
        if checked.ending == Ending::Exited(0) {
            return Ok(());
        }
        let failures: String =
            checked.stdout.split_inclusive('\n').filter(|line| !line.starts_with("ok ")).collect();
        Err(excerpt(&failures) + &excerpt(&checked.stderr))
    }

    fn command_in(&self, folder: &Path, has_rule_options: bool) -> Command {
        let mut command = Command::new(&self.binary);
        command.args(&self.options).args(self.rule_options.iter().filter(|_| has_rule_options));
        command.current_dir(folder).env_remove("NYASH_JOINIR_DEBUG").stdin(Stdio::null());
        runtime::processes::set_apart(&mut command);
        command
    }
}

fn finish(command: &mut Command, limit: Duration) -> Result<Behaviour, Fault> {
    let behaviour = observe(command, limit).map_err(|error| format!("cannot run it: {error}"))?;
    match behaviour.ending {
        Ending::Exited(_) => Ok(behaviour),
        ending @ Ending::TimedOut(_) => {
            let stdout = end_of_stdout(&behaviour);
            Err(format!("{ending}; `--timeout` sets the limit\n{stdout}{}", stderr_of(&behaviour)))
        }
        ending => Err(format!("{ending}\n{}", stderr_of(&behaviour))),
    }
}

impl Case {
    /// The words, and then the case's file as it is named in its own folder.
    pub(super) fn command_line(&self, words: &str) -> Vec<OsString> {
        let name = Path::new(self.file.file_name().unwrap_or_default());
        let looks_like_option = name.as_os_str().as_encoded_bytes().starts_with(b"-");
        let file = if looks_like_option { Path::new(".").join(name) } else { name.to_owned() };
        Shlex::new(words).map(OsString::from).chain([file.into()]).collect()
    }
}
