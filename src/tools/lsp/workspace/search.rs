//! Finds the source files that are not open, and the programs that a file is part of.

use std::{
    collections::{BTreeMap, BTreeSet, btree_map::Entry},
    path::{Path, PathBuf},
};

use super::{Loading, Workspace};
use crate::{base::file_system::buffer_key, front::modules::PROJECT_FILE};

/// Folders that tools fill.
const GENERATED: [&str; 2] = ["target", "node_modules"];

/// What an open buffer holds, going by its name.
#[derive(PartialEq)]
pub enum Language {
    Program,
    Ron,
    Toml,
}

impl Language {
    pub fn of(path: &Path) -> Language {
        match path.extension().and_then(|extension| extension.to_str()) {
            Some("ron") => Language::Ron,
            Some("toml") => Language::Toml,
            _ => Language::Program,
        }
    }
}

/// The real paths of the programs that are open or lie in the editor's folders. For an open file that lies in none,
/// its project counts too, or else its own folder.
pub fn source_files(workspace: &Workspace) -> BTreeSet<PathBuf> {
    let mut folders = BTreeSet::from_iter(workspace.client.folders.iter().map(|folder| buffer_key(folder)));
    let mut found = BTreeSet::new();
    for open in workspace.files.open_paths().filter(|path| Language::of(path) == Language::Program) {
        found.insert(open.clone());
        match open.ancestors().find(|folder| folder.join(PROJECT_FILE).is_file()) {
            Some(project) => _ = folders.insert(project.to_owned()),
            None if folders.iter().any(|folder| open.starts_with(folder)) || !open.exists() => {}
            None => _ = open.parent().map(|folder| list(folder, &mut found)),
        }
    }
    let is_outermost = |folder: &&PathBuf| !folder.ancestors().skip(1).any(|outer| folders.contains(outer));
    let mut pending = Vec::from_iter(folders.iter().filter(is_outermost).cloned());
    while let Some(folder) = pending.pop() {
        pending.extend(list(&folder, &mut found));
    }
    found
}

/// Adds a folder's own source files, and gives the folders in it. Links to folders are not followed.
fn list(folder: &Path, found: &mut BTreeSet<PathBuf>) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let (path, name) = (entry.path(), entry.file_name());
        if name.as_encoded_bytes().starts_with(b".") {
            continue;
        }
        match entry.file_type() {
            Ok(kind) if kind.is_dir() => {
                folders.extend(GENERATED.iter().all(|it| name != *it).then_some(path))
            }
            _ if path.extension().is_none_or(|extension| extension != "hako") => {}
            Ok(kind) if kind.is_file() => _ = found.insert(path),
            _ => found.extend(path.canonicalize().ok().filter(|target| target.is_file())),
        }
    }
    folders
}

/// Which file imports which.
pub struct Imports {
    imports: BTreeMap<PathBuf, Vec<PathBuf>>,
    importers: BTreeMap<PathBuf, Vec<PathBuf>>,
}

impl Imports {
    /// Of the source files, and all that they import.
    pub fn of(workspace: &mut Workspace) -> Imports {
        let (mut imports, mut importers) = (BTreeMap::new(), BTreeMap::<_, Vec<_>>::new());
        let mut pending = Vec::from_iter(source_files(workspace));
        while let Some(file) = pending.pop() {
            if let Entry::Vacant(entry) = imports.entry(file.clone()) {
                let imported = Loading::new(workspace).imports_of(&file);
                imported.iter().for_each(|it| importers.entry(it.clone()).or_default().push(file.clone()));
                pending.extend(imported.iter().cloned());
                entry.insert(imported);
            }
        }
        Imports { imports, importers }
    }

    /// The files of the program that starts from `entry`.
    pub fn program<'a>(&'a self, entry: &'a Path) -> BTreeSet<&'a Path> {
        reach(entry, &self.imports)
    }

    /// The entry files of the programs that have `file`, which is one of them.
    pub fn programs_with<'a>(&'a self, file: &'a Path) -> BTreeSet<&'a Path> {
        reach(file, &self.importers)
    }
}

fn reach<'a>(start: &'a Path, edges: &'a BTreeMap<PathBuf, Vec<PathBuf>>) -> BTreeSet<&'a Path> {
    let (mut reached, mut pending) = (BTreeSet::from([start]), vec![start]);
    while let Some(file) = pending.pop() {
        let next = edges.get(file).into_iter().flatten().map(PathBuf::as_path);
        pending.extend(next.filter(|next| reached.insert(next)));
    }
    reached
}
