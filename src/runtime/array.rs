//! Growable arrays. No reference to an element leaves this file, since any other handle may move the storage.

use std::{
    mem::{MaybeUninit, offset_of},
    ops::Range,
};

use super::{
    Outcome, Runtime, Str, Value,
    arithmetic::exact_order,
    errors,
    handle::handle,
    heap::{self, Heap},
    value::tag,
};

const FIRST_CAPACITY: usize = 4;

/// Where native code finds the parts of an array.
pub const ELEMENTS_OFFSET: usize = offset_of!(ArrayData, elements);
pub const LENGTH_OFFSET: usize = offset_of!(ArrayData, length);
pub const CAPACITY_OFFSET: usize = offset_of!(ArrayData, capacity);

/// The storage is a heap allocation of its own. With no capacity, `elements` dangles.
#[repr(C)]
pub(super) struct ArrayData {
    elements: *mut Value,
    length: usize,
    capacity: usize,
}

impl ArrayData {
    pub(super) const EMPTY: ArrayData =
        ArrayData { elements: std::ptr::dangling_mut(), length: 0, capacity: 0 };

    #[inline]
    pub(super) fn values(&self) -> &[Value] {
        // SAFETY: the storage is initialised up to the length.
        unsafe { std::slice::from_raw_parts(self.elements, self.length) }
    }

    /// For moving elements about. A value from elsewhere comes in through `store`, `push` or `extend`.
    #[inline]
    fn values_mut(&mut self) -> &mut [Value] {
        // SAFETY: as in `values`, and only this array points at the storage.
        unsafe { std::slice::from_raw_parts_mut(self.elements, self.length) }
    }

    /// For the collector.
    #[inline]
    pub(super) fn storage(&self) -> *mut Value {
        self.elements
    }

    #[inline]
    pub(super) fn capacity(&self) -> usize {
        self.capacity
    }

    /// Whether there is such an element.
    #[inline]
    pub(super) fn store(&mut self, index: usize, value: Value) -> bool {
        self.values_mut().get_mut(index).map(|element| *element = value).is_some()
    }

    #[inline]
    pub(super) fn truncate(&mut self, length: usize) {
        self.length = self.length.min(length);
    }

    /// `capacity` must be more than it has.
    #[inline]
    pub(super) fn grow_to(&mut self, heap: &mut Heap, capacity: usize) -> Outcome<()> {
        assert!(capacity > self.capacity);
        let size = size_of::<Value>();
        // SAFETY: the storage has exactly this capacity, and only this array points at it.
        let storage = unsafe { heap.grow(self.elements.cast(), self.capacity * size, capacity * size) };
        self.elements = storage.ok_or_else(errors::out_of_memory)?.cast();
        self.capacity = capacity;
        Ok(())
    }

    #[inline(never)]
    fn make_room(&mut self, heap: &mut Heap) -> Outcome<()> {
        self.grow_to(heap, (self.capacity * 2).max(FIRST_CAPACITY))
    }

    #[inline]
    pub(super) fn push(&mut self, heap: &mut Heap, value: Value) -> Outcome<()> {
        if self.length == self.capacity {
            self.make_room(heap)?;
        }
        // SAFETY: the length is below the capacity.
        unsafe { self.elements.add(self.length).write(value) };
        self.length += 1;
        Ok(())
    }

    /// Makes room for `count` more. It at least doubles, so that many small extensions take linear time.
    fn reserve(&mut self, heap: &mut Heap, count: u32) -> Outcome<()> {
        let needed = self.length + count as usize;
        if needed <= self.capacity { Ok(()) } else { self.grow_to(heap, needed.max(self.capacity * 2)) }
    }

    /// Appends as many of the values as there is room for, and says how many.
    #[inline]
    fn extend(&mut self, values: impl Iterator<Item = Value>) -> usize {
        // SAFETY: the storage has this capacity, and nothing points past the length.
        let spare: &mut [MaybeUninit<Value>] = unsafe {
            std::slice::from_raw_parts_mut(self.elements.add(self.length).cast(), self.capacity - self.length)
        };
        let count = spare.iter_mut().zip(values).fold(0, |count, (place, value)| {
            place.write(value);
            count + 1
        });
        self.length += count;
        count
    }
}

handle!(Array, as_array, |value| value.tag() == tag::ARRAY);

impl Array {
    #[inline]
    fn data(&self) -> &ArrayData {
        // SAFETY: a live array has this layout, and no method changes an array while it has this reference.
        unsafe { &*(self.0.bits() as *const ArrayData) }
    }

    #[inline]
    fn data_mut(&mut self) -> &mut ArrayData {
        // SAFETY: a live array has this layout, and no method uses another handle while it has this reference.
        unsafe { &mut *(self.0.bits() as *mut ArrayData) }
    }

    #[inline]
    pub fn length(self) -> usize {
        self.data().length
    }

    #[inline]
    pub fn element(self, index: usize) -> Option<Value> {
        self.data().values().get(index).copied()
    }

    /// Reads each element when it is asked for, so the array may change meanwhile.
    #[inline]
    pub fn elements(self) -> impl Iterator<Item = Value> {
        (0..).map_while(move |index| self.element(index))
    }

    /// Null outside the array.
    #[inline]
    pub fn get(self, index: i64) -> Value {
        self.element(index as usize).unwrap_or(Value::NULL)
    }

    /// Whether there is such an element.
    #[inline]
    pub fn overwrite(mut self, index: i64, value: Value) -> bool {
        self.data_mut().store(index as usize, value)
    }

    /// Appends if the index is the length.
    #[inline]
    pub fn set(self, runtime: &mut Runtime, index: i64, value: Value) -> Outcome<()> {
        if self.overwrite(index, value) {
            Ok(())
        } else if index as usize == self.length() {
            self.push(runtime, value)
        } else {
            Err(errors::index_out_of_range(index, self.length()))
        }
    }

    #[inline]
    pub fn push(mut self, runtime: &mut Runtime, value: Value) -> Outcome<()> {
        self.data_mut().push(&mut runtime.heap, value)
    }

    /// Appends `value(0)` up to `value(count - 1)`, and stops at a `None`. It gives how many it appended, which is 0
    /// if there is no memory for them all.
    #[inline]
    pub(super) fn push_each(
        mut self,
        runtime: &mut Runtime,
        count: u32,
        value: impl FnMut(usize) -> Option<Value>,
    ) -> usize {
        if self.data_mut().reserve(&mut runtime.heap, count).is_err() {
            return 0;
        }
        // It works on a copy of the header, since `value` may read this array through another handle.
        let mut data = ArrayData { ..*self.data() };
        let appended = data.extend((0..count as usize).map_while(value));
        // Growing needs the runtime, which `value` cannot have, but `remove` moves the storage's start without it.
        assert_eq!(self.data().elements, data.elements);
        self.data_mut().length = data.length;
        appended
    }

    pub(super) fn fill(mut self, range: Range<usize>, value: Value) {
        let data = self.data_mut();
        assert!(range.end <= data.length);
        range.for_each(|index| _ = data.store(index, value));
    }

    pub fn insert(mut self, runtime: &mut Runtime, index: i64, value: Value) -> Outcome<()> {
        let length = self.length();
        if index as usize > length {
            return Err(errors::index_out_of_range(index, length));
        }
        self.push(runtime, value)?;
        self.data_mut().values_mut().copy_within(index as usize..length, index as usize + 1);
        self.set(runtime, index, value)
    }

    /// Null if it is empty.
    #[inline]
    pub fn pop(mut self) -> Value {
        let Some(&last) = self.data().values().last() else { return Value::NULL };
        self.data_mut().length -= 1;
        last
    }

    /// Null outside the array. Taking the first element moves no other, so an array can be a queue.
    pub fn remove(mut self, index: i64) -> Value {
        let (data, size) = (self.data_mut(), size_of::<Value>());
        let Some(&removed) = data.values().get(index as usize) else { return Value::NULL };
        if index == 0 && (data.capacity - 1) * size > heap::MAX_SMALL_SIZE {
            // SAFETY: the storage is a large object, and stays one.
            data.elements = unsafe { heap::drop_front(data.elements.cast(), size) }.cast();
            data.capacity -= 1;
        } else {
            data.values_mut().copy_within(index as usize + 1.., index as usize);
        }
        data.length -= 1;
        removed
    }

    pub fn clear(mut self) {
        self.data_mut().truncate(0);
    }

    pub fn reverse(mut self) {
        self.data_mut().values_mut().reverse();
    }

    /// Whether they have an order: the elements are all numbers or all Strings.
    pub fn sort(mut self) -> bool {
        let elements = self.data_mut().values_mut();
        // Equal Integers and equal Strings cannot be told apart, so their order needs no keeping.
        if elements.iter().all(|element| element.as_int().is_some()) {
            elements.sort_unstable_by_key(|element| element.bits() as i64);
        } else if elements.iter().all(|element| element.is_str()) {
            // SAFETY: they are all Strings.
            elements
                .sort_unstable_by(|&a, &b| unsafe { Str::new_unchecked(a).compare(Str::new_unchecked(b)) });
        } else if elements.iter().all(|element| element.as_number().is_some()) {
            elements.sort_by(|&a, &b| exact_order(a, b));
        } else {
            return false;
        }
        true
    }

    /// A new array of those elements.
    pub fn slice(self, runtime: &mut Runtime, range: Range<usize>) -> Outcome<Array> {
        runtime.new_array(&self.data().values()[range])
    }
}

impl Runtime {
    #[inline]
    pub fn new_array(&mut self, elements: &[Value]) -> Outcome<Array> {
        let mut data = ArrayData::EMPTY;
        if !elements.is_empty() {
            let storage = self.heap.try_allocate(size_of_val(elements)).ok_or_else(errors::out_of_memory)?;
            data = ArrayData { elements: storage.cast(), length: elements.len(), capacity: elements.len() };
            // SAFETY: the storage is fresh and of this size.
            unsafe { data.elements.copy_from_nonoverlapping(elements.as_ptr(), elements.len()) };
        }
        // SAFETY: this is an array's layout.
        Ok(Array(unsafe { self.new_object(tag::ARRAY, data) }))
    }
}
