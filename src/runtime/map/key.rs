//! Map keys and their hashes.

use smallvec::SmallVec;

use crate::runtime::{Str, Value};

/// A text form. One that spells an Integer is held as that Integer, so `7` and `"7"` are one key and
/// an Integer is looked up without being formatted.
#[derive(Clone, Copy)]
pub struct Key(pub(super) Value);

impl Key {
    #[inline]
    pub fn int(key: i64) -> Key {
        Key(Value::int(key))
    }

    #[inline]
    pub fn string(key: Str) -> Key {
        match key.bytes().first() {
            Some(b'-' | b'0'..=b'9') => Key::from_numeral(key),
            _ => Key(key.value()),
        }
    }

    /// `None` unless the value is a String or an Integer.
    #[inline]
    pub fn of(value: Value) -> Option<Key> {
        match value.as_str() {
            Some(string) => Some(Key::string(string)),
            None => value.as_int().map(Key::int),
        }
    }

    fn from_numeral(key: Str) -> Key {
        let has_needless_zero = matches!(key.bytes(), [b'0', _, ..] | [b'-', b'0', ..]);
        match key.text().parse() {
            Ok(integer) if !has_needless_zero => Key::int(integer),
            _ => Key(key.value()),
        }
    }

    #[inline]
    pub(super) fn matches(self, stored: Value) -> bool {
        self.0.meta() == stored.meta()
            && (self.0.bits() == stored.bits()
                || self.0.as_str().zip(stored.as_str()).is_some_and(|(a, b)| a.equals(b)))
    }

    #[inline]
    pub(super) fn hash(self) -> u32 {
        match self.0.as_str() {
            Some(string) => hash_bytes(string.bytes()),
            None => hash_int(self.0.bits()),
        }
    }

    /// The hashes of the keys that come next if a map is being filled from a counter, as with `7 * i` or
    /// `"row" + i`. They are given a batch at a time; `number` counts the keys so far.
    pub(super) fn likely_successors(self, previous: Key, number: usize) -> SmallVec<[u32; 16]> {
        match self.0.as_str().as_ref().map(Str::bytes) {
            Some(bytes @ [.., b'0']) if bytes.len() <= 64 => {
                let mut next = SmallVec::<[u8; 64]>::from_slice(bytes);
                let hash_next = |_| {
                    count_up(&mut next);
                    hash_bytes(&next)
                };
                (0..10).map(hash_next).collect()
            }
            None if number.is_multiple_of(16) => {
                let stride = self.0.bits().wrapping_sub(previous.0.bits());
                (1..=16)
                    .map(|steps| hash_int(self.0.bits().wrapping_add(stride.wrapping_mul(steps))))
                    .collect()
            }
            _ => SmallVec::new(),
        }
    }
}

/// Adds 1 to the number at the end of the text, without making it longer.
fn count_up(text: &mut [u8]) {
    for digit in text.iter_mut().rev().take_while(|byte| byte.is_ascii_digit()) {
        if *digit < b'9' {
            *digit += 1;
            return;
        }
        *digit = b'0';
    }
}

#[inline]
fn hash_int(bits: u64) -> u32 {
    mix(bits, 0) as u32
}

#[inline]
fn hash_bytes(bytes: &[u8]) -> u32 {
    let length = bytes.len();
    let word = |at: usize| bytes[at..].first_chunk().map_or(0, |&word| u64::from_le_bytes(word));
    let half = |at: usize| bytes[at..].first_chunk().map_or(0, |&half| u32::from_le_bytes(half).into());
    let (first, last) = match length {
        0 => (0, 0),
        1..4 => (u64::from(bytes[0]) << 8 | u64::from(bytes[length / 2]), bytes[length - 1].into()),
        4..8 => (half(0), half(length - 4)),
        8..=16 => (word(0), word(length - 8)),
        _ => {
            let pairs = (0..length - 16).step_by(16);
            let state = pairs.fold(0, |state, at| mix(word(at) ^ state, word(at + 8)));
            (word(length - 16) ^ state, word(length - 8))
        }
    };
    mix(first, last ^ (length as u64).rotate_right(8)) as u32
}

#[inline]
fn mix(first: u64, second: u64) -> u64 {
    let product = u128::from(first ^ 0x243F_6A88_85A3_08D3) * u128::from(second ^ 0x9E37_79B9_7F4A_7C15);
    let folded = product as u64 ^ (product >> 64) as u64;
    folded ^ folded >> 32
}
