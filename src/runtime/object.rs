//! Instances, function values, cells and host objects: their layouts, and handles on them.

use super::{Runtime, Value, handle::handle, map::Map, value::tag};
use crate::ir::{
    declarations::{BoxId, BoxType, FunctionId},
    library::SystemBox,
};

/// An instance and a function value are one word followed by values: slots or captured cells.
///
/// An instance's word is the address of the map of its extra fields, or 0, plus [`FINALISING`] and [`DEAD`].
/// That of a record or an enum value is [`PLAIN`], with the number of its slots above that.
/// A function value's word is a [`ClosureHeader`]. A cell is just one value.
pub const SLOTS_OFFSET: usize = 8;
const FINALISING: u64 = 1;
pub const DEAD: u64 = 2;
const STATE_BITS: u64 = FINALISING | DEAD;
pub const PLAIN: u64 = 4;

/// The first word of a new instance.
pub fn first_header(declared: &BoxType) -> u64 {
    if declared.is_plain() { declared.fields.len() as u64 * (PLAIN << 1) + PLAIN } else { 0 }
}

#[repr(C)]
#[derive(Clone, Copy)]
struct ClosureHeader {
    function: u32,
    cell_count: u32,
}

#[inline]
pub const fn size_with_slots(count: usize) -> usize {
    SLOTS_OFFSET + count * size_of::<Value>()
}

#[inline]
pub(super) fn first_slot(object: Value) -> *mut Value {
    (object.bits() as usize + SLOTS_OFFSET) as *mut Value
}

handle!(Instance, as_instance, |value| value.tag() == tag::INSTANCE);

impl Instance {
    #[inline]
    pub fn box_id(self) -> BoxId {
        BoxId((self.0.meta() >> 32) as u32)
    }

    #[inline]
    fn header(self) -> u64 {
        // SAFETY: a live instance starts with its header.
        unsafe { *(self.0.bits() as *const u64) }
    }

    fn set_header(self, header: u64) {
        // SAFETY: as in `header`.
        unsafe { *(self.0.bits() as *mut u64) = header };
    }

    /// Neither death nor `weak` is checked.
    ///
    /// # Safety
    /// Its box has that slot.
    #[inline]
    pub unsafe fn slot(self, slot: u32) -> Value {
        // SAFETY: the caller's promise; the instance was sized by its box.
        unsafe { *first_slot(self.0).add(slot as usize) }
    }

    /// # Safety
    /// As for [`Instance::slot`].
    #[inline]
    pub unsafe fn set_slot(self, slot: u32, value: Value) {
        // SAFETY: as in `slot`.
        unsafe { *first_slot(self.0).add(slot as usize) = value };
    }

    #[inline]
    pub fn is_dead(self) -> bool {
        self.header() & DEAD != 0
    }

    /// Whether it is a record or an enum value.
    #[inline]
    pub fn is_plain(self) -> bool {
        self.header() & PLAIN != 0
    }

    /// The fields of a record or an enum value. Any other instance has none.
    pub fn parts(self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator {
        let count = if self.is_plain() { self.header() / (PLAIN << 1) } else { 0 };
        // SAFETY: the header counts its slots.
        (0..count as u32).map(move |slot| unsafe { self.slot(slot) })
    }

    /// Whether this is the first `fini()`.
    pub(super) fn start_finalising(self) -> bool {
        let is_first = self.header() & (FINALISING | PLAIN) == 0;
        if is_first {
            self.set_header(self.header() | FINALISING);
        }
        is_first
    }

    pub(super) fn mark_dead(self) {
        self.set_header(self.header() | DEAD);
    }

    /// The fields that its box has no slot for.
    #[inline]
    pub(super) fn extra_fields(self) -> Option<Map> {
        let address = self.header() & !STATE_BITS;
        // SAFETY: only `set_extra_fields` puts an address there, and the collector follows it.
        (address != 0 && !self.is_plain()).then(|| unsafe { Map::at(address) })
    }

    pub(super) fn set_extra_fields(self, fields: Map) {
        assert!(!self.is_plain());
        self.set_header(self.header() & STATE_BITS | fields.value().bits());
    }
}

handle!(Closure, as_closure, |value| value.tag() == tag::FUNCTION);

impl Closure {
    #[inline]
    fn header(self) -> ClosureHeader {
        // SAFETY: a live function value starts with its header, which never changes.
        unsafe { *(self.0.bits() as *const ClosureHeader) }
    }

    #[inline]
    pub fn function(self) -> FunctionId {
        FunctionId(self.header().function)
    }

    #[inline]
    pub(super) fn cell_count(self) -> usize {
        self.header().cell_count as usize
    }

    /// `None` if it captured fewer.
    #[inline]
    pub fn cell(self, index: usize) -> Option<Value> {
        // SAFETY: `new_closure` wrote that many cells.
        (index < self.cell_count()).then(|| unsafe { *first_slot(self.0).add(index) })
    }
}

handle!(Cell, as_cell, |value| value.tag() == tag::CELL);

impl Cell {
    #[inline]
    pub fn get(self) -> Value {
        // SAFETY: a live cell is one value.
        unsafe { *(self.0.bits() as *const Value) }
    }

    #[inline]
    pub fn set(self, value: Value) {
        // SAFETY: as in `get`.
        unsafe { *(self.0.bits() as *mut Value) = value };
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HostKind {
    System(SystemBox),
    Weak,
    Future,
}

/// Where native code finds the `bool` that tells a MathBox.
pub const IS_MATH_OFFSET: usize = std::mem::offset_of!(HostData, is_math);

pub(super) struct HostData {
    is_math: bool,
    pub kind: HostKind,
    /// A weak reference's target, a future's value, the path that a FileBox last tried to open, or the state of
    /// another system box.
    pub content: Value,
}

handle!(Host, as_host, |value| value.tag() == tag::HOST);

impl Host {
    fn data(self) -> *mut HostData {
        self.0.bits() as *mut HostData
    }

    pub fn kind(self) -> HostKind {
        // SAFETY: a live host object has this layout.
        unsafe { (*self.data()).kind }
    }

    pub(super) fn content(self) -> Value {
        // SAFETY: as in `kind`.
        unsafe { (*self.data()).content }
    }

    pub(super) fn set_content(self, content: Value) {
        // SAFETY: as in `kind`.
        unsafe { (*self.data()).content = content };
    }
}

impl Runtime {
    /// A new object that holds `data`.
    ///
    /// # Safety
    /// `T` is the layout of the objects that have this `meta`.
    #[inline]
    pub(super) unsafe fn new_object<T>(&mut self, meta: u64, data: T) -> Value {
        let object = self.heap.allocate(size_of::<T>()).cast::<T>();
        // SAFETY: the allocation is fresh, of this size, and aligned as a word is.
        unsafe {
            object.write(data);
            Value::from_words(meta, object as u64)
        }
    }

    /// An instance whose fields are all null.
    #[inline]
    pub fn allocate_instance(&mut self, of: BoxId) -> Value {
        let count = self.slot_counts[of] as usize;
        let object = self.heap.allocate(size_with_slots(count));
        // SAFETY: the allocation is fresh and of this size. Null is all zeros.
        unsafe {
            object.write_bytes(0, size_with_slots(count));
            object.cast::<u64>().write(self.first_headers[of]);
            Value::from_words(Value::instance_meta(of), object as u64)
        }
    }

    /// An instance whose first slots hold `fields`.
    #[inline]
    pub fn assemble(&mut self, of: BoxId, fields: impl IntoIterator<Item = Value>) -> Value {
        let instance = Instance(self.allocate_instance(of));
        // SAFETY: the box has these slots.
        (0..self.slot_counts[of])
            .zip(fields)
            .for_each(|(slot, field)| unsafe { instance.set_slot(slot, field) });
        instance.value()
    }

    #[inline]
    pub fn new_closure(&mut self, function: FunctionId, cells: &[Value]) -> Value {
        let object = self.heap.allocate(size_with_slots(cells.len()));
        let header = ClosureHeader { function: function.0, cell_count: cells.len() as u32 };
        // SAFETY: the allocation is fresh, with room for the header and the cells.
        unsafe {
            object.cast::<ClosureHeader>().write(header);
            let closure = Value::from_words(tag::FUNCTION, object as u64);
            first_slot(closure).copy_from_nonoverlapping(cells.as_ptr(), cells.len());
            closure
        }
    }

    #[inline]
    pub fn new_cell(&mut self, value: Value) -> Value {
        // SAFETY: a cell is one value.
        unsafe { self.new_object(tag::CELL, value) }
    }

    pub(super) fn new_host(&mut self, kind: HostKind, content: Value) -> Host {
        // SAFETY: this is a host object's layout.
        Host(unsafe {
            self.new_object(
                tag::HOST,
                HostData { is_math: kind == HostKind::System(SystemBox::Math), kind, content },
            )
        })
    }
}
