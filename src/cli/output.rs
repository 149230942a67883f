//! Writes a command's output file.

use std::{
    fs,
    io::{self, Write},
    path::Path,
};

use crate::{diagnostic::Diagnostic, source::Pos};

/// Leaves the old file whole unless the new one is complete. `input` is never written over.
pub fn write_file(path: &Path, contents: &[u8], input: &Path) -> Result<(), Diagnostic> {
    replace(path, contents, input, false).map_err(|error| cannot_write(path, error))
}

pub fn write_executable(path: &Path, contents: &[u8], input: &Path) -> Result<(), Diagnostic> {
    replace(path, contents, input, true).map_err(|error| cannot_write(path, error))
}

fn cannot_write(path: &Path, error: io::Error) -> Diagnostic {
    Diagnostic::error(Pos::NONE, format!("cannot write `{}`: {error}", path.display()))
}

fn replace(path: &Path, contents: &[u8], input: &Path, is_executable: bool) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        // A device or a pipe, such as /dev/stdout, must stay what it is.
        return fs::write(path, contents);
    }
    // A symbolic link keeps pointing at the file.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    if fs::canonicalize(input).is_ok_and(|input| input == path) {
        return Err(io::Error::other("it is the input file"));
    }
    // Opened here so that it has the permissions of any new file, and an error names no temporary path.
    let mut options = fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, if is_executable { 0o777 } else { 0o666 });
    let create = |path: &Path| options.write(true).create_new(true).open(path);
    let mut file = tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), create)?;
    file.as_file_mut().write_all(contents)?;
    old.filter(|_| !is_executable).map_or(Ok(()), |old| file.as_file().set_permissions(old.permissions()))?;
    file.as_file().sync_all()?;
    file.persist(&path).map(drop).map_err(|failure| failure.error)
}
