//! An aligned block of equal cells, with its mark bits at the front.

pub const BLOCK_SIZE: usize = 32 << 10;
/// Every cell's size and address is a multiple of this.
pub const GRANULE: usize = 8;
const MARK_WORDS: usize = BLOCK_SIZE / GRANULE / 64;
const FIRST_CELL: usize = size_of::<Header>().next_multiple_of(64);

#[repr(C)]
struct Header {
    /// One bit for each granule. Between collections the unmarked cells are the free ones.
    marks: [u64; MARK_WORDS],
    cell_size: u32,
    /// 2^32 / `cell_size`, rounded up: divides every offset in a block exactly.
    reciprocal: u32,
}

/// The address of a block that the heap owns.
#[derive(Clone, Copy)]
pub struct Block(usize);

impl Block {
    /// # Safety
    /// `address` is the aligned start of `BLOCK_SIZE` unused bytes that outlive the result.
    pub unsafe fn format(address: usize, cell_size: usize) -> Block {
        let reciprocal = (1u64 << 32).div_ceil(cell_size as u64) as u32;
        let header = Header { marks: [0; MARK_WORDS], cell_size: cell_size as u32, reciprocal };
        // SAFETY: the caller's promise.
        unsafe { (address as *mut Header).write(header) };
        Block(address)
    }

    /// # Safety
    /// `address` lies in a formatted block.
    #[inline]
    pub unsafe fn containing(address: usize) -> Block {
        Block(address & !(BLOCK_SIZE - 1))
    }

    #[inline]
    fn header(&self) -> &Header {
        // SAFETY: both constructors promise a formatted block, and no method keeps the reference.
        unsafe { &*(self.0 as *const Header) }
    }

    #[inline]
    fn header_mut(&mut self) -> &mut Header {
        // SAFETY: as in `header`.
        unsafe { &mut *(self.0 as *mut Header) }
    }

    pub fn address(self) -> usize {
        self.0
    }

    pub fn cell_size(self) -> usize {
        self.header().cell_size as usize
    }

    pub fn first_cell(self) -> usize {
        self.0 + FIRST_CELL
    }

    pub fn cell_count(self) -> usize {
        self.cell_index(self.0 + BLOCK_SIZE)
    }

    #[inline]
    fn cell_index(self, address: usize) -> usize {
        (((address - self.first_cell()) as u64 * u64::from(self.header().reciprocal)) >> 32) as usize
    }

    #[inline]
    pub fn cell_containing(self, address: usize) -> usize {
        self.first_cell() + self.cell_index(address) * self.cell_size()
    }

    #[inline]
    fn mark_bit(cell: usize) -> (usize, u64) {
        let granule = cell % BLOCK_SIZE / GRANULE;
        (granule / 64, 1 << (granule % 64))
    }

    /// Whether the cell was unmarked before.
    #[inline]
    pub fn mark(mut self, cell: usize) -> bool {
        let (word, bit) = Self::mark_bit(cell);
        let word = &mut self.header_mut().marks[word];
        let is_new = *word & bit == 0;
        *word |= bit;
        is_new
    }

    #[inline]
    pub fn is_marked(self, cell: usize) -> bool {
        let (word, bit) = Self::mark_bit(cell);
        self.header().marks[word] & bit != 0
    }

    pub fn clear_marks(mut self) {
        self.header_mut().marks = [0; MARK_WORDS];
    }

    pub fn marked_count(self) -> usize {
        self.header().marks.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The start and end of the first run of unmarked cells at or after the cell `from`.
    pub fn free_run(self, from: usize) -> Option<(usize, usize)> {
        let size = self.cell_size();
        let end = self.first_cell() + self.cell_count() * size;
        let mut start = from;
        while start < end && self.is_marked(start) {
            start += size;
        }
        if start >= end {
            return None;
        }
        let (mut word, bit) = Self::mark_bit(start);
        let mut later_marks = self.header().marks[word] & !(bit - 1);
        while later_marks == 0 {
            word += 1;
            match self.header().marks.get(word) {
                Some(&marks) => later_marks = marks,
                None => return Some((start, end)),
            }
        }
        Some((start, self.0 + (word * 64 + later_marks.trailing_zeros() as usize) * GRANULE))
    }
}
