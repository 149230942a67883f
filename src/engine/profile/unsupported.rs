//! Takes the place of `system.rs` outside Linux.

use std::{
    io,
    process::{ExitCode, ExitStatus},
    sync::atomic::AtomicU64,
};

fn unsupported<T>() -> io::Result<T> {
    Err(io::Error::other("profiling needs Linux"))
}

pub fn shared_counters(_: usize) -> io::Result<&'static [AtomicU64]> {
    unsupported()
}

pub fn fork_and_wait() -> io::Result<Option<ExitStatus>> {
    unsupported()
}

pub fn start_sampling() -> io::Result<()> {
    unsupported()
}

pub fn end_like(_: ExitStatus) -> ExitCode {
    ExitCode::FAILURE
}
