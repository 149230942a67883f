//! Child processes that do not outlive their parent.

use std::process::Command;

/// Gives the child a process group of its own, which can be killed as one. Ctrl-C then no longer reaches it, so it
/// is also made to die with the thread that starts it.
#[cfg(target_os = "linux")]
pub fn set_apart(command: &mut Command) {
    use std::os::unix::process::CommandExt;

    let parent = rustix::process::getpid();
    // SAFETY: the closure makes only system calls, as is required between `fork` and `exec`.
    unsafe { command.process_group(0).pre_exec(move || die_with(parent)) };
}

/// Elsewhere it stays in its parent's group, for Ctrl-C to reach it.
#[cfg(not(target_os = "linux"))]
pub fn set_apart(_: &mut Command) {}

/// For a child that has just been forked. Fails if the parent is gone already.
#[cfg(target_os = "linux")]
pub fn die_with(parent: rustix::process::Pid) -> std::io::Result<()> {
    use rustix::process::{Signal, getppid, set_parent_process_death_signal};

    set_parent_process_death_signal(Some(Signal::KILL))?;
    if getppid() == Some(parent) { Ok(()) } else { Err(rustix::io::Errno::SRCH.into()) }
}
