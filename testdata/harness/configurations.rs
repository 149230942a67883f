//! The ways of running a program that must all agree, and the running of one.

use std::{
    fmt,
    io::{self, Read, Seek},
    process::{Command, Stdio},
    sync::mpsc,
    thread,
    time::Duration,
};

/// The evaluator, which runs the StepTree before any rewrite.
pub const REFERENCE: &str = "--backend eval";

pub const CONFIGURATIONS: &[&str] = &[
    "--backend vm --verify --strict",
    "--backend native",
    "",
    "--tier-stress",
    "--backend vm --verify -O0",
    "--backend vm --verify --no-rules",
    "--backend native -O0 --no-rules",
    "--backend vm --gc-stress",
    "--backend native --gc-stress",
    "--tier-stress --gc-stress",
];

/// Only there to end a run that a miscompilation has made endless.
const TIME_LIMIT: Duration = Duration::from_secs(120);
const OUTPUT_LIMIT: u64 = 64 << 20;

/// All that a user can see of a run.
#[derive(PartialEq, Eq)]
pub struct Behaviour {
    pub stdout: String,
    pub stderr: String,
    /// `None` after a signal.
    pub exit_code: Option<i32>,
}

impl fmt::Display for Behaviour {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let end = self.exit_code.map_or("ended by a signal".into(), |code| format!("exit code {code}"));
        writeln!(f, "{}-- stderr\n{}-- {end}", self.stdout, self.stderr)
    }
}

/// The binary under test, with a configuration's options. `HAKORUNE` names another build of it.
pub fn hakorune(configuration: &str) -> Command {
    let mut command =
        Command::new(std::env::var_os("HAKORUNE").unwrap_or(env!("CARGO_BIN_EXE_hakorune").into()));
    command.args(configuration.split_whitespace()).env_remove("NYASH_JOINIR_DEBUG").stdin(Stdio::null());
    command
}

pub fn observe(command: &mut Command) -> io::Result<Behaviour> {
    observe_within(TIME_LIMIT, command)
}

pub fn observe_within(limit: Duration, command: &mut Command) -> io::Result<Behaviour> {
    let mut stderr_file = tempfile::tempfile()?;
    let mut child = command.stdout(Stdio::piped()).stderr(stderr_file.try_clone()?).spawn()?;
    let pipe = child.stdout.take().expect("stdout is piped");
    let (finished, watchdog) = mpsc::channel();
    let waiter = thread::spawn(move || {
        if watchdog.recv_timeout(limit).is_err() {
            child.kill()?;
        }
        child.wait()
    });
    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    pipe.take(OUTPUT_LIMIT).read_to_end(&mut stdout)?;
    // The watchdog is gone if it had to end the run.
    finished.send(()).ok();
    let status = waiter.join().expect("waiting does not panic")?;
    stderr_file.rewind()?;
    stderr_file.read_to_end(&mut stderr)?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Ok(Behaviour { stdout: text(&stdout), stderr: text(&stderr), exit_code: status.code() })
}

pub fn diff(expected_name: &str, expected: &str, actual_name: &str, actual: &str) -> String {
    let diff = similar::TextDiff::from_lines(expected, actual);
    diff.unified_diff()
        .header(expected_name, actual_name)
        .to_string()
        .lines()
        .take(60)
        .collect::<Vec<_>>()
        .join("\n")
}

/// How a configuration's run differs from the reference's, if it does.
pub fn disagreement(reference: &Behaviour, configuration: &str, actual: &Behaviour) -> Option<String> {
    let name = format!("hakorune {configuration}");
    (actual != reference).then(|| diff(REFERENCE, &reference.to_string(), &name, &actual.to_string()))
}
