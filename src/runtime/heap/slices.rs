//! Frees a buffer of which only small slices are in use, by copying those out.

use rustc_hash::FxHashMap;

use super::{Block, Heap, large};
use crate::runtime::{Str, Value};

/// A buffer is kept if copying out its slices would take more than one part in this many.
const SLICE_SHARE: usize = 4;
/// A smaller buffer is always kept.
const LEAST_BUFFER: usize = 192;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Buffer {
    Cell(usize),
    Large(usize),
}

impl Buffer {
    /// `None` for a literal. Only for use while marking.
    #[inline]
    fn holding(heap: &Heap, address: usize) -> Option<Buffer> {
        if heap.chunks.contain(address) {
            // SAFETY: the address is in a block.
            Some(Buffer::Cell(unsafe { Block::containing(address) }.cell_containing(address)))
        } else {
            heap.large.containing(address).map(Buffer::Large)
        }
    }

    /// Its size, unless it is marked.
    #[inline]
    fn unmarked_size(self) -> Option<usize> {
        // SAFETY: `holding` found the buffer, and nothing is freed before the sweep.
        unsafe {
            match self {
                Buffer::Cell(cell) => {
                    Some(Block::containing(cell)).filter(|it| !it.is_marked(cell)).map(Block::cell_size)
                }
                Buffer::Large(object) => {
                    Some(large::header(object)).filter(|it| !it.is_marked).map(|it| it.size)
                }
            }
        }
    }

    #[inline]
    fn mark(self) {
        // SAFETY: as in `unmarked_size`.
        unsafe {
            match self {
                Buffer::Cell(cell) => _ = Block::containing(cell).mark(cell),
                Buffer::Large(object) => large::header(object).is_marked = true,
            }
        }
    }
}

#[derive(Default)]
pub struct Slices {
    /// Slots that hold a slice, each with its buffer, which was unmarked at the time.
    slots: Vec<(*mut Value, Buffer)>,
    /// What copying out each buffer's slices would cost.
    costs: FxHashMap<Buffer, usize>,
}

impl Slices {
    /// `slot` is where the string is held, if a copy may be put there.
    #[inline]
    pub fn mark(&mut self, heap: &Heap, string: Str, slot: Option<*mut Value>) {
        let Some(buffer) = Buffer::holding(heap, string.value().bits() as usize) else { return };
        let Some(size) = buffer.unmarked_size() else { return };
        let (cost, share) = (string.byte_length() + size_of::<Value>(), size / SLICE_SHARE);
        match slot.filter(|_| size >= LEAST_BUFFER && cost <= share) {
            Some(slot)
                if *self.costs.entry(buffer).and_modify(|all| *all += cost).or_insert(cost) <= share =>
            {
                self.slots.push((slot, buffer))
            }
            _ => buffer.mark(),
        }
    }

    /// Ends the marking. The buffers that are left over stay for one more collection if they are cells, since the
    /// copies are allocated among them. Their size is returned.
    pub fn settle(&mut self) -> usize {
        self.slots.retain(|(_, buffer)| buffer.unmarked_size().is_some());
        let cells =
            self.slots.iter().map(|&(_, buffer)| buffer).filter(|buffer| matches!(buffer, Buffer::Cell(_)));
        cells.filter_map(|cell| cell.unmarked_size().inspect(|_| cell.mark())).sum()
    }

    /// # Safety
    /// The blocks have been swept, but not the large objects.
    pub unsafe fn copy_out(self, heap: &mut Heap) {
        for (slot, buffer) in self.slots {
            // SAFETY: the slot is in a marked object, and its buffer has not been freed.
            unsafe {
                match heap.copy_string(Str::new_unchecked(*slot)) {
                    Some(copy) => {
                        *slot = copy.value();
                        if copy.byte_length() >= super::MAX_SMALL_SIZE {
                            Buffer::Large(copy.value().bits() as usize).mark();
                        }
                    }
                    None => buffer.mark(),
                }
            }
        }
    }
}

impl Heap {
    /// Whether the text at this address is in a buffer that stays. Only for use at the end of marking.
    pub(super) fn keeps_text(&self, address: usize) -> bool {
        Buffer::holding(self, address).is_some_and(|buffer| buffer.unmarked_size().is_none())
    }
}
