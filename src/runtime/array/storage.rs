//! An array's storage: how its elements are packed, and how it grows and shrinks at either end.

use std::{mem::offset_of, ops::Range};

use crate::{
    ir::op::Packing,
    runtime::{
        Outcome, Value, errors,
        heap::{self, Heap, MAX_SMALL_SIZE},
        value::tag,
    },
};

/// Where native code finds the parts of an array.
pub const ELEMENTS_OFFSET: usize = offset_of!(ArrayData, elements);
pub const LENGTH_OFFSET: usize = offset_of!(ArrayData, length);
pub const TAG_OFFSET: usize = offset_of!(ArrayData, tag);
pub const WORDS_OFFSET: usize = offset_of!(ArrayData, words);
/// A short array starts with its storage in its own cell, from here on.
pub const INLINE_OFFSET: usize = size_of::<ArrayData>();
pub const LEAST_INLINE_WORDS: usize = 4;
pub const MOST_INLINE_WORDS: usize = 32;

/// Storage of more words than this shrinks once it has [`SHRINK_RATIO`] words for each element.
pub const SHRINKS_ABOVE: usize = 2048;
pub const SHRINK_RATIO: usize = 8;

const WORD: usize = size_of::<u64>();
const LEAST_GROWN_WORDS: usize = 16;
/// No value has one of these as its `meta`.
const MIXED: u32 = 30;
const NUMBERS: u32 = 28;
const BOOLS: u32 = 26;

/// Among `Numbers`, an Integer is its low bits plus this. As a Float that would be a NaN with a payload, which no
/// operation makes. Every Float's word is below it.
pub const BOXED_INTEGER: u64 = 0xFFFC << BOXED_BITS;
pub const BOXED_BITS: u32 = 48;

/// What an array's header holds at [`TAG_OFFSET`]. If each element is the word of a value of one `meta`, it is that.
pub const fn packing_tag(packing: Packing) -> u32 {
    match packing {
        Packing::Mixed => MIXED,
        Packing::Bools => BOOLS,
        Packing::Ints => tag::INT as u32,
        Packing::Floats => tag::FLOAT as u32,
        Packing::Numbers => NUMBERS,
    }
}

/// In bytes.
#[inline]
pub const fn element_size(packing: Packing) -> usize {
    match packing {
        Packing::Mixed => size_of::<Value>(),
        Packing::Bools => size_of::<bool>(),
        Packing::Ints | Packing::Floats | Packing::Numbers => WORD,
    }
}

#[inline]
fn tag_for(value: Value) -> u32 {
    match value.meta() {
        tag::INT | tag::FLOAT => value.meta() as u32,
        tag::BOOL => BOOLS,
        _ => MIXED,
    }
}

/// The word for a value among `Numbers`, if it can be one of them.
#[inline]
fn boxed(value: Value) -> Option<u64> {
    let word = if value.as_int().is_some() {
        BOXED_INTEGER | value.bits() & ((1 << BOXED_BITS) - 1)
    } else {
        value.bits()
    };
    let back = unboxed(word);
    ((back.meta(), back.bits()) == (value.meta(), value.bits())).then_some(word)
}

#[inline]
pub(super) fn unboxed(word: u64) -> Value {
    let spare = u64::BITS - BOXED_BITS;
    if word < BOXED_INTEGER {
        Value::float(f64::from_bits(word))
    } else {
        Value::int((word as i64) << spare >> spare)
    }
}

/// The storage is the end of a heap allocation, which is a large one just if `words` are too many for a small one.
/// It is initialised up to the length, and only this array points at it. Without words, `elements` dangles.
///
/// The elements start where the storage does, except that Bools may start within its first word: see [`Self::skew`].
#[repr(C)]
pub(in crate::runtime) struct ArrayData {
    elements: *mut u64,
    length: usize,
    tag: u32,
    /// The capacity, which does not depend on the packing.
    words: u32,
}

/// The elements, for moving them about.
pub(super) enum Elements<'a> {
    Mixed(&'a mut [Value]),
    Packed(&'a mut [u64]),
    Bools(&'a mut [bool]),
}

impl ArrayData {
    const EMPTY: ArrayData =
        ArrayData { elements: std::ptr::dangling_mut(), length: 0, tag: MIXED, words: 0 };

    /// Allocates an array of these values.
    #[inline]
    pub(super) fn allocate(heap: &mut Heap, values: &[Value]) -> Outcome<*mut ArrayData> {
        let first = values.first().map_or(MIXED, |&first| tag_for(first));
        let tag = match values.iter().all(|&value| tag_for(value) == first) {
            true => first,
            false if values.iter().all(|&value| boxed(value).is_some()) => NUMBERS,
            false => MIXED,
        };
        let mut data = ArrayData { tag, ..ArrayData::EMPTY };
        let words = data.words_for(values.len()).max(LEAST_INLINE_WORDS);
        let cell = if words <= MOST_INLINE_WORDS {
            let cell = heap.allocate(INLINE_OFFSET + words * WORD);
            (data.elements, data.words) = (cell.wrapping_add(INLINE_OFFSET).cast(), words as u32);
            cell
        } else {
            data.relocate(heap, 0, words)?;
            heap.allocate(INLINE_OFFSET)
        };
        for (index, &value) in values.iter().enumerate() {
            // SAFETY: the storage was sized and tagged for these values.
            unsafe { data.write(index, value) };
        }
        // SAFETY: the cell is fresh, and starts with room for the header.
        unsafe { cell.cast::<ArrayData>().write(ArrayData { length: values.len(), ..data }) };
        Ok(cell.cast())
    }

    #[inline]
    pub(super) fn length(&self) -> usize {
        self.length
    }

    #[inline]
    pub(super) fn packing(&self) -> Packing {
        match self.tag {
            MIXED => Packing::Mixed,
            NUMBERS => Packing::Numbers,
            BOOLS => Packing::Bools,
            other if u64::from(other) == tag::INT => Packing::Ints,
            _ => Packing::Floats,
        }
    }

    /// The bytes of one element.
    #[inline]
    fn size(&self) -> usize {
        element_size(self.packing())
    }

    /// The bytes of the storage before the first element. Only storage of more than [`SHRINKS_ABOVE`] words has any,
    /// so they are gone before the array is empty and can take another packing.
    #[inline]
    fn skew(&self) -> usize {
        self.elements.addr() % WORD
    }

    #[inline]
    fn start(&self) -> *mut u8 {
        self.elements.cast::<u8>().wrapping_sub(self.skew())
    }

    fn remove_skew(&mut self) {
        if self.skew() > 0 {
            // SAFETY: the elements are bytes, and move within the storage.
            unsafe { self.start().copy_from(self.place(0), self.length) };
            self.elements = self.start().cast();
        }
    }

    #[inline]
    fn words_for(&self, length: usize) -> usize {
        (self.skew() + length * self.size()).div_ceil(WORD)
    }

    #[inline]
    fn used_words(&self) -> usize {
        self.words_for(self.length)
    }

    /// Where the element at `index` starts.
    #[inline]
    fn place(&self, index: usize) -> *mut u8 {
        self.elements.cast::<u8>().wrapping_add(index * self.size())
    }

    #[inline]
    fn is_large(&self) -> bool {
        self.words as usize * WORD > MAX_SMALL_SIZE
    }

    /// For the collector: the storage, its size in bytes, and how many values in it may be references.
    #[inline]
    pub(in crate::runtime) fn storage(&self) -> (*mut Value, usize, usize) {
        (self.start().cast(), self.words as usize * WORD, if self.tag == MIXED { self.length } else { 0 })
    }

    #[inline]
    pub(super) fn elements(&mut self) -> Elements<'_> {
        // SAFETY: see the type.
        unsafe {
            match self.tag {
                MIXED => Elements::Mixed(std::slice::from_raw_parts_mut(self.elements.cast(), self.length)),
                BOOLS => Elements::Bools(std::slice::from_raw_parts_mut(self.elements.cast(), self.length)),
                _ => Elements::Packed(std::slice::from_raw_parts_mut(self.elements, self.length)),
            }
        }
    }

    /// The elements, if they are packed as Integers.
    #[inline]
    pub(super) fn integers(&self) -> Option<&[i64]> {
        // SAFETY: with that tag, each element is the word of an Integer.
        (self.packing() == Packing::Ints)
            .then(|| unsafe { std::slice::from_raw_parts(self.elements.cast(), self.length) })
    }

    #[inline(always)]
    pub(super) fn load(&self, index: usize) -> Option<Value> {
        // SAFETY: the element is initialised, and the tag says how it is held.
        (index < self.length).then(|| unsafe {
            match self.tag {
                MIXED => Value::read_words(self.elements.cast::<Value>().add(index)),
                NUMBERS => unboxed(*self.elements.add(index)),
                BOOLS => Value::bool(*self.elements.cast::<bool>().add(index)),
                tag => Value::from_words(tag.into(), *self.elements.add(index)),
            }
        })
    }

    #[inline(always)]
    pub(super) fn fits(&self, value: Value) -> bool {
        value.meta() == u64::from(self.tag)
            || self.tag == MIXED
            || self.tag == BOOLS && value.meta() == tag::BOOL
            || self.tag == NUMBERS && boxed(value).is_some()
    }

    /// The word of a packed element. The value [fits](Self::fits).
    #[inline(always)]
    pub(super) fn word(&self, value: Value) -> u64 {
        if self.tag == NUMBERS { boxed(value).unwrap_or_default() } else { value.bits() }
    }

    /// # Safety
    /// The value [fits](Self::fits), and the storage has room for an element at `index`.
    #[inline(always)]
    unsafe fn write(&mut self, index: usize, value: Value) {
        // SAFETY: the caller's promise.
        unsafe {
            match self.tag {
                MIXED => value.write_words(self.elements.cast::<Value>().add(index)),
                BOOLS => self.elements.cast::<bool>().add(index).write(value.bits() != 0),
                _ => self.elements.add(index).write(self.word(value)),
            }
        }
    }

    /// Whether there is such an element, and the value fits.
    #[inline(always)]
    pub(super) fn store(&mut self, index: usize, value: Value) -> bool {
        // SAFETY: both conditions are tested.
        (index < self.length && self.fits(value)).then(|| unsafe { self.write(index, value) }).is_some()
    }

    /// Changes the packing so that the value fits. An empty array takes the packing of its first element.
    #[inline]
    pub(super) fn admit(&mut self, heap: &mut Heap, value: Value) -> Outcome<()> {
        if self.length == 0 {
            self.tag = tag_for(value);
        }
        if self.fits(value) || boxed(value).is_some() && self.pack_as_numbers() {
            Ok(())
        } else {
            self.unpack(heap)
        }
    }

    /// Whether that could be done. The elements stay where they are.
    #[inline(never)]
    pub(super) fn pack_as_numbers(&mut self) -> bool {
        let boxed_integer = |word: u64| boxed(Value::int(word as i64));
        match (self.packing(), self.elements()) {
            (Packing::Floats | Packing::Numbers, _) => {}
            (Packing::Ints, Elements::Packed(words))
                if words.iter().all(|&word| boxed_integer(word).is_some()) =>
            {
                words.iter_mut().for_each(|word| *word = boxed_integer(*word).unwrap_or_default())
            }
            _ => return false,
        }
        self.tag = NUMBERS;
        true
    }

    #[inline(never)]
    fn unpack(&mut self, heap: &mut Heap) -> Outcome<()> {
        self.remove_skew();
        self.reserve_words(heap, self.length * size_of::<Value>() / WORD)?;
        let packed = ArrayData { ..*self };
        self.tag = MIXED;
        // Last first, so that no word is overwritten before it is read.
        for index in (0..self.length).rev() {
            // SAFETY: there is now room for the whole values.
            unsafe { self.write(index, packed.load(index).unwrap_or(Value::NULL)) };
        }
        Ok(())
    }

    /// It at least doubles, so that many small extensions take linear time.
    #[inline]
    fn reserve_words(&mut self, heap: &mut Heap, needed: usize) -> Outcome<()> {
        let words = self.words as usize;
        if needed <= words {
            Ok(())
        } else {
            self.relocate(heap, 0, needed.max(2 * words).max(LEAST_GROWN_WORDS))
        }
    }

    /// Moves the elements to storage of `words`, with `front` more words before it.
    #[inline(never)]
    fn relocate(&mut self, heap: &mut Heap, front: usize, words: usize) -> Outcome<()> {
        self.remove_skew();
        assert!(words >= self.used_words() && (front == 0 || words * WORD > MAX_SMALL_SIZE));
        let capacity = u32::try_from(words).map_err(|_| errors::out_of_memory())?;
        // SAFETY: the storage has the size that it is said to have, and the new one has room for the elements.
        unsafe {
            self.elements = if front == 0 && capacity > self.words {
                let grown = heap.grow(self.elements.cast(), self.words as usize * WORD, words * WORD);
                grown.ok_or_else(errors::out_of_memory)?.cast()
            } else {
                let whole = heap.try_allocate((front + words) * WORD).ok_or_else(errors::out_of_memory)?;
                let moved = if front == 0 { whole } else { heap::move_front(whole, (front * WORD) as isize) };
                moved.cast::<u64>().copy_from_nonoverlapping(self.elements, self.used_words());
                moved.cast()
            };
        }
        self.words = capacity;
        Ok(())
    }

    #[inline]
    pub(super) fn push(&mut self, heap: &mut Heap, value: Value) -> Outcome<()> {
        self.admit(heap, value)?;
        self.reserve_words(heap, self.words_for(self.length + 1))?;
        // SAFETY: the two lines above.
        unsafe { self.write(self.length, value) };
        self.length += 1;
        Ok(())
    }

    /// Makes room for `count` more values like this one.
    pub(super) fn reserve(&mut self, heap: &mut Heap, like: Value, count: usize) -> Outcome<()> {
        self.admit(heap, like)?;
        self.reserve_words(heap, self.words_for(self.length + count))
    }

    /// Appends values while they fit and there is room. It gives how many it appended.
    #[inline]
    pub(super) fn extend(&mut self, count: usize, mut value: impl FnMut(usize) -> Option<Value>) -> usize {
        // A copy of the header stays in registers.
        let (mut data, room) =
            (ArrayData { ..*self }, (self.words as usize * WORD - self.skew()) / self.size() - self.length);
        let mut done = 0;
        while done < count.min(room)
            && let Some(value) = value(done).filter(|&value| data.fits(value))
        {
            // SAFETY: both conditions are tested.
            unsafe { data.write(data.length + done, value) };
            done += 1;
        }
        self.length += done;
        done
    }

    /// Appends those elements as they are held, if `from` has them, is packed alike, and there is room.
    ///
    /// # Safety
    /// Both are the headers of live arrays, perhaps of the same one, and nothing borrows them.
    pub(super) unsafe fn append_bytes(to: *mut Self, from: *const Self, range: Range<usize>) -> bool {
        // SAFETY: the caller's promise. The bytes that are read lie before any that are written.
        unsafe {
            let (from, count) = (from.read(), range.len());
            let to = &mut *to;
            let can = to.tag == from.tag
                && range.end <= from.length
                && to.words_for(to.length + count) <= to.words as usize;
            if can {
                to.place(to.length).copy_from_nonoverlapping(from.place(range.start), count * from.size());
                to.length += count;
            }
            can
        }
    }

    /// The words before the storage that belong to it.
    fn front_words(&self) -> usize {
        // SAFETY: the storage is the end of a large object.
        if self.is_large() { unsafe { heap::front_size(self.start()) / WORD } } else { 0 }
    }

    /// Whether to move the elements before `index`, and the start of the storage with them, rather than those after it.
    fn should_move_front(&self, index: usize) -> bool {
        let least_words = if self.tag == BOOLS { SHRINKS_ABOVE } else { MAX_SMALL_SIZE / WORD };
        index < self.length / 2 && self.used_words() > least_words + size_of::<Value>() / WORD
    }

    /// Moves the place of the first element by `count` elements.
    ///
    /// # Safety
    /// The storage is large and stays so, and has the room before it that this takes.
    unsafe fn move_front(&mut self, count: isize) {
        let old_start = self.start();
        self.elements = self.elements.wrapping_byte_offset(count * self.size() as isize);
        let bytes = self.start().addr() as isize - old_start.addr() as isize;
        // SAFETY: the caller's promise, and both starts are at whole words.
        unsafe { heap::move_front(old_start, bytes) };
        self.words = self.words.wrapping_add_signed(-(bytes / WORD as isize) as i32);
    }

    /// Moves the elements on the shorter side, so an array can be a queue in either direction.
    pub(super) fn insert(&mut self, heap: &mut Heap, index: usize, value: Value) -> Outcome<()> {
        assert!(index <= self.length);
        self.admit(heap, value)?;
        // SAFETY: each arm first makes room for one element on the side that it moves the others to.
        unsafe {
            if self.should_move_front(index) {
                let (width, used) = (self.words_for(1), self.used_words());
                if self.front_words() < width || self.words > u32::MAX - 2 {
                    self.relocate(heap, used / 2, (self.words as usize).min(2 * used))?;
                }
                self.move_front(-1);
                self.place(0).copy_from(self.place(1), index * self.size());
            } else {
                self.reserve_words(heap, self.words_for(self.length + 1))?;
                self.place(index + 1).copy_from(self.place(index), (self.length - index) * self.size());
            }
            self.write(index, value);
        }
        self.length += 1;
        Ok(())
    }

    /// `None` outside the array.
    #[inline]
    pub(super) fn remove(&mut self, heap: &mut Heap, index: usize) -> Option<Value> {
        let removed = self.load(index)?;
        if index + 1 < self.length {
            self.close_gap(heap, index);
        } else {
            self.length -= 1;
        }
        if self.words as usize > SHRINKS_ABOVE.max(self.length * SHRINK_RATIO) {
            self.shrink(heap);
        }
        Some(removed)
    }

    fn close_gap(&mut self, heap: &mut Heap, index: usize) {
        let moves_front = self.should_move_front(index);
        self.length -= 1;
        // SAFETY: the elements that move are initialised, and storage that gives up its front stays large.
        unsafe {
            if moves_front {
                self.place(1).copy_from(self.place(0), index * self.size());
                self.move_front(1);
                if self.front_words() > SHRINKS_ABOVE.max(self.length.min(self.used_words()) * SHRINK_RATIO) {
                    self.shrink(heap);
                }
            } else {
                self.place(index).copy_from(self.place(index + 1), (self.length - index) * self.size());
            }
        }
    }

    /// Without memory for the smaller storage, it keeps the larger.
    #[cold]
    fn shrink(&mut self, heap: &mut Heap) {
        let words = (2 * self.used_words()).max(LEAST_GROWN_WORDS).min(self.words as usize);
        heap.without_hurry(|heap| _ = self.relocate(heap, 0, words));
    }

    pub(super) fn clear(&mut self) {
        self.length = 0;
        if self.words as usize > MOST_INLINE_WORDS {
            *self = ArrayData::EMPTY;
        }
    }
}
