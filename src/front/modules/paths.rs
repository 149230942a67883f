//! Where a file is, whichever way it was reached.

use std::path::{Path, PathBuf};

/// The same for every path to one file.
pub fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

pub fn directory_of(file: &Path) -> PathBuf {
    file.parent().map(Path::to_owned).unwrap_or_default()
}

/// The folder that holds the file itself, not a link to it.
pub fn real_directory_of(file: &Path) -> PathBuf {
    // A linked folder can keep its spelling, since the system follows the link before any `..`.
    if file.is_symlink() { directory_of(&shortened(&identity(file))) } else { directory_of(file) }
}

/// Relative to the working directory if it lies inside that, as messages should show it.
pub fn shortened(path: &Path) -> PathBuf {
    let here = std::env::current_dir().unwrap_or_default();
    path.strip_prefix(here).unwrap_or(path).to_owned()
}
