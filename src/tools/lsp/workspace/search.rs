//! Finds the source files that are not open, and the programs that a file is part of.

use std::{
    collections::{BTreeMap, BTreeSet, btree_map::Entry},
    fs::File,
    io::{BufRead, BufReader, Read},
    path::{Path, PathBuf},
};

use super::{Loading, Workspace};
use crate::{
    base::{file_system::buffer_key, files::is_not_the_users},
    front::modules::PROJECT_FILE,
};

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
        if is_not_the_users(&name) {
            continue;
        }
        match entry.file_type() {
            Ok(kind) if kind.is_dir() => folders.push(path),
            _ if path.extension().map_or_else(|| !is_script(&path), |extension| extension != "hako") => {}
            Ok(kind) if kind.is_file() => _ = found.insert(path),
            _ => found.extend(path.canonicalize().ok().filter(|target| target.is_file())),
        }
    }
    folders
}

/// Whether the file starts with a `#!` line that runs this program.
fn is_script(path: &Path) -> bool {
    let first_line = || BufReader::new(File::open(path).ok()?.take(256)).lines().next()?.ok();
    path.is_file() && first_line().is_some_and(|line| line.starts_with("#!") && line.contains("hakorune"))
}

/// Which file imports which.
pub struct Imports {
    imports: BTreeMap<PathBuf, Vec<PathBuf>>,
    importers: BTreeMap<PathBuf, Vec<PathBuf>>,
    /// Each file whose imports do not all load, and the offset of the first failure.
    pub lost: Vec<(PathBuf, usize)>,
}

impl Imports {
    /// Of the source files, and all that they import.
    pub fn of(workspace: &mut Workspace) -> Imports {
        let (mut imports, mut importers) = (BTreeMap::new(), BTreeMap::<_, Vec<_>>::new());
        let (mut pending, mut lost) = (Vec::from_iter(source_files(workspace)), Vec::new());
        while let Some(file) = pending.pop() {
            if let Entry::Vacant(entry) = imports.entry(file.clone()) {
                let (imported, first_lost) = Loading::new(workspace).imports_of(&file);
                lost.extend(first_lost.map(|offset| (file.clone(), offset)));
                imported.iter().for_each(|it| importers.entry(it.clone()).or_default().push(file.clone()));
                pending.extend(imported.iter().cloned());
                entry.insert(imported);
            }
        }
        Imports { imports, importers, lost }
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
