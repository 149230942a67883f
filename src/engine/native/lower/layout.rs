//! Where things are in heap objects. Every load and store of an element, a slot or a cell is made here.

use cranelift_codegen::ir::{
    self, InstBuilder,
    condcodes::IntCC,
    types::{F64, I64},
};

use super::{
    Lowering,
    values::{Val, checked_access, payload_type},
};
use crate::{
    ir::{
        op::{Kind, Literal, Packing},
        types::Type,
    },
    runtime::{
        Value,
        array::storage::{
            BOXED_BITS, BOXED_INTEGER, ELEMENTS_OFFSET, LENGTH_OFFSET, TAG_OFFSET, WORDS_OFFSET, element_size,
        },
        object::SLOTS_OFFSET,
        value::tag,
    },
};

const SPARE_BITS: i64 = (u64::BITS - BOXED_BITS) as i64;

fn slot_offset(slot: u32) -> usize {
    SLOTS_OFFSET + slot as usize * size_of::<Value>()
}

/// Nothing here is checked: the caller has tested or proved each object's kind, and each index.
impl Lowering<'_, '_, '_> {
    /// Puts a value in the heap, and gives the null that a store gives.
    pub(super) fn store(&mut self, value: Val, base: ir::Value, offset: usize) -> Val {
        self.store_val(value, base, offset);
        self.literal(Literal::Null)
    }

    /// An instance's field, or a function value's captured cell.
    pub(super) fn load_slot(&mut self, ty: Type, object: ir::Value, slot: u32) -> Val {
        self.load_val(ty, object, slot_offset(slot))
    }

    pub(super) fn store_slot(&mut self, value: Val, object: ir::Value, slot: u32) -> Val {
        self.store(value, object, slot_offset(slot))
    }

    pub(super) fn load_cell(&mut self, ty: Type, cell: ir::Value) -> Val {
        self.load_val(ty, cell, 0)
    }

    pub(super) fn store_cell(&mut self, value: Val, cell: ir::Value) -> Val {
        self.store(value, cell, 0)
    }

    pub(super) fn array_length(&mut self, array: Val) -> ir::Value {
        self.load_word(array.bits, LENGTH_OFFSET)
    }

    pub(super) fn set_array_length(&mut self, array: Val, length: ir::Value) {
        self.store_word(length, array.bits, LENGTH_OFFSET);
    }

    /// The capacity, in words.
    pub(super) fn array_words(&mut self, array: Val) -> ir::Value {
        self.load_half(array.bits, WORDS_OFFSET)
    }

    pub(super) fn array_tag(&mut self, array: Val) -> ir::Value {
        self.load_half(array.bits, TAG_OFFSET)
    }

    pub(super) fn array_storage(&mut self, array: Val) -> ir::Value {
        self.load_word(array.bits, ELEMENTS_OFFSET)
    }

    /// `ty` is what the element is known to be, apart from its packing.
    pub(super) fn load_element(
        &mut self,
        ty: Type,
        packing: Packing,
        storage: ir::Value,
        index: ir::Value,
    ) -> Val {
        let element = self.indexed(storage, index, element_size(packing));
        if packing == Packing::Mixed {
            return self.load_val(ty, element, 0);
        }
        if packing == Packing::Bools {
            return Val::unboxed(Type::BOOL, self.load_byte(element));
        }
        let word = self.b.ins().load(payload_type(packing.elements()), checked_access(), element, 0);
        if packing != Packing::Numbers {
            return Val::unboxed(packing.elements(), word);
        }
        let number = Val { boxed: Some(word), ..Val::unboxed(Type::NUMBER, word) };
        let (is_float, bits) = (self.has_kind(number, Kind::Float), self.cast(word, I64));
        let [float, integer] = [tag::FLOAT, tag::INT].map(|tag| self.int(tag as i64));
        let high = self.b.ins().ishl_imm_s(bits, SPARE_BITS);
        let unboxed = self.b.ins().sshr_imm_s(high, SPARE_BITS);
        let bits = self.b.ins().select(is_float, bits, unboxed);
        Val {
            meta: Some(self.b.ins().select(is_float, float, integer)),
            bits: self.cast(bits, F64),
            ..number
        }
    }

    /// Goes on if the value can be among `Numbers`.
    pub(super) fn go_on_if_boxable(&mut self, value: Val, otherwise: ir::Block) {
        if value.ty.is(Kind::Float) {
            return;
        }
        let ([is_float, is_integer], bits) =
            ([Kind::Float, Kind::Int].map(|it| self.has_kind(value, it)), self.words(value)[1]);
        let biased = self.b.ins().iadd_imm_s(bits, 1 << (BOXED_BITS - 1));
        let is_small = self.b.ins().icmp_imm_s(IntCC::UnsignedLessThan, biased, 1 << BOXED_BITS);
        let is_small_integer = self.b.ins().band(is_integer, is_small);
        let fits = self.b.ins().bor(is_float, is_small_integer);
        self.go_on_if(fits, otherwise, &[]);
    }

    pub(super) fn store_element(
        &mut self,
        value: Val,
        packing: Packing,
        storage: ir::Value,
        index: ir::Value,
    ) -> Val {
        let element = self.indexed(storage, index, element_size(packing));
        if packing == Packing::Mixed {
            return self.store(value, element, 0);
        }
        if packing == Packing::Bools {
            let bits = self.cast(value.bits, I64);
            self.b.ins().istore8(checked_access(), bits, element, 0);
            return self.literal(Literal::Null);
        }
        let mut word = value.bits;
        if packing == Packing::Numbers && !value.ty.is(Kind::Float) {
            let (is_float, bits) = (self.has_kind(value, Kind::Float), self.words(value)[1]);
            let low = self.b.ins().band_imm_s(bits, (1 << BOXED_BITS) - 1);
            let boxed = self.b.ins().bor_imm_s(low, BOXED_INTEGER as i64);
            word = self.b.ins().select(is_float, bits, boxed);
        }
        self.store_word(word, element, 0);
        self.literal(Literal::Null)
    }
}
