//! Strings: slices of UTF-8 in literals or heap buffers.
//!
//! A buffer is text, then spare bytes that are all [`SPARE`], then a 0. So the byte after any string can
//! be read, and where it is [`SPARE`], nothing has been appended there yet and the string can grow in
//! place. No byte of text is ever changed. An empty string points into its source too, or at a literal.

mod index;
mod scan;

use std::cmp::Ordering;

pub(super) use index::{Cursors, find_bytes};
pub use scan::CharSet;

use super::{
    Outcome, Runtime, Value, errors,
    handle::handle,
    heap::{Heap, SizeClass},
    value::tag,
};
use crate::base::symbol::Symbol;

/// Never occurs in UTF-8.
pub const SPARE: u8 = 0xFF;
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

    /// # Safety
    /// `buffer` starts with a copy of the text.
    #[inline]
    unsafe fn moved_to(self, buffer: *const u8) -> Str {
        // SAFETY: the caller's promise.
        Str(unsafe { Value::from_words(self.0.meta(), buffer as u64) })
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
        self.byte_length() - (self.0.tag() >> 1) as usize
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
        let continuations = if self.is_ascii() { 0 } else { count_continuations(part.as_bytes()) };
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

    /// Whether the `count` bytes after it are spare.
    #[inline]
    fn has_room_for(self, count: usize) -> bool {
        let start = self.start() as usize + self.byte_length();
        // SAFETY: the byte after a string is in its buffer. Buffers end on word boundaries, so the rest of a
        // word that has a spare byte is in it too, and so is the next word if this one ends in a spare byte.
        let is_spare = |at: usize| unsafe { *(at as *const u8) } == SPARE;
        // Only the buffer's final 0 ends the spare bytes, and it is the last byte of a word.
        count == 0 || is_spare(start) && (start | 7..start + count).step_by(8).all(is_spare)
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

/// Copies short runs without a call.
///
/// # Safety
/// `to` has room for `from`, and does not overlap it.
#[inline]
unsafe fn copy_bytes(from: &[u8], to: *mut u8) {
    /// Two moves that may overlap each other.
    #[inline]
    unsafe fn copy_ends<const N: usize>(from: &[u8], to: *mut u8) {
        let last = from.len() - N;
        // SAFETY: as for `copy_bytes`, which passes at least `N` bytes.
        unsafe {
            to.copy_from_nonoverlapping(from.as_ptr(), N);
            to.add(last).copy_from_nonoverlapping(from.as_ptr().add(last), N);
        }
    }
    // SAFETY: the caller's promise.
    unsafe {
        match from.len() {
            1 => *to = from[0],
            2..4 => copy_ends::<2>(from, to),
            4..8 => copy_ends::<4>(from, to),
            8..=16 => copy_ends::<8>(from, to),
            length => to.copy_from_nonoverlapping(from.as_ptr(), length),
        }
    }
}

/// The size of a buffer with room for at least `capacity` bytes of text.
#[inline]
fn buffer_size(capacity: usize) -> usize {
    SizeClass::of(capacity + 1).map_or((capacity + 1).next_multiple_of(8), |class| class.cell_size)
}

/// Writes `first`, `second`, the spare bytes and the 0.
///
/// # Safety
/// `buffer` is a fresh allocation of `size` bytes, a [`buffer_size`] for the two together.
#[inline]
unsafe fn fill_buffer(buffer: *mut u8, size: usize, first: &[u8], second: &[u8]) {
    let length = first.len() + second.len();
    // SAFETY: the caller's promise; no buffer is smaller than 16 bytes.
    unsafe {
        if size <= 32 {
            buffer.write_bytes(SPARE, 16);
            buffer.add(size - 16).write_bytes(SPARE, 16);
        } else {
            buffer.add(length).write_bytes(SPARE, size - length);
        }
        copy_bytes(first, buffer);
        if !second.is_empty() {
            copy_bytes(second, buffer.add(first.len()));
        }
        *buffer.add(size - 1) = 0;
    }
}

impl Heap {
    #[inline]
    pub(super) fn copy_short_string(&mut self, string: Str) -> Str {
        let size = buffer_size(string.byte_length());
        let buffer = self.allocate(size);
        // SAFETY: the buffer is fresh and sized for the string.
        unsafe {
            fill_buffer(buffer, size, string.bytes(), &[]);
            string.moved_to(buffer)
        }
    }

    /// A new buffer that holds the two, and room for `slack` bytes more.
    #[inline]
    fn join(&mut self, first: &[u8], second: &[u8], slack: usize) -> Outcome<*const u8> {
        let length = first.len() + second.len();
        if length > MAX_STRING_BYTES {
            return Err(errors::string_too_long());
        }
        // No buffer has room past the limit, so growing in place needs no check.
        let size = buffer_size((length + slack).min(MAX_STRING_BYTES));
        let buffer = self.try_allocate(size).ok_or_else(errors::out_of_memory)?;
        // SAFETY: the buffer is fresh and sized for the two.
        unsafe { fill_buffer(buffer, size, first, second) };
        Ok(buffer)
    }
}

impl Runtime {
    pub fn new_string(&mut self, text: &str) -> Outcome<Str> {
        let start = self.heap.join(text.as_bytes(), &[], 0)?;
        // SAFETY: the buffer holds the text.
        Ok(unsafe { Str::from_parts(start, text.len(), count_continuations(text.as_bytes())) })
    }

    pub fn int_text(&mut self, integer: i64) -> Str {
        let mut digits = itoa::Buffer::new();
        let digits = digits.format(integer);
        // SAFETY: the digits are ASCII, and only their copy is kept.
        self.heap.copy_short_string(unsafe { Str::from_parts(digits.as_ptr(), digits.len(), 0) })
    }

    #[inline]
    pub fn concat(&mut self, left: Str, right: Str) -> Outcome<Str> {
        if left.byte_length() == 0 { Ok(right) } else { self.append(left, right) }
    }

    #[inline]
    pub fn concat_int(&mut self, left: Str, right: i64) -> Outcome<Str> {
        let mut digits = itoa::Buffer::new();
        let digits = digits.format(right);
        // SAFETY: the digits are ASCII, and only their copy is kept.
        self.append(left, unsafe { Str::from_parts(digits.as_ptr(), digits.len(), 0) })
    }

    /// Always copies `right`, which may therefore be on the native stack.
    #[inline]
    fn append(&mut self, left: Str, right: Str) -> Outcome<Str> {
        let bits = if left.has_room_for(right.byte_length()) {
            // SAFETY: those bytes are spare, so they belong to no string.
            unsafe { copy_bytes(right.bytes(), left.start().add(left.byte_length())) };
            left.0.bits()
        } else {
            self.append_by_copy(left, right)? as u64
        };
        // SAFETY: both texts are now at that address, and the sum adds both lengths and both counts.
        Ok(Str(unsafe { Value::from_words(left.0.meta() + right.0.meta() - tag::ASCII, bits) }))
    }

    /// The slack grows with the left side, which makes repeated appending linear.
    #[inline(never)]
    fn append_by_copy(&mut self, left: Str, right: Str) -> Outcome<*const u8> {
        let length = left.byte_length();
        self.heap.join(left.bytes(), right.bytes(), if length < 256 { length } else { length / 2 })
    }

    /// `left` and then each piece between `before` and `after`. If that adds at most `most_bytes`, it allocates once
    /// at most.
    #[inline]
    pub(super) fn concat_each(
        &mut self,
        left: Str,
        most_bytes: usize,
        [before, after]: [Str; 2],
        pieces: impl Iterator<Item = Value>,
    ) -> Outcome<Str> {
        let mut all = left;
        if !left.has_room_for(most_bytes) {
            let buffer = self.heap.join(left.bytes(), &[], most_bytes + left.byte_length() / 2)?;
            // SAFETY: `join` has just copied it there.
            all = unsafe { left.moved_to(buffer) };
        }
        for piece in pieces {
            if before.byte_length() > 0 {
                all = self.append(all, before)?;
            }
            all = match piece.as_str() {
                Some(text) => self.append(all, text)?,
                None => self.concat_int(all, piece.as_int().expect("a piece is a String or an Integer"))?,
            };
            if after.byte_length() > 0 {
                all = self.append(all, after)?;
            }
        }
        Ok(all)
    }

    /// Empty for a count below 1.
    pub fn repeat(&mut self, string: Str, count: i64) -> Outcome<Str> {
        if count < 1 || string.byte_length() == 0 {
            return Ok(Str::empty());
        }
        let length = string.byte_length().saturating_mul(count as usize);
        if length > MAX_STRING_BYTES {
            return Err(errors::string_too_long());
        }
        let start = self.heap.join(string.bytes(), &[], length - string.byte_length())?;
        // SAFETY: `join` has just copied it there.
        let mut result = unsafe { string.moved_to(start) };
        while result.byte_length() < length {
            let missing = length - result.byte_length();
            let next = result.part(&result.text()[..missing.min(result.byte_length())]);
            result = self.append(result, next)?;
        }
        Ok(result)
    }
}
