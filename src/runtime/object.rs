//! Instances, function values, cells and host objects: their layouts, and handles on them.
//!
//! A handle is a [`Value`] whose tag has been checked. Like the value, it is good until a collection
//! that does not find it among the roots.

use super::{Runtime, Value, map::Map, value::tag};
use crate::ir::{
    declarations::{BoxId, FunctionId},
    op::SystemBox,
};

/// An instance and a function value are one word followed by values: slots or captured cells.
///
/// An instance's word is the address of the map of its extra fields, or 0, plus [`FINALISING`] and [`DEAD`].
/// A function value's word is a [`ClosureHeader`]. A cell is just one value.
pub const SLOTS_OFFSET: usize = 8;
const FINALISING: u64 = 1;
pub const DEAD: u64 = 2;
const STATE_BITS: u64 = FINALISING | DEAD;

#[repr(C)]
pub struct ClosureHeader {
    pub function: u32,
    pub cell_count: u32,
}

#[inline]
pub const fn size_with_slots(count: usize) -> usize {
    SLOTS_OFFSET + count * size_of::<Value>()
}

#[inline]
pub(super) fn first_slot(object: Value) -> *mut Value {
    (object.bits as usize + SLOTS_OFFSET) as *mut Value
}

#[derive(Clone, Copy)]
pub struct Instance(pub Value);

impl Instance {
    #[inline]
    pub fn box_id(self) -> BoxId {
        BoxId((self.0.meta >> 32) as u32)
    }

    #[inline]
    fn header<'a>(self) -> &'a mut u64 {
        // SAFETY: a live instance starts with its header, and no method keeps the reference.
        unsafe { &mut *(self.0.bits as *mut u64) }
    }

    /// `slot` must be one of its box's. Neither death nor `weak` is checked.
    #[inline]
    pub fn slot(self, slot: u32) -> Value {
        // SAFETY: slots come from the declaration by which the instance was sized.
        unsafe { *first_slot(self.0).add(slot as usize) }
    }

    #[inline]
    pub fn set_slot(self, slot: u32, value: Value) {
        // SAFETY: as in `slot`.
        unsafe { *first_slot(self.0).add(slot as usize) = value };
    }

    #[inline]
    pub fn is_dead(self) -> bool {
        *self.header() & DEAD != 0
    }

    /// Whether this is the first `fini()`.
    pub(super) fn start_finalising(self) -> bool {
        let is_first = *self.header() & FINALISING == 0;
        *self.header() |= FINALISING;
        is_first
    }

    pub(super) fn mark_dead(self) {
        *self.header() |= DEAD;
    }

    /// The fields that its box has no slot for.
    #[inline]
    pub(super) fn extra_fields(self) -> Option<Map> {
        let bits = *self.header() & !STATE_BITS;
        (bits != 0).then_some(Map(Value { meta: tag::MAP, bits }))
    }

    pub(super) fn set_extra_fields(self, fields: Map) {
        *self.header() = *self.header() & STATE_BITS | fields.0.bits;
    }
}

#[derive(Clone, Copy)]
pub struct Closure(pub Value);

impl Closure {
    #[inline]
    fn header<'a>(self) -> &'a ClosureHeader {
        // SAFETY: a live function value starts with its header, which never changes.
        unsafe { &*(self.0.bits as *const ClosureHeader) }
    }

    #[inline]
    pub fn function(self) -> FunctionId {
        FunctionId(self.header().function)
    }

    #[inline]
    pub fn cells<'a>(self) -> &'a [Value] {
        // SAFETY: `new_closure` wrote that many cells.
        unsafe { std::slice::from_raw_parts(first_slot(self.0), self.header().cell_count as usize) }
    }
}

#[derive(Clone, Copy)]
pub struct Cell(pub Value);

impl Cell {
    #[inline]
    pub fn get(self) -> Value {
        // SAFETY: a live cell is one value.
        unsafe { *(self.0.bits as *const Value) }
    }

    #[inline]
    pub fn set(self, value: Value) {
        // SAFETY: as in `get`.
        unsafe { *(self.0.bits as *mut Value) = value };
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HostKind {
    System(SystemBox),
    Weak,
    Future,
}

pub(super) struct HostData {
    pub kind: HostKind,
    /// A weak reference's target, a future's value, or the path that a FileBox last tried to open.
    pub value: Value,
}

#[derive(Clone, Copy)]
pub struct Host(pub Value);

impl Host {
    fn data<'a>(self) -> &'a mut HostData {
        // SAFETY: a live host object has this layout, and no method keeps the reference.
        unsafe { &mut *(self.0.bits as *mut HostData) }
    }

    pub fn kind(self) -> HostKind {
        self.data().kind
    }

    pub(super) fn value(self) -> Value {
        self.data().value
    }

    pub(super) fn set_value(self, value: Value) {
        self.data().value = value;
    }
}

impl Runtime {
    /// A new object that holds `data`.
    #[inline]
    pub(super) fn new_object<T>(&mut self, meta: u64, data: T) -> Value {
        let object = self.heap.allocate(size_of::<T>()).cast::<T>();
        // SAFETY: the allocation is fresh, of this size, and aligned as a word is.
        unsafe { object.write(data) };
        Value { meta, bits: object as u64 }
    }

    /// An instance whose fields are all null.
    #[inline]
    pub fn allocate_instance(&mut self, of: BoxId) -> Value {
        let count = self.slot_counts[of.index()] as usize;
        let object = self.heap.allocate(size_with_slots(count));
        // SAFETY: the allocation is fresh and of this size. Null and a new header are all zeros.
        unsafe { object.write_bytes(0, size_with_slots(count)) };
        Value { meta: Value::instance_meta(of), bits: object as u64 }
    }

    #[inline]
    pub fn new_closure(&mut self, function: FunctionId, cells: &[Value]) -> Value {
        let object = self.heap.allocate(size_with_slots(cells.len()));
        let closure = Value { meta: tag::FUNCTION, bits: object as u64 };
        let header = ClosureHeader { function: function.0, cell_count: cells.len() as u32 };
        // SAFETY: the allocation is fresh, with room for the header and the cells.
        unsafe {
            object.cast::<ClosureHeader>().write(header);
            first_slot(closure).copy_from_nonoverlapping(cells.as_ptr(), cells.len());
        }
        closure
    }

    #[inline]
    pub fn new_cell(&mut self, value: Value) -> Value {
        self.new_object(tag::CELL, value)
    }

    pub(super) fn new_host(&mut self, kind: HostKind, value: Value) -> Value {
        self.new_object(tag::HOST, HostData { kind, value })
    }
}
