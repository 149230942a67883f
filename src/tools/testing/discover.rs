//! Finds the cases in files and folders.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::{Case, Fault, cannot_read, expectations, folder_of, is_present, shown, snapshot::Subject};
use crate::base::file_system::FileSystem;

/// Where both are there, the first owns the files beside them.
const SOURCES: [&str; 2] = ["hako", "mir"];
/// A file that promises something, and so must not be left without a case.
const RESULTS: [&str; 4] = ["snap", "stdout", "exit", "stderr"];

#[derive(Default)]
pub struct Found {
    pub cases: Vec<Case>,
    /// What fails without being run, such as an orphaned snapshot or a folder that cannot be read.
    pub faults: Vec<(PathBuf, Fault)>,
    /// The source files that have no expectations, outside `lib` folders.
    pub others: FxHashSet<PathBuf>,
    /// Paths may overlap.
    seen: FxHashSet<PathBuf>,
    /// The cases and faults met, even for a second time.
    met: usize,
}

impl Found {
    pub fn add(&mut self, path: &Path) {
        let met_before = self.met;
        match path.metadata() {
            Err(error) => self.fail(path, cannot_read(path, error)),
            Ok(metadata) if metadata.is_dir() => self.add_folder(path, false),
            Ok(_) if has_extension(path, &RESULTS) || has_extension(path, &expectations::EXTENSIONS) => {
                self.add_file(&owner_of(path).unwrap_or(path.to_owned()), false)
            }
            Ok(_) => self.add_file(path, false),
        }
        // A test of nothing would pass, and hide a wrong path.
        if self.met == met_before {
            let help =
                "a case is NAME.hako with NAME.stdout beside it, or with a `command` file in its folder";
            self.fail(path, format!("found no case in `{}`: {help}", shown(path)));
        }
    }

    /// Links to folders are not followed, so there are no cycles.
    fn add_folder(&mut self, folder: &Path, is_library: bool) {
        let paths = match FileSystem::default().list(folder) {
            Ok(paths) => paths,
            Err(error) => return self.fail(folder, cannot_read(folder, error)),
        };
        let is_hidden =
            |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        for path in paths.iter().filter(|path| !is_hidden(path)) {
            match path.symlink_metadata() {
                Err(error) => self.fail(path, cannot_read(path, error)),
                Ok(metadata) if metadata.is_dir() => {
                    self.add_folder(path, is_library || path.ends_with("lib"))
                }
                Ok(_) if path.is_dir() => {}
                Ok(_) => self.add_file(path, is_library),
            }
        }
    }

    fn add_file(&mut self, file: &Path, is_library: bool) {
        let is_source = has_extension(file, &SOURCES);
        if !is_source && !has_extension(file, &RESULTS) {
            return;
        }
        match owner_of(file) {
            None if is_library => {}
            None => self.fail(file, "it is orphaned: there is no .hako or .mir file of that name".to_owned()),
            Some(owner) if owner == file => self.add_source(file, is_library),
            Some(_) if is_source => _ = self.others.insert(file.to_owned()),
            Some(_) => {}
        }
    }

    fn add_source(&mut self, file: &Path, is_library: bool) {
        let case = Case { file: file.to_owned(), snapshot: Subject::of(file) };
        if let Some(orphan) = case.companion("snap").filter(|_| case.snapshot.is_none()) {
            self.fail(&orphan, "it is orphaned: its folder has no `command` file".to_owned());
        }
        if case.snapshot.is_some() || case.has_expectations() {
            if self.is_new(file) {
                self.cases.push(case);
            }
        } else if !is_library {
            self.others.insert(case.file);
        }
    }

    fn fail(&mut self, path: &Path, fault: Fault) {
        if self.is_new(path) {
            self.faults.push((path.to_owned(), fault));
        }
    }

    fn is_new(&mut self, path: &Path) -> bool {
        self.met += 1;
        let real = folder_of(path).canonicalize().ok().zip(path.file_name());
        self.seen.insert(real.map_or(path.to_owned(), |(folder, name)| folder.join(name)))
    }
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|&extension| found == extension))
}

fn owner_of(file: &Path) -> Option<PathBuf> {
    SOURCES.iter().map(|extension| file.with_extension(extension)).find(|source| is_present(source))
}
