//! What running an instruction can do besides giving its result.

use std::ops::{BitAnd, BitOr, BitOrAssign};

use serde::{Deserialize, Serialize};

use crate::ir::{declarations::BoxId, op::Kind, types::Type};

/// The bits from `ELEMENTS` up each stand for a part of memory: one that is written, unless said otherwise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Effects(u64);

impl Effects {
    pub const NONE: Effects = Effects(0);
    pub const ALL: Effects = Effects(u64::MAX);
    /// May allocate or collect. Native code saves no roots around a call without it.
    pub const ALLOCATES: Effects = Effects(1);
    /// May end in a runtime error, or not at all.
    pub const FAILS: Effects = Effects(1 << 1);
    pub const THROWS: Effects = Effects(1 << 2);
    /// Input, output, or a use of other state that the runtime keeps.
    pub const WORLD: Effects = Effects(1 << 3);
    /// The elements of arrays, by what the arrays hold: see [`Effects::elements`].
    pub const ELEMENTS: Effects = Effects(0b111 << 4);
    const NUMBERS: Effects = Effects(1 << 4);
    const ROWS: Effects = Effects(1 << 5);
    const ITEMS: Effects = Effects(1 << 6);
    /// The lengths of arrays.
    pub const LENGTHS: Effects = Effects(1 << 7);
    pub const MAPS: Effects = Effects(1 << 8);
    pub const CELLS: Effects = Effects(1 << 9);
    pub const FIELDS: Effects = Effects(u64::MAX << 11 >> 1);
    /// How arrays of numbers are packed. Only hot code depends on it, or changes it without writing an element.
    pub const PACKINGS: Effects = Effects(1 << 63);
    pub const MEMORY: Effects = Effects(u64::MAX << 4);

    const NAMED: &[(&str, Effects)] = &[
        ("allocates", Effects::ALLOCATES),
        ("fails", Effects::FAILS),
        ("throws", Effects::THROWS),
        ("world", Effects::WORLD),
        ("elements", Effects::ELEMENTS),
        ("numbers", Effects::NUMBERS),
        ("rows", Effects::ROWS),
        ("items", Effects::ITEMS),
        ("lengths", Effects::LENGTHS),
        ("maps", Effects::MAPS),
        ("cells", Effects::CELLS),
        ("packings", Effects::PACKINGS),
        ("fields", Effects::FIELDS),
    ];

    /// Fields share 53 bits, so in a large program two of them may look alike.
    pub fn field(owner: BoxId, slot: u32) -> Effects {
        Effects(1 << (10 + (u64::from(owner.0) * 7 + u64::from(slot)) % 53))
    }

    /// The elements of the arrays that a value of this type may be put in or read from. The type of a read covers
    /// all that is ever put in its array, so storing a number in a row leaves the array of rows as it was.
    pub fn elements(ty: Type) -> Effects {
        let part = |kind| match kind {
            Kind::Null => Effects::NONE,
            Kind::Bool | Kind::Int | Kind::Float => Effects::NUMBERS,
            Kind::Array => Effects::ROWS,
            _ => Effects::ITEMS,
        };
        let parts = ty.kinds().map(part).fold(Effects::NONE, BitOr::bitor);
        if parts == Effects::NONE { Effects::ELEMENTS } else { parts }
    }

    /// The same for arrays that are known not to be packed. A store to a packed array leaves these as they were.
    pub fn mixed_elements(ty: Type) -> Effects {
        let parts = Effects::elements(ty);
        if parts.has(Effects::NUMBERS) {
            Effects(parts.0 & !Effects::NUMBERS.0) | Effects::ITEMS
        } else {
            parts
        }
    }

    /// The words for effects in MIR text. `fields` comes before its parts, `field0` and so on.
    pub fn spellings() -> impl Iterator<Item = (String, Effects)> {
        let fields = (0..Effects::FIELDS.count() as u32)
            .map(|bit| (format!("field{bit}"), Effects::field(BoxId(0), bit)));
        Effects::NAMED.iter().map(|&(name, effects)| (name.into(), effects)).chain(fields)
    }

    pub fn has(self, any_of: Effects) -> bool {
        self.0 & any_of.0 != 0
    }

    pub fn is_within(self, allowed: Effects) -> bool {
        self.0 & !allowed.0 == 0
    }

    pub fn count(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Numbers the bits of `self` from 0, and gives the numbers of those that are in `part`.
    pub fn positions_of(self, part: Effects) -> impl Iterator<Item = usize> {
        let mut rest = self.0 & part.0;
        std::iter::from_fn(move || {
            let below = rest.checked_sub(1)? & !rest;
            rest &= rest - 1;
            Some((self.0 & below).count_ones() as usize)
        })
    }
}

impl BitOr for Effects {
    type Output = Effects;

    fn bitor(self, other: Effects) -> Effects {
        Effects(self.0 | other.0)
    }
}

impl BitOrAssign for Effects {
    fn bitor_assign(&mut self, other: Effects) {
        self.0 |= other.0;
    }
}

impl BitAnd for Effects {
    type Output = Effects;

    fn bitand(self, other: Effects) -> Effects {
        Effects(self.0 & other.0)
    }
}
