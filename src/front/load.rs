//! From an entry file to a StepTree program: runs the module loader, and then the resolver.

use std::path::Path;

use index_vec::index_vec;

use crate::{
    base::{
        diagnostic::{Diagnostic, limited},
        source::SourceMap,
    },
    front::{
        modules::{self, Module, Modules},
        resolve::{self, NameErrors},
    },
    ir::steptree::Program,
};

/// A program, and the files that it was made from.
pub struct Loaded {
    pub program: Program,
    pub modules: Modules,
}

/// Loads `entry` and all that it imports, through the file system of `sources`.
pub fn load_program(entry: &Path, sources: &mut SourceMap) -> Result<Loaded, Vec<Diagnostic>> {
    let modules = modules::load(entry, sources).map_err(limited)?;
    let program = resolve::program(&modules, NameErrors::Reported).map_err(limited)?;
    Ok(Loaded { program, modules })
}

/// Loads generated code, by making `text` the buffer of a file called `name`.
#[cfg(test)]
pub fn load_text(name: &str, text: &str, sources: &mut SourceMap) -> Result<Program, Vec<Diagnostic>> {
    sources.file_system.set_buffer(Path::new(name), text.to_owned());
    Ok(load_program(Path::new(name), sources)?.program)
}

/// Loads one file without its imports. An unknown name is an error only when that code runs.
pub fn load_alone(path: &Path, sources: &mut SourceMap) -> Result<Program, Vec<Diagnostic>> {
    Ok(load_with_syntax(path, sources)?.program)
}

/// As [`load_alone`], and keeps the file's syntax tree.
pub fn load_with_syntax(path: &Path, sources: &mut SourceMap) -> Result<Loaded, Vec<Diagnostic>> {
    let modules = index_vec![Module::read(path, sources).map_err(limited)?];
    let program = resolve::program(&modules, NameErrors::Deferred).map_err(limited)?;
    Ok(Loaded { program, modules })
}
