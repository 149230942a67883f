//! Holds the source to its layers: each imports only from those below it.

use std::{
    fs,
    path::{Path, PathBuf},
};

/// Lowest first.
const LAYERS: [&str; 10] =
    ["base", "ir", "runtime", "front", "middle", "passes", "pipeline", "engine", "tools", "tests"];

fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = paths.flat_map(|path| if path.is_dir() { rust_files(&path) } else { vec![path] });
    files.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).collect()
}

/// The top-level modules that code names, through `crate::` or through `depth` times `super::`.
fn modules_named(code: &str, depth: usize) -> Vec<&str> {
    let mut found = Vec::new();
    for root in ["crate::".to_owned(), "super::".repeat(depth)] {
        for path in code.split(&root).skip(1) {
            let branches = path.strip_prefix('{').map_or(vec![path], branches_of);
            found.extend(branches.into_iter().filter_map(|branch| {
                branch.trim_start().split(|it: char| !it.is_alphanumeric() && it != '_').next()
            }));
        }
    }
    found.retain(|name| LAYERS.contains(name));
    found
}

/// What follows the opening brace of a `use` group, and each comma that is directly in the group.
fn branches_of(group: &str) -> Vec<&str> {
    let (mut branches, mut nesting) = (vec![group], 0);
    for (index, character) in group.char_indices() {
        match (character, nesting) {
            ('}', 0) => break,
            ('{', _) => nesting += 1,
            ('}', _) => nesting -= 1,
            (',', 0) => branches.push(&group[index + 1..]),
            _ => {}
        }
    }
    branches
}

#[test]
fn no_layer_imports_from_a_higher_one() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut faults = Vec::new();
    for (level, layer) in LAYERS.into_iter().enumerate() {
        let folder = if layer == "passes" { root.join(layer) } else { root.join("src").join(layer) };
        for file in rust_files(&folder) {
            let depth =
                file.strip_prefix(&folder).unwrap().iter().count() + usize::from(!file.ends_with("mod.rs"));
            let code = fs::read_to_string(&file).unwrap();
            let higher =
                modules_named(&code, depth).into_iter().filter(|name| LAYERS[level + 1..].contains(name));
            faults.extend(higher.map(|name| format!("{} imports from `{name}`", file.display())));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_top_level_module_is_a_layer() {
    let declared =
        include_str!("../lib.rs").lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';'));
    assert_eq!(Vec::from_iter(declared), LAYERS);
}

#[test]
fn imports_are_found_in_every_spelling() {
    let code =
        "use crate::{base::{source, tools}, engine::vm,\n front};\ncrate::ir::f(super::super::passes::g())";
    assert_eq!(modules_named(code, 2), ["base", "engine", "front", "ir", "passes"]);
}
