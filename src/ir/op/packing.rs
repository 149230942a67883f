//! How an array keeps its elements.

use serde::{Deserialize, Serialize};
use strum::{EnumIter, EnumString, IntoStaticStr};

use super::Kind;

/// An array whose elements are all Bools, all Integers or all Floats keeps one word for each. Any other keeps two.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, EnumIter, EnumString, IntoStaticStr,
)]
#[strum(serialize_all = "snake_case")]
pub enum Packing {
    Mixed,
    Bools,
    Ints,
    Floats,
}

impl Packing {
    /// That of an array with just one element, of this kind.
    pub const fn of(kind: Kind) -> Packing {
        match kind {
            Kind::Bool => Packing::Bools,
            Kind::Int => Packing::Ints,
            Kind::Float => Packing::Floats,
            _ => Packing::Mixed,
        }
    }

    /// The kind of every element.
    pub const fn kind(self) -> Option<Kind> {
        match self {
            Packing::Mixed => None,
            Packing::Bools => Some(Kind::Bool),
            Packing::Ints => Some(Kind::Int),
            Packing::Floats => Some(Kind::Float),
        }
    }
}
