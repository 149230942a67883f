//! The operations that take or give positions, which count code points.

use memchr::memmem;

use super::{Str, count_continuations, positions::step_forward, same_bytes};
use crate::runtime::Runtime;

/// The end of a substring this short is found by walking from its start.
const SHORT: usize = 8;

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
        let start = self.positions.offset_in_unicode(string, from);
        let end = match count {
            ..=SHORT => step_forward(string.bytes(), start, count),
            _ => self.positions.offset_in_unicode(string, from + count),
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
        let rest = &string.bytes()[self.positions.offset(string, from)..];
        match find_bytes(rest, needle.bytes()) {
            None => -1,
            Some(at) if string.is_ascii() => (from + at) as i64,
            Some(at) => (from + at - count_continuations(&rest[..at])) as i64,
        }
    }

    /// The last match that starts at or before `from`, or −1.
    pub fn last_index_of(&mut self, string: Str, needle: Str, from: i64) -> i64 {
        let Ok(from) = usize::try_from(from.min(string.length() as i64)) else { return -1 };
        let (bytes, offset) = (string.bytes(), self.positions.offset(string, from));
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
