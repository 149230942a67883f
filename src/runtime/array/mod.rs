//! Growable arrays. No reference to an element leaves this module, since any other handle may move the storage.

pub mod storage;

use std::ops::Range;

use self::storage::{ArrayData, Elements, unboxed};
use super::{
    Outcome, Runtime, Str, Value,
    arithmetic::{equals, exact_order},
    errors,
    handle::handle,
    heap::Heap,
    value::tag,
};
use crate::ir::op::Packing;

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
        self.data().length()
    }

    #[inline]
    pub fn packing(self) -> Packing {
        self.data().packing()
    }

    /// Whether that could be done. It changes no element.
    pub fn pack_as_numbers(mut self) -> bool {
        self.data_mut().pack_as_numbers()
    }

    #[inline]
    pub fn element(self, index: usize) -> Option<Value> {
        self.data().load(index)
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

    /// Whether there is such an element, and the value could replace it without a change of packing.
    #[inline]
    pub fn overwrite(mut self, index: i64, value: Value) -> bool {
        self.data_mut().store(index as usize, value)
    }

    /// Appends if the index is the length.
    #[inline]
    pub fn set(mut self, runtime: &mut Runtime, index: i64, value: Value) -> Outcome<()> {
        if (index as usize) < self.length() {
            self.data_mut().admit(&mut runtime.heap, value)?;
            self.overwrite(index, value);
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

    /// Appends `value(0)` up to `value(count - 1)`, and gives how many it appended. It stops at a `None`, and if
    /// there is no memory for them all.
    ///
    /// # Safety
    /// `value` changes no array, and reads only the elements that this one had at the start.
    #[inline]
    pub(super) unsafe fn push_each(
        mut self,
        heap: &mut Heap,
        count: usize,
        mut value: impl FnMut(usize) -> Option<Value>,
    ) -> usize {
        let mut done = 0;
        // A second round follows if a value needs another packing.
        while done < count
            && let Some(next) = value(done)
            && self.data_mut().reserve(heap, next, count - done).is_ok()
        {
            // SAFETY: `value` may read the header through another handle, so a copy of it is changed. That is
            // written back before anything else could use it.
            unsafe {
                let mut data = std::ptr::read(self.data());
                done += data.extend(count - done, |round| value(done + round));
                *self.data_mut() = data;
            }
        }
        done
    }

    /// How many of those elements come before the first that equals the Integer.
    pub(super) fn count_before(self, range: Range<usize>, sought: i64) -> usize {
        let Some(integers) = self.data().integers() else {
            return range.take_while(|&index| !equals(self.get(index as i64), Value::int(sought))).count();
        };
        // A test of a whole chunk has no branch, so it becomes vector instructions.
        let (integers, lacks) = (&integers[range], |chunk: &&[i64; 8]| {
            !chunk.iter().fold(false, |has, &it| has | (it == sought))
        });
        let passed = 8 * integers.as_chunks().0.iter().take_while(lacks).count();
        passed + integers[passed..].iter().take_while(|&&it| it != sought).count()
    }

    /// The wrapped sum of those elements, if they are all Integers.
    pub(super) fn sum(self, mut range: Range<usize>) -> Option<i64> {
        match self.data().integers() {
            Some(integers) => Some(integers[range].iter().fold(0, |total, &it| it.wrapping_add(total))),
            None => {
                range.try_fold(0, |total, index| Some(self.element(index)?.as_int()?.wrapping_add(total)))
            }
        }
    }

    /// Whether it could be done without a change of packing.
    pub(super) fn fill(mut self, range: Range<usize>, value: Value) -> bool {
        let (fits, word) = (self.data().fits(value), self.data().word(value));
        match self.data_mut().elements() {
            Elements::Mixed(values) => values[range].fill(value),
            Elements::Packed(words) if fits => words[range].fill(word),
            Elements::Bools(bools) if fits => bools[range].fill(word != 0),
            Elements::Packed(_) | Elements::Bools(_) => {}
        }
        fits
    }

    pub fn insert(mut self, runtime: &mut Runtime, index: i64, value: Value) -> Outcome<()> {
        if index as usize > self.length() {
            return Err(errors::index_out_of_range(index, self.length()));
        }
        self.data_mut().insert(&mut runtime.heap, index as usize, value)
    }

    /// Null if it is empty.
    #[inline]
    pub fn pop(self, runtime: &mut Runtime) -> Value {
        self.remove(runtime, self.length() as i64 - 1)
    }

    /// Null outside the array.
    #[inline]
    pub fn remove(mut self, runtime: &mut Runtime, index: i64) -> Value {
        self.data_mut().remove(&mut runtime.heap, index as usize).unwrap_or(Value::NULL)
    }

    pub fn clear(mut self) {
        self.data_mut().clear();
    }

    pub fn reverse(mut self) {
        match self.data_mut().elements() {
            Elements::Mixed(values) => values.reverse(),
            Elements::Packed(words) => words.reverse(),
            Elements::Bools(bools) => bools.reverse(),
        }
    }

    pub fn shuffle(mut self, rng: &mut fastrand::Rng) {
        match self.data_mut().elements() {
            Elements::Mixed(values) => rng.shuffle(values),
            Elements::Packed(words) => rng.shuffle(words),
            Elements::Bools(bools) => rng.shuffle(bools),
        }
    }

    /// Whether they have an order: the elements are all numbers or all Strings.
    pub fn sort(mut self) -> bool {
        // Equal Integers and equal Strings cannot be told apart, so their order needs no keeping.
        match (self.packing(), self.data_mut().elements()) {
            (Packing::Ints, Elements::Packed(words)) => words.sort_unstable_by_key(|&word| word as i64),
            (Packing::Floats | Packing::Numbers, Elements::Packed(words)) => {
                words.sort_by(|&a, &b| exact_order(unboxed(a), unboxed(b)))
            }
            (_, Elements::Packed(_) | Elements::Bools(_)) => return self.length() == 0,
            (_, Elements::Mixed(values)) if values.iter().all(|value| value.is_str()) => {
                // SAFETY: they are all Strings.
                values.sort_unstable_by(|&a, &b| unsafe {
                    Str::new_unchecked(a).compare(Str::new_unchecked(b))
                })
            }
            (_, Elements::Mixed(values)) if values.iter().all(|value| value.as_number().is_some()) => {
                values.sort_by(|&a, &b| exact_order(a, b))
            }
            (_, Elements::Mixed(_)) => return false,
        }
        true
    }

    /// A new array of those elements.
    pub fn slice(self, runtime: &mut Runtime, range: Range<usize>) -> Outcome<Array> {
        let slice = runtime.new_array(&[])?;
        slice.push_range(runtime, self, range).map(|()| slice)
    }

    /// `other` may be this array.
    pub fn push_all(self, runtime: &mut Runtime, other: Array) -> Outcome<()> {
        self.push_range(runtime, other, 0..other.length())
    }

    fn push_range(self, runtime: &mut Runtime, from: Array, range: Range<usize>) -> Outcome<()> {
        let copied = self.copy_from(&mut runtime.heap, from, range.clone());
        if copied == range.len() { Ok(()) } else { Err(errors::out_of_memory()) }
    }

    /// Appends those elements, and gives how many there was memory for. `from` may be this array.
    pub(super) fn copy_from(mut self, heap: &mut Heap, from: Array, range: Range<usize>) -> usize {
        assert!(range.end <= from.length());
        let has_room = !range.is_empty()
            && self.data_mut().reserve(heap, from.get(range.start as i64), range.len()).is_ok();
        let [to_header, from_header] = [self, from].map(|array| array.0.bits() as *mut ArrayData);
        // SAFETY: both arrays are live, and no reference to a header is held.
        if has_room && unsafe { ArrayData::append_bytes(to_header, from_header, range.clone()) } {
            return range.len();
        }
        // SAFETY: it only reads elements that `from` has now.
        unsafe { self.push_each(heap, range.len(), |at| from.element(range.start + at)) }
    }
}

impl Runtime {
    #[inline]
    pub fn new_array(&mut self, elements: &[Value]) -> Outcome<Array> {
        let data = ArrayData::allocate(&mut self.heap, elements)?;
        // SAFETY: that is a new array.
        Ok(Array(unsafe { Value::from_words(tag::ARRAY, data as u64) }))
    }
}
