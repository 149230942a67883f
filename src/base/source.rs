//! Loaded files, and spans of text in them.

use std::{fmt, ops::Range, sync::OnceLock};

use serde::{Deserialize, Serialize};

use crate::base::{file_system::FileSystem, terminal::Visible};

/// A range of bytes in all the files of a [`SourceMap`], laid end to end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The span of code that stands in no file.
    pub const NONE: Span = Span { start: 0, end: 0 };

    pub fn new(start: u32, length: usize) -> Span {
        Span { start, end: start + length as u32 }
    }

    /// The bytes in `range`, which counts from this span's start.
    /// A part of [`Span::NONE`] is in no file either.
    #[inline]
    pub fn part(self, range: Range<usize>) -> Span {
        if self == Span::NONE {
            return Span::NONE;
        }
        Span { start: self.start + range.start as u32, end: self.start + range.end as u32 }
    }

    /// Packs the span into one Integer. Compiled code carries the place of a `throw` in this form.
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
    /// The span of the whole text.
    pub span: Span,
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

/// Where a [`Span`] is. The line and column are those of its start. Both count from 1, and columns
/// count code points.
#[derive(Clone, Copy, Debug)]
pub struct Location<'a> {
    pub file: &'a SourceFile,
    pub line: u32,
    /// The byte offset of the span's start in the file.
    pub offset: usize,
    /// The text that the span covers.
    pub text: &'a str,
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
    /// Where the files come from.
    #[serde(skip)]
    pub file_system: FileSystem,
}

impl SourceMap {
    pub fn add(&mut self, name: String, text: String) -> &SourceFile {
        // A gap of one byte keeps the end of each file apart from the start of the next.
        let span = Span::new(self.files.last().map_or(0, |last| last.span.end) + 1, text.len());
        self.files.push(SourceFile { name, text, span, line_starts: OnceLock::new() });
        &self.files[self.files.len() - 1]
    }

    /// Keeps only the first `count` files. The spans of the others are given out again.
    pub fn truncate(&mut self, count: usize) {
        self.files.truncate(count);
    }

    pub fn files(&self) -> &[SourceFile] {
        &self.files
    }

    pub fn locate(&self, span: Span) -> Option<Location<'_>> {
        let files_so_far = self.files.partition_point(|file| file.span.start <= span.start);
        let file = &self.files[files_so_far.checked_sub(1)?];
        let offset_of = |position: u32| file.text.floor_char_boundary((position - file.span.start) as usize);
        let (offset, end) = (offset_of(span.start), offset_of(span.end.max(span.start)));
        let line = file.line_starts().partition_point(|&start| start as usize <= offset) as u32;
        Some(Location { file, line, offset, text: &file.text[offset..end] })
    }
}
