//! Remembers which rules have been checked, in the user's cache folder. Whatever goes wrong here costs only time.

use std::{
    env, fs,
    hash::{DefaultHasher, Hash, Hasher},
    io::{self, Write},
    path::PathBuf,
};

use serde::{Deserialize, Serialize};

use super::soundness::{self, FULL_EFFORT, Fault};
use crate::{middle::rules::Rule, pipeline::CanonicalPasses};

#[derive(Serialize, Deserialize)]
struct Record {
    /// In full, since the file's name is only a hash of it.
    key: String,
    verdict: Result<(), Fault>,
}

/// The file for one rule's verdict.
pub struct Entry {
    key: String,
    path: PathBuf,
}

/// The remembered verdict, or else that of a full check.
pub fn verdict(rule: &Rule, passes: &CanonicalPasses) -> Result<(), Fault> {
    let entry = Entry::of(rule, passes);
    entry.as_ref().and_then(Entry::read).unwrap_or_else(|| {
        let verdict = soundness::check(rule, passes, FULL_EFFORT).map(drop);
        entry.inspect(|entry| entry.remember(verdict.clone()));
        verdict
    })
}

impl Entry {
    /// `None` if there is no cache folder, or the compiler cannot tell which build it is.
    pub fn of(rule: &Rule, passes: &CanonicalPasses) -> Option<Entry> {
        let binary = env::current_exe().and_then(fs::metadata).ok()?;
        let build = (env!("CARGO_PKG_VERSION"), binary.len(), binary.modified().ok()?);
        let key = format!("{build:?} {:?} {}", Vec::from_iter(passes.names()), rule.content());
        let mut hasher = DefaultHasher::new();
        key.hash(&mut hasher);
        let folder = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
        let folder = folder.or_else(|| Some(env::home_dir()?.join(".cache")))?;
        Some(Entry { key, path: folder.join(format!("hakorune/verdicts/{:016x}.json", hasher.finish())) })
    }

    fn read(&self) -> Option<Result<(), Fault>> {
        let Record { key, verdict } = serde_json::from_slice(&fs::read(&self.path).ok()?).ok()?;
        (key == self.key).then_some(verdict)
    }

    pub fn remember(&self, verdict: Result<(), Fault>) {
        _ = self.write(&Record { key: self.key.clone(), verdict });
    }

    /// Another process sees either the old file or the whole new one.
    fn write(&self, record: &Record) -> io::Result<()> {
        let folder = self.path.parent().expect("the path has the cache folder in it");
        fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(&serde_json::to_vec(record)?)?;
        Ok(file.persist(&self.path).map(drop)?)
    }
}
