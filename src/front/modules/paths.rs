//! Where a file is, whichever way it was reached.

use std::path::{Path, PathBuf};

use crate::base::file_system::FileSystem;

/// The same for every path to one file.
pub fn identity(path: &Path, file_system: &FileSystem) -> PathBuf {
    file_system.real_path(path).unwrap_or_else(|| path.to_owned())
}

pub fn directory_of(file: &Path) -> PathBuf {
    file.parent().map(Path::to_owned).unwrap_or_default()
}

/// The folder that holds the file itself, not a link to it.
pub fn real_directory_of(file: &Path, file_system: &FileSystem) -> PathBuf {
    // A linked folder can keep its spelling, since the system follows the link before any `..`.
    if file_system.is_link(file) {
        directory_of(&shortened(&identity(file, file_system)))
    } else {
        directory_of(file)
    }
}

/// Relative to the working directory if it lies inside that, as messages should show it.
pub fn shortened(path: &Path) -> PathBuf {
    let here = std::env::current_dir().unwrap_or_default();
    path.strip_prefix(here).unwrap_or(path).to_owned()
}
