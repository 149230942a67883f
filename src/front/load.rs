//! From files to a StepTree program.

use std::path::Path;

use crate::{
    base::{
        diagnostic::{Diagnostic, limited},
        files::read_text,
        source::SourceMap,
    },
    front::{
        modules::{self, Module},
        resolve::{self, NameErrors},
    },
    ir::steptree::Program,
};

/// A program, and the files that it was made from.
pub struct Loaded {
    pub program: Program,
    pub modules: Vec<Module>,
}

impl Loaded {
    pub fn from_file(entry: &Path, sources: &mut SourceMap) -> Result<Loaded, Vec<Diagnostic>> {
        let text = read_text(entry, sources).map_err(|error| vec![error])?;
        Loaded::from_text(entry, text, sources)
    }

    pub fn from_text(entry: &Path, text: String, sources: &mut SourceMap) -> Result<Loaded, Vec<Diagnostic>> {
        Loaded::resolve(modules::load(entry, text, sources).map_err(limited)?, NameErrors::Reported)
    }

    fn resolve(modules: Vec<Module>, name_errors: NameErrors) -> Result<Loaded, Vec<Diagnostic>> {
        Ok(Loaded { program: resolve::program(&modules, name_errors).map_err(limited)?, modules })
    }
}

pub fn load_program(entry: &Path, sources: &mut SourceMap) -> Result<Program, Vec<Diagnostic>> {
    Ok(Loaded::from_file(entry, sources)?.program)
}

/// As [`load_program`], for an entry file that is in memory.
pub fn load_text(name: &str, text: &str, sources: &mut SourceMap) -> Result<Program, Vec<Diagnostic>> {
    Ok(Loaded::from_text(Path::new(name), text.to_owned(), sources)?.program)
}

/// One file's own syntax: imports are not followed, and an unknown name is an error only when it runs.
pub fn load_alone(path: &Path, sources: &mut SourceMap) -> Result<Program, Vec<Diagnostic>> {
    let text = read_text(path, sources).map_err(|error| vec![error])?;
    let module = Module::parse(path.display().to_string(), text, sources).map_err(limited)?;
    Ok(Loaded::resolve(vec![module], NameErrors::Deferred)?.program)
}
