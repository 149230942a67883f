//! Parts of an imported file that have no effect: imports that name no file, and top-level statements.

use crate::{
    base::{diagnostic::Diagnostic, file_system::FileSystem, limits::MAX_ERRORS},
    front::modules::Modules,
};

pub fn lost(modules: &Modules, file_system: &FileSystem) -> Vec<Diagnostic> {
    let lost = modules.iter().flat_map(|module| &module.lost_imports);
    lost.take(MAX_ERRORS).map(|import| import.warning(file_system)).collect()
}

/// One warning a file, at its first top-level statement.
pub fn idle_statements(modules: &Modules) -> Vec<Diagnostic> {
    let imported = modules.iter().skip(1);
    let firsts = imported.filter_map(|module| module.tree.items().find(|item| item.is_top_level_statement()));
    let warnings = firsts.map(|first| {
        Diagnostic::warning(first.first_token(), "the top-level statements of an imported file never run")
            .with_help("move them into a function and call it, or into the fields of a static box")
    });
    warnings.take(MAX_ERRORS).collect()
}
