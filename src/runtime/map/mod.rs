//! Maps. One starts as a record, which holds only values: its keys are in a [shape](shape) that it shares with
//! others. A key that no shape takes turns it into a hash [table](table).

mod key;
mod shape;
pub(super) mod table;

use std::mem::offset_of;

pub use self::{
    key::Key,
    shape::{KeySource, MOST_SHAPES, ShapeId, Shapes},
};
use self::{shape::MOST_KEYS, table::Table};
use super::{Outcome, Runtime, Value, errors, handle::handle, string::Str, value::tag};

/// Where native code finds the parts of a record. The shape and the length share a word: see [`shape_word`].
pub const SHAPE_OFFSET: usize = offset_of!(MapData, shape);
pub const LENGTH_OFFSET: usize = offset_of!(MapData, length);
pub const CAPACITY_OFFSET: usize = offset_of!(MapData, capacity);
pub const SLOTS_OFFSET: usize = offset_of!(MapData, slots);
/// A record's first slots are in its own cell, from here on. A table lies in the same place.
pub const INLINE_OFFSET: usize = size_of::<MapData>();

const LEAST_INLINE_SLOTS: usize = size_of::<Table>().div_ceil(size_of::<Value>());

/// The slots that a literal of so many keys is made with. Records often get a field or two later.
pub fn inline_slots(key_count: usize) -> usize {
    if key_count == 0 { 6 } else { (key_count + 2).clamp(LEAST_INLINE_SLOTS, MOST_KEYS) }
}

/// The 32 bits at [`SHAPE_OFFSET`].
pub fn shape_word(shape: ShapeId, length: usize) -> u32 {
    let [a, b] = (shape.index() as u16).to_ne_bytes();
    let [c, d] = (length as u16).to_ne_bytes();
    u32::from_ne_bytes([a, b, c, d])
}

/// In a table, the length and the capacity are 0.
#[repr(C)]
pub(super) struct MapData {
    shape: ShapeId,
    /// The number of the shape's keys. That many slots are initialised.
    length: u16,
    capacity: u32,
    slots: *mut Value,
}

handle!(Map, as_map, |value| value.tag() == tag::MAP);

impl Map {
    /// # Safety
    /// A live map is at that address.
    #[inline]
    pub unsafe fn at(address: u64) -> Map {
        // SAFETY: the caller's promise.
        Map(unsafe { Value::from_words(tag::MAP, address) })
    }

    #[inline]
    fn data(&mut self) -> &mut MapData {
        // SAFETY: a live map has this layout, and no method uses another handle while it has this reference.
        unsafe { &mut *(self.0.bits() as *mut MapData) }
    }

    #[inline]
    fn inline_room(self) -> *mut Value {
        (self.0.bits() as usize + INLINE_OFFSET) as *mut Value
    }

    #[inline]
    pub fn shape(mut self) -> ShapeId {
        self.data().shape
    }

    #[inline]
    pub(super) fn table(&mut self) -> Option<&mut Table> {
        // SAFETY: `become_table` wrote one there. The rest is as in `data`.
        (self.shape() == ShapeId::TABLE).then(|| unsafe { &mut *self.inline_room().cast() })
    }

    /// Empty for a table.
    #[inline]
    fn slots(&mut self) -> &mut [Value] {
        let data = self.data();
        // SAFETY: see `MapData::length`. Only this map points at them.
        unsafe { std::slice::from_raw_parts_mut(data.slots, data.length.into()) }
    }

    /// For the collector: a record's slots, their storage's size in bytes, and how many are in use.
    #[inline]
    pub(super) fn storage(mut self) -> (*mut Value, usize, usize) {
        let data = self.data();
        (data.slots, data.capacity as usize * size_of::<Value>(), data.length.into())
    }

    #[inline]
    pub fn size(mut self) -> usize {
        let length = self.data().length.into();
        self.table().map_or(length, |table| table.entries().len())
    }

    #[inline]
    pub fn lookup(mut self, shapes: &Shapes, key: Key) -> Option<Value> {
        match self.table() {
            Some(table) => table.lookup(key),
            None => shapes.slot(self.shape(), key).map(|slot| self.slots()[slot]),
        }
    }

    /// Null for an absent key.
    #[inline]
    pub fn get(self, shapes: &Shapes, key: Key) -> Value {
        self.lookup(shapes, key).unwrap_or(Value::NULL)
    }

    #[inline]
    pub fn has(self, shapes: &Shapes, key: Key) -> bool {
        self.lookup(shapes, key).is_some()
    }

    #[inline]
    pub fn set(mut self, runtime: &mut Runtime, key: Key, source: KeySource, value: Value) -> Outcome<()> {
        if let Some(table) = self.table() {
            return table.set(&mut runtime.heap, key, value);
        }
        match runtime.shapes.slot(self.shape(), key) {
            Some(slot) => self.slots()[slot] = value,
            None => self.add_to_record(runtime, key, source, value)?,
        }
        Ok(())
    }

    #[inline(never)]
    fn add_to_record(
        mut self,
        runtime: &mut Runtime,
        key: Key,
        source: KeySource,
        value: Value,
    ) -> Outcome<()> {
        let Some(shape) = runtime.shapes.with_key(self.shape(), key, source) else {
            return self.become_table(runtime)?.set(&mut runtime.heap, key, value);
        };
        let (data, size) = (self.data(), size_of::<Value>());
        let length = usize::from(data.length);
        // SAFETY: the slots have the capacity that they are said to have, and the one written is within it.
        unsafe {
            if length == data.capacity as usize {
                let grown = runtime.heap.grow(data.slots.cast(), length * size, 2 * length * size);
                (data.slots, data.capacity) =
                    (grown.ok_or_else(errors::out_of_memory)?.cast(), 2 * data.capacity);
            }
            data.slots.add(length).write(value);
        }
        (data.shape, data.length) = (shape, data.length + 1);
        Ok(())
    }

    fn become_table(&mut self, runtime: &mut Runtime) -> Outcome<&mut Table> {
        if self.shape() != ShapeId::TABLE {
            let keys = runtime.shapes.keys(self.shape()).iter().map(|&key| Key(key));
            let table = Table::of(&mut runtime.heap, keys.zip(self.slots().iter().copied()))?;
            *self.data() =
                MapData { shape: ShapeId::TABLE, length: 0, capacity: 0, slots: self.inline_room() };
            // SAFETY: every map has room for a table, and the slots that were there have been copied.
            unsafe { self.inline_room().cast::<Table>().write(table) };
        }
        Ok(self.table().expect("it has just become one"))
    }

    /// Whether the key was there.
    pub fn remove(mut self, runtime: &mut Runtime, key: Key) -> Outcome<bool> {
        if self.shape() != ShapeId::TABLE {
            let Some(slot) = runtime.shapes.slot(self.shape(), key) else { return Ok(false) };
            if let Some(shape) = runtime.shapes.without_slot(self.shape(), slot) {
                self.slots().copy_within(slot + 1.., slot);
                let data = self.data();
                (data.shape, data.length) = (shape, data.length - 1);
                return Ok(true);
            }
        }
        self.become_table(runtime)?.remove(&mut runtime.heap, key)
    }

    pub fn clear(mut self) {
        *self.data() = self.empty_record(LEAST_INLINE_SLOTS);
    }

    fn empty_record(self, capacity: usize) -> MapData {
        MapData { shape: ShapeId::EMPTY, length: 0, capacity: capacity as u32, slots: self.inline_room() }
    }

    /// In no particular order. Reads each when it is asked for, so the map may change meanwhile.
    pub fn values(mut self) -> impl Iterator<Item = Value> {
        (0..).map_while(move |index: usize| match self.table() {
            Some(table) => table.entries().get(index).map(|&[_, value]| value),
            None => self.slots().get(index).copied(),
        })
    }

    /// The entries, sorted by key.
    pub fn sorted_entries(mut self, runtime: &mut Runtime) -> Vec<(Str, Value)> {
        let keys: Vec<Value> = match self.table() {
            Some(table) => table.entries().iter().map(|&[key, _]| key).collect(),
            None => runtime.shapes.keys(self.shape()).to_vec(),
        };
        let texts =
            keys.into_iter().map(|key| key.as_str().unwrap_or_else(|| runtime.int_text(key.bits() as i64)));
        let mut entries: Vec<(Str, Value)> = texts.zip(self.values()).collect();
        sort_by_text(&mut entries);
        entries
    }
}

/// Comparing Strings reads memory all over the heap, so a long list is first sorted by a copy of the bytes that
/// follow the prefix which they all share.
fn sort_by_text(entries: &mut Vec<(Str, Value)>) {
    if entries.len() < 256 {
        return entries.sort_unstable_by(|a, b| a.0.compare(b.0));
    }
    let first = entries[0].0;
    let shared = entries.iter().fold(first.byte_length(), |shared, (text, _)| {
        first.bytes()[..shared].iter().zip(text.bytes()).take_while(|(a, b)| a == b).count()
    });
    let leading = |text: Str| {
        let (mut word, rest) = ([0; 8], &text.bytes()[shared..]);
        word.iter_mut().zip(rest).for_each(|(place, &byte)| *place = byte);
        u64::from_be_bytes(word)
    };
    let mut order: Vec<(u64, usize)> = entries.iter().map(|entry| leading(entry.0)).zip(0..).collect();
    order.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| entries[a.1].0.compare(entries[b.1].0)));
    *entries = order.into_iter().map(|(_, index)| entries[index]).collect();
}

impl Runtime {
    /// An empty map, which is about to get so many keys.
    #[inline]
    pub fn new_map(&mut self, key_count: usize) -> Map {
        let capacity = inline_slots(key_count);
        let cell = self.heap.allocate(INLINE_OFFSET + capacity * size_of::<Value>());
        // SAFETY: the cell is fresh, and has room for the header and that many slots.
        unsafe {
            let map = Map::at(cell as u64);
            cell.cast::<MapData>().write(map.empty_record(capacity));
            map
        }
    }
}
