//! What one place in native code remembers of the non-ASCII string that it last read.

use super::Str;

/// A string of fewer characters has its offsets in the cursor itself.
pub const GROUP: usize = 64;

/// It serves only the string with these two words. It has two ways to find a character, and a place uses one.
#[repr(C)]
pub struct Cursor {
    pub meta: u64,
    pub start: u64,

    /// The `run_length` characters from position `run_first` on are ASCII. Position `i` is at `run_base + i`.
    pub run_first: usize,
    pub run_length: usize,
    pub run_base: usize,

    /// Position `i <= known` is at `base + crumbs[p / GROUP] + deltas[p]`, where `p` is `skipped + i`.
    pub known: usize,
    pub skipped: usize,
    pub base: usize,
    pub crumbs: *const u32,
    pub deltas: *const u8,
    pub(super) own_deltas: [u8; GROUP],
}

impl Cursor {
    pub(super) const UNUSED: Cursor = Cursor {
        meta: 0,
        start: 0,
        run_first: 0,
        run_length: 0,
        run_base: 0,
        known: 0,
        skipped: 0,
        base: 0,
        crumbs: &0,
        deltas: &0,
        own_deltas: [0; GROUP],
    };

    #[inline]
    pub(super) fn serves(&self, string: Str) -> bool {
        (self.meta, self.start) == (string.0.meta(), string.0.bits())
    }

    /// It then knows where the string starts, and nothing else.
    pub(super) fn take_up(&mut self, string: Str) {
        (self.meta, self.start, self.base) = (string.0.meta(), string.0.bits(), string.0.bits() as usize);
        (self.run_first, self.run_length, self.run_base) = (0, 0, self.base);
        (self.known, self.skipped, self.crumbs, self.deltas) = (0, 0, &0, &0);
    }

    /// The byte offset of a position in the string that it serves, if it knows that.
    #[inline]
    pub(super) fn offset(&self, index: usize) -> Option<usize> {
        let place = self.skipped + index;
        // SAFETY: the tables cover the known positions, and a cursor is reset before they move or go.
        let from_base =
            || unsafe { *self.crumbs.add(place / GROUP) as usize + usize::from(*self.deltas.add(place)) };
        (index <= self.known).then(|| self.base + from_base() - self.start as usize)
    }
}

/// One of the runtime's cursors.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct CursorId(pub(super) usize);

impl CursorId {
    pub fn word(self) -> usize {
        self.0
    }
}
