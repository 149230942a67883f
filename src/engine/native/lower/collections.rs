//! Arrays and maps.

use cranelift_codegen::ir::{self, InstBuilder, condcodes::IntCC};

use super::{Lowering, values::Val};
use crate::{
    base::symbol::Symbol,
    engine::native::helpers::helper,
    ir::{
        op::{Kind, Literal},
        types::Type,
    },
};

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
        self.case([(receiver, Kind::Array)], |this, [array]| Val::int(this.array_length(array)));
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
            this.load_element(this.result_type(), array, index.bits)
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
                let length = this.array_length(array);
                let appends = this.b.ins().icmp(IntCC::Equal, index.bits, length);
                this.require(appends);
                this.append_element(array, value)
            });
            this.store_element(value, array, index.bits)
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
        let length = self.array_length(array);
        let capacity = self.array_capacity(array);
        let has_room = self.b.ins().icmp(IntCC::UnsignedLessThan, length, capacity);
        self.rarely_unless(has_room, |this| {
            let words = [this.words(array), this.words(value)].concat();
            let result = this.call_rare_helper(helper!(push), &words, Type::ANY);
            let succeeded = this.succeeded(result);
            this.require(succeeded);
            result
        });
        let (stored, longer) = (self.store_element(value, array, length), self.b.ins().iadd_imm_s(length, 1));
        self.set_array_length(array, longer);
        stored
    }

    pub(super) fn is_empty(&mut self, receiver: Val) {
        self.case([(receiver, Kind::Array)], |this, [array]| {
            let length = this.array_length(array);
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
            let length = this.array_length(array);
            this.rarely_unless(length, |this| this.literal(Literal::Null));
            let last = this.b.ins().iadd_imm_s(length, -1);
            this.set_array_length(array, last);
            this.load_element(this.result_type(), array, last)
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
        let length = self.array_length(array);
        self.b.ins().icmp(IntCC::UnsignedLessThan, index, length)
    }
}
