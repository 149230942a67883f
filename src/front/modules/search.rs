//! The files that the target of a `using` may name.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::project::Project;
use crate::base::{diagnostic::Diagnostic, file_system::FileSystem, source::Span, terminal::Visible};

const EXTENSION: &str = ".hako";

/// In the order in which they are tried. `directory` is the importing file's.
pub fn candidates(project: &Project, target: &str, directory: &Path) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    paths.extend(project.modules.get(target).cloned());
    paths.extend(package_file(project, target));
    paths.extend(file_under_module_root(project, target));
    let relative = match target {
        _ if target.ends_with(EXTENSION) => target.to_owned(),
        _ if target.contains('/') => format!("{target}{EXTENSION}"),
        _ => dotted_path(target),
    };
    paths.extend([directory, &project.root].map(|base| base.join(&relative)));
    paths.extend(project.search_paths.iter().map(|base| base.join(&relative)));
    // Collecting the components drops `.` parts, which would show in messages.
    let distinct: IndexSet<PathBuf, FxBuildHasher> =
        paths.iter().map(|path| path.components().collect()).collect();
    distinct.into_iter().collect()
}

fn dotted_path(name: &str) -> String {
    name.replace('.', "/") + EXTENSION
}

fn package_file(project: &Project, target: &str) -> Option<PathBuf> {
    let written = project.package_setting(target, "path")?;
    let path = project.root.join(written);
    if written.ends_with(EXTENSION) {
        return Some(path);
    }
    Some(match project.package_setting(target, "main") {
        Some(main) => path.join(main),
        None => path.join(format!("{}{EXTENSION}", path.file_name()?.display())),
    })
}

fn file_under_module_root(project: &Project, target: &str) -> Option<PathBuf> {
    target.rmatch_indices('.').find_map(|(dot, _)| {
        Some(project.module_roots.get(&target[..dot])?.join(dotted_path(&target[dot + 1..])))
    })
}

pub fn not_found(
    project: &Project,
    target: &str,
    span: Span,
    tried: &[PathBuf],
    file_system: &FileSystem,
) -> Diagnostic {
    if target == "nyashstd" {
        return Diagnostic::error(span, "the module `nyashstd` is not supported");
    }
    if project.package_setting(target, "kind") == Some("dylib") {
        return Diagnostic::error(span, format!("`{target}` is a `dylib` package, which is not supported"));
    }
    let places: String = tried.iter().map(|path| format!("\n{}", Visible(path.display()))).collect();
    let neighbours = neighbours(target, tried, file_system);
    let known = project.names().chain(neighbours.iter().map(String::as_str));
    Diagnostic::error(span, format!("cannot find the module `{}`", Visible(target)))
        .with_suggestions(target, known)
        .with_help(format!("these files do not exist:{places}"))
}

/// Targets that the user may have meant: one for each source file in the folders that were tried.
fn neighbours(target: &str, tried: &[PathBuf], file_system: &FileSystem) -> Vec<String> {
    let (stem, extension) = target.strip_suffix(EXTENSION).map_or((target, ""), |stem| (stem, EXTENSION));
    let prefix = &stem[..stem.rfind(['/', '.']).map_or(0, |separator| separator + 1)];
    let folders = tried.iter().filter_map(|path| file_system.list(&Path::new(".").join(path.parent()?)).ok());
    let as_target = |path: PathBuf| {
        Some(format!("{prefix}{}{extension}", path.file_name()?.to_str()?.strip_suffix(EXTENSION)?))
    };
    folders.flatten().filter_map(as_target).collect()
}
