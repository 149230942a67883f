//! Buffers of text, and joining strings in them.
//!
//! A buffer is text, then spare bytes that are all [`SPARE`], then a 0. So the byte after any string can
//! be read, and where it is [`SPARE`], nothing has been appended there yet and the string can grow in
//! place. No byte of text is ever changed. A buffer may also have room before its text: see [`FrontRooms`].

use rustc_hash::FxHashMap;

use super::{MAX_STRING_BYTES, Str, count_continuations};
use crate::runtime::{
    Outcome, Runtime, Value, errors,
    heap::{Heap, SizeClass},
    value::tag,
};

/// Never occurs in UTF-8.
pub const SPARE: u8 = 0xFF;
/// A shorter string is copied whenever something is put before it.
const LEAST_PREPENDED_TO: usize = 256;

/// By the address of a long string that was made by prepending: how many unused bytes of its buffer lie before it.
/// The byte before a string may belong to anything, so this cannot be read from the buffer.
#[derive(Default)]
pub struct FrontRooms(FxHashMap<usize, usize>);

impl FrontRooms {
    pub fn retain(&mut self, is_kept: impl Fn(usize) -> bool) {
        self.0.retain(|&start, _| is_kept(start));
    }
}

impl Str {
    /// # Safety
    /// `buffer` starts with a copy of the text.
    #[inline]
    unsafe fn moved_to(self, buffer: *const u8) -> Str {
        // SAFETY: the caller's promise.
        Str(unsafe { Value::from_words(self.0.meta(), buffer as u64) })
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
/// `buffer` is the last `size` bytes of a fresh allocation, at least a [`buffer_size`] for the two together.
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
    /// `None` only for a string too long for a cell, if there is no memory for it.
    #[inline]
    pub(in crate::runtime) fn copy_string(&mut self, string: Str) -> Option<Str> {
        let size = buffer_size(string.byte_length());
        let buffer = self.try_allocate(size)?;
        // SAFETY: the buffer is fresh and sized for the string.
        unsafe {
            fill_buffer(buffer, size, string.bytes(), &[]);
            Some(string.moved_to(buffer))
        }
    }

    /// A new buffer that holds the two, and room for `slack` bytes more.
    #[inline]
    fn join(&mut self, first: &[u8], second: &[u8], slack: usize) -> Outcome<*const u8> {
        self.join_after(0, first, second, slack)
    }

    /// The same, with `front` unused bytes before the text. That is a whole number of words.
    #[inline]
    fn join_after(&mut self, front: usize, first: &[u8], second: &[u8], slack: usize) -> Outcome<*const u8> {
        let length = first.len() + second.len();
        if length > MAX_STRING_BYTES {
            return Err(errors::string_too_long());
        }
        // No buffer has room past the limit, so growing in place needs no check.
        assert!(front + length <= MAX_STRING_BYTES);
        let size = buffer_size((front + length + slack).min(MAX_STRING_BYTES));
        let start = self.try_allocate(size).ok_or_else(errors::out_of_memory)?.wrapping_add(front);
        // SAFETY: the buffer is fresh and sized for the two.
        unsafe { fill_buffer(start, size - front, first, second) };
        Ok(start)
    }
}

impl Str {
    /// The two joined, if the buffer has room after this one.
    #[inline(always)]
    pub fn append_in_place(self, right: Str) -> Option<Str> {
        // SAFETY: those bytes are spare, so they belong to no string. Both texts are then at this one's start.
        self.has_room_for(right.byte_length()).then(|| unsafe {
            copy_bytes(right.bytes(), self.start().add(self.byte_length()));
            self.joined_at(self.0.bits(), right)
        })
    }

    /// # Safety
    /// This text and then `right` are at that address.
    #[inline(always)]
    unsafe fn joined_at(self, start: u64, right: Str) -> Str {
        // SAFETY: the caller's promise. The sum adds both lengths and both counts.
        Str(unsafe { Value::from_words(self.0.meta() + right.0.meta() - tag::ASCII, start) })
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
        let copy = self.heap.copy_string(unsafe { Str::from_parts(digits.as_ptr(), digits.len(), 0) });
        copy.expect("it fits a cell")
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

    /// Always copies a short `right`, which may therefore be on the native stack.
    #[inline]
    fn append(&mut self, left: Str, right: Str) -> Outcome<Str> {
        if let Some(joined) = left.append_in_place(right) {
            return Ok(joined);
        }
        let start = self.append_by_copy(left, right)?;
        // SAFETY: both texts are now at that address.
        Ok(unsafe { left.joined_at(start as u64, right) })
    }

    /// The slack grows with the left side, which makes repeated appending linear.
    #[inline(never)]
    fn append_by_copy(&mut self, left: Str, right: Str) -> Outcome<*const u8> {
        let length = left.byte_length();
        if length.max(right.byte_length()) >= LEAST_PREPENDED_TO {
            return self.join_long(left, right);
        }
        self.heap.join(left.bytes(), right.bytes(), length)
    }

    /// A string gets room at its front once it is prepended to for the second time.
    fn join_long(&mut self, left: Str, right: Str) -> Outcome<*const u8> {
        let (rooms, prepends) = (&mut self.front_rooms.0, left.byte_length() < right.byte_length());
        let longer = if prepends { right } else { left };
        let room = rooms.remove(&longer.start().addr());
        if prepends && let Some(room) = room.and_then(|room| room.checked_sub(left.byte_length())) {
            let start = right.start().wrapping_sub(left.byte_length());
            // SAFETY: those bytes are in the buffer, and belong to no string.
            unsafe { copy_bytes(left.bytes(), start) };
            rooms.insert(start.addr(), room);
            return Ok(start);
        }
        let spare = MAX_STRING_BYTES.saturating_sub(left.byte_length() + right.byte_length());
        let front = room.map_or(0, |_| (longer.byte_length() / 2).min(spare) & !7);
        let slack = if room.is_some() { longer } else { left }.byte_length() / 2;
        let start = self.heap.join_after(front, left.bytes(), right.bytes(), slack)?;
        if prepends || room.is_some() {
            rooms.insert(start.addr(), front);
        }
        Ok(start)
    }

    /// `left` and then each piece between `before` and `after`. If that adds at most `most_bytes`, it allocates once
    /// at most.
    #[inline]
    pub(in crate::runtime) fn concat_each(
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
