//! A non-moving mark-sweep heap. Small objects are bumped out of the free runs of size-class blocks.
//!
//! Allocation never collects: it sets [`Heap::wants_collection`], which the engines poll.

mod block;
mod chunks;
mod collect;
mod large;
mod pages;
mod slices;

use block::{Block, GRANULE};
use chunks::Chunks;
use large::LargeSpace;
pub(super) use large::{front_size, move_front};

use super::out_of_memory;

const CLASS_SIZES: [usize; 32] = [
    16, 24, 32, 40, 48, 56, 64, 72, 80, 88, 96, 104, 112, 120, 128, 136, 160, 192, 224, 256, 320, 384, 448,
    512, 640, 768, 896, 1024, 1280, 1536, 1792, 2048,
];
const CLASS_COUNT: usize = CLASS_SIZES.len();
pub const MAX_SMALL_SIZE: usize = CLASS_SIZES[CLASS_COUNT - 1];

const CLASS_BY_GRANULES: [u8; MAX_SMALL_SIZE / GRANULE + 1] = {
    let mut table = [0; MAX_SMALL_SIZE / GRANULE + 1];
    let (mut granules, mut class) = (0, 0);
    while granules < table.len() {
        if CLASS_SIZES[class] < granules * GRANULE {
            class += 1;
        }
        table[granules] = class as u8;
        granules += 1;
    }
    table
};

/// The least that is allocated between two collections.
const MIN_BUDGET: usize = 2 << 20;
/// What stress mode fills freed memory with: as a value, it is a huge string at a wild address.
const POISON: u8 = 0x7B;

/// The index of a [`Window`], and the size of its cells.
#[derive(Clone, Copy, Debug)]
pub struct SizeClass {
    pub index: usize,
    pub cell_size: usize,
}

impl SizeClass {
    /// `None` for a large object.
    #[inline]
    pub const fn of(size: usize) -> Option<SizeClass> {
        if size > MAX_SMALL_SIZE {
            return None;
        }
        let index = CLASS_BY_GRANULES[size.div_ceil(GRANULE)] as usize % CLASS_COUNT;
        Some(SizeClass { index, cell_size: CLASS_SIZES[index] })
    }
}

/// A run of free cells. Unless `cursor == limit`, taking one is `cursor += cell_size`. Cells are not zeroed.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Window {
    pub cursor: usize,
    pub limit: usize,
}

/// Where a size class finds its next run.
#[derive(Default)]
struct Supply {
    /// The block that the window is in.
    current: Option<Block>,
    with_free_cells: Vec<Block>,
}

#[derive(Default)]
#[repr(C)]
pub(super) struct Heap {
    pub windows: [Window; CLASS_COUNT],
    pub wants_collection: bool,
    is_stressed: bool,
    /// Bytes that may still be allocated before a collection is wanted.
    budget: usize,
    supplies: [Supply; CLASS_COUNT],
    used_blocks: Vec<Block>,
    empty_blocks: Vec<usize>,
    chunks: Chunks,
    large: LargeSpace,
    /// In stress mode, every cell in use, so that the dead ones can be poisoned.
    stressed_cells: Vec<usize>,
}

impl Heap {
    pub fn new(is_stressed: bool) -> Heap {
        pages::keep_freed_memory();
        let mut heap = Heap { is_stressed, ..Heap::default() };
        heap.set_budget(0);
        heap
    }

    /// Uninitialised memory; running out of it ends the process.
    #[inline]
    pub fn allocate(&mut self, size: usize) -> *mut u8 {
        self.try_allocate(size).unwrap_or_else(|| out_of_memory::exit())
    }

    #[inline]
    pub fn try_allocate(&mut self, size: usize) -> Option<*mut u8> {
        match SizeClass::of(size) {
            Some(class) => Some(self.allocate_small(class)),
            None => self.allocate_large(size),
        }
    }

    #[inline]
    pub fn allocate_small(&mut self, class: SizeClass) -> *mut u8 {
        if self.windows[class.index].cursor == self.windows[class.index].limit {
            self.refill(class);
        }
        let window = &mut self.windows[class.index];
        let cell = window.cursor;
        window.cursor += class.cell_size;
        cell as *mut u8
    }

    #[inline(never)]
    fn allocate_large(&mut self, size: usize) -> Option<*mut u8> {
        self.charge(size);
        self.large.allocate(size)
    }

    /// Gives storage of `new_size` bytes that starts with the old content.
    ///
    /// # Safety
    /// `old` has `old_size` bytes, came from this heap unless that is 0, and is not used after a success.
    pub unsafe fn grow(&mut self, old: *mut u8, old_size: usize, new_size: usize) -> Option<*mut u8> {
        // SAFETY: its size makes it a large object, or the end of one.
        if old_size > MAX_SMALL_SIZE && unsafe { large::start_of(old) } == old {
            self.charge(new_size - old_size);
            // SAFETY: it is a whole large object.
            return unsafe { self.large.resize(old, new_size) };
        }
        let new = self.try_allocate(new_size)?;
        // SAFETY: `new` is fresh and larger than `old`.
        unsafe { new.copy_from_nonoverlapping(old, old_size) };
        Some(new)
    }

    /// Counts memory, or something as scarce, toward the next collection.
    pub fn charge(&mut self, bytes: usize) {
        self.budget = self.budget.saturating_sub(bytes);
        self.wants_collection |= self.budget == 0;
    }

    /// For work that allocates only to give back more, in an operation that is not known to allocate. The next real
    /// allocation asks for the collection that may be due.
    pub fn without_hurry(&mut self, work: impl FnOnce(&mut Heap)) {
        let wanted = self.wants_collection;
        work(self);
        self.wants_collection = wanted;
    }

    /// The heap may double, but a very large one grows more slowly, to fit a limited address space.
    fn set_budget(&mut self, live_bytes: usize) {
        let budget = live_bytes.min((128 << 20) + live_bytes / 4).max(MIN_BUDGET);
        self.budget = if self.is_stressed { 0 } else { budget };
        self.wants_collection = self.is_exhausted();
    }

    #[cold]
    fn refill(&mut self, class: SizeClass) {
        let mut from = self.windows[class.index].limit;
        let (cursor, mut limit) = loop {
            if let Some(run) = self.supplies[class.index].current.and_then(|block| block.free_run(from)) {
                break run;
            }
            let block = self.supplies[class.index].with_free_cells.pop();
            let block = block.unwrap_or_else(|| self.fresh_block(class.cell_size));
            self.supplies[class.index].current = Some(block);
            from = block.first_cell();
        };
        if self.is_stressed {
            // One cell at a time, so that inline allocation comes here too.
            limit = cursor + class.cell_size;
            self.stressed_cells.push(cursor);
        }
        self.windows[class.index] = Window { cursor, limit };
        self.charge(limit - cursor);
    }

    fn fresh_block(&mut self, cell_size: usize) -> Block {
        let address = loop {
            match self.empty_blocks.pop() {
                Some(address) => break address,
                None => self.empty_blocks.extend(self.chunks.add().rev()),
            }
        };
        self.wants_collection |= self.is_exhausted();
        // SAFETY: empty blocks are aligned, unused and owned by this heap.
        let block = unsafe { Block::format(address, cell_size) };
        self.used_blocks.push(block);
        block
    }

    /// Whether the system has refused memory, so that the heap is living on its reserve.
    #[inline]
    pub fn is_exhausted(&self) -> bool {
        self.chunks.is_exhausted()
    }
}
