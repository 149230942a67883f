//! Marking and sweeping.

use index_vec::IndexVec;

use super::{Block, Heap, MAX_SMALL_SIZE, POISON, SizeClass, Window, large, slices::Slices};
use crate::{
    ir::declarations::BoxId,
    runtime::{
        Map, Outcome, Runtime, Value,
        array::storage::ArrayData,
        errors,
        object::{self, Closure, HostData, HostKind, Instance},
        value::tag,
    },
};

/// A longer array is marked in pieces of this length, so that its elements are never all pending at once.
const PIECE: usize = 256;

struct Marker<'a> {
    heap: &'a Heap,
    slot_counts: &'a IndexVec<BoxId, u32>,
    /// Marked objects whose content is not marked yet.
    pending: Vec<Value>,
    /// What is left to mark of long arrays.
    long_rests: Vec<(*mut Value, usize)>,
    slices: Slices,
}

/// Whether the object was unmarked before.
///
/// # Safety
/// `address` is a live allocation of `size` bytes.
#[inline]
unsafe fn mark_allocation(address: usize, size: usize) -> bool {
    // SAFETY: the size decided where the allocation went.
    unsafe {
        if size <= MAX_SMALL_SIZE {
            Block::containing(address).mark(address)
        } else {
            !std::mem::replace(
                &mut large::header(large::start_of(address as *mut u8) as usize).is_marked,
                true,
            )
        }
    }
}

impl Marker<'_> {
    /// Tells a large object from a small one; the size of a small one does not matter.
    #[inline]
    fn nominal_size(&self, object: Value) -> usize {
        match (object.as_instance(), object.as_closure()) {
            (Some(instance), _) => object::size_with_slots(self.slot_counts[instance.box_id()] as usize),
            (_, Some(closure)) => object::size_with_slots(closure.cell_count()),
            _ => 0,
        }
    }

    fn is_marked(&self, object: Value) -> bool {
        let address = object.bits() as usize;
        // SAFETY: nothing is freed before the sweep, and the size decided where the object went.
        unsafe {
            if self.nominal_size(object) <= MAX_SMALL_SIZE {
                Block::containing(address).is_marked(address)
            } else {
                large::header(address).is_marked
            }
        }
    }

    /// `slot` is where the value is held, if the collector may put a copy of a string there.
    #[inline]
    fn mark(&mut self, value: Value, slot: Option<*mut Value>) {
        if let Some(string) = value.as_str() {
            self.slices.mark(self.heap, string, slot);
        } else if value.tag() >= tag::ARRAY {
            // SAFETY: a reachable value refers to a live object.
            if unsafe { mark_allocation(value.bits() as usize, self.nominal_size(value)) } {
                self.pending.push(value);
            }
        }
    }

    /// # Safety
    /// `first` points at `count` initialised values in the heap.
    #[inline]
    unsafe fn mark_slots(&mut self, first: *mut Value, count: usize) {
        // Last first, so that objects are popped in the order in which they are usually allocated.
        for index in (0..count).rev() {
            // SAFETY: the caller's promise.
            unsafe { self.mark(*first.add(index), Some(first.add(index))) };
        }
    }

    /// # Safety
    /// The storage has this size, and starts with `count` values. It may be the end of a cell or of a large object.
    #[inline]
    unsafe fn mark_storage(&mut self, (first, size, count): (*mut Value, usize, usize)) {
        let address = first as usize;
        // SAFETY: the caller's promise.
        unsafe {
            match size {
                0 => return,
                1..=MAX_SMALL_SIZE => {
                    _ = mark_allocation(Block::containing(address).cell_containing(address), size)
                }
                _ => _ = mark_allocation(address, size),
            }
            self.mark_piece(first, count);
        }
    }

    /// # Safety
    /// As for [`Self::mark_slots`].
    #[inline]
    unsafe fn mark_piece(&mut self, first: *mut Value, count: usize) {
        if count > PIECE {
            self.long_rests.push((first.wrapping_add(PIECE), count - PIECE));
        }
        // SAFETY: the caller's promise.
        unsafe { self.mark_slots(first, count.min(PIECE)) };
    }

    fn drain(&mut self) {
        self.drain_objects();
        while let Some((first, count)) = self.long_rests.pop() {
            // SAFETY: it is the end of what `mark_piece` was given.
            unsafe { self.mark_piece(first, count) };
            self.drain_objects();
        }
    }

    fn drain_objects(&mut self) {
        while let Some(object) = self.pending.pop() {
            // SAFETY: the tag says which layout the live object has.
            unsafe {
                match object.tag() {
                    tag::INSTANCE => {
                        let instance = Instance::new_unchecked(object);
                        if let Some(extra) = instance.extra_fields() {
                            self.mark(extra.value(), None);
                        }
                        let count = self.slot_counts[instance.box_id()];
                        self.mark_slots(object::first_slot(object), count as usize);
                    }
                    tag::ARRAY => self.mark_storage((*(object.bits() as *const ArrayData)).storage()),
                    tag::MAP => {
                        let mut map = Map::new_unchecked(object);
                        self.mark_storage(map.storage());
                        if let Some(table) = map.table() {
                            table.forget_latest();
                            self.mark_storage(table.storage());
                            if let (index, size @ 1..) = table.index_storage() {
                                mark_allocation(index, size);
                            }
                        }
                    }
                    tag::FUNCTION => self
                        .mark_slots(object::first_slot(object), Closure::new_unchecked(object).cell_count()),
                    tag::CELL => self.mark_slots(object.bits() as *mut Value, 1),
                    _ => {
                        let host = object.bits() as *mut HostData;
                        if (*host).kind != HostKind::Weak {
                            self.mark_slots(&raw mut (*host).content, 1);
                        }
                    }
                }
            }
        }
    }
}

impl Runtime {
    /// What an engine asks before the collection that [`Runtime::wants_collection`] calls for.
    pub fn check_memory(&self) -> Outcome<()> {
        if self.heap.is_exhausted() { Err(errors::out_of_memory()) } else { Ok(()) }
    }

    /// Frees all that neither `roots` nor the runtime itself can reach. No root is changed.
    ///
    /// # Safety
    /// No other value is used afterwards, nor any text that was borrowed from one.
    pub unsafe fn collect<'a>(&mut self, roots: impl IntoIterator<Item = &'a [Value]>) {
        let roots = Vec::from_iter(roots);
        if let Some(sought) = self.sought.take() {
            let mut held = roots.iter().copied().flatten().chain(&self.shared);
            if held.any(|root| (root.meta(), root.bits()) == (sought.meta(), sought.bits())) {
                return;
            }
        }
        self.heap.used_blocks.iter().for_each(|block| block.clear_marks());
        self.heap.large.start_collection();
        self.positions.clear();

        let mut marker = Marker {
            heap: &self.heap,
            slot_counts: &self.slot_counts,
            pending: Vec::new(),
            long_rests: Vec::new(),
            slices: Slices::default(),
        };
        let own_roots = (self.shared.iter().chain(&self.held))
            .chain(self.function_values.values())
            .chain(self.predefined.values())
            .chain([&self.thrown.value, &self.thrown.trace.resumed]);
        let mut root_count = 0;
        for root in roots.into_iter().flatten().copied().chain(own_roots.copied()) {
            marker.mark(root, None);
            root_count += 1;
        }
        marker.drain();

        self.weak_references.retain(|_, weak| {
            let is_target_live = marker.is_marked(weak.content());
            if !is_target_live {
                weak.set_content(Value::NULL);
            }
            is_target_live && marker.is_marked(weak.value())
        });
        self.streams.close_files_unless(|owner| marker.is_marked(owner));
        self.regexes.retain(|object| marker.is_marked(object));
        self.front_rooms.retain(|start| self.heap.keeps_text(start));

        let mut slices = marker.slices;
        let lingering_bytes = slices.settle();
        let small_bytes = self.heap.sweep_blocks() - lingering_bytes;
        // SAFETY: this is between the two sweeps.
        unsafe { slices.copy_out(&mut self.heap) };
        let large_bytes = self.heap.large.sweep(self.heap.is_stressed);
        self.heap.set_budget(small_bytes + large_bytes + root_count * size_of::<Value>());
    }
}

impl Heap {
    /// Sorts the blocks by their marks, and gives the size of the marked cells.
    fn sweep_blocks(&mut self) -> usize {
        self.stressed_cells.retain(|&cell| {
            // SAFETY: each listed cell is in a used block, and nothing reachable refers to an unmarked one.
            unsafe {
                let block = Block::containing(cell);
                if !block.is_marked(cell) {
                    (cell as *mut u8).write_bytes(POISON, block.cell_size());
                }
                block.is_marked(cell)
            }
        });
        self.windows.fill(Window::default());
        for supply in &mut self.supplies {
            supply.current = None;
            supply.with_free_cells.clear();
        }
        let mut live_bytes = 0;
        self.used_blocks.retain(|&block| {
            let live = block.marked_count();
            live_bytes += live * block.cell_size();
            if live == 0 {
                self.empty_blocks.push(block.address());
            } else if let Some(class) = SizeClass::of(block.cell_size())
                && live < block.cell_count()
            {
                self.supplies[class.index].with_free_cells.push(block);
            }
            live > 0
        });
        live_bytes
    }
}
