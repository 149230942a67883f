//! Reading bytes, text and lines from a file or from stdin.

use std::{
    collections::VecDeque,
    io::{self, BufRead, BufReader, Read},
};

use super::BUFFER_SIZE;

const BYTE_ORDER_MARK: char = '\u{feff}';

/// What was read, or the message that the program is thrown in its place.
pub type Reading<T> = Result<T, String>;

/// `offset` is that of the first bad byte, from 0.
pub fn not_utf8(source: &str, offset: usize) -> String {
    format!("{source} is not valid UTF-8 at byte offset {offset}")
}

pub struct Input<R: ?Sized> {
    /// As messages give it.
    name: String,
    /// What [`Input::text`] has refused. It is read again, so that a second try does not find the input empty.
    refused: VecDeque<u8>,
    /// The number of bytes that have been used up.
    offset: usize,
    /// The system has refused a line. No more follow, so that a loop which skips bad lines ends.
    is_broken: bool,
    reader: BufReader<R>,
}

impl<R: Read> Input<R> {
    pub fn new(name: String, reader: R) -> Self {
        let reader = BufReader::with_capacity(BUFFER_SIZE, reader);
        Input { name, reader, refused: VecDeque::new(), offset: 0, is_broken: false }
    }
}

impl<R: Read + ?Sized> Input<R> {
    /// All that is left.
    pub fn bytes(&mut self) -> Reading<Vec<u8>> {
        let mut bytes = Vec::from(std::mem::take(&mut self.refused));
        if let Err(error) = self.reader.read_to_end(&mut bytes) {
            self.refused = bytes.into();
            return Err(self.failure(error));
        }
        self.offset += bytes.len();
        Ok(bytes)
    }

    /// All that is left. Nothing is used up unless it is UTF-8.
    pub fn text(&mut self) -> Reading<String> {
        let start = self.offset;
        let bytes = self.bytes()?;
        self.decode(bytes, start).map_err(|(fault, bytes)| {
            (self.refused, self.offset) = (bytes.into(), start);
            fault
        })
    }

    /// Whether [`Input::line`] is sure not to wait.
    pub fn has_line_ready(&self) -> bool {
        memchr::memchr(b'\n', self.reader.buffer()).is_some()
    }

    /// Without its ending. A line that is not UTF-8 is used up too, so that a program can go on to the next.
    pub fn line(&mut self) -> Reading<Option<String>> {
        let start = self.offset;
        let bytes = self.line_bytes().map_err(|error| {
            self.is_broken = true;
            self.failure(error)
        })?;
        self.offset += bytes.len();
        let line = self.decode(bytes, start).map_err(|(fault, _)| fault)?;
        Ok((!line.is_empty()).then(|| without_ending(line)))
    }

    fn line_bytes(&mut self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        if self.refused.is_empty()
            && let Some(end) = memchr::memchr(b'\n', self.reader.buffer())
        {
            bytes = self.reader.buffer()[..=end].into();
            self.reader.consume(bytes.len());
        } else if !self.is_broken {
            (&mut self.refused).chain(&mut self.reader).read_until(b'\n', &mut bytes)?;
        }
        Ok(bytes)
    }

    /// `bytes` were at the offset `start`. A failure hands them back.
    fn decode(&self, bytes: Vec<u8>, start: usize) -> Result<String, (String, Vec<u8>)> {
        let mut text = String::from_utf8(bytes).map_err(|error| {
            (not_utf8(&self.name, start + error.utf8_error().valid_up_to()), error.into_bytes())
        })?;
        if start == 0 && text.starts_with(BYTE_ORDER_MARK) {
            text.remove(0);
        }
        Ok(text)
    }

    fn failure(&self, error: io::Error) -> String {
        format!("cannot read {}: {error}", self.name)
    }
}

fn without_ending(mut line: String) -> String {
    line.truncate(line.strip_suffix("\r\n").or(line.strip_suffix('\n')).unwrap_or(&line).len());
    line
}
