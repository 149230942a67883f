//! What the VM saw an instruction work on, beyond the types of its operands.

use std::ops::BitOr;

use strum::IntoEnumIterator;

use super::Packing;

/// Empty until the instruction has run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Met(u16);

impl Met {
    pub const NOTHING: Met = Met(0);
    /// A position outside the array or the string.
    pub const OUTSIDE: Met = Met(1);
    pub const EMPTY_ARRAY: Met = Met(1 << 1);
    pub const ASCII: Met = Met(1 << 2);
    pub const MOSTLY_ASCII: Met = Met(1 << 3);
    pub const OTHER_TEXT: Met = Met(1 << 4);
    /// A map with a shape.
    pub const RECORD: Met = Met(1 << 5);
    pub const TABLE: Met = Met(1 << 6);

    /// An array that has elements.
    pub const fn packed(packing: Packing) -> Met {
        Met(1 << (7 + packing as u16))
    }

    pub fn has(self, any_of: Met) -> bool {
        self.0 & any_of.0 != 0
    }

    pub fn packings(self) -> impl Iterator<Item = Packing> {
        Packing::iter().filter(move |&packing| self.has(Met::packed(packing)))
    }
}

impl BitOr for Met {
    type Output = Met;

    fn bitor(self, other: Met) -> Met {
        Met(self.0 | other.0)
    }
}
