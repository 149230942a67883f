//! Strings: slices of UTF-8 in literals or heap buffers. An empty string points into its source too, or at a literal.

mod buffer;
pub mod cursor;
mod index;
mod positions;
mod scan;

use std::cmp::Ordering;

pub(super) use self::{buffer::FrontRooms, index::find_bytes, positions::Positions};
pub use self::{buffer::SPARE, scan::CharSet};
use super::{Value, handle::handle, value::tag};
use crate::base::symbol::Symbol;

pub const MAX_STRING_BYTES: usize = i32::MAX as usize;

handle!(Str, as_str, |value| value.is_str());

#[inline]
fn is_continuation(byte: u8) -> bool {
    (byte as i8) < -0x40
}

#[inline]
fn count_continuations(bytes: &[u8]) -> usize {
    if bytes.is_ascii() { 0 } else { bytes.iter().filter(|&&byte| is_continuation(byte)).count() }
}

impl From<Symbol> for Str {
    #[inline]
    fn from(symbol: Symbol) -> Str {
        let bytes = symbol.as_str().as_bytes();
        // SAFETY: a symbol's text is never freed, and has a 0 after it.
        unsafe { Str::from_parts(bytes.as_ptr(), bytes.len(), count_continuations(bytes)) }
    }
}

impl Str {
    #[inline]
    pub fn empty() -> Str {
        // SAFETY: it points at a 0 that is never freed.
        unsafe { Str::from_parts(c"".as_ptr().cast(), 0, 0) }
    }

    /// # Safety
    /// The bytes are whole characters in a literal or a buffer, and that many of them are continuation bytes.
    #[inline]
    unsafe fn from_parts(start: *const u8, byte_length: usize, continuations: usize) -> Str {
        let meta = Value::ascii_meta(byte_length as u64) + 2 * continuations as u64;
        // SAFETY: the caller's promise.
        Str(unsafe { Value::from_words(meta, start as u64) })
    }

    #[inline]
    fn start(self) -> *mut u8 {
        self.0.bits() as *mut u8
    }

    #[inline]
    pub fn byte_length(self) -> usize {
        (self.0.meta() >> 32) as usize
    }

    /// In code points.
    #[inline]
    pub fn length(self) -> usize {
        self.byte_length() - self.continuations()
    }

    #[inline]
    fn continuations(self) -> usize {
        (self.0.tag() >> 1) as usize
    }

    /// Whether nearly all of it is in long runs of ASCII.
    pub fn is_mostly_ascii(self) -> bool {
        self.continuations() * 64 < self.byte_length()
    }

    #[inline]
    pub fn is_ascii(self) -> bool {
        self.0.tag() == tag::ASCII
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        // SAFETY: a live string points at that many bytes, which never change or move.
        unsafe { std::slice::from_raw_parts(self.start(), self.byte_length()) }
    }

    #[inline]
    pub fn text(&self) -> &str {
        // SAFETY: strings are made from UTF-8, and cut only between characters.
        unsafe { std::str::from_utf8_unchecked(self.bytes()) }
    }

    /// The string for a part of [`Str::text`].
    #[inline]
    pub(super) fn part(self, part: &str) -> Str {
        let (whole, range) = (self.bytes().as_ptr_range(), part.as_bytes().as_ptr_range());
        assert!(whole.start <= range.start && range.end <= whole.end);
        let continuations = if self.is_ascii() {
            0
        } else if 2 * part.len() <= self.byte_length() {
            count_continuations(part.as_bytes())
        } else {
            // Trimming must cost what it removes, not what it leaves.
            let (before, rest) = self.bytes().split_at(range.start.addr() - whole.start.addr());
            self.continuations() - count_continuations(before) - count_continuations(&rest[part.len()..])
        };
        // SAFETY: it is a `str` within this string.
        unsafe { Str::from_parts(part.as_ptr(), part.len(), continuations) }
    }

    #[inline]
    pub fn equals(self, other: Str) -> bool {
        self.0.meta() == other.0.meta() && same_bytes(self.bytes(), other.bytes())
    }

    /// The order of UTF-8 bytes is that of code points.
    #[inline]
    pub fn compare(self, other: Str) -> Ordering {
        match (self.bytes(), other.bytes()) {
            ([a], [b]) => a.cmp(b),
            ([a, ..], [b, ..]) if a != b => a.cmp(b),
            (a, b) => a.cmp(b),
        }
    }
}

/// Compares slices of one length, short ones without a call.
#[inline]
fn same_bytes(a: &[u8], b: &[u8]) -> bool {
    let length = a.len();
    let b = &b[..length];
    match length {
        0 => true,
        1..4 => a[0] == b[0] && a[length / 2] == b[length / 2] && a[length - 1] == b[length - 1],
        4..8 => a.first_chunk::<4>() == b.first_chunk() && a.last_chunk::<4>() == b.last_chunk(),
        8..=16 => a.first_chunk::<8>() == b.first_chunk() && a.last_chunk::<8>() == b.last_chunk(),
        _ => a.as_ptr() == b.as_ptr() || a == b,
    }
}
