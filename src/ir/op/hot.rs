//! The operations that only hot code has, on its way to native code. The VM never runs them.
//!
//! A guard that fails *deoptimises*: the VM takes over at the latest checkpoint, and does again what was done since.

use serde::{Deserialize, Serialize};

use super::Packing;
use crate::ir::{cfg::BlockId, declarations::BoxId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Hot {
    /// `(live values…)`: the VM could go on from here, at the start of that block of the unguarded function.
    /// It serves guards until the next operation whose effect can be seen.
    Checkpoint(BlockId),
    /// `(fields…)`: for a checkpoint, an instance that is made only if the VM does take over.
    Rebuild(BoxId),
    Deoptimize,

    /// `(x)`: `x`, if it has the narrower type of the result.
    GuardType,
    /// `(bool)`
    GuardBool(bool),
    /// `(index, length)`: `index`, if it is in `0..length`.
    GuardIndex,
    /// `(from, to, offset, length)`: holds if `i + offset` is in `0..length` for each `i` in `from..to`, or if the
    /// flag is set, in `from..=to`.
    GuardRange(bool),
    /// `(array)`: the address of its elements, as an Integer, if they are packed so or there are none.
    /// For `Numbers`, it first repacks an array of only Integers or only Floats.
    GuardStorage(Packing),

    /// `(array, storage, index)`
    LoadElement(Packing),
    /// `(array, storage, index, value)`; gives null. It guards that an Integer is small enough for `Numbers`.
    StoreElement(Packing),
}

impl Hot {
    pub fn is_guard(self) -> bool {
        use Hot::*;
        matches!(self, GuardType | GuardBool(_) | GuardIndex | GuardRange(_) | GuardStorage(_) | Deoptimize)
            || self == StoreElement(Packing::Numbers)
    }
}
