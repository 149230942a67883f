//! Tests that drive the binary as a user does.

mod arguments;
mod awkward_files;
mod commands;
mod diagnostics;
mod doc;
mod dot;
#[cfg(unix)]
mod fmt;
mod habits;
#[cfg(unix)]
mod inline_programs;
mod large_programs;
mod mir_text;
mod modules;
#[cfg(target_os = "linux")]
mod output_files;
mod pipelines;
#[cfg(target_os = "linux")]
mod profile;
mod project_rules;
mod readme;
mod rule_check;
mod rule_drafts;
mod rule_reach;
mod rules;
#[cfg(target_os = "linux")]
mod small_address_space;
mod standalone;
#[cfg(unix)]
mod terminal;
mod test_command;
#[cfg(target_os = "linux")]
mod tutorial;
mod views;
mod warnings;

use std::process::{Command, Stdio};

/// Keeps the verdicts on rules out of the user's own cache folder.
const CACHE: &str = env!("CARGO_TARGET_TMPDIR");

/// A temporary working directory for the binary.
struct Sandbox(tempfile::TempDir);

#[derive(Debug)]
struct Finished {
    code: i32,
    stdout: String,
    stderr: String,
}

impl Sandbox {
    fn with(files: &[(&str, &str)]) -> Sandbox {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = folder.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        Sandbox(folder)
    }

    /// `arguments` are split at spaces.
    fn command(&self, arguments: &str) -> Command {
        self.prepared(Command::new(env!("CARGO_BIN_EXE_hakorune")), arguments)
    }

    /// For a test that sends SIGINT, which is ignored if a shell runs the tests in the background.
    #[cfg(target_os = "linux")]
    fn interruptible(&self, arguments: &str) -> Command {
        let mut command = Command::new("env");
        command.args(["--default-signal", env!("CARGO_BIN_EXE_hakorune")]);
        self.prepared(command, arguments)
    }

    fn prepared(&self, mut command: Command, arguments: &str) -> Command {
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command.env("XDG_CACHE_HOME", CACHE).env_remove("NYASH_JOINIR_DEBUG").stdin(Stdio::null());
        command
    }

    fn run(&self, arguments: &str) -> Finished {
        Finished::of(&mut self.command(arguments))
    }

    /// Runs a shell script, in which `$HAKORUNE` is the binary.
    fn shell(&self, script: &str) -> Finished {
        let mut command = Command::new("sh");
        command
            .args(["-c", script])
            .env("HAKORUNE", env!("CARGO_BIN_EXE_hakorune"))
            .env("XDG_CACHE_HOME", CACHE);
        Finished::of(command.current_dir(self.0.path()).stdin(Stdio::null()))
    }

    fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&std::fs::read(self.0.path().join(name)).unwrap()).into_owned()
    }
}

impl Finished {
    fn of(command: &mut Command) -> Finished {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Finished {
            code: output.status.code().unwrap_or_else(|| panic!("a signal: {stderr}")),
            stdout,
            stderr,
        }
    }

    /// The stdout of a run that exits with 0 and says nothing on stderr.
    #[track_caller]
    fn success(self) -> String {
        assert_eq!((self.code, self.stderr.as_str()), (0, ""));
        self.stdout
    }

    #[track_caller]
    fn fails_with(&self, code: i32, messages: &[&str]) {
        assert_eq!((self.code, self.stdout.as_str()), (code, ""), "{}", self.stderr);
        assert_has(&self.stderr, messages);
    }
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

const BACKENDS: [&str; 4] = ["auto", "vm", "native", "eval"];

/// Prints its arguments and 6, and exits with 6.
const SUM: (&str, &str) = (
    "sum.hako",
    "static box Main {
  main(args) {
    local i = 0
    local sum = 0
    loop(i < 4) { sum = sum + i  i = i + 1 }
    print(args + \" \" + sum)
    return sum
  }
}",
);
