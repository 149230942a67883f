//! Programs among pipes, signals, odd input and few descriptors, on every engine.
#![cfg(target_os = "linux")]

mod children;
mod files;
mod pipes;
mod signals;

use std::{
    fs,
    io::{BufRead, BufReader, Read},
    path::PathBuf,
    process::{Child, Command, Output, Stdio},
    thread,
    time::{Duration, Instant},
};

use tempfile::TempDir;

const HAKORUNE: &str = env!("CARGO_BIN_EXE_hakorune");

/// A program in a folder of its own.
struct Program {
    folder: TempDir,
    engine: &'static str,
}

fn on_every_engine(source: &str) -> impl Iterator<Item = Program> {
    ["eval", "vm", "native", "built"].into_iter().map(move |engine| {
        println!("engine: {engine}");
        let program = Program { folder: tempfile::tempdir().unwrap(), engine };
        fs::write(program.path("main.hako"), source).unwrap();
        if engine == "built" {
            let mut build = Command::new(HAKORUNE);
            build.args(["build", "main.hako", "-o", "built"]).current_dir(&program.folder);
            assert!(build.status().unwrap().success());
        }
        program
    })
}

impl Program {
    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn file(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn command(&self) -> Command {
        self.after("")
    }

    /// Runs the shell's `setup` first. Signals that the test runner ignores are not ignored here, and a
    /// program that a failed test leaves spinning ends by itself.
    fn after(&self, setup: &str) -> Command {
        let start = match self.engine {
            "built" => "./built".into(),
            backend => format!("\"$0\" --backend {backend} main.hako"),
        };
        let script = format!("ulimit -t 60\n{setup}\nexec {start}");
        let mut command = Command::new("env");
        command.args(["--default-signal", "sh", "-c", &script, HAKORUNE]).current_dir(&self.folder);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }
}

/// The exit code, stdout and stderr.
fn summary(output: Output) -> (Option<i32>, String, String) {
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code(), text(output.stdout), text(output.stderr))
}

#[track_caller]
fn assert_prints(command: &mut Command, stdout: &str) {
    assert_eq!(summary(command.output().unwrap()), (Some(0), stdout.into(), String::new()));
}

/// The limit only turns a hang into a failure.
#[track_caller]
fn wait_until(mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(60), "it never happened");
        thread::sleep(Duration::from_millis(5));
    }
}

fn has_data(pipe: &impl std::os::fd::AsFd) -> bool {
    rustix::io::ioctl_fionread(pipe).unwrap() > 0
}

/// For a child that sends one line at a time.
fn next_line(child: &mut Child) -> String {
    let (stdout, mut line) = (child.stdout.as_mut().unwrap(), String::new());
    wait_until(|| has_data(stdout));
    BufReader::new(stdout).read_line(&mut line).unwrap();
    line
}

/// Waits until the process is blocked or has ended.
fn wait_until_idle(child: &Child) {
    let stat = || fs::read_to_string(format!("/proc/{}/stat", child.id())).unwrap();
    wait_until(|| stat().rsplit_once(") ").unwrap().1.starts_with(['S', 'Z']));
}

fn read_all(mut reader: impl Read) -> String {
    let mut text = String::new();
    reader.read_to_string(&mut text).unwrap();
    text
}

/// The number of lines, which must be whole and count up from 0 after `prefix`.
#[track_caller]
fn counted_lines(text: &str, prefix: &str) -> usize {
    let lines = text.split_inclusive('\n').enumerate();
    lines.map(|(number, line)| assert_eq!(line, format!("{prefix}{number}\n"))).count()
}
