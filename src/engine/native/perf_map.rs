//! The file in which Linux's `perf` looks for the names of code that a process makes while it runs.

use std::{
    fs::{self, File},
    io::{self, Write},
    sync::OnceLock,
};

use crate::base::terminal::Visible;

static MAP: OnceLock<File> = OnceLock::new();

/// From now on, each piece of native code is listed.
pub fn start_perf_map() -> io::Result<()> {
    // `perf` looks nowhere else. Anyone can write there, so a file or link that is in the way is never opened.
    let path = format!("/tmp/perf-{}.map", std::process::id());
    _ = fs::remove_file(&path);
    let file = File::create_new(&path)
        .map_err(|error| io::Error::new(error.kind(), format!("cannot write `{path}`: {error}")))?;
    MAP.get_or_init(|| file);
    Ok(())
}

pub(super) fn add(name: &str, address: usize, size: usize) {
    if let Some(mut map) = MAP.get() {
        // A missing name is no reason to stop the program.
        _ = map.write_all(format!("{address:x} {size:x} {}\n", Visible(name)).as_bytes());
    }
}
