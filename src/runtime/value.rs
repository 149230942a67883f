//! The two-word value that registers, fields and elements hold.

use crate::{declarations::BoxId, op::Kind};

/// `meta` says what the value is and `bits` holds it.
///
/// A string is a slice: `bits` points at its first byte, and `meta` is odd, with the length in bytes in
/// its high half and twice the number of UTF-8 continuation bytes in its low half. So a substring is
/// not allocated, and equal strings have equal `meta`. An instance has its box in the high half.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Value {
    pub meta: u64,
    pub bits: u64,
}

/// The low half of [`Value::meta`].
pub mod tag {
    pub const NULL: u64 = 0;
    /// A string without continuation bytes. Every odd tag is a string.
    pub const ASCII: u64 = 1;
    pub const BOOL: u64 = 2;
    pub const INT: u64 = 4;
    pub const FLOAT: u64 = 6;
    pub const ARRAY: u64 = 8;
    pub const MAP: u64 = 10;
    pub const INSTANCE: u64 = 12;
    pub const FUNCTION: u64 = 14;
    pub const CELL: u64 = 16;
    pub const HOST: u64 = 18;
}

impl Value {
    pub const NULL: Value = Value { meta: tag::NULL, bits: 0 };

    #[inline]
    pub const fn bool(value: bool) -> Value {
        Value { meta: tag::BOOL, bits: value as u64 }
    }

    #[inline]
    pub const fn int(value: i64) -> Value {
        Value { meta: tag::INT, bits: value as u64 }
    }

    #[inline]
    pub const fn float(value: f64) -> Value {
        Value { meta: tag::FLOAT, bits: value.to_bits() }
    }

    #[inline]
    pub const fn instance_meta(of: BoxId) -> u64 {
        (of.0 as u64) << 32 | tag::INSTANCE
    }

    #[inline]
    pub const fn ascii_meta(length: u64) -> u64 {
        length << 32 | tag::ASCII
    }

    #[inline]
    pub const fn tag(self) -> u64 {
        self.meta as u32 as u64
    }

    #[inline]
    pub const fn is_str(self) -> bool {
        self.meta & 1 == 1
    }

    #[inline]
    pub fn kind(self) -> Kind {
        match self.tag() {
            _ if self.is_str() => Kind::Str,
            tag::NULL => Kind::Null,
            tag::BOOL => Kind::Bool,
            tag::INT => Kind::Int,
            tag::FLOAT => Kind::Float,
            tag::ARRAY => Kind::Array,
            tag::MAP => Kind::Map,
            tag::INSTANCE => Kind::Instance,
            tag::FUNCTION => Kind::Function,
            tag::CELL => Kind::Cell,
            _ => Kind::Host,
        }
    }
}
