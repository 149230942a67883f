//! Runs of characters that are in a set, or not in it.

use super::Str;
use crate::{ir::op::Scan, runtime::Runtime};

const BLOCK: usize = 8;

/// A set of characters, prepared once for many scans.
#[derive(Clone)]
#[repr(C)]
pub struct CharSet {
    /// By byte; false for every byte that is not ASCII.
    pub ascii: [bool; 256],
    /// Sorted.
    others: Vec<char>,
    /// The whole set, padded with repeats, if it is one to three ASCII characters.
    few: Option<[u8; 3]>,
}

impl CharSet {
    pub fn new(characters: &str) -> CharSet {
        let few = match *characters.as_bytes() {
            _ if !characters.is_ascii() => None,
            [a] => Some([a; 3]),
            [a, b] => Some([a, b, b]),
            [a, b, c] => Some([a, b, c]),
            _ => None,
        };
        let mut set = CharSet { ascii: [false; 256], others: Vec::new(), few };
        for character in characters.chars() {
            if character.is_ascii() {
                set.ascii[character as usize] = true;
            } else {
                set.others.push(character);
            }
        }
        set.others.sort_unstable();
        set
    }

    #[inline]
    pub fn contains(&self, character: char) -> bool {
        if character.is_ascii() {
            self.ascii[character as usize]
        } else {
            self.others.binary_search(&character).is_ok()
        }
    }

    /// How many bytes at the start of ASCII text are members, or with `members` false, are not.
    #[inline]
    fn ascii_run(&self, bytes: &[u8], members: bool) -> usize {
        let ends_run = |&byte: &u8| self.ascii[byte as usize] != members;
        match (self.few, bytes.split_at_checked(16)) {
            (Some([a, b, c]), Some((head, tail))) if !members => (head.iter().position(ends_run))
                .unwrap_or_else(|| head.len() + memchr::memchr3(a, b, c, tail).unwrap_or(tail.len())),
            _ => {
                let blocks = bytes.as_chunks().0.iter();
                let skipped = BLOCK * blocks.take_while(|block| self.fills(block, members)).count();
                bytes[skipped..].iter().position(ends_run).map_or(bytes.len(), |run| skipped + run)
            }
        }
    }

    /// The same at the end of the text.
    #[inline]
    fn ascii_run_back(&self, bytes: &[u8], members: bool) -> usize {
        let blocks = bytes.as_rchunks().1.iter().rev();
        let skipped = BLOCK * blocks.take_while(|block| self.fills(block, members)).count();
        let rest = bytes[..bytes.len() - skipped].iter().rev();
        skipped + rest.take_while(|&&byte| self.ascii[byte as usize] == members).count()
    }

    /// Whether the run goes through the whole block, found with one branch.
    #[inline]
    fn fills(&self, block: &[u8; BLOCK], members: bool) -> bool {
        let count: u8 = block.iter().map(|&byte| u8::from(self.ascii[byte as usize])).sum();
        count == if members { BLOCK as u8 } else { 0 }
    }
}

impl Runtime {
    /// The index at which the scan ends.
    #[inline]
    pub fn scan(&mut self, scan: Scan, string: Str, from: i64, bound: i64, set: &CharSet) -> i64 {
        let members = matches!(scan, Scan::While | Scan::BackWhile);
        let is_forward = matches!(scan, Scan::While | Scan::Until);
        let (low, high) = if is_forward { (from, bound) } else { (bound, from) };
        if low >= high {
            return from;
        }
        // Outside the text there is no member: that ends a run of members, and no other run.
        let (start, end) = (low.max(0), high.min(string.length() as i64));
        let (first, last) = if is_forward { (start, end) } else { (end, start) };
        if start >= end || members && first != from {
            return if members { from } else { bound };
        }
        let (start, end) = (start as usize, end as usize);
        let run = if !string.is_ascii() {
            self.unicode_run(string, first as usize, end - start, is_forward, members, set)
        } else if is_forward {
            set.ascii_run(&string.bytes()[start..end], members)
        } else {
            set.ascii_run_back(&string.bytes()[start..end], members)
        };
        let stop = if is_forward { first + run as i64 } else { first - run as i64 };
        if stop == last && !members { bound } else { stop }
    }

    #[inline(never)]
    fn unicode_run(
        &mut self,
        string: Str,
        from: usize,
        limit: usize,
        is_forward: bool,
        members: bool,
        set: &CharSet,
    ) -> usize {
        let (before, after) = string.text().split_at(self.positions.offset(string, from));
        let continues = |&character: &char| set.contains(character) == members;
        if !is_forward {
            return before.chars().rev().take(limit).take_while(continues).count();
        }
        // Most text is ASCII between its other characters, and that is scanned as bytes, a piece at a time.
        let (mut rest, mut run) = (after, 0);
        loop {
            let piece = &rest.as_bytes()[..rest.len().min(limit - run).min(64 + run)];
            let plain = encoding_rs::Encoding::ascii_valid_up_to(piece);
            let taken = set.ascii_run(&piece[..plain], members);
            (rest, run) = (&rest[taken..], run + taken);
            let mut characters = rest.chars();
            let others = characters.by_ref().take((limit - run).min(16)).take_while(continues).count();
            if others < 16 {
                return run + others;
            }
            (rest, run) = (characters.as_str(), run + others);
        }
    }
}
