//! Maps: an array of entries and an open-addressed index into it.
//!
//! A map needs no index while it has few entries, or while its keys are consecutive Integers in order.

mod key;

pub use key::Key;

use super::{
    Outcome, Runtime, Value, array::ArrayData, errors, handle::handle, heap::Heap, string::Str, value::tag,
};

/// Up to this many entries are searched without an index.
const MAX_UNINDEXED: usize = 8;
/// An index with this many buckets no longer fits the processor's cache.
const UNCACHED_BUCKETS: usize = 1 << 18;

#[repr(C)]
pub(super) struct MapData {
    /// Keys and values in turn, so its length is twice the map's size.
    pub entries: ArrayData,
    /// Each is 0, or an entry's number + 1 in the bits that choose a bucket and its key's hash in the rest.
    buckets: *mut u32,
    /// 0 or a power of two, at least twice the number of entries.
    bucket_count: usize,
    /// The key last found in the index and its entry, since `has`, `get` and `set` often come in a row.
    /// It is compared by address, so a collection forgets it.
    latest: (Value, usize),
}

impl MapData {
    #[inline]
    fn entries(&self) -> &[[Value; 2]] {
        self.entries.values().as_chunks().0
    }

    #[inline]
    fn buckets(&self) -> &[u32] {
        // SAFETY: `rebuild_index` allocated and zeroed that many.
        unsafe { std::slice::from_raw_parts(self.buckets, self.bucket_count) }
    }

    #[inline]
    fn buckets_mut(&mut self) -> &mut [u32] {
        // SAFETY: as in `buckets`, and only this map points at them.
        unsafe { std::slice::from_raw_parts_mut(self.buckets, self.bucket_count) }
    }

    /// For the collector: the index and its size in bytes, which may be 0.
    pub(super) fn index_storage(&self) -> (usize, usize) {
        (self.buckets as usize, size_of_val(self.buckets()))
    }

    #[inline]
    fn mask(&self) -> u32 {
        (self.bucket_count - 1) as u32
    }

    /// The bucket that holds the key or should, and the key's entry if it has one.
    #[inline]
    fn probe(&self, key: Key, hash: u32) -> (usize, Option<usize>) {
        let (mask, buckets, entries) = (self.mask(), self.buckets(), self.entries());
        let mut at = (hash & mask) as usize;
        loop {
            let bucket = buckets[at];
            if bucket == 0 {
                return (at, None);
            }
            let entry = (bucket & mask) as usize - 1;
            if (bucket ^ hash) & !mask == 0 && key.matches(entries[entry][0]) {
                return (at, Some(entry));
            }
            at = (at + 1) & mask as usize;
        }
    }

    #[inline]
    fn find(&mut self, key: Key) -> Option<usize> {
        let entries = self.entries();
        if self.bucket_count == 0 && entries.len() <= MAX_UNINDEXED {
            return entries.iter().position(|entry| key.matches(entry[0]));
        } else if self.bucket_count == 0 {
            return self.place_in_run(key.0).filter(|&place| place < entries.len());
        }
        let (latest, entry) = self.latest;
        if (latest.bits(), latest.meta()) == (key.0.bits(), key.0.meta()) {
            Some(entry)
        } else {
            self.find_in_index(key)
        }
    }

    #[inline(never)]
    fn find_in_index(&mut self, key: Key) -> Option<usize> {
        let entry = self.probe(key, key.hash()).1?;
        self.latest = (key.0, entry);
        Some(entry)
    }

    pub(super) fn forget_latest(&mut self) {
        self.latest = EMPTY.latest;
    }

    /// The number that the key's entry has if all keys are consecutive. The map is not empty.
    #[inline]
    fn place_in_run(&self, key: Value) -> Option<usize> {
        Some(key.as_int()?.wrapping_sub(self.entries()[0][0].as_int()?) as usize)
    }

    /// Whether a map that has no index, and as many entries as may be searched, needs none for this key.
    fn continues_run(&self, key: Key) -> bool {
        let entries = self.entries();
        let is_in_place = |number: usize| self.place_in_run(entries[number][0]) == Some(number);
        self.place_in_run(key.0) == Some(entries.len())
            && (entries.len() > MAX_UNINDEXED || (0..entries.len()).all(is_in_place))
    }

    /// Points the bucket of an entry's key at `number`.
    #[inline]
    fn index_entry(&mut self, key: Key, number: usize) {
        let hash = key.hash();
        let at = self.probe(key, hash).0;
        self.buckets_mut()[at] = hash & !self.mask() | (number as u32 + 1);
    }

    #[inline(never)]
    fn add(&mut self, heap: &mut Heap, key: Key, value: Value) -> Outcome<()> {
        let number = self.entries().len();
        if self.entries.values().len() == self.entries.capacity() {
            self.entries.grow_to(heap, (self.entries.capacity() * 2).max(8))?;
        }
        let needs_new_index = match self.bucket_count {
            0 => number >= MAX_UNINDEXED && !self.continues_run(key),
            count => number * 2 >= count,
        };
        if needs_new_index {
            self.rebuild_index(heap)?;
        }
        self.entries.push(heap, key.0)?;
        self.entries.push(heap, value)?;
        if self.bucket_count > 0 {
            self.index_entry(key, number);
        }
        if self.bucket_count >= UNCACHED_BUCKETS && number > 0 {
            self.fetch_buckets(&key.likely_successors(Key(self.entries()[number - 1][0]), number));
        }
        Ok(())
    }

    /// Reads the buckets together, so that their cache misses overlap.
    #[inline]
    fn fetch_buckets(&self, hashes: &[u32]) {
        let (mask, buckets) = (self.mask(), self.buckets());
        std::hint::black_box(hashes.iter().fold(0, |all, hash| all | buckets[(hash & mask) as usize]));
    }

    fn rebuild_index(&mut self, heap: &mut Heap) -> Outcome<()> {
        let count = (self.entries().len() * 2 + 1).next_power_of_two();
        u32::try_from(count).map_err(|_| errors::out_of_memory())?;
        let size = size_of::<u32>();
        // SAFETY: the index has exactly this size and no other owner; the new one is zeroed before use.
        unsafe {
            let buckets = heap.grow(self.buckets.cast(), self.bucket_count * size, count * size);
            self.buckets = buckets.ok_or_else(errors::out_of_memory)?.cast();
            self.buckets.write_bytes(0, count);
        }
        self.bucket_count = count;
        self.index_all();
        Ok(())
    }

    /// Fills an empty index.
    fn index_all(&mut self) {
        const BATCH: usize = 32;
        let (mask, count) = (self.mask(), self.entries().len());
        let (mut hashes, mut number) = ([0; BATCH], 0);
        for start in (0..count).step_by(BATCH) {
            let batch = &self.entries()[start..count.min(start + BATCH)];
            let hashes = &mut hashes[..batch.len()];
            hashes.iter_mut().zip(batch).for_each(|(hash, entry)| *hash = Key(entry[0]).hash());
            self.fetch_buckets(hashes);
            let buckets = self.buckets_mut();
            for &hash in &*hashes {
                let mut at = hash & mask;
                while buckets[at as usize] != 0 {
                    at = (at + 1) & mask;
                }
                number += 1;
                buckets[at as usize] = hash & !mask | number;
            }
        }
    }

    /// Empties a bucket, and moves back those after it that a probe would no longer reach.
    fn vacate(&mut self, mut hole: usize) {
        let mask = self.mask() as usize;
        let mut at = (hole + 1) & mask;
        while let bucket @ 1.. = self.buckets()[at] {
            let home = Key(self.entries()[(bucket as usize & mask) - 1][0]).hash() as usize;
            if at.wrapping_sub(home) & mask >= at.wrapping_sub(hole) & mask {
                self.buckets_mut()[hole] = bucket;
                hole = at;
            }
            at = (at + 1) & mask;
        }
        self.buckets_mut()[hole] = 0;
    }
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
    pub fn size(mut self) -> usize {
        self.data().entries().len()
    }

    #[inline]
    pub fn lookup(mut self, key: Key) -> Option<Value> {
        self.data().find(key).map(|entry| self.data().entries()[entry][1])
    }

    /// Null for an absent key.
    #[inline]
    pub fn get(self, key: Key) -> Value {
        self.lookup(key).unwrap_or(Value::NULL)
    }

    #[inline]
    pub fn has(mut self, key: Key) -> bool {
        self.data().find(key).is_some()
    }

    #[inline]
    pub fn set(mut self, runtime: &mut Runtime, key: Key, value: Value) -> Outcome<()> {
        let map = self.data();
        match map.find(key) {
            Some(entry) => _ = map.entries.store(2 * entry + 1, value),
            None => map.add(&mut runtime.heap, key, value)?,
        }
        Ok(())
    }

    /// Whether the key was there. The last entry takes its place.
    pub fn remove(mut self, runtime: &mut Runtime, key: Key) -> Outcome<bool> {
        let map = self.data();
        let Some(entry) = map.find(key) else { return Ok(false) };
        map.forget_latest();
        let last = map.entries().len() - 1;
        if map.bucket_count == 0 && last > MAX_UNINDEXED && entry != last {
            map.rebuild_index(&mut runtime.heap)?;
        }
        if map.bucket_count > 0 {
            map.vacate(map.probe(key, key.hash()).0);
            if entry != last {
                map.index_entry(Key(map.entries()[last][0]), entry);
            }
        }
        let [key, value] = map.entries()[last];
        map.entries.store(2 * entry, key);
        map.entries.store(2 * entry + 1, value);
        map.entries.truncate(2 * last);
        Ok(true)
    }

    pub fn clear(mut self) {
        *self.data() = EMPTY;
    }

    /// In no particular order. Reads each when it is asked for, so the map may change meanwhile.
    pub fn values(mut self) -> impl Iterator<Item = Value> {
        (0..).map_while(move |entry| self.data().entries().get(entry).map(|&[_, value]: &[Value; 2]| value))
    }

    /// The entries, sorted by key.
    pub fn sorted_entries(mut self, runtime: &mut Runtime) -> Vec<(Str, Value)> {
        let mut entries = Vec::with_capacity(self.size());
        for &[key, value] in self.data().entries() {
            let text = key.as_str().unwrap_or_else(|| runtime.int_text(key.bits() as i64));
            entries.push((text, value));
        }
        entries.sort_unstable_by(|a, b| a.0.compare(b.0));
        entries
    }
}

const EMPTY: MapData = MapData {
    entries: ArrayData::EMPTY,
    buckets: std::ptr::dangling_mut(),
    bucket_count: 0,
    latest: (Value::NULL, 0),
};

impl Runtime {
    #[inline]
    pub fn new_map(&mut self) -> Map {
        // SAFETY: this is a map's layout.
        Map(unsafe { self.new_object(tag::MAP, EMPTY) })
    }
}
