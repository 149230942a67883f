//! Where things are in heap objects. Every load and store of an element, a slot or a cell is made here.

use cranelift_codegen::ir::{self, InstBuilder};

use super::{Lowering, values::Val};
use crate::{
    ir::{op::Literal, types::Type},
    runtime::{
        Value,
        array::{CAPACITY_OFFSET, ELEMENTS_OFFSET, LENGTH_OFFSET},
        object::SLOTS_OFFSET,
    },
};

fn slot_offset(slot: u32) -> usize {
    SLOTS_OFFSET + slot as usize * size_of::<Value>()
}

/// Nothing here is checked: the caller has tested or proved each object's kind, and each index.
impl Lowering<'_, '_, '_> {
    /// Puts a value in the heap, and gives the null that a store gives.
    fn store(&mut self, value: Val, base: ir::Value, offset: usize) -> Val {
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

    pub(super) fn array_capacity(&mut self, array: Val) -> ir::Value {
        self.load_word(array.bits, CAPACITY_OFFSET)
    }

    pub(super) fn load_element(&mut self, ty: Type, array: Val, index: ir::Value) -> Val {
        let element = self.element_address(array, index);
        self.load_val(ty, element, 0)
    }

    pub(super) fn store_element(&mut self, value: Val, array: Val, index: ir::Value) -> Val {
        let element = self.element_address(array, index);
        self.store(value, element, 0)
    }

    fn element_address(&mut self, array: Val, index: ir::Value) -> ir::Value {
        let elements = self.load_word(array.bits, ELEMENTS_OFFSET);
        let offset = self.b.ins().ishl_imm_s(index, i64::from(size_of::<Value>().ilog2()));
        self.b.ins().iadd(elements, offset)
    }
}
