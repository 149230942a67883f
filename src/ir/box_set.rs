//! A set of boxes in one word. Equal sets are equal words.

use std::sync::{Mutex, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};

use crate::ir::declarations::BoxId;

/// A larger set widens to all boxes, which bounds how often a type can grow.
const MOST_MEMBERS: usize = 64;

/// A bit for each of the first 63 boxes; or [`ONE`] and the number of a later box; or [`LISTED`] and the number of a
/// list; or all bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "Option<Vec<BoxId>>", into = "Option<Vec<BoxId>>")]
pub struct Boxes(u64);

const ONE: u64 = 1 << 63;
const LISTED: u64 = ONE | 1 << 62;

/// Each list is sorted, and is never freed.
struct Lists {
    all: Vec<&'static [BoxId]>,
    numbers: FxHashMap<&'static [BoxId], u64>,
}

static LISTS: Mutex<Lists> =
    Mutex::new(Lists { all: Vec::new(), numbers: FxHashMap::with_hasher(FxBuildHasher) });

impl Boxes {
    pub const NONE: Boxes = Boxes(0);
    pub const ANY: Boxes = Boxes(u64::MAX);

    pub const fn only(id: BoxId) -> Boxes {
        Boxes(if id.0 < 63 { 1 << id.0 } else { ONE | id.0 as u64 })
    }

    fn of_sorted(members: &[BoxId]) -> Boxes {
        match *members {
            [] => Boxes::NONE,
            [only] => Boxes::only(only),
            [.., last] if last.0 < 63 => Boxes(members.iter().map(|id| 1 << id.0).sum()),
            _ if members.len() > MOST_MEMBERS => Boxes::ANY,
            _ => {
                let lists = &mut *LISTS.lock().unwrap_or_else(PoisonError::into_inner);
                if !lists.numbers.contains_key(members) {
                    let kept = members.to_vec().leak();
                    lists.numbers.insert(kept, lists.all.len() as u64);
                    lists.all.push(kept);
                }
                Boxes(LISTED | lists.numbers[members])
            }
        }
    }

    #[inline]
    pub fn union(self, other: Boxes) -> Boxes {
        let both = self.0 | other.0;
        let is_plain =
            both < ONE || self == other || self.0.min(other.0) == 0 || self.0.max(other.0) == u64::MAX;
        if is_plain { Boxes(both) } else { self.merged(other) }
    }

    #[inline(never)]
    fn merged(self, other: Boxes) -> Boxes {
        if self.covers(other) {
            return self;
        }
        let mut members = Vec::from_iter(self.iter().chain(other.iter()));
        members.sort();
        members.dedup();
        Boxes::of_sorted(&members)
    }

    #[inline]
    pub fn intersection(self, other: Boxes) -> Boxes {
        let is_plain = self.0 | other.0 < ONE
            || self == other
            || self.0.min(other.0) == 0
            || self.0.max(other.0) == u64::MAX;
        if is_plain {
            return Boxes(self.0 & other.0);
        }
        let others = other.iter();
        Boxes::of_sorted(&Vec::from_iter(self.iter().filter(|&id| others.has(id))))
    }

    #[inline]
    pub fn covers(self, other: Boxes) -> bool {
        match (self, other) {
            _ if self.0 | other.0 < ONE => other.0 & !self.0 == 0,
            (Boxes::ANY, _) | (_, Boxes::NONE) => true,
            (_, Boxes::ANY) => false,
            _ => {
                let members = self.iter();
                other.iter().all(|id| members.has(id))
            }
        }
    }

    /// In ascending order. Not for [`Boxes::ANY`].
    #[inline]
    pub fn iter(self) -> Members {
        let (bits, first, listed) = match self.0 {
            LISTED.. => {
                (0, 0, LISTS.lock().unwrap_or_else(PoisonError::into_inner).all[(self.0 & !LISTED) as usize])
            }
            ONE.. => (1, self.0 as u32, &[][..]),
            bits => (bits, 0, &[][..]),
        };
        Members { bits, first, listed }
    }
}

#[derive(Clone)]
pub struct Members {
    /// Bit 0 stands for the box `first`.
    bits: u64,
    first: u32,
    listed: &'static [BoxId],
}

impl Members {
    fn has(&self, id: BoxId) -> bool {
        let bit = id.0.checked_sub(self.first).and_then(|bit| 1_u64.checked_shl(bit));
        bit.is_some_and(|bit| self.bits & bit != 0) || self.listed.binary_search(&id).is_ok()
    }
}

impl Iterator for Members {
    type Item = BoxId;

    #[inline]
    fn next(&mut self) -> Option<BoxId> {
        if self.bits == 0 {
            return self.listed.split_off_first().copied();
        }
        let id = self.first + self.bits.trailing_zeros();
        self.bits &= self.bits - 1;
        Some(BoxId(id))
    }
}

impl From<Option<Vec<BoxId>>> for Boxes {
    fn from(members: Option<Vec<BoxId>>) -> Boxes {
        members.map_or(Boxes::ANY, |members| Boxes::of_sorted(&members))
    }
}

impl From<Boxes> for Option<Vec<BoxId>> {
    fn from(boxes: Boxes) -> Self {
        (boxes != Boxes::ANY).then(|| boxes.iter().collect())
    }
}
