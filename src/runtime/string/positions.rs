//! The byte offsets of characters in non-ASCII text.
//!
//! Text that is read far from its ends gets an index, of about a byte for each character. An index is found by address,
//! so all slices of a text share it. A collection drops all indexes, since it may give their addresses to other text.

use std::collections::BTreeMap;

use encoding_rs::Encoding;

use super::{
    Str,
    cursor::{Cursor, CursorId, GROUP},
    is_continuation,
};
use crate::runtime::Runtime;

/// A position this close to either end is found by walking.
const NEAR: usize = 8;
/// An index is built for at least this many characters at a time.
const LEAST_INDEXED: usize = 1024;
/// A string of at most this many bytes is worth a cursor's table at its first read.
const TINY: usize = 32;
/// How far a run of ASCII is followed from a read that continues a scan, and from any other.
const FAR_RUN: usize = 1 << 14;
const NEAR_RUN: usize = 128;

#[inline]
fn char_width(first_byte: u8) -> usize {
    if first_byte < 0x80 { 1 } else { first_byte.leading_ones() as usize }
}

#[inline]
pub(super) fn step_forward(bytes: &[u8], mut offset: usize, mut count: usize) -> usize {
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

/// Position `p` is `crumbs[p / GROUP] + deltas[p]` bytes after the text's start.
struct Index {
    crumbs: Vec<u32>,
    deltas: Vec<u8>,
}

impl Index {
    fn last(&self) -> usize {
        self.deltas.len() - 1
    }

    fn offset(&self, position: usize) -> usize {
        self.crumbs[position / GROUP] as usize + usize::from(self.deltas[position])
    }

    /// The position that has this offset.
    fn position(&self, offset: usize) -> usize {
        let group = self.crumbs.partition_point(|&crumb| crumb as usize <= offset) - 1;
        let deltas = &self.deltas[group * GROUP..self.deltas.len().min((group + 1) * GROUP)];
        group * GROUP
            + deltas.partition_point(|&delta| usize::from(delta) < offset - self.crumbs[group] as usize)
    }

    /// `rest` is the text after the last position, and has at least `count` characters.
    fn extend(&mut self, mut rest: &[u8], count: usize) {
        let (mut offset, goal) = (self.offset(self.last()), self.last() + count);
        self.deltas.reserve(count);
        while self.last() < goal {
            let is_plain_group =
                self.last().is_multiple_of(GROUP) && goal - self.last() >= GROUP && rest[..GROUP].is_ascii();
            let step = if is_plain_group { GROUP } else { char_width(rest[0]) };
            if is_plain_group {
                self.deltas.extend(1..GROUP as u8);
            }
            (offset, rest) = (offset + step, &rest[step..]);
            if self.deltas.len().is_multiple_of(GROUP) {
                self.crumbs.push(offset as u32);
            }
            self.deltas.push((offset - self.crumbs[self.crumbs.len() - 1] as usize) as u8);
        }
    }
}

pub struct Positions {
    /// By the address of the text's start. They do not overlap.
    indexes: BTreeMap<usize, Index>,
    /// The runtime's own comes first.
    #[expect(clippy::vec_box, reason = "native code has their addresses")]
    cursors: Vec<Box<Cursor>>,
    /// The latest that was found. The other places that read the string will want it too.
    run: Option<Run>,
}

const OWN: CursorId = CursorId(0);

impl Default for Positions {
    fn default() -> Self {
        Positions { indexes: BTreeMap::new(), cursors: vec![Box::new(Cursor::UNUSED)], run: None }
    }
}

impl Positions {
    pub fn clear(&mut self) {
        self.indexes.clear();
        self.run = None;
        self.reset_cursors();
    }

    fn reset_cursors(&mut self) {
        self.cursors.iter_mut().for_each(|cursor| cursor.meta = 0);
    }

    /// The byte offset of a position in `0..=length`.
    #[inline]
    pub(super) fn offset(&mut self, string: Str, index: usize) -> usize {
        if string.is_ascii() { index } else { self.offset_in_unicode(string, index) }
    }

    #[inline(never)]
    pub(super) fn offset_in_unicode(&mut self, string: Str, index: usize) -> usize {
        let (own, bytes, after) = (&self.cursors[OWN.0], string.bytes(), string.length() - index);
        match own.serves(string).then(|| own.offset(index)).flatten() {
            Some(offset) => offset,
            None if index <= after && (index <= NEAR || string.length() < GROUP) => {
                step_forward(bytes, 0, index)
            }
            None if after <= NEAR || string.length() < GROUP => step_back(bytes, bytes.len(), after),
            None => {
                self.aim_at_index(OWN, string, index);
                self.cursors[OWN.0].offset(index).expect("the index reaches that far")
            }
        }
    }

    /// Makes the cursor know the string up to `index` at least.
    fn aim_at_index(&mut self, cursor: CursorId, string: Str, index: usize) {
        let start = string.0.bits() as usize;
        let covering = self
            .indexes
            .range(..=start)
            .next_back()
            .filter(|(base, it)| start - *base <= it.offset(it.last()));
        let (base, skipped) = covering.map_or((start, 0), |(&base, it)| (base, it.position(start - base)));
        let known = covering.map(|(_, it)| it.last() - skipped);
        if known.is_none_or(|known| known < index) {
            let text = self.indexes.entry(base).or_insert_with(|| Index { crumbs: vec![0], deltas: vec![0] });
            // Doubling keeps a scan linear.
            let wanted = index.max(2 * text.last() - skipped).max(LEAST_INDEXED).min(string.length());
            text.extend(
                &string.bytes()[base + text.offset(text.last()) - start..],
                wanted - known.unwrap_or(0),
            );
            let end = base + text.offset(text.last());
            let overlapped = self.indexes.extract_if(base + 1..=end, |_, _| true).count();
            if known.is_some() || overlapped > 0 {
                self.reset_cursors();
            }
        }
        let (text, cursor) = (&self.indexes[&base], &mut self.cursors[cursor.0]);
        cursor.take_up(string);
        (cursor.known, cursor.skipped, cursor.base) =
            ((text.last() - skipped).min(string.length()), skipped, base);
        (cursor.crumbs, cursor.deltas) = (text.crumbs.as_ptr(), text.deltas.as_ptr());
    }
}

impl Runtime {
    /// A cursor, and its address, which never changes.
    pub fn new_cursor(&mut self) -> (CursorId, *const Cursor) {
        let cursors = &mut self.positions.cursors;
        cursors.push(Box::new(Cursor::UNUSED));
        (CursorId(cursors.len() - 1), &raw const *cursors[cursors.len() - 1])
    }

    /// After a read that the cursor's table could not serve: prepares it for the reads around `index`.
    pub fn aim_table(&mut self, id: CursorId, string: Str, index: i64) {
        let (cursor, length) = (&mut self.positions.cursors[id.0], string.length());
        let index = (index.max(0) as usize).saturating_add(1).min(length);
        // A string that is read only once, at an end or within a few characters, repays no table.
        let is_worthwhile = cursor.serves(string) || string.byte_length() <= TINY;
        if length >= GROUP && (is_worthwhile || (NEAR..length - NEAR).contains(&index)) {
            return self.positions.aim_at_index(id, string, index);
        }
        cursor.take_up(string);
        if length < GROUP && is_worthwhile {
            let mut offset = 0;
            for delta in &mut cursor.own_deltas[1..=length] {
                offset += char_width(string.bytes()[offset]);
                *delta = offset as u8;
            }
            (cursor.known, cursor.deltas) = (length, cursor.own_deltas.as_ptr());
        }
    }

    /// After a read outside the cursor's run: finds the run of ASCII at `index`, or else the one that comes next.
    pub fn aim_run(&mut self, id: CursorId, string: Str, index: i64) {
        let index = (index.max(0) as usize).min(string.length());
        let known = self.positions.run.filter(|run| run.text == (string.0.meta(), string.0.bits()));
        let run = match known {
            Some(run) if (run.first..run.first + run.length).contains(&index) => run,
            _ => self.positions.find_run(string, index, known),
        };
        self.positions.run = Some(run);
        let cursor = &mut self.positions.cursors[id.0];
        cursor.take_up(string);
        (cursor.run_first, cursor.run_length, cursor.run_base) =
            (run.first, run.length, cursor.base + run.excess);
    }
}

/// Characters of one string that are all ASCII.
#[derive(Clone, Copy)]
struct Run {
    /// The string's two words.
    text: (u64, u64),
    first: usize,
    length: usize,
    /// What must be added to a position to give its offset.
    excess: usize,
}

impl Positions {
    /// A read close to the run that is `known` is taken for part of a scan, which repays looking far ahead.
    fn find_run(&mut self, string: Str, mut index: usize, known: Option<Run>) -> Run {
        let bytes = string.bytes();
        let goes_back = known.is_some_and(|run| (1..=FAR_RUN).contains(&run.first.wrapping_sub(index)));
        let passed = known
            .map(|run| (run, run.first + run.length))
            .filter(|&(_, end)| index.wrapping_sub(end) <= FAR_RUN);
        let mut offset = match passed {
            Some((run, end)) => step_forward(bytes, end + run.excess, index - end),
            None => self.offset(string, index),
        };
        if !goes_back && let Some(&first) = bytes.get(offset).filter(|first| !first.is_ascii()) {
            (index, offset) = (index + 1, offset + char_width(first));
        }
        let reach = |is_ahead: bool| if is_ahead { FAR_RUN } else { NEAR_RUN };
        let before = ascii_suffix(&bytes[offset.saturating_sub(reach(goes_back))..offset]);
        let after =
            Encoding::ascii_valid_up_to(&bytes[offset..bytes.len().min(offset + reach(passed.is_some()))]);
        let (mut first, mut end, excess) = (index - before, index + after, offset - index);
        // With the same excess, all that lies between the two is ASCII.
        if let Some(run) = known.filter(|run| run.excess == excess) {
            (first, end) = (first.min(run.first), end.max(run.first + run.length));
        }
        Run { text: (string.0.meta(), string.0.bits()), first, length: end - first, excess }
    }
}

fn ascii_suffix(bytes: &[u8]) -> usize {
    let whole = 16 * bytes.as_rchunks::<16>().1.iter().rev().take_while(|chunk| chunk.is_ascii()).count();
    whole + bytes[..bytes.len() - whole].iter().rev().take_while(|byte| byte.is_ascii()).count()
}
