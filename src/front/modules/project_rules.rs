//! The `[rules]` table of the project file. Every run looks for it, so the search does as little as it can.

use std::path::{Path, PathBuf};

use super::{
    paths::directory_of,
    project::{PROJECT_FILE, nearest},
    settings::settings,
};
use crate::base::{
    diagnostic::{Diagnostic, Severity},
    files::read_text,
    source::{SourceMap, Span},
};

/// The `hako.toml` of a source file or, with no file, of the working directory.
pub fn project_file_of(file: Option<&Path>, sources: &SourceMap) -> Option<PathBuf> {
    let folder = match file {
        Some(file) => directory_of(&sources.file_system.real_path(file).unwrap_or_default()),
        None => std::env::current_dir().unwrap_or_default(),
    };
    nearest(PROJECT_FILE, &folder, sources)
}

/// The folders that `rules.paths` lists, each with its place in the project file.
///
/// A script must not fail for a fault in a project file that it has no use for. So a file that does not mention
/// rules is not parsed, and one that cannot be read only adds a warning.
pub fn rule_folders(
    project_file: &Path,
    sources: &mut SourceMap,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<(PathBuf, Span)>, Diagnostic> {
    let text = read_text(project_file, sources).unwrap_or_else(|error| {
        let warning = Diagnostic { severity: Severity::Warning, ..error };
        warnings.push(warning.with_help("if this project has rules, they are not used"));
        String::new()
    });
    let mut folders = Vec::new();
    if !text.lines().any(starts_with_rules_key) {
        return Ok(folders);
    }
    let root = directory_of(project_file);
    for setting in settings(sources.add(project_file.display().to_string(), text), &["rules"])? {
        if setting.key != "rules.paths" {
            return Err(Diagnostic::error(setting.span, format!("unknown setting `{}`", setting.key))
                .with_help("`[rules]` has one setting: `paths = [\"folder\"]`"));
        }
        folders.extend(setting.strings()?.into_iter().map(|(path, span)| (root.join(path), span)));
    }
    Ok(folders)
}

/// As `[rules]`, `rules.paths = …` and `"rules" = {…}` do.
fn starts_with_rules_key(line: &str) -> bool {
    let after = line.trim_start_matches([' ', '\t', '[', '"', '\'']).strip_prefix("rules");
    after.is_some_and(|after| !after.starts_with(|next: char| next.is_alphanumeric() || "_-/".contains(next)))
}
