//! Runs the binary under test, with the code that `hakorune test` uses.
#![allow(dead_code, reason = "each harness uses a part")]

#[path = "../../src/tools/testing/configurations.rs"]
pub mod configurations;
#[path = "../../src/tools/testing/difference.rs"]
pub mod difference;
#[path = "../../src/tools/testing/process.rs"]
pub mod process;

use std::{
    path::Path,
    process::{Command, Stdio},
    time::Duration,
};

use self::process::{Ending, observe};

/// Only there to end a run that a miscompilation has made endless.
pub const TIME_LIMIT: Duration = Duration::from_secs(120);

/// The binary under test, with these arguments. `HAKORUNE` names another build of it.
pub fn hakorune(arguments: &str) -> Command {
    let mut command =
        Command::new(std::env::var_os("HAKORUNE").unwrap_or(env!("CARGO_BIN_EXE_hakorune").into()));
    command.args(arguments.split_whitespace()).env_remove("NYASH_JOINIR_DEBUG").stdin(Stdio::null());
    command
}

/// Has `hakorune test` check one case in every configuration. An error is its report.
pub fn test_case(file: &Path, options: &str) -> Result<(), String> {
    let mut command = hakorune(&format!("test --stress --timeout {} {options}", TIME_LIMIT.as_secs()));
    let tested = observe(command.arg(file), Duration::MAX).map_err(|error| error.to_string())?;
    if tested.ending == Ending::Exited(0) { Ok(()) } else { Err(tested.to_string()) }
}
