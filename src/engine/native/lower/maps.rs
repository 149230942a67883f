//! Maps. A constant key is found in a record through its [table](crate::engine::native::key_tables).

use cranelift_codegen::ir::{self, InstBuilder, condcodes::IntCC, types::I64};

use super::{
    Lowering,
    values::{Val, checked_access},
};
use crate::{
    base::symbol::Symbol,
    engine::native::{
        helpers::helper,
        key_tables::{ABSENT, FIRST_PLACE},
    },
    ir::{
        op::{Kind, Literal, Met},
        types::Type,
    },
    runtime::{
        Key, Value,
        map::{
            CAPACITY_OFFSET, INLINE_OFFSET, LENGTH_OFFSET, SHAPE_OFFSET, SLOTS_OFFSET, inline_slots,
            shape_word,
        },
    },
};

/// What is read with a constant key.
#[derive(Clone, Copy, PartialEq)]
pub enum Lookup {
    Get,
    Has,
    /// An absent name may still be that of a method.
    Field,
}

fn constant_key(key: Val) -> Option<Symbol> {
    if let Some(Literal::Str(text)) = key.literal { Some(text) } else { None }
}

impl Lowering<'_, '_, '_> {
    pub(super) fn new_map(&mut self, operands: &[Val]) {
        let entries = operands.as_chunks().0;
        let keys: Option<Vec<Key>> =
            entries.iter().map(|&[key, _]| Some(Key::string(constant_key(key)?.into()))).collect();
        let Some(shape) = keys.and_then(|keys| self.machine.runtime.shapes.of_literal(keys)) else { return };
        let capacity = inline_slots(entries.len());
        self.allocation_case(
            INLINE_OFFSET + capacity * size_of::<Value>(),
            Type::of(Kind::Map),
            |this, map| {
                let (shape, capacity) =
                    (this.int(shape_word(shape, entries.len()).into()), this.address(capacity));
                let slots = this.b.ins().iadd_imm_s(map, INLINE_OFFSET as i64);
                this.store_half(shape, map, SHAPE_OFFSET);
                this.store_half(capacity, map, CAPACITY_OFFSET);
                this.store_word(slots, map, SLOTS_OFFSET);
                for (index, &[_, value]) in entries.iter().enumerate() {
                    this.store(value, map, INLINE_OFFSET + index * size_of::<Value>());
                }
            },
        );
    }

    pub(super) fn map_lookup(&mut self, receiver: Val, key: Val, lookup: Lookup) {
        let Some(name) = constant_key(key) else {
            return self.map_case(
                receiver,
                if lookup == Lookup::Has { helper!(map_has) } else { helper!(map_get) },
                &[key],
            );
        };
        self.case([(receiver, Kind::Map)], |this, [map]| {
            let absent = |this: &mut Self| {
                this.literal(if lookup == Lookup::Has { Literal::Bool(false) } else { Literal::Null })
            };
            let found = |this: &mut Self, value| {
                if lookup == Lookup::Has { this.literal(Literal::Bool(true)) } else { value }
            };
            let (table, _, place) = this.place(map, name, false);
            let is_present = this.b.ins().icmp_imm_s(IntCC::UnsignedGreaterThan, place, i64::from(ABSENT));
            this.rarely_unless(is_present, |this| {
                if lookup != Lookup::Field {
                    this.case_if(place, absent);
                }
                let value = this.record_helper(helper!(record_lookup), &[map.bits, table]);
                let is_present = this.succeeded(value);
                if lookup == Lookup::Field {
                    this.require(is_present)
                } else {
                    this.rarely_unless(is_present, absent)
                }
                found(this, value)
            });
            let slot = this.slot_at(map, place);
            let value =
                this.load_val(if lookup == Lookup::Has { Type::NULL } else { this.result_type() }, slot, 0);
            found(this, value)
        });
    }

    pub(super) fn map_set(&mut self, receiver: Val, key: Val, value: Val) {
        let Some(name) = constant_key(key) else {
            return self.map_case(receiver, helper!(map_set), &[key, value]);
        };
        self.case([(receiver, Kind::Map)], |this, [map]| {
            let (table, additions, place) = this.place(map, name, true);
            let is_present = this.b.ins().icmp_imm_s(IntCC::UnsignedGreaterThan, place, i64::from(ABSENT));
            this.case_if(is_present, |this| {
                let slot = this.slot_at(map, place);
                this.store(value, slot, 0)
            });
            let shape = this.b.ins().uload16(I64, checked_access(), map.bits, SHAPE_OFFSET as i32);
            let length = this.b.ins().uload16(I64, checked_access(), map.bits, LENGTH_OFFSET as i32);
            let entry = this.table_entry(additions, shape, size_of::<u32>());
            let (longer, capacity) = (this.load_half(entry, 0), this.load_half(map.bits, CAPACITY_OFFSET));
            let tests = |this: &mut Self, rare| {
                this.go_on_if(longer, rare, &[]);
                let has_room = this.b.ins().icmp(IntCC::UnsignedLessThan, length, capacity);
                this.go_on_if(has_room, rare, &[]);
            };
            this.rarely_unless_all(tests, |this| {
                let words = [&[map.bits, table][..], &this.words(value)].concat();
                let result = this.record_helper(helper!(record_set), &words);
                let succeeded = this.succeeded(result);
                this.require(succeeded);
                result
            });
            this.store_half(longer, map.bits, SHAPE_OFFSET);
            let slots = this.load_word(map.bits, SLOTS_OFFSET);
            let slot = this.indexed(slots, length, size_of::<Value>());
            this.store(value, slot, 0)
        });
    }

    /// The key's table, the address of its additions, and the key's place in the map.
    fn place(&mut self, map: Val, key: Symbol, is_stored: bool) -> (ir::Value, usize, ir::Value) {
        let table = self.machine.jit.key_tables.get(key, is_stored);
        let (places, additions) =
            (table.places.as_ptr().expose_provenance(), table.additions.as_ptr().expose_provenance());
        let table = std::ptr::from_ref(table).expose_provenance();
        let shape = self.b.ins().uload16(I64, checked_access(), map.bits, SHAPE_OFFSET as i32);
        let entry = self.table_entry(places, shape, 1);
        (self.address(table), additions, self.load_byte(entry))
    }

    fn slot_at(&mut self, map: Val, place: ir::Value) -> ir::Value {
        let slots = self.load_word(map.bits, SLOTS_OFFSET);
        let next = self.indexed(slots, place, size_of::<Value>() / usize::from(FIRST_PLACE));
        self.b.ins().iadd_imm_s(next, -(size_of::<Value>() as i64))
    }

    /// A table comes here every time.
    fn record_helper(&mut self, helper: usize, words: &[ir::Value]) -> Val {
        match self.paths.met.has(Met::TABLE) {
            true => self.call_helper(helper, words, Type::ANY),
            false => self.call_rare_helper(helper, words, Type::ANY),
        }
    }

    fn map_case(&mut self, receiver: Val, helper: usize, arguments: &[Val]) {
        self.case([(receiver, Kind::Map)], |this, [map]| {
            let mut words = vec![map.bits];
            arguments.iter().for_each(|&argument| words.extend(this.words(argument)));
            let result = this.call_helper(helper, &words, Type::ANY);
            // Only an odd key or a store can need the general path.
            if arguments.len() > 1 || !arguments[0].ty.is_within(&[Kind::Str, Kind::Int]) {
                let succeeded = this.succeeded(result);
                this.require(succeeded);
            }
            result
        });
    }
}
