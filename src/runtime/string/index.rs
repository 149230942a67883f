//! Positions in code points: direct for ASCII, and through remembered cursors for other text.

use memchr::memmem;

use super::{Str, count_continuations, is_continuation, same_bytes};
use crate::runtime::Runtime;

const MAX_CURSORS: usize = 16;
/// A position this close to either end is found without a cursor.
const NEAR: usize = 8;
/// The number of characters between breadcrumbs.
const STRIDE: usize = 64;

/// Serves every string that starts at `start`, since they are prefixes of each other.
struct Cursor {
    start: u64,
    index: usize,
    offset: usize,
    /// The byte offsets of characters 0, `STRIDE`, 2 * `STRIDE`…, as far as a jump has needed them.
    breadcrumbs: Vec<u32>,
}

/// The most recently used come first.
#[derive(Default)]
pub struct Cursors(Vec<Cursor>);

#[inline]
fn char_width(first_byte: u8) -> usize {
    if first_byte < 0x80 { 1 } else { first_byte.leading_ones() as usize }
}

#[inline]
fn step_forward(bytes: &[u8], mut offset: usize, mut count: usize) -> usize {
    while count > 0 {
        if count >= 8 && bytes[offset..offset + 8].is_ascii() {
            (offset, count) = (offset + 8, count - 8);
        } else {
            (offset, count) = (offset + char_width(bytes[offset]), count - 1);
        }
    }
    offset
}

#[inline]
fn step_back(bytes: &[u8], mut offset: usize, mut count: usize) -> usize {
    while count > 0 {
        offset -= 1;
        count -= usize::from(!is_continuation(bytes[offset]));
    }
    offset
}

impl Cursor {
    #[inline]
    fn seek(&mut self, bytes: &[u8], index: usize) -> usize {
        self.offset = if self.offset > bytes.len() || self.index.abs_diff(index) > STRIDE {
            step_forward(bytes, self.breadcrumb(bytes, index / STRIDE), index % STRIDE)
        } else if index >= self.index {
            step_forward(bytes, self.offset, index - self.index)
        } else {
            step_back(bytes, self.offset, self.index - index)
        };
        self.index = index;
        self.offset
    }

    fn breadcrumb(&mut self, bytes: &[u8], number: usize) -> usize {
        while self.breadcrumbs.len() <= number {
            let next = self.breadcrumbs.last().map_or(0, |&last| step_forward(bytes, last as usize, STRIDE));
            self.breadcrumbs.push(next as u32);
        }
        self.breadcrumbs[number] as usize
    }
}

impl Cursors {
    /// Forgets all addresses, which a collection may give to other text.
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// The byte offset of a position in `0..=length`.
    #[inline]
    pub(super) fn offset(&mut self, string: Str, index: usize) -> usize {
        if string.is_ascii() { index } else { self.offset_in_unicode(string, index) }
    }

    #[inline(never)]
    fn offset_in_unicode(&mut self, string: Str, index: usize) -> usize {
        let (bytes, start) = (string.bytes(), string.0.bits());
        if index <= NEAR {
            return step_forward(bytes, 0, index);
        }
        if string.length() - index <= NEAR {
            return step_back(bytes, bytes.len(), string.length() - index);
        }
        match self.0.iter().position(|cursor| cursor.start == start) {
            Some(0) => {}
            Some(at) => self.0[..=at].rotate_right(1),
            None if index <= STRIDE && bytes.len() <= STRIDE => return step_forward(bytes, 0, index),
            None => {
                self.0.truncate(MAX_CURSORS - 1);
                self.0.insert(0, Cursor { start, index: 0, offset: 0, breadcrumbs: Vec::new() });
            }
        }
        self.0[0].seek(bytes, index)
    }
}

/// The byte offset of the first match.
#[inline]
pub fn find_bytes(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    match *needle {
        [] => Some(0),
        [byte] if haystack.len() <= 16 => haystack.iter().position(|&candidate| candidate == byte),
        [byte] => memchr::memchr(byte, haystack),
        [first, ..] => {
            // Preparing a real search costs more than a match close by.
            let last_start = haystack.len().checked_sub(needle.len())?;
            let near = if needle.len() <= 16 { (last_start + 1).min(32) } else { 0 };
            let is_match = |&at: &usize| haystack[at] == first && same_bytes(needle, &haystack[at..]);
            (0..near).find(is_match).or_else(|| {
                (near <= last_start).then(|| memmem::find(&haystack[near..], needle))?.map(|at| near + at)
            })
        }
    }
}

impl Runtime {
    /// Both positions are clamped.
    #[inline]
    pub fn substring(&mut self, string: Str, from: i64, to: i64) -> Str {
        let length = string.length() as i64;
        let (from, to) = (from.max(0), to.min(length));
        if from >= to {
            return Str::empty();
        }
        let (from, count) = (from as usize, (to - from) as usize);
        if string.is_ascii() {
            // SAFETY: the range is within the string, where each byte is a character.
            unsafe { Str::from_parts(string.start().wrapping_add(from), count, 0) }
        } else {
            self.unicode_substring(string, from, count)
        }
    }

    #[inline(never)]
    fn unicode_substring(&mut self, string: Str, from: usize, count: usize) -> Str {
        let start = self.string_cursors.offset_in_unicode(string, from);
        let end = match count {
            ..=NEAR => step_forward(string.bytes(), start, count),
            _ => self.string_cursors.offset_in_unicode(string, from + count),
        };
        // SAFETY: both offsets are between characters of the string, and `count` characters apart.
        unsafe { Str::from_parts(string.start().wrapping_add(start), end - start, end - start - count) }
    }

    /// `""` outside the string.
    #[inline]
    pub fn char_at(&mut self, string: Str, index: i64) -> Str {
        self.substring(string, index, index.saturating_add(1))
    }

    /// −1 outside the string.
    #[inline]
    pub fn char_code(&mut self, string: Str, index: i64) -> i64 {
        if string.is_ascii() {
            return string.bytes().get(index as usize).map_or(-1, |&byte| byte.into());
        }
        self.char_at(string, index).text().chars().next().map_or(-1, |character| character as i64)
    }

    /// The first match at or after `from`, or −1.
    #[inline]
    pub fn index_of(&mut self, string: Str, needle: Str, from: i64) -> i64 {
        let from = from.max(0) as usize;
        if from > string.length() {
            return -1;
        }
        let rest = &string.bytes()[self.string_cursors.offset(string, from)..];
        match find_bytes(rest, needle.bytes()) {
            None => -1,
            Some(at) if string.is_ascii() => (from + at) as i64,
            Some(at) => (from + at - count_continuations(&rest[..at])) as i64,
        }
    }

    /// The last match that starts at or before `from`, or −1.
    pub fn last_index_of(&mut self, string: Str, needle: Str, from: i64) -> i64 {
        let Ok(from) = usize::try_from(from.min(string.length() as i64)) else { return -1 };
        let (bytes, offset) = (string.bytes(), self.string_cursors.offset(string, from));
        let searched = &bytes[..bytes.len().min(offset + needle.byte_length())];
        memmem::rfind(searched, needle.bytes()).map_or(-1, |at| {
            let continuations = if string.is_ascii() { 0 } else { count_continuations(&bytes[at..offset]) };
            (from - (offset - at - continuations)) as i64
        })
    }
}

impl Str {
    #[inline]
    pub fn contains(self, needle: Str) -> bool {
        find_bytes(self.bytes(), needle.bytes()).is_some()
    }
}
