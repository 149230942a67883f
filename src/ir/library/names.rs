//! The index from a method's name to its rows.
//!
//! It is built as the crate is compiled, so it costs a run nothing. That is why this file uses no iterator.

use std::cmp::Ordering;

use super::Receiver;

#[derive(Clone, Copy)]
pub struct Name {
    text: &'static str,
    /// By receiver: the index of the name's row plus 1, or 0.
    pub rows: [u8; Receiver::ALL.len()],
    /// The index of the first name that has the same rows.
    pub first_alike: u16,
}

/// Every name, sorted, after the empty one that stands for all others.
pub static NAMES: [Name; SORTED.1] = with_aliases(*SORTED.0.first_chunk().unwrap());

const MOST_NAMES: usize = 512;

/// The names, and how many there are.
const SORTED: ([Name; MOST_NAMES], usize) = {
    let blank = Name { text: "", rows: [0; _], first_alike: 0 };
    let (mut names, mut count) = ([blank; MOST_NAMES], 1);
    let mut receiver = 0;
    while receiver < Receiver::ALL.len() {
        let rows = Receiver::ALL[receiver].own_rows();
        let mut row = 0;
        while row < rows.len() {
            let mut aliases = rows[row].names;
            while let [text, rest @ ..] = aliases {
                let index = match search(names.split_at(count).0, text) {
                    Ok(index) => index,
                    Err(index) => {
                        insert(names.split_at_mut(count + 1).0, index, Name { text, ..blank });
                        count += 1;
                        index
                    }
                };
                assert!(names[index].rows[receiver] == 0, "two rows of one table have the same name");
                names[index].rows[receiver] = row as u8 + 1;
                aliases = rest;
            }
            row += 1;
        }
        receiver += 1;
    }
    (names, count)
};

/// Drops the last name to make room.
const fn insert(names: &mut [Name], index: usize, name: Name) {
    let mut at = names.len() - 1;
    while at > index {
        names[at] = names[at - 1];
        at -= 1;
    }
    names[index] = name;
}

const fn with_aliases<const N: usize>(mut names: [Name; N]) -> [Name; N] {
    let mut index = 0;
    while index < N {
        let mut first = 0;
        while compare(&names[first].rows, &names[index].rows).is_ne() {
            first += 1;
        }
        names[index].first_alike = first as u16;
        index += 1;
    }
    names
}

/// As [`slice::binary_search`].
pub const fn search(names: &[Name], text: &str) -> Result<usize, usize> {
    let (mut low, mut high) = (0, names.len());
    while low < high {
        let middle = (low + high) / 2;
        match compare(names[middle].text.as_bytes(), text.as_bytes()) {
            Ordering::Less => low = middle + 1,
            Ordering::Equal => return Ok(middle),
            Ordering::Greater => high = middle,
        }
    }
    Err(low)
}

/// Shorter ones come first.
const fn compare(left: &[u8], right: &[u8]) -> Ordering {
    if left.len() != right.len() {
        return if left.len() < right.len() { Ordering::Less } else { Ordering::Greater };
    }
    let mut at = 0;
    while at < left.len() {
        if left[at] != right[at] {
            return if left[at] < right[at] { Ordering::Less } else { Ordering::Greater };
        }
        at += 1;
    }
    Ordering::Equal
}
