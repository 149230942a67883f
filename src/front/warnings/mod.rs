//! The warnings of `check`: code that cannot work, and code that is unlikely to mean what it says.

mod decrements;
mod escapes;
mod imports;
mod members;
mod misspellings;
mod open_results;
mod replaced;
mod unreturned;

use crate::{
    base::{
        diagnostic::{Diagnostic, limited},
        source::SourceMap,
    },
    front::load::Loaded,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Warnings {
    LostImports,
    /// With no limit to their number, so that the caller can drop repeats first.
    All,
}

/// Lost imports come first, since they cause other warnings. The rest are in source order.
pub fn find(loaded: &Loaded, sources: &SourceMap, wanted: Warnings) -> Vec<Diagnostic> {
    let Loaded { program, modules } = loaded;
    let mut found = imports::lost(modules, &sources.file_system);
    if wanted == Warnings::LostImports {
        return limited(found);
    }
    let mut rest = [
        members::find(program),
        decrements::find(program),
        open_results::find(program),
        unreturned::find(program),
        replaced::find(&program.declarations, sources),
        escapes::find(modules),
        imports::idle_statements(modules),
        misspellings::keywords(modules),
        misspellings::parents(modules),
        misspellings::patterns(modules),
    ]
    .concat();
    rest.sort_by_key(|warning| warning.span);
    found.append(&mut rest);
    found
}
