//! Loaded files, and positions in them.

use std::{
    fmt,
    ops::Range,
    path::{Path, PathBuf},
    sync::OnceLock,
};

use serde::{Deserialize, Serialize};

use crate::base::terminal::Visible;

/// A range of bytes in all the files of a [`SourceMap`], laid end to end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The span of code that stands in no file.
    pub const NONE: Span = Span::point(0);

    pub const fn point(offset: u32) -> Span {
        Span { start: offset, end: offset }
    }

    /// The bytes in `range`, which counts from this span's start.
    pub fn part(self, range: Range<usize>) -> Span {
        Span { start: self.start + range.start as u32, end: self.start + range.end as u32 }
    }

    /// The empty span so many bytes after this one's start.
    pub fn offset_by(self, bytes: usize) -> Span {
        self.part(bytes..bytes)
    }

    /// As one Integer, in which form compiled code carries the place of a `throw`.
    pub fn to_bits(self) -> i64 {
        (i64::from(self.end) << 32) | i64::from(self.start)
    }

    pub fn from_bits(bits: i64) -> Span {
        Span { start: bits as u32, end: (bits >> 32) as u32 }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct SourceFile {
    /// The path as it is shown to the user.
    pub name: String,
    pub text: String,
    pub start: Span,
    #[serde(skip)]
    line_starts: OnceLock<Vec<u32>>,
}

impl SourceFile {
    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let after_newlines = memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|at| at as u32 + 1);
            std::iter::once(0).chain(after_newlines).collect()
        })
    }
}

/// Where a [`Span`] is. Lines and columns count from 1, columns in code points.
#[derive(Clone, Copy, Debug)]
pub struct Location<'a> {
    pub file: &'a SourceFile,
    pub line: u32,
    /// The byte offset in the file.
    pub offset: usize,
}

impl Location<'_> {
    pub fn column(&self) -> u32 {
        let line_start = self.file.line_starts()[self.line as usize - 1] as usize;
        self.file.text[line_start..self.offset].chars().count() as u32 + 1
    }
}

impl fmt::Display for Location<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}:{}", Visible(&self.file.name), self.line, self.column())
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct SourceMap {
    files: Vec<SourceFile>,
    /// Every file that was read, whether or not its text was added.
    #[serde(skip)]
    paths_read: Vec<PathBuf>,
}

impl SourceMap {
    pub fn add(&mut self, name: String, text: String) -> &SourceFile {
        // The gap gives the end of each file a position of its own.
        let start =
            self.files.last().map_or(Span::point(1), |last| last.start.offset_by(last.text.len() + 1));
        self.files.push(SourceFile { name, text, start, line_starts: OnceLock::new() });
        &self.files[self.files.len() - 1]
    }

    pub fn files(&self) -> &[SourceFile] {
        &self.files
    }

    pub fn note_read(&mut self, path: &Path) {
        self.paths_read.push(path.to_owned());
    }

    pub fn paths_read(&self) -> &[PathBuf] {
        &self.paths_read
    }

    pub fn locate(&self, span: Span) -> Option<Location<'_>> {
        let file =
            &self.files[self.files.partition_point(|file| file.start.start <= span.start).checked_sub(1)?];
        let offset = file.text.floor_char_boundary((span.start - file.start.start) as usize);
        let line = file.line_starts().partition_point(|&start| start as usize <= offset) as u32;
        Some(Location { file, line, offset })
    }
}
