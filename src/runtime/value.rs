//! The two-word value that registers, fields and elements hold.

use super::Str;
use crate::ir::{
    declarations::BoxId,
    library::{Receiver, SystemBox},
    op::{Kind, Literal},
    types::Type,
};

/// `meta` says what the value is and `bits` holds it.
///
/// A string is a slice: `bits` points at its first byte, and `meta` is odd, with the length in bytes in
/// its high half and twice the number of UTF-8 continuation bytes in its low half. So a substring is
/// not allocated, and equal strings have equal `meta`. An instance has its box in the high half.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Value {
    meta: u64,
    bits: u64,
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

    /// # Safety
    /// The words are those of a plain value or of a live object. If not, nothing but [`Value::meta`] and
    /// [`Value::bits`] is ever called on the result.
    #[inline(always)]
    pub const unsafe fn from_words(meta: u64, bits: u64) -> Value {
        Value { meta, bits }
    }

    #[inline(always)]
    pub const fn meta(self) -> u64 {
        self.meta
    }

    #[inline(always)]
    pub const fn bits(self) -> u64 {
        self.bits
    }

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

    /// A string's tag is this only if it is ASCII.
    pub const fn tag_of(kind: Kind) -> u64 {
        match kind {
            Kind::Null => tag::NULL,
            Kind::Bool => tag::BOOL,
            Kind::Int => tag::INT,
            Kind::Float => tag::FLOAT,
            Kind::Str => tag::ASCII,
            Kind::Array => tag::ARRAY,
            Kind::Map => tag::MAP,
            Kind::Instance => tag::INSTANCE,
            Kind::Function => tag::FUNCTION,
            Kind::Cell => tag::CELL,
            Kind::Host => tag::HOST,
        }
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

/// Access to a value in memory one word at a time. One wide load just after two narrow stores would stall the
/// processor, and the volatile half keeps the optimiser from making one.
impl Value {
    /// # Safety
    /// `place` holds a value.
    #[inline(always)]
    pub unsafe fn read_words(place: *const Value) -> Value {
        // SAFETY: the caller's promise.
        unsafe { Value { meta: (*place).meta, bits: (&raw const (*place).bits).read_volatile() } }
    }

    /// # Safety
    /// `place` holds a value.
    #[inline(always)]
    pub unsafe fn read_bits(place: *const Value) -> u64 {
        // SAFETY: the caller's promise.
        unsafe { (*place).bits }
    }

    /// # Safety
    /// `place` has room for a value.
    #[inline(always)]
    pub unsafe fn write_words(self, place: *mut Value) {
        // SAFETY: the caller's promise.
        unsafe {
            (&raw mut (*place).meta).write(self.meta);
            (&raw mut (*place).bits).write_volatile(self.bits);
        }
    }
}

/// Checked views, besides those that give a handle. Each gives `None` for a value of another kind.
impl Value {
    #[inline]
    pub fn as_bool(self) -> Option<bool> {
        (self.meta == tag::BOOL).then_some(self.bits != 0)
    }

    #[inline]
    pub fn as_int(self) -> Option<i64> {
        (self.meta == tag::INT).then_some(self.bits as i64)
    }

    #[inline]
    pub fn as_float(self) -> Option<f64> {
        (self.meta == tag::FLOAT).then_some(f64::from_bits(self.bits))
    }

    /// A Float, or an Integer converted to one.
    #[inline]
    pub fn as_number(self) -> Option<f64> {
        self.as_float().or_else(|| self.as_int().map(|integer| integer as f64))
    }

    #[inline]
    pub fn is_null(self) -> bool {
        self.meta == tag::NULL
    }

    /// Whether it is passed by reference.
    #[inline]
    pub fn is_object(self) -> bool {
        !self.is_str() && self.tag() >= tag::ARRAY
    }

    /// Its kind, with its box or lambda, or that it is a MathBox.
    pub fn exact_type(self) -> Type {
        match (self.as_instance(), self.as_closure()) {
            (Some(instance), _) => Type::instance(instance.box_id()),
            (_, Some(closure)) => Type::closure(closure.function()),
            _ if self.receiver() == Receiver::System(SystemBox::Math) => Type::MATH_BOX,
            _ => Type::of(self.kind()),
        }
    }

    /// The constant for a plain value.
    pub fn to_literal(self) -> Option<Literal> {
        Some(match self.kind() {
            Kind::Null => Literal::Null,
            Kind::Bool => Literal::Bool(self.bits != 0),
            Kind::Int => Literal::Int(self.bits as i64),
            Kind::Float => Literal::Float(self.bits),
            Kind::Str => Literal::string(self.as_str()?.text()),
            _ => return None,
        })
    }
}

/// Allocates nothing, but reads a string through to count its characters.
impl From<Literal> for Value {
    #[inline]
    fn from(literal: Literal) -> Value {
        match literal {
            Literal::Null => Value::NULL,
            Literal::Bool(value) => Value::bool(value),
            Literal::Int(value) => Value::int(value),
            Literal::Float(bits) => Value { meta: tag::FLOAT, bits },
            Literal::Str(text) => Str::from(text).value(),
        }
    }
}
