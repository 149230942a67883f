//! Finds and checks the cases of `hakorune test`. Each run is a process of its own, so a case fails alone.

mod configurations;
mod difference;
pub mod discover;
mod expectations;
mod pool;
mod process;
mod program;
mod runner;
mod scratch;
mod snapshot;
mod tally;

use std::path::{Path, PathBuf};

pub use self::{
    pool::in_parallel,
    runner::{Coverage, Runner},
    scratch::Scratch,
    snapshot::Snapshot,
    tally::{Progress, Tally},
};
use crate::base::terminal::Visible;

/// Why something failed, in lines for the user.
type Fault = String;

pub struct Case {
    /// A `.hako` or `.mir` file.
    pub file: PathBuf,
    snapshot: Option<snapshot::Subject>,
}

#[derive(Default)]
pub struct Verdict {
    pub faults: Vec<Fault>,
    /// If snapshots are being updated: what the case's should now hold, unless it does.
    pub new_snapshot: Option<Snapshot>,
}

impl Case {
    pub fn check(&self, runner: &Runner) -> Verdict {
        let mut verdict = Verdict::default();
        if let Some(subject) = &self.snapshot {
            match snapshot::check(self, subject, runner) {
                Ok(new_snapshot) => verdict.new_snapshot = new_snapshot,
                Err(fault) => verdict.faults.push(fault),
            }
        }
        if self.has_expectations() {
            verdict.faults.extend(program::check(self, runner).err());
        }
        verdict
    }

    pub fn snapshot_file(&self) -> PathBuf {
        self.file.with_extension("snap")
    }

    /// The file with this extension beside the case. A broken link counts, so that it fails the case.
    fn companion(&self, extension: &str) -> Option<PathBuf> {
        Some(self.file.with_extension(extension)).filter(|path| is_present(path))
    }

    fn has_expectations(&self) -> bool {
        expectations::EXTENSIONS.iter().any(|extension| self.companion(extension).is_some())
    }

    fn is_mir(&self) -> bool {
        self.file.extension().is_some_and(|extension| extension == "mir")
    }
}

impl From<Result<(), Fault>> for Verdict {
    fn from(result: Result<(), Fault>) -> Verdict {
        Verdict { faults: Vec::from_iter(result.err()), new_snapshot: None }
    }
}

fn is_present(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}

fn shown(path: &Path) -> Visible<std::path::Display<'_>> {
    Visible(path.display())
}

fn cannot_read(path: &Path, error: impl std::fmt::Display) -> Fault {
    format!("cannot read `{}`: {error}", shown(path))
}
