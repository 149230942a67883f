//! The compiler's view of its input files: the disk, with unsaved buffers laid over it.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
};

use rustc_hash::FxHashMap;

use crate::base::limits::MAX_FILE_BYTES;

#[derive(Clone, Debug, Default)]
pub struct FileSystem {
    /// Keyed by [`buffer_key`].
    buffers: FxHashMap<PathBuf, String>,
    paths_read: Vec<PathBuf>,
    /// What the path `-` stands for. Stdin is kept here once it is read, since it cannot be read again.
    stdin: Option<Vec<u8>>,
    is_stdin_replaced: bool,
}

/// The path `-` stands for stdin, which counts as a file in the working directory. A file of that name is `./-`.
pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub enum Contents {
    Buffer(String),
    Disk(Vec<u8>),
}

impl FileSystem {
    /// Makes `text` stand for the file at `path`, which need not exist on disk.
    pub fn set_buffer(&mut self, path: &Path, text: String) {
        self.buffers.insert(buffer_key(path), text);
    }

    /// Makes the path `-` stand for code from the command line, and leaves the real stdin unread.
    pub fn replace_stdin(&mut self, code: Vec<u8>) {
        (self.stdin, self.is_stdin_replaced) = (Some(code), true);
    }

    /// The path as it is shown to the user.
    pub fn name_of(&self, path: &Path) -> String {
        match is_stdin(path) {
            true if self.is_stdin_replaced => "<command line>".to_owned(),
            true => "<stdin>".to_owned(),
            false => path.display().to_string(),
        }
    }

    pub fn remove_buffer(&mut self, path: &Path) {
        self.buffers.remove(&buffer_key(path));
    }

    pub fn read(&mut self, path: &Path) -> io::Result<Contents> {
        if is_stdin(path) {
            let bytes = self.stdin.take().map_or_else(|| read_within_limit(io::stdin(), 0), Ok)?;
            return Ok(Contents::Disk(self.stdin.insert(bytes).clone()));
        }
        self.paths_read.push(path.to_owned());
        match self.buffer(path) {
            Some((_, text)) => Ok(Contents::Buffer(text.clone())),
            None => {
                let file = File::open(path)?;
                read_within_limit(&file, file.metadata()?.len()).map(Contents::Disk)
            }
        }
    }

    /// Every path that [`Self::read`] was given. A command must not write its output over one of them.
    pub fn paths_read(&self) -> &[PathBuf] {
        &self.paths_read
    }

    /// As [`Self::paths_read`], and starts the record anew.
    pub fn take_paths_read(&mut self) -> Vec<PathBuf> {
        std::mem::take(&mut self.paths_read)
    }

    pub fn is_file(&self, path: &Path) -> bool {
        path.is_file() || self.buffer(path).is_some()
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        !is_stdin(path) && (path.is_dir() || !self.buffers_under(path).is_empty())
    }

    pub fn is_link(&self, path: &Path) -> bool {
        !is_stdin(path) && path.is_symlink()
    }

    /// The absolute path without links, which is the same however the file is reached.
    /// `None` if there is no such file, or if it has no path, as a pipe has none.
    pub fn real_path(&self, path: &Path) -> Option<PathBuf> {
        if is_stdin(path) {
            return Some(std::env::current_dir().ok()?.join(self.name_of(path)));
        }
        path.canonicalize().ok().or_else(|| Some(self.buffer(path)?.0.clone()))
    }

    /// The files and folders directly inside `folder`, sorted. Each path starts with `folder`.
    pub fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let mut paths = self.buffers_under(folder);
        match fs::read_dir(folder) {
            Ok(entries) => entries.into_iter().try_for_each(|entry| entry.map(|it| paths.push(it.path())))?,
            Err(error) if error.kind() == io::ErrorKind::NotFound && !paths.is_empty() => {}
            Err(error) => return Err(error),
        }
        paths.sort();
        paths.dedup();
        Ok(paths)
    }

    fn buffer(&self, path: &Path) -> Option<(&PathBuf, &String)> {
        // Making a key takes system calls, and most runs have no buffers.
        if self.buffers.is_empty() { None } else { self.buffers.get_key_value(&buffer_key(path)) }
    }

    /// The entries of `folder` that are buffers or hold one.
    fn buffers_under(&self, folder: &Path) -> Vec<PathBuf> {
        if self.buffers.is_empty() {
            return Vec::new();
        }
        let real_folder = buffer_key(folder);
        let names = self.buffers.keys().filter_map(|key| key.strip_prefix(&real_folder).ok()?.iter().next());
        names.map(|name| folder.join(name)).collect()
    }
}

/// The real path that a file would have if it were saved, along with any folders that it needs.
pub fn buffer_key(path: &Path) -> PathBuf {
    if let Ok(real) = path.canonicalize() {
        return real;
    }
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let mut key = PathBuf::new();
    for component in path.components() {
        if component == std::path::Component::ParentDir {
            key.pop();
        } else {
            key.push(component);
            key = key.canonicalize().unwrap_or(key);
        }
    }
    key
}

fn read_within_limit(file: impl Read, size: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if size <= MAX_FILE_BYTES {
        bytes.reserve_exact(size as usize + 1);
        // A pipe or a device does not tell its size.
        file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    }
    if size.max(bytes.len() as u64) > MAX_FILE_BYTES {
        Err(io::ErrorKind::FileTooLarge.into())
    } else {
        Ok(bytes)
    }
}
