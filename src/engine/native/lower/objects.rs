//! Instances, function values and cells: making them, and finding their members.

use std::mem::offset_of;

use cranelift_codegen::ir::{self, InstBuilder, condcodes::IntCC};

use super::{
    Lowering,
    values::{Val, checked_access},
};
use crate::{
    base::symbol::Symbol,
    engine::native::dispatch::Access,
    ir::{
        declarations::{BoxId, BoxType, FunctionId},
        op::{Kind, Literal},
        types::Type,
    },
    runtime::{
        Runtime, Value,
        heap::{SizeClass, Window},
        kind_names,
        object::{DEAD, PLAIN, first_header, size_with_slots},
    },
};

/// A field of a receiver with more boxes is found by table.
const MOST_BOX_CASES: usize = 2;

impl Lowering<'_, '_, '_> {
    /// When the size class has no free cell in hand, the general path allocates, and collects if it is time.
    pub(super) fn allocation_case(&mut self, size: usize, ty: Type, fill: impl FnOnce(&mut Self, ir::Value)) {
        let Some(class) = SizeClass::of(size) else { return };
        let runtime = (&raw mut *self.machine.runtime).expose_provenance();
        self.always(|this| {
            let window = this.address(runtime + Runtime::WINDOWS_OFFSET + class.index * size_of::<Window>());
            let cursor = this.load_word(window, offset_of!(Window, cursor));
            let limit = this.load_word(window, offset_of!(Window, limit));
            let has_room = this.b.ins().icmp(IntCC::NotEqual, cursor, limit);
            this.require(has_room);
            let next = this.b.ins().iadd_imm_s(cursor, class.cell_size as i64);
            this.store_word(next, window, offset_of!(Window, cursor));
            fill(this, cursor);
            Val::unboxed(ty, cursor)
        });
    }

    /// Slots past the end of `fields` are null.
    pub(super) fn new_instance(&mut self, of: BoxId, fields: &[Val]) {
        let declared = &self.machine.module.declarations.boxes[of];
        let (size, header) = (size_with_slots(declared.fields.len()), first_header(declared));
        self.allocation_case(size, Type::instance(of), |this, object| {
            // Null is all zeros.
            let [zero, header] = [0, header as i64].map(|word| this.int(word));
            (size_with_slots(fields.len())..size)
                .step_by(8)
                .for_each(|offset| this.store_word(zero, object, offset));
            this.store_word(header, object, 0);
            fields.iter().zip(0..).for_each(|(&field, slot)| _ = this.store_slot(field, object, slot));
        });
    }

    pub(super) fn new_closure(&mut self, lambda: FunctionId, cells: &[Val]) {
        self.allocation_case(size_with_slots(cells.len()), Type::of(Kind::Function), |this, object| {
            let header = this.int((cells.len() as i64) << 32 | i64::from(lambda.0));
            this.store_word(header, object, 0);
            for (index, &cell) in cells.iter().enumerate() {
                this.store_slot(cell, object, index as u32);
            }
        });
    }

    pub(super) fn new_cell(&mut self, value: Val) {
        self.allocation_case(size_of::<Value>(), Type::of(Kind::Cell), |this, cell| {
            this.store_cell(value, cell);
        });
    }

    pub(super) fn shared_instance(&mut self, of: BoxId) {
        let entry = std::ptr::from_ref(self.machine.runtime.shared_instance(of)).expose_provenance();
        self.always(|this| {
            let entry = this.address(entry);
            let instance = this.load_val(Type::instance(of), entry, 0);
            this.require(instance.bits);
            instance
        });
    }

    pub(super) fn has_thrown(&mut self) {
        let flag = (&raw mut *self.machine.runtime).expose_provenance() + Runtime::HAS_THROWN_OFFSET;
        self.always(|this| {
            let flag = this.address(flag);
            Val::unboxed(Type::BOOL, this.load_byte(flag))
        });
    }

    /// `access` is given an address and the slot that the field has from there.
    pub(super) fn field_cases(
        &mut self,
        receiver: Val,
        field: Access,
        access: impl Fn(&mut Self, ir::Value, u32) -> Val,
    ) {
        let declarations = &self.machine.module.declarations;
        let Some(boxes) = receiver.ty.boxes().filter(|boxes| boxes.clone().count() <= MOST_BOX_CASES) else {
            let table = self.machine.jit.dispatch.field_table(declarations, field);
            return self.case([(receiver, Kind::Instance)], |this, [instance]| {
                this.require_alive(instance);
                let entry = this.entry_for_box(instance, table, size_of::<u32>());
                let offset = this.b.ins().uload32(checked_access(), entry, 0);
                this.require(offset);
                let field = this.b.ins().iadd(instance.bits, offset);
                let object = this.b.ins().iadd_imm_s(field, -(size_with_slots(0) as i64));
                access(this, object, 0)
            });
        };
        for (of, slot) in boxes.filter_map(|of| Some((of, field.slot(&declarations.boxes[of])?))) {
            let fits = self.has_meta(receiver, Value::instance_meta(of));
            self.case_if(fits, |this| {
                let instance = this.retyped(receiver, Type::instance(of));
                this.require_alive(instance);
                access(this, instance.bits, slot)
            });
        }
    }

    /// The address of the entry for the instance's box, in a table with entries of this size.
    pub(super) fn entry_for_box(&mut self, instance: Val, table: usize, size: usize) -> ir::Value {
        let meta = self.meta(instance);
        let of = self.b.ins().ushr_imm_s(meta, 32);
        self.table_entry(table, of, size)
    }

    pub(super) fn is_alive(&mut self, instance: Val) -> ir::Value {
        let header = self.load_word(instance.bits, 0);
        let dead = self.b.ins().band_imm_s(header, DEAD as i64);
        self.is_equal_to(dead, 0)
    }

    /// Whether the instance is a plain value with fields.
    pub(super) fn has_parts(&mut self, instance: Val) -> ir::Value {
        let header = self.load_word(instance.bits, 0);
        let plain_bit = self.b.ins().band_imm_s(header, PLAIN as i64);
        let is_plain = self.is_equal_to(plain_bit, PLAIN);
        let has_more = self.b.ins().icmp_imm_s(IntCC::NotEqual, header, PLAIN as i64);
        self.b.ins().band(is_plain, has_more)
    }

    pub(super) fn require_alive(&mut self, instance: Val) {
        if self.known.may_be_dead(instance.ty) {
            let is_alive = self.is_alive(instance);
            self.require(is_alive);
        }
    }

    /// `value.is(name)`
    pub(super) fn type_test(&mut self, value: Val, name: &str) {
        let (declarations, method) = (&self.machine.module.declarations, Symbol::new("is"));
        // A box's own member of that name, or a field that is added later, comes before the built-in.
        let is_plain =
            |declared: &BoxType| declared.method(method, 1).is_none() && declared.slot(method).is_none();
        if value.ty.may_be(Kind::Instance) && declarations.boxes.iter().all(is_plain) {
            let answers = Vec::from_iter(
                declarations.boxes.indices().map(|of| self.machine.runtime.box_has_type(of, name)),
            );
            let table = answers.as_ptr().expose_provenance();
            self.machine.jit.pin(answers);
            self.case([(value, Kind::Instance)], |this, [instance]| {
                let header = this.load_word(instance.bits, 0);
                let (is_untouched, plain_bit) =
                    (this.is_equal_to(header, 0), this.b.ins().band_imm_s(header, PLAIN as i64));
                let is_plain = this.is_equal_to(plain_bit, PLAIN);
                let has_no_extra_field = this.b.ins().bor(is_untouched, is_plain);
                this.require(has_no_extra_field);
                let entry = this.entry_for_box(instance, table, 1);
                Val::unboxed(Type::BOOL, this.load_byte(entry))
            });
        }
        for kind in value.ty.kinds().filter(|&kind| kind_names(kind).contains(&name)) {
            self.case([(value, kind)], |this, _| this.literal(Literal::Bool(true)));
        }
        if !value.ty.is_within(&[Kind::Instance, Kind::Host]) {
            self.always(|this| {
                for kind in [Kind::Instance, Kind::Host].into_iter().filter(|&kind| value.ty.may_be(kind)) {
                    let is_open = this.has_kind(value, kind);
                    let is_decided = this.is_equal_to(is_open, 0);
                    this.require(is_decided);
                }
                this.literal(Literal::Bool(false))
            });
        }
    }

    pub(super) fn has_function(&mut self, value: Val, lambda: FunctionId) {
        self.case([(value, Kind::Function)], |this, [function]| {
            let found = this.b.ins().uload32(checked_access(), function.bits, 0);
            let is_same = this.is_equal_to(found, lambda.0.into());
            this.bool(is_same)
        });
        self.always(|this| this.literal(Literal::Bool(false)));
    }
}
