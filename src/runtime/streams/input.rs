//! Reading bytes, text and lines from a file or from stdin.

use std::{
    collections::VecDeque,
    fmt,
    io::{self, BufRead, BufReader, Read},
};

use crate::runtime::{Outcome, Unwind};

const BYTE_ORDER_MARK: char = '\u{feff}';

/// What a program is thrown in place of text.
pub struct NotUtf8 {
    pub source: String,
    /// Of the first bad byte, from 0.
    pub offset: usize,
}

impl fmt::Display for NotUtf8 {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} is not valid UTF-8 at byte offset {}", self.source, self.offset)
    }
}

pub type Decoded<T> = Result<T, NotUtf8>;

pub struct Input<R: ?Sized> {
    /// As messages give it.
    name: String,
    /// What [`Input::text`] has refused. It is read again, so that a second try does not find the input empty.
    refused: VecDeque<u8>,
    /// The number of bytes that have been used up.
    offset: usize,
    reader: R,
}

impl<R> Input<R> {
    pub fn new(name: String, reader: R) -> Self {
        Input { name, reader, refused: VecDeque::new(), offset: 0 }
    }
}

impl<R: Read + ?Sized> Input<R> {
    /// All that is left.
    pub fn bytes(&mut self) -> Outcome<Vec<u8>> {
        let mut bytes = Vec::from(std::mem::take(&mut self.refused));
        self.offset += bytes.len();
        self.offset += self.reader.read_to_end(&mut bytes).map_err(|error| self.failure(error))?;
        Ok(bytes)
    }

    /// All that is left. Nothing is used up unless it is UTF-8.
    pub fn text(&mut self) -> Outcome<Decoded<String>> {
        let start = self.offset;
        let bytes = self.bytes()?;
        Ok(self.decode(bytes, start).map_err(|(fault, bytes)| {
            (self.refused, self.offset) = (bytes.into(), start);
            fault
        }))
    }

    /// `bytes` were at the offset `start`. A failure hands them back.
    fn decode(&self, bytes: Vec<u8>, start: usize) -> Result<String, (NotUtf8, Vec<u8>)> {
        let mut text = String::from_utf8(bytes).map_err(|error| {
            let offset = start + error.utf8_error().valid_up_to();
            (NotUtf8 { source: self.name.clone(), offset }, error.into_bytes())
        })?;
        if start == 0 && text.starts_with(BYTE_ORDER_MARK) {
            text.remove(0);
        }
        Ok(text)
    }

    fn failure(&self, error: io::Error) -> Box<Unwind> {
        Unwind::error(format!("cannot read {}: {error}", self.name))
    }
}

impl<R: Read> Input<BufReader<R>> {
    /// Whether [`Input::line`] is sure not to wait.
    pub fn has_line_ready(&self) -> bool {
        memchr::memchr(b'\n', self.reader.buffer()).is_some()
    }

    /// Without its ending. A line that is not UTF-8 is used up too, so that a program can go on to the next.
    pub fn line(&mut self) -> Outcome<Decoded<Option<String>>> {
        let (start, mut bytes) = (self.offset, Vec::new());
        let read = (&mut self.refused).chain(&mut self.reader).read_until(b'\n', &mut bytes);
        self.offset += read.map_err(|error| self.failure(error))?;
        let line = self.decode(bytes, start).map_err(|(fault, _)| fault);
        Ok(line.map(|line| (!line.is_empty()).then(|| without_ending(line))))
    }
}

fn without_ending(mut line: String) -> String {
    line.truncate(line.strip_suffix("\r\n").or(line.strip_suffix('\n')).unwrap_or(&line).len());
    line
}
