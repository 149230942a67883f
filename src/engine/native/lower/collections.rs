//! Arrays and maps.

use std::mem::offset_of;

use cranelift_codegen::ir::{self, InstBuilder, condcodes::IntCC};

use super::{Lowering, values::Val};
use crate::{
    base::symbol::Symbol,
    engine::native::helpers::helper,
    ir::{
        op::{Kind, Literal},
        types::Type,
    },
    runtime::{Value, array::ArrayData},
};

const LENGTH: usize = offset_of!(ArrayData, length);

impl Lowering<'_, '_, '_> {
    pub(super) fn new_array(&mut self, elements: &[Val]) {
        self.always(|this| {
            this.put_on_stack(elements);
            let count = this.int(elements.len() as i64);
            this.try_helper(helper!(new_array), &[count])
        });
    }

    pub(super) fn length(&mut self, receiver: Val) {
        self.case([(receiver, Kind::Str)], |this, [text]| Val::int(this.string_length(text)));
        self.case([(receiver, Kind::Array)], |this, [array]| Val::int(this.load_word(array.bits, LENGTH)));
        self.case([(receiver, Kind::Map)], |this, [map]| {
            this.call_helper(helper!(map_size), &[map.bits], Type::INT)
        });
        if !receiver.ty.may_be(Kind::Instance) {
            self.otherwise_fails();
        }
    }

    pub(super) fn get(&mut self, receiver: Val, key: Val) {
        self.case([(receiver, Kind::Array), (key, Kind::Int)], |this, [array, index]| {
            let is_inside = this.is_inside(array, index.bits);
            this.rarely_unless(is_inside, |this| this.literal(Literal::Null));
            let element = this.element_address(array, index.bits);
            this.load_val(this.result_type(), element, 0)
        });
        self.map_case(receiver, helper!(map_get), &[key]);
        if receiver.ty.is_within(&[Kind::Array, Kind::Null]) {
            self.otherwise_fails();
        }
    }

    pub(super) fn set(&mut self, receiver: Val, key: Val, value: Val) {
        self.case([(receiver, Kind::Array), (key, Kind::Int)], |this, [array, index]| {
            let is_inside = this.is_inside(array, index.bits);
            this.rarely_unless(is_inside, |this| {
                let length = this.load_word(array.bits, LENGTH);
                let appends = this.b.ins().icmp(IntCC::Equal, index.bits, length);
                this.require(appends);
                this.append_element(array, value)
            });
            let element = this.element_address(array, index.bits);
            this.store(value, element, 0)
        });
        self.map_case(receiver, helper!(map_set), &[key, value]);
    }

    pub(super) fn has(&mut self, receiver: Val, key: Val) {
        self.map_case(receiver, helper!(map_has), &[key]);
    }

    pub(super) fn push(&mut self, receiver: Val, value: Val) {
        self.case([(receiver, Kind::Array)], |this, [array]| this.append_element(array, value));
    }

    fn append_element(&mut self, array: Val, value: Val) -> Val {
        let length = self.load_word(array.bits, LENGTH);
        let capacity = self.load_word(array.bits, offset_of!(ArrayData, capacity));
        let has_room = self.b.ins().icmp(IntCC::UnsignedLessThan, length, capacity);
        self.rarely_unless(has_room, |this| {
            let words = [this.words(array), this.words(value)].concat();
            let result = this.call_rare_helper(helper!(push), &words, Type::ANY);
            let succeeded = this.succeeded(result);
            this.require(succeeded);
            result
        });
        let element = self.element_address(array, length);
        let longer = self.b.ins().iadd_imm_s(length, 1);
        self.store_word(longer, array.bits, LENGTH);
        self.store(value, element, 0)
    }

    pub(super) fn is_empty(&mut self, receiver: Val) {
        self.case([(receiver, Kind::Array)], |this, [array]| {
            let length = this.load_word(array.bits, LENGTH);
            this.negated(Val::int(length))
        });
        self.case([(receiver, Kind::Str)], |this, [text]| this.equals_text(text, ""));
    }

    /// `map.name`, or with a value, `map.name = value`.
    pub(super) fn map_field(&mut self, receiver: Val, name: Symbol, value: Option<Val>) {
        let key = self.literal(Literal::Str(name));
        match value {
            Some(value) => self.map_case(receiver, helper!(map_set), &[key, value]),
            None => self.map_case(receiver, helper!(map_field), &[key]),
        }
    }

    pub(super) fn pop(&mut self, receiver: Val) {
        self.case([(receiver, Kind::Array)], |this, [array]| {
            let length = this.load_word(array.bits, LENGTH);
            this.rarely_unless(length, |this| this.literal(Literal::Null));
            let last = this.b.ins().iadd_imm_s(length, -1);
            this.store_word(last, array.bits, LENGTH);
            let element = this.element_address(array, last);
            this.load_val(this.result_type(), element, 0)
        });
    }

    fn map_case(&mut self, receiver: Val, helper: usize, arguments: &[Val]) {
        self.case([(receiver, Kind::Map)], |this, [map]| {
            let mut words = vec![map.bits];
            arguments.iter().for_each(|&argument| words.extend(this.words(argument)));
            this.try_helper(helper, &words)
        });
    }

    fn is_inside(&mut self, array: Val, index: ir::Value) -> ir::Value {
        let length = self.load_word(array.bits, LENGTH);
        self.b.ins().icmp(IntCC::UnsignedLessThan, index, length)
    }

    pub(super) fn element_address(&mut self, array: Val, index: ir::Value) -> ir::Value {
        let elements = self.load_word(array.bits, offset_of!(ArrayData, elements));
        let offset = self.b.ins().ishl_imm_s(index, i64::from(size_of::<Value>().ilog2()));
        self.b.ins().iadd(elements, offset)
    }
}
