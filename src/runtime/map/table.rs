//! A map with any keys: an array of entries and an open-addressed index into it.
//!
//! It needs no index while it has few entries, or while its keys are consecutive Integers in order.

use super::Key;
use crate::runtime::{Outcome, Value, errors, heap::Heap};

/// Up to this many entries are searched without an index.
const MAX_UNINDEXED: usize = 8;
/// An index with this many buckets no longer fits the processor's cache.
const UNCACHED_BUCKETS: usize = 1 << 18;
/// A table with room for more entries than this is rebuilt once it is mostly empty.
const SHRINKS_ABOVE: usize = 512;
const ENTRY_SIZE: usize = size_of::<[Value; 2]>();

#[repr(C)]
pub(in crate::runtime) struct Table {
    /// Each is a key and its value. Without capacity, this dangles.
    entries: *mut [Value; 2],
    length: usize,
    capacity: usize,
    /// Each is 0, or an entry's number + 1 in the bits that choose a bucket and its key's hash in the rest.
    buckets: *mut u32,
    /// 0 or a power of two, at least twice the number of entries.
    bucket_count: usize,
    /// The key last found in the index and its entry, since `has`, `get` and `set` often come in a row.
    /// It is compared by address, so a collection forgets it.
    latest: (Value, usize),
}

impl Table {
    pub(super) const EMPTY: Table = Table {
        entries: std::ptr::dangling_mut(),
        length: 0,
        capacity: 0,
        buckets: std::ptr::dangling_mut(),
        bucket_count: 0,
        latest: (Value::NULL, 0),
    };

    #[inline]
    pub(super) fn entries(&self) -> &[[Value; 2]] {
        // SAFETY: the storage is initialised up to the length.
        unsafe { std::slice::from_raw_parts(self.entries, self.length) }
    }

    #[inline]
    fn entries_mut(&mut self) -> &mut [[Value; 2]] {
        // SAFETY: as in `entries`, and only this table points at them.
        unsafe { std::slice::from_raw_parts_mut(self.entries, self.length) }
    }

    /// For the collector: the entries, their storage's size in bytes, and how many values it holds.
    pub(in crate::runtime) fn storage(&self) -> (*mut Value, usize, usize) {
        (self.entries.cast(), self.capacity * ENTRY_SIZE, 2 * self.length)
    }

    #[inline]
    pub(super) fn lookup(&mut self, key: Key) -> Option<Value> {
        self.find(key).map(|entry| self.entries()[entry][1])
    }

    #[inline]
    pub(super) fn set(&mut self, heap: &mut Heap, key: Key, value: Value) -> Outcome<()> {
        match self.find(key) {
            Some(entry) => self.entries_mut()[entry][1] = value,
            None => self.add(heap, key, value)?,
        }
        Ok(())
    }

    /// Whether the key was there. The last entry takes its place.
    pub(super) fn remove(&mut self, heap: &mut Heap, key: Key) -> Outcome<bool> {
        let Some(entry) = self.find(key) else { return Ok(false) };
        self.forget_latest();
        let last = self.length - 1;
        if self.bucket_count == 0 && last > MAX_UNINDEXED && entry != last {
            self.rebuild_index(heap)?;
        }
        if self.bucket_count > 0 {
            self.vacate(self.probe(key, key.hash()).0);
            if entry != last {
                self.index_entry(Key(self.entries()[last][0]), entry);
            }
        }
        self.entries_mut().swap(entry, last);
        self.length = last;
        // Without memory for a smaller table, it keeps the larger.
        if self.capacity > SHRINKS_ABOVE.max(8 * last)
            && let Ok(smaller) = Table::of(heap, self.entries().iter().map(|&[key, value]| (Key(key), value)))
        {
            *self = smaller;
        }
        Ok(true)
    }

    /// The keys must differ.
    pub(super) fn of(heap: &mut Heap, mut entries: impl Iterator<Item = (Key, Value)>) -> Outcome<Table> {
        let mut table = Table::EMPTY;
        entries.try_for_each(|(key, value)| table.add(heap, key, value)).map(|()| table)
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
    pub(in crate::runtime) fn index_storage(&self) -> (usize, usize) {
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

    pub(in crate::runtime) fn forget_latest(&mut self) {
        self.latest = Table::EMPTY.latest;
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
        if number == self.capacity {
            let capacity = (2 * number).max(4);
            // SAFETY: the storage has exactly this capacity, and only this table points at it.
            let grown = unsafe { heap.grow(self.entries.cast(), number * ENTRY_SIZE, capacity * ENTRY_SIZE) };
            (self.entries, self.capacity) = (grown.ok_or_else(errors::out_of_memory)?.cast(), capacity);
        }
        let needs_new_index = match self.bucket_count {
            0 => number >= MAX_UNINDEXED && !self.continues_run(key),
            count => number * 2 >= count,
        };
        if needs_new_index {
            self.rebuild_index(heap)?;
        }
        // SAFETY: the length is below the capacity.
        unsafe { self.entries.add(number).write([key.0, value]) };
        self.length += 1;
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
