//! Instances, function values and cells: making them, and finding their members.

use std::mem::offset_of;

use cranelift_codegen::ir::{self, InstBuilder, condcodes::IntCC};

use super::{Lowering, values::Val};
use crate::{
    base::symbol::Symbol,
    ir::{
        declarations::{BoxId, FunctionId},
        op::Kind,
        types::Type,
    },
    runtime::{
        Runtime, Value,
        heap::{SizeClass, Window},
        object::{DEAD, size_with_slots},
    },
};

/// A member that more boxes have is looked up by the general path.
const MOST_BOX_CASES: usize = 16;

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

    pub(super) fn new_instance(&mut self, of: BoxId) {
        let size = size_with_slots(self.machine.module.declarations.boxes[of].fields.len());
        self.allocation_case(size, Type::instance(of), |this, object| {
            // Null and a new header are all zeros.
            let zero = this.int(0);
            (0..size).step_by(8).for_each(|offset| this.store_word(zero, object, offset));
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

    pub(super) fn field_cases(
        &mut self,
        receiver: Val,
        name: Symbol,
        access: impl Fn(&mut Self, Val, u32) -> Val,
    ) {
        let boxes = &self.machine.module.declarations.boxes;
        let slot = |of: BoxId| {
            boxes[of].fields.get_full(&name).filter(|found| !found.2.is_weak).map(|found| found.0 as u32)
        };
        self.box_cases(receiver, slot, access);
    }

    /// A case for each box that the receiver may be of and in which `member` finds something.
    pub(super) fn box_cases<T>(
        &mut self,
        receiver: Val,
        member: impl Fn(BoxId) -> Option<T>,
        body: impl Fn(&mut Self, Val, T) -> Val,
    ) {
        let boxes: Vec<BoxId> = match receiver.ty.boxes() {
            Some(boxes) => boxes.collect(),
            None => (0..self.machine.module.declarations.boxes.len()).map(BoxId::new).collect(),
        };
        for (of, found) in boxes.into_iter().filter_map(|of| Some((of, member(of)?))).take(MOST_BOX_CASES) {
            let fits = self.has_meta(receiver, Value::instance_meta(of));
            self.case_if(fits, |this| {
                let instance = this.retyped(receiver, Type::instance(of));
                let header = this.load_word(instance.bits, 0);
                let dead = this.b.ins().band_imm_s(header, DEAD as i64);
                let is_alive = this.is_equal_to(dead, 0);
                this.require(is_alive);
                body(this, instance, found)
            });
        }
    }
}
