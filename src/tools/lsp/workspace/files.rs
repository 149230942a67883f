//! The buffers over the disk, the parsed form of each file, and how to tell that a file has changed.

use std::{
    mem,
    path::{Path, PathBuf},
    rc::Rc,
    time::SystemTime,
};

use lsp_types::Uri;
use rustc_hash::FxHashMap;

use super::Source;
use crate::{
    base::{
        file_system::{FileSystem, buffer_key},
        files,
        files::read_text,
        source::SourceMap,
    },
    tools::lsp::uri::path_of,
};

#[derive(Default)]
pub struct Files {
    /// By real path, as are the sources.
    buffers: FxHashMap<PathBuf, Buffer>,
    file_system: FileSystem,
    sources: FxHashMap<PathBuf, (Stamp, Rc<Source>)>,
    edit_count: u64,
}

struct Buffer {
    uri: Uri,
    edit: u64,
    /// As the editor has it.
    text: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Stamp {
    Buffer(u64),
    Disk(Option<SystemTime>, u64),
    Absent,
}

/// A result, with the real paths of the files that it depends on.
pub struct Watched<T> {
    value: T,
    inputs: Vec<(PathBuf, Stamp)>,
}

impl<T> Watched<T> {
    pub fn current(&self, files: &Files) -> Option<&T> {
        self.inputs.iter().all(|(path, stamp)| files.stamp(path) == *stamp).then_some(&self.value)
    }

    pub fn inputs(&self) -> impl Iterator<Item = PathBuf> {
        self.inputs.iter().map(|(path, _)| path.clone())
    }
}

impl Files {
    pub fn real_path(&self, uri: &Uri) -> PathBuf {
        // A file that is open keeps its path, whatever happens to it on disk.
        let open = self.buffers.iter().find(|(_, buffer)| buffer.uri == *uri);
        open.map_or_else(|| buffer_key(&path_of(uri)), |(path, _)| path.clone())
    }

    pub fn set_buffer(&mut self, uri: Uri, text: Option<String>) {
        let path = self.real_path(&uri);
        let Some(text) = text else {
            self.sources.remove(&path);
            self.buffers.remove(&path);
            return self.file_system.remove_buffer(&path);
        };
        self.edit_count += 1;
        self.file_system.set_buffer(&path, Source::readable(&with_plain_line_ends(&text)).into_owned());
        self.buffers.insert(path, Buffer { uri, edit: self.edit_count, text });
    }

    pub fn uri_of_buffer(&self, path: &Path) -> Option<&Uri> {
        self.buffers.get(path).map(|buffer| &buffer.uri)
    }

    pub fn text_of_buffer(&self, path: &Path) -> Option<&str> {
        self.buffers.get(path).map(|buffer| &*buffer.text)
    }

    pub fn open_paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.buffers.keys()
    }

    /// `path` is a real path. A file that cannot be read is empty, and has an error.
    pub fn source(&mut self, path: &Path) -> Rc<Source> {
        let stamp = self.stamp(path);
        if let Some((_, known)) = self.sources.get(path).filter(|(known, _)| *known == stamp) {
            return known.clone();
        }
        let earlier = self.sources.get(path).map(|(_, earlier)| &**earlier);
        let source = Rc::new(match self.buffers.get(path) {
            Some(buffer) => Source::new(path, with_plain_line_ends(&buffer.text), earlier),
            None => match read_text(path, &mut SourceMap::default()) {
                Ok(text) => Source::new(path, text, earlier),
                Err(error) => Source::unreadable(path, error),
            },
        });
        self.sources.insert(path.to_owned(), (stamp, source.clone()));
        source
    }

    pub fn forget_deleted(&mut self) {
        self.sources.retain(|path, (stamp, _)| matches!(stamp, Stamp::Buffer(_)) || path.exists());
    }

    /// An empty source map that reads through the buffers. [`Self::take_back`] must follow.
    pub fn lend(&mut self) -> SourceMap {
        let mut sources = SourceMap::default();
        sources.file_system = mem::take(&mut self.file_system);
        sources
    }

    /// Gives the real paths of what was read.
    pub fn take_back(&mut self, sources: &mut SourceMap) -> Vec<PathBuf> {
        self.file_system = mem::take(&mut sources.file_system);
        self.file_system.take_paths_read().iter().map(|path| buffer_key(path)).collect()
    }

    pub fn watch<T>(&self, value: T, inputs: Vec<PathBuf>) -> Watched<T> {
        let stamped = |path: PathBuf| {
            let stamp = self.stamp(&path);
            (path, stamp)
        };
        Watched { value, inputs: inputs.into_iter().map(stamped).collect() }
    }

    fn stamp(&self, path: &Path) -> Stamp {
        match self.buffers.get(path) {
            Some(buffer) => Stamp::Buffer(buffer.edit),
            None => path.metadata().map_or(Stamp::Absent, |it| Stamp::Disk(it.modified().ok(), it.len())),
        }
    }
}

/// The text as the compiler reads it. This moves no position, since a position is a line and a column.
fn with_plain_line_ends(text: &str) -> String {
    // An editor counts two lines here.
    files::normalize(text.replace("\r\r\n", "\n\n"))
}
