//! How an array keeps its elements.

use serde::{Deserialize, Serialize};
use strum::{EnumIter, EnumString, IntoStaticStr};

use crate::ir::types::Type;

/// An element takes two words in a mixed array, a byte among Bools, and one word in any other.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, EnumIter, EnumString, IntoStaticStr,
)]
#[strum(serialize_all = "snake_case")]
pub enum Packing {
    Mixed,
    Bools,
    Ints,
    Floats,
    /// Floats and Integers of at most 48 bits, as when a row of zeros is filled with Floats.
    Numbers,
}

impl Packing {
    /// All that an element can be.
    pub const fn elements(self) -> Type {
        match self {
            Packing::Mixed => Type::ANY,
            Packing::Bools => Type::BOOL,
            Packing::Ints => Type::INT,
            Packing::Floats => Type::FLOAT,
            Packing::Numbers => Type::NUMBER,
        }
    }
}
