//! Sets of values.

use serde::{Deserialize, Serialize};

use crate::{
    declarations::BoxId,
    op::{Kind, Literal},
};

/// All that a value can be. The empty type belongs to a value that is never made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Type {
    kinds: u16,
    /// If set, every instance in the type is of exactly this box.
    instance_of: Option<BoxId>,
}

impl Type {
    pub const NEVER: Type = Type { kinds: 0, instance_of: None };
    pub const ANY: Type = Type { kinds: (2 << Kind::Host as u16) - 1, instance_of: None };
    pub const NULL: Type = Type::of(Kind::Null);
    pub const BOOL: Type = Type::of(Kind::Bool);
    pub const INT: Type = Type::of(Kind::Int);
    pub const FLOAT: Type = Type::of(Kind::Float);
    pub const STR: Type = Type::of(Kind::Str);

    pub const fn of(kind: Kind) -> Type {
        Type { kinds: 1 << kind as u16, instance_of: None }
    }

    pub const fn instance(of: BoxId) -> Type {
        Type { instance_of: Some(of), ..Type::of(Kind::Instance) }
    }

    pub fn of_literal(literal: Literal) -> Type {
        match literal {
            Literal::Null => Type::NULL,
            Literal::Bool(_) => Type::BOOL,
            Literal::Int(_) => Type::INT,
            Literal::Float(_) => Type::FLOAT,
            Literal::Str(_) => Type::STR,
        }
    }

    /// Whether the value is always of this kind.
    pub fn is(self, kind: Kind) -> bool {
        self.kinds == 1 << kind as u16
    }

    pub fn may_be(self, kind: Kind) -> bool {
        self.kinds & 1 << kind as u16 != 0
    }

    pub fn is_within(self, kinds: &[Kind]) -> bool {
        kinds.iter().fold(self.kinds, |rest, &kind| rest & !(1 << kind as u16)) == 0
    }

    /// The box of the value, if it is an instance at all.
    pub fn instance_of(self) -> Option<BoxId> {
        self.instance_of
    }

    pub fn may_point_to_heap(self) -> bool {
        !self.is_within(&[Kind::Null, Kind::Bool, Kind::Int, Kind::Float])
    }

    pub fn union(self, other: Type) -> Type {
        let instance_of = match (self.may_be(Kind::Instance), other.may_be(Kind::Instance)) {
            (true, true) => self.instance_of.filter(|_| self.instance_of == other.instance_of),
            _ => self.instance_of.or(other.instance_of),
        };
        Type { kinds: self.kinds | other.kinds, instance_of }
    }
}
