//! The memory that blocks are cut from.

use std::alloc::{GlobalAlloc, Layout, System};

use rustc_hash::FxHashSet;

use super::{
    block::BLOCK_SIZE,
    pages::{HUGE_PAGES_FROM, prefer_huge_pages},
};
use crate::runtime::out_of_memory;

const SMALL_CHUNK: usize = 1 << 20;

const fn layout(size: usize) -> Layout {
    match Layout::from_size_align(size, BLOCK_SIZE) {
        Ok(layout) => layout,
        Err(_) => panic!("the block size is a power of two"),
    }
}

pub struct Chunks {
    allocations: Vec<(*mut u8, Layout)>,
    /// Address / `BLOCK_SIZE` of every block, which tells a string in a block from any other.
    block_numbers: FxHashSet<usize>,
    earlier_refusals: usize,
}

impl Default for Chunks {
    fn default() -> Self {
        let earlier_refusals = out_of_memory::refusals();
        Chunks { allocations: Vec::new(), block_numbers: FxHashSet::default(), earlier_refusals }
    }
}

fn allocate(layout: Layout) -> Option<*mut u8> {
    // SAFETY: no layout here is empty.
    Some(unsafe { System.alloc(layout) }).filter(|start| !start.is_null())
}

impl Chunks {
    #[inline]
    pub fn contain(&self, address: usize) -> bool {
        self.block_numbers.contains(&(address / BLOCK_SIZE))
    }

    #[inline]
    pub fn is_exhausted(&self) -> bool {
        out_of_memory::refusals() != self.earlier_refusals
    }

    /// The addresses of some new blocks. Ends the process if even the reserve is used up.
    pub fn add(&mut self) -> impl DoubleEndedIterator<Item = usize> + use<> {
        // A program that stays within one chunk is spared the system call.
        if self.allocations.len() == 1 && !self.is_exhausted() {
            out_of_memory::set_reserve_aside();
        }
        let is_heap_large = self.block_numbers.len() * BLOCK_SIZE >= 4 * HUGE_PAGES_FROM;
        let large = is_heap_large.then(|| self.take(HUGE_PAGES_FROM)).flatten();
        large.inspect(|&(start, size)| prefer_huge_pages(start, size));
        let chunk = large.or_else(|| self.take(SMALL_CHUNK)).or_else(|| {
            out_of_memory::note_refusal();
            self.take(SMALL_CHUNK)
        });
        let (start, size) = chunk.unwrap_or_else(|| out_of_memory::exit());
        let blocks = (start as usize..start as usize + size).step_by(BLOCK_SIZE);
        self.block_numbers.extend(blocks.clone().map(|address| address / BLOCK_SIZE));
        blocks
    }

    fn take(&mut self, size: usize) -> Option<(*mut u8, usize)> {
        let start = allocate(layout(size))?;
        self.allocations.push((start, layout(size)));
        Some((start, size))
    }
}

impl Drop for Chunks {
    fn drop(&mut self) {
        for &(start, layout) in &self.allocations {
            // SAFETY: `take` allocated it with this layout.
            unsafe { System.dealloc(start, layout) };
        }
    }
}
