//! `hakorune test [PATH…]`

use std::{
    ffi::OsString,
    io,
    num::NonZeroUsize,
    path::{Path, PathBuf},
    process::ExitCode,
    time::Duration,
};

use clap::{Args, CommandFactory, Parser, ValueHint, parser::ValueSource};
use rustc_hash::FxHashSet;

use super::{
    Cli, Command, Outcome, Session,
    output::{self, Output},
    print,
};
use crate::{
    base::{diagnostic::Diagnostic, source::Span, terminal::Visible},
    engine::profile::end_like,
    front::modules::project_rules::project_file_of,
    ir::declarations::OrderedMap,
    tools::testing::{
        Case, Coverage, Progress, Runner, Scratch, Snapshot, Tally, Verdict, discover::Found, in_parallel,
    },
};

#[derive(Args)]
pub struct Test {
    /// Cases, and folders to search for them
    #[arg(value_name = "PATH", default_value = "testdata")]
    paths: Vec<PathBuf>,
    /// Take only the cases whose path contains this text
    #[arg(short, long, value_name = "TEXT")]
    filter: Option<String>,
    /// Write the snapshots that are missing or differ; expected output is never written
    #[arg(long)]
    update: bool,
    /// Run each program on every back end, with and without rules
    #[arg(long)]
    all_engines: bool,
    /// As --all-engines, but also with the verifiers, -O0, --tier-stress and --gc-stress
    #[arg(long)]
    stress: bool,
    /// How long each run of a case may take
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    timeout: Duration,
    /// How many cases run at once [default: the number of processors]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let limit = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    limit.filter(|limit| !limit.is_zero()).ok_or("expected a positive number of seconds")
}

impl Test {
    pub fn run(self, session: &mut Session) -> Outcome {
        let cannot_start = |error| Diagnostic::error(Span::NONE, format!("cannot start the tests: {error}"));
        // The cases are compiled in other processes.
        session.compiler.timings = None;
        match Scratch::make().map_err(cannot_start)? {
            Scratch::Ready(folder) => {
                self.run_all(&self.runner(folder.path()).map_err(cannot_start)?, session)
            }
            Scratch::Removed(status) => {
                Progress::new().clear();
                Ok(end_like(status))
            }
        }
    }

    fn run_all(&self, runner: &Runner, session: &mut Session) -> Outcome {
        let mut found = self.find()?;
        let rule_folders = users_rules(&mut found, session);
        let (mut tally, progress) = (Tally::default(), Progress::new());
        (tally.others, tally.rule_folders) = (found.others.len(), rule_folders.len());
        for (path, fault) in found.faults {
            print(&tally.failure(&path, &[fault]))?;
        }

        // The rules go first, so that the cases find their verdicts remembered.
        let threads = self.jobs.or(std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
        progress.show("checking the rules");
        let check_rules = |it: &RuleFolder| runner.check_rules(&it.path, &it.case);
        in_parallel(&rule_folders, threads, check_rules, |_, results| {
            let mut failures = results.into_iter().filter_map(|(rules, result)| Some((rules, result.err()?)));
            failures.try_for_each(|(rules, fault)| {
                progress.clear();
                print(&tally.failure(&rules.path, &[fault]))
            })
        })?;

        let total = found.cases.len();
        progress.show(&format!("0/{total} cases"));
        in_parallel(
            &found.cases,
            threads,
            |case| case.check(runner),
            |finished, verdicts| {
                progress.clear();
                verdicts
                    .into_iter()
                    .try_for_each(|(case, verdict)| conclude(case, verdict, &mut tally, session))?;
                progress.show(&format!("{finished}/{total} cases, {} failed", tally.failed));
                Outcome::Ok(())
            },
        )?;
        progress.clear();
        print(&tally.summary())?;
        Ok(if tally.failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    fn find(&self) -> Result<Found, Diagnostic> {
        let mut found = Found::default();
        self.paths.iter().for_each(|path| found.add(path));
        let Some(filter) = &self.filter else { return Ok(found) };
        let is_wanted = |path: &Path| path.to_string_lossy().contains(filter);
        found.cases.retain(|case| is_wanted(&case.file));
        found.others.retain(|file| is_wanted(file));
        // What could not be searched may hold a case that is wanted.
        found.faults.retain(|(path, _)| is_wanted(path) || !path.is_file());
        if found.cases.is_empty() && found.faults.is_empty() {
            return Err(Diagnostic::error(
                Span::NONE,
                format!("no case matches the filter `{}`", Visible(filter)),
            ));
        }
        Ok(found)
    }

    fn runner(&self, scratch: &Path) -> io::Result<Runner> {
        let coverage = match self {
            Test { stress: true, .. } => Coverage::Stress,
            Test { all_engines: true, .. } => Coverage::AllEngines,
            _ => Coverage::OneRun,
        };
        Ok(Runner {
            binary: std::env::current_exe()?,
            options: [given_options("Running")?, given_options("Passes")?].concat(),
            rule_options: given_options("Loop rules")?,
            coverage,
            updates_snapshots: self.update,
            time_limit: self.timeout,
            scratch: scratch.to_owned(),
            check_command,
        })
    }
}

/// This process's options under a heading of the help, for a process in another folder.
fn given_options(heading: &str) -> io::Result<Vec<OsString>> {
    let (command, mut words) = (Cli::command(), Vec::new());
    let matches = command.clone().get_matches();
    for option in command.get_arguments().filter(|option| option.get_help_heading() == Some(heading)) {
        let id = option.get_id().as_str();
        let name = option
            .get_long()
            .map(|long| format!("--{long}"))
            .or(option.get_short().map(|it| format!("-{it}")));
        let Some(name) = name.filter(|_| matches.value_source(id) == Some(ValueSource::CommandLine)) else {
            continue;
        };
        for value in matches.get_raw(id).into_iter().flatten() {
            words.push(name.clone().into());
            match option.get_value_hint() {
                _ if !option.get_action().takes_values() => {}
                ValueHint::AnyPath => words.push(std::path::absolute(value)?.into()),
                _ => words.push(value.to_owned()),
            }
        }
    }
    Ok(words)
}

fn check_command(words: &[OsString]) -> Result<bool, String> {
    let first_line = |error: clap::Error| match error.use_stderr() {
        true => error.to_string().lines().next().unwrap_or_default().trim_start_matches("error: ").to_owned(),
        false => "it only asks for help or the version".to_owned(),
    };
    let program = OsString::from("hakorune");
    let Cli { command, .. } = Cli::try_parse_from([&program].into_iter().chain(words)).map_err(|error| {
        let first = words[0].to_string_lossy();
        let is_known = first.starts_with('-') || Cli::command().find_subcommand(&*first).is_some();
        if is_known { first_line(error) } else { format!("`{first}` is not a command of hakorune") }
    })?;
    match command {
        Some(Command::Test(_)) => Err("`test` would run itself without end".to_owned()),
        command => Ok(matches!(command, None | Some(Command::Run(_) | Command::Profile(_)))),
    }
}

struct RuleFolder {
    path: PathBuf,
    /// A case for which these rules are in force.
    case: PathBuf,
}

/// The folders from which the cases get rules, by their projects or `--rules`. Rules that do not load are a fault.
fn users_rules(found: &mut Found, session: &mut Session) -> Vec<RuleFolder> {
    let (mut projects, mut folders) = (FxHashSet::default(), OrderedMap::default());
    for Case { file, .. } in &found.cases {
        let project = project_file_of(Some(file), &session.compiler.sources);
        if !projects.insert(project.clone()) {
            continue;
        }
        let loaded = session.selection(Some(file)).and_then(|it| Ok((session.load_rules(&it)?, it)));
        let (set, selection) = match loaded {
            Ok(loaded) => loaded,
            Err(failure) => {
                let path = project.unwrap_or("--rules".into());
                found.faults.push((path, failure.text(&session.compiler.sources)));
                continue;
            }
        };
        for path in selection.project.into_iter().map(|(path, _)| path).chain(selection.directories) {
            if set.rules().iter().any(|rule| rule.is_from(&path)) {
                folders.entry(path.clone()).or_insert(RuleFolder { path, case: file.clone() });
            }
        }
    }
    folders.into_values().collect()
}

/// Writes the case's new snapshot, if it has one, and counts and reports the case.
fn conclude(case: &Case, mut verdict: Verdict, tally: &mut Tally, session: &Session) -> Outcome<()> {
    let path = case.snapshot_file();
    match verdict.new_snapshot {
        None => {}
        // It could lead to expected output, or out of the folder.
        Some(_) if path.is_symlink() => {
            verdict.faults.push("the snapshot is a link, so it is not written".into())
        }
        Some(Snapshot { text, failure }) => {
            match output::write(&path, text.as_bytes(), Output::Document, &session.compiler.sources) {
                Ok(()) => {
                    tally.updated += 1;
                    let remark = failure.map(|ending| format!(", which records a failure: {ending}"));
                    print(&format!("updated {}{}\n", Visible(path.display()), remark.unwrap_or_default()))?;
                }
                Err(failure) => verdict.faults.push(failure.text(&session.compiler.sources)),
            }
        }
    }
    if verdict.faults.is_empty() {
        tally.passed += 1;
        return Ok(());
    }
    print(&tally.failure(&case.file, &verdict.faults))
}
