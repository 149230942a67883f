//! Writes a whole file, so that a failure leaves the old one as it was.

use std::{
    fs::{self, File, Metadata},
    io::{self, Seek, Write},
    path::{Path, PathBuf},
};

/// As many links in a row as Linux follows.
const MOST_LINKS: usize = 40;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Output {
    Document,
    Executable,
}

/// Links are followed. `may_replace` is asked about an ordinary file that is already there.
pub fn save(
    path: &Path,
    contents: &[u8],
    output: Output,
    may_replace: impl Fn(&Path) -> io::Result<()>,
) -> io::Result<()> {
    let target = follow_links(path)?;
    match fs::metadata(path).ok() {
        Some(old) if !old.is_file() || names_a_descriptor(&target) => append(&target, contents),
        Some(old) => may_replace(&target).and_then(|()| overwrite(&target, contents, output, &old)),
        None => create(&target, contents, output),
    }
}

/// The refusal that [`save`] can be seen to have in store for a document.
pub fn foresee_refusal(path: &Path, may_replace: impl Fn(&Path) -> io::Result<()>) -> io::Result<()> {
    let target = follow_links(path)?;
    match fs::metadata(path) {
        Ok(old) if old.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        Ok(old) if old.is_file() && !names_a_descriptor(&target) => {
            may_replace(&target).and_then(|()| spare_read_only(&target, &old))
        }
        Ok(_) => Ok(()),
        Err(_) => temporary_beside(&target, Output::Document).map(drop),
    }
}

/// Where writing to `path` ends up, whether or not a file is there yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        match fs::read_link(&path) {
            Ok(target) if !names_a_descriptor(&path) => path = path.with_file_name("").join(target),
            _ => return Ok(path),
        }
    }
    Err(io::Error::other("its symbolic links form a cycle"))
}

/// `/dev/fd/3` stands for a file that someone has open, and may have written to.
fn names_a_descriptor(path: &Path) -> bool {
    let folder = path.parent().and_then(|folder| folder.canonicalize().ok());
    folder.is_some_and(|folder| {
        folder.ends_with("fd") && (folder.starts_with("/proc") || folder.starts_with("/dev"))
    })
}

fn append(path: &Path, contents: &[u8]) -> io::Result<()> {
    File::options().append(true).open(path)?.write_all(contents)
}

fn create(path: &Path, contents: &[u8], output: Output) -> io::Result<()> {
    complete(temporary_beside(path, output)?, path, contents)
}

fn spare_read_only(path: &Path, old: &Metadata) -> io::Result<()> {
    // Renaming over a file needs no permission to write it, so that is asked for here.
    let is_denied = |error: io::Error| error.kind() == io::ErrorKind::PermissionDenied;
    if old.permissions().readonly() || File::options().append(true).open(path).is_err_and(is_denied) {
        return Err(io::Error::other("it is read-only"));
    }
    Ok(())
}

fn overwrite(path: &Path, contents: &[u8], output: Output, old: &Metadata) -> io::Result<()> {
    spare_read_only(path, old)?;
    let permissions = platform::permissions_after(old, output);
    match temporary_beside(path, output) {
        Ok(new) if platform::take_place_of(new.as_file(), old) => {
            new.as_file().set_permissions(permissions)?;
            complete(new, path, contents)
        }
        Err(error) if error.kind() != io::ErrorKind::PermissionDenied => Err(error),
        // A new file would have another owner or lose a hard link, or the folder takes none.
        _ if permissions == old.permissions() => write_in_place(path, contents),
        _ => write_in_place(path, contents).and_then(|()| fs::set_permissions(path, permissions)),
    }
}

/// The old contents keep their room on the disk until the new are whole, so a failed write can be undone.
fn write_in_place(path: &Path, contents: &[u8]) -> io::Result<()> {
    let old = fs::read(path);
    let mut file = File::options().write(true).open(path)?;
    let written = file.write_all(contents);
    match (&written, old) {
        (Ok(()), _) => file.set_len(contents.len() as u64)?,
        (Err(_), Ok(old)) => {
            let damaged = old.len().min(file.stream_position()? as usize);
            file.rewind()?;
            file.write_all(&old[..damaged])?;
            file.set_len(old.len() as u64)?;
        }
        (Err(_), Err(_)) => {}
    }
    written
}

pub fn temporary_beside(path: &Path, output: Output) -> io::Result<tempfile::NamedTempFile> {
    // Opened here so that it has the permissions of any new file, and an error names no temporary path.
    let create = |path: &Path| platform::options_for(output).write(true).create_new(true).open(path);
    tempfile::Builder::new().make_in(path.parent().unwrap_or(path), create)
}

/// `path` stays as it was unless the new file is whole.
fn complete(mut new: tempfile::NamedTempFile, path: &Path, contents: &[u8]) -> io::Result<()> {
    new.as_file_mut().write_all(contents)?;
    new.as_file().sync_all()?;
    new.persist(path).map(drop).map_err(|failure| failure.error)
}

#[cfg(unix)]
pub mod platform {
    use std::{
        fs::{File, Metadata, OpenOptions, Permissions},
        os::{
            fd::AsFd,
            unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown},
        },
    };

    use super::Output;

    pub fn is_same_file(a: &Metadata, b: &Metadata) -> bool {
        (a.dev(), a.ino()) == (b.dev(), b.ino())
    }

    pub fn is_stream(file: &Metadata, stream: impl AsFd) -> bool {
        let stream = stream.as_fd().try_clone_to_owned().and_then(|copy| File::from(copy).metadata());
        stream.is_ok_and(|stream| is_same_file(&stream, file))
    }

    pub fn options_for(output: Output) -> OpenOptions {
        File::options().mode(if output == Output::Executable { 0o777 } else { 0o666 }).clone()
    }

    /// The old mode. If that lets nobody run an executable, whoever may read it may run it.
    pub fn permissions_after(old: &Metadata, output: Output) -> Permissions {
        let needs_execute = output == Output::Executable && old.mode() & 0o111 == 0;
        Permissions::from_mode(old.mode() | if needs_execute { (old.mode() & 0o444) >> 2 } else { 0 })
    }

    /// Gives `new` the old file's owner, and says whether it can then stand in for that file.
    pub fn take_place_of(new: &File, old: &Metadata) -> bool {
        old.nlink() == 1 && fchown(new, Some(old.uid()), Some(old.gid())).is_ok()
    }
}

#[cfg(not(unix))]
pub mod platform {
    use std::fs::{File, Metadata, OpenOptions, Permissions};

    use super::Output;

    /// Stable Rust gives no file identity here, so this errs toward refusing.
    pub fn is_same_file(a: &Metadata, b: &Metadata) -> bool {
        (a.len(), a.modified().ok(), a.created().ok()) == (b.len(), b.modified().ok(), b.created().ok())
    }

    pub fn is_stream<S>(_: &Metadata, _: S) -> bool {
        false
    }

    pub fn options_for(_: Output) -> OpenOptions {
        File::options()
    }

    pub fn permissions_after(old: &Metadata, _: Output) -> Permissions {
        old.permissions()
    }

    pub fn take_place_of(_: &File, _: &Metadata) -> bool {
        true
    }
}
