//! Growable arrays.

use super::{
    Outcome, Runtime, Value, errors,
    heap::{self, Heap},
    value::tag,
};

const FIRST_CAPACITY: usize = 4;

/// The storage is a heap allocation of its own. With no capacity, `elements` dangles.
#[repr(C)]
pub struct ArrayData {
    pub elements: *mut Value,
    pub length: usize,
    pub capacity: usize,
}

impl ArrayData {
    pub(super) const EMPTY: ArrayData =
        ArrayData { elements: std::ptr::dangling_mut(), length: 0, capacity: 0 };

    #[inline]
    pub(super) fn values<'a>(&self) -> &'a mut [Value] {
        // SAFETY: the storage is initialised up to the length.
        unsafe { std::slice::from_raw_parts_mut(self.elements, self.length) }
    }

    /// `capacity` must be more than it has.
    #[inline]
    pub(super) fn grow_to(&mut self, heap: &mut Heap, capacity: usize) -> Outcome<()> {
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
}

/// A handle, as in [`super::object`].
#[derive(Clone, Copy)]
pub struct Array(pub Value);

impl Array {
    #[inline]
    fn data<'a>(self) -> &'a mut ArrayData {
        // SAFETY: a live array has this layout, and no method keeps the reference.
        unsafe { &mut *(self.0.bits as *mut ArrayData) }
    }

    /// Must not be kept while the array may grow, and so not while user code runs.
    #[inline]
    pub fn elements<'a>(self) -> &'a mut [Value] {
        self.data().values()
    }

    #[inline]
    pub fn length(self) -> usize {
        self.data().length
    }

    /// Null outside the array.
    #[inline]
    pub fn get(self, index: i64) -> Value {
        self.elements().get(index as usize).copied().unwrap_or(Value::NULL)
    }

    #[inline]
    pub fn set(self, runtime: &mut Runtime, index: i64, value: Value) -> Outcome<()> {
        match self.elements().get_mut(index as usize) {
            Some(element) => *element = value,
            None if index as usize == self.length() => self.push(runtime, value)?,
            None => return Err(errors::index_out_of_range(index, self.length())),
        }
        Ok(())
    }

    #[inline]
    pub fn push(self, runtime: &mut Runtime, value: Value) -> Outcome<()> {
        self.data().push(&mut runtime.heap, value)
    }

    /// Null if it is empty.
    #[inline]
    pub fn pop(self) -> Value {
        let Some(&last) = self.elements().last() else { return Value::NULL };
        self.data().length -= 1;
        last
    }

    /// Null outside the array. Taking the first element moves no other, so an array can be a queue.
    pub fn remove(self, index: i64) -> Value {
        let (data, size) = (self.data(), size_of::<Value>());
        let Some(&removed) = data.values().get(index as usize) else { return Value::NULL };
        if index == 0 && (data.capacity - 1) * size > heap::MAX_SMALL_SIZE {
            // SAFETY: the storage is a large object, and stays one.
            data.elements = unsafe { heap::drop_front(data.elements.cast(), size) }.cast();
            data.capacity -= 1;
        } else {
            data.values().copy_within(index as usize + 1.., index as usize);
        }
        data.length -= 1;
        removed
    }

    pub fn clear(self) {
        self.data().length = 0;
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
        Ok(Array(self.new_object(tag::ARRAY, data)))
    }
}
