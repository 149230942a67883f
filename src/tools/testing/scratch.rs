//! The folder that holds every case's scratch folder. It is removed however the tests end.

use std::{io, process::ExitStatus, thread, time::Duration};

use tempfile::TempDir;

use crate::engine::profile::fork_and_wait;

/// The cases die a moment after the process that started them, and may write until then.
const REMOVAL_ATTEMPTS: u32 = 50;
const REMOVAL_PAUSE: Duration = Duration::from_millis(10);

/// Which of two processes this is.
pub enum Scratch {
    /// This process is to run the tests.
    Ready(TempDir),
    /// The other has run them, and the folder is gone.
    Removed(ExitStatus),
}

impl Scratch {
    /// A signal ends a process without dropping anything. So the process splits in two, and the parent cleans up.
    pub fn make() -> io::Result<Scratch> {
        let folder = TempDir::with_prefix("hakorune-test-")?;
        // Where it cannot split, only a signal leaves the folder behind.
        let Ok(Some(status)) = fork_and_wait() else { return Ok(Scratch::Ready(folder)) };
        for _ in 0..REMOVAL_ATTEMPTS {
            if !folder.path().exists() || std::fs::remove_dir_all(&folder).is_ok() {
                break;
            }
            thread::sleep(REMOVAL_PAUSE);
        }
        Ok(Scratch::Removed(status))
    }
}
