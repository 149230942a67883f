//! What an imported file holds to no effect.

use crate::{
    base::{diagnostic::Diagnostic, limits::MAX_ERRORS},
    front::modules::Module,
};

pub fn lost(modules: &[Module]) -> Vec<Diagnostic> {
    let lost = modules.iter().flat_map(|module| &module.lost_imports);
    lost.take(MAX_ERRORS).map(|import| import.warning()).collect()
}

/// One warning a file, at its first top-level statement.
pub fn idle_statements(modules: &[Module]) -> Vec<Diagnostic> {
    let imported = modules.iter().skip(1);
    let firsts = imported.filter_map(|module| module.tree.items().find(|item| item.is_top_level_statement()));
    let warnings = firsts.map(|first| {
        Diagnostic::warning(first.span(), "the top-level statements of an imported file never run")
            .with_help("move them into a function and call it, or into the fields of a static box")
    });
    warnings.take(MAX_ERRORS).collect()
}
