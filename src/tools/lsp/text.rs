//! A text whose byte offsets can be turned into the protocol's positions, and back. Columns count UTF-16 units.

use std::ops::Range;

use lsp_types::Position;

pub struct Text {
    pub string: String,
    line_starts: Vec<usize>,
    /// The end of each character outside ASCII, and how many more bytes than units the text has up to there.
    wide_ends: Vec<(u32, u32)>,
}

impl Text {
    pub fn new(string: String) -> Text {
        let bytes = string.as_bytes();
        let breaks =
            memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
        let line_starts = std::iter::once(0).chain(breaks.map(|at| at + 1)).collect();
        let (mut wide_ends, mut excess) = (Vec::new(), 0);
        if !string.is_ascii() {
            for (at, wide) in string.char_indices().filter(|(_, character)| !character.is_ascii()) {
                excess += (wide.len_utf8() - wide.len_utf16()) as u32;
                wide_ends.push(((at + wide.len_utf8()) as u32, excess));
            }
        }
        Text { string, line_starts, wide_ends }
    }

    /// A position past the end of its line, or of the text, stands for that end.
    pub fn offset(&self, position: Position) -> usize {
        let Some(&start) = self.line_starts.get(position.line as usize) else { return self.string.len() };
        let mut units = 0;
        let is_past = |character: char| {
            units += character.len_utf16();
            units > position.character as usize || matches!(character, '\n' | '\r')
        };
        self.string[start..].find(is_past).map_or(self.string.len(), |length| start + length)
    }

    pub fn offsets(&self, range: lsp_types::Range) -> Range<usize> {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        start.min(end)..start.max(end)
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = self.string.floor_char_boundary(offset);
        let line = self.line_starts.partition_point(|&start| start <= offset) - 1;
        let units = |offset: usize| {
            let wide = self.wide_ends.partition_point(|&(end, _)| end as usize <= offset);
            offset as u32 - self.wide_ends[..wide].last().map_or(0, |&(_, excess)| excess)
        };
        Position::new(line as u32, units(offset) - units(self.line_starts[line]))
    }

    pub fn range(&self, offsets: Range<usize>) -> lsp_types::Range {
        lsp_types::Range::new(self.position(offsets.start), self.position(offsets.end))
    }
}

pub fn is_word_part(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The offsets at which `word` stands whole in the text.
pub fn find_word<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = usize> {
    let is_whole = |&at: &usize| {
        !text[..at].ends_with(is_word_part) && !text[at + word.len()..].starts_with(is_word_part)
    };
    text.match_indices(word).map(|(at, _)| at).filter(is_whole)
}
