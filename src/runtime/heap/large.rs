//! Objects too big for a block. Each is its own allocation, behind a header.

use std::alloc::{GlobalAlloc, Layout, System};

use super::{
    POISON,
    pages::{HUGE_PAGES_FROM, prefer_huge_pages},
};

#[repr(C)]
pub struct Header {
    pub size: usize,
    /// The object's place in [`LargeSpace::objects`].
    index: u32,
    pub is_marked: bool,
    /// Always 0, and right before the object: see [`start_of`].
    dropped: usize,
}

impl Header {
    fn new(size: usize, index: usize) -> Header {
        Header { size, index: index as u32, is_marked: false, dropped: 0 }
    }
}

const HEADER_SIZE: usize = size_of::<Header>();

/// Calls `System` directly, since the global allocator ends the process instead of failing.
#[derive(Default)]
pub struct LargeSpace {
    /// Addresses, past the header. Sorted during a collection.
    objects: Vec<usize>,
}

fn advise(start: *mut u8, size: usize) {
    if size >= HUGE_PAGES_FROM {
        prefer_huge_pages(start, HEADER_SIZE + size);
    }
}

fn layout(size: usize) -> Option<Layout> {
    Layout::from_size_align(size.checked_add(HEADER_SIZE)?, align_of::<Header>()).ok()
}

/// # Safety
/// `object` is a large object that has not been freed.
#[inline]
pub unsafe fn header<'a>(object: usize) -> &'a mut Header {
    // SAFETY: the caller's promise.
    unsafe { &mut *((object - HEADER_SIZE) as *mut Header) }
}

/// The object that `rest` is all or the end of. The word before `rest` says how much has been dropped.
///
/// # Safety
/// `rest` is a large object, or what [`move_front`] gave.
#[inline]
pub unsafe fn start_of(rest: *mut u8) -> *mut u8 {
    // SAFETY: the caller's promise.
    unsafe { rest.sub(front_size(rest)) }
}

/// How many bytes of its object lie before `rest`.
///
/// # Safety
/// As for [`start_of`].
#[inline]
pub unsafe fn front_size(rest: *mut u8) -> usize {
    // SAFETY: the caller's promise.
    unsafe { *rest.cast::<usize>().sub(1) }
}

/// Gives up the first bytes of a large object, or takes some back, without moving the others.
///
/// # Safety
/// As for [`start_of`]. `bytes` is a number of words, and leaves the end of the object, more than a small one holds.
pub unsafe fn move_front(rest: *mut u8, bytes: isize) -> *mut u8 {
    // SAFETY: the caller's promise. The word written is the last of those dropped, or the header's own 0.
    unsafe {
        let (moved, dropped) = (rest.offset(bytes), front_size(rest).wrapping_add_signed(bytes));
        *moved.cast::<usize>().sub(1) = dropped;
        moved
    }
}

impl LargeSpace {
    pub fn allocate(&mut self, size: usize) -> Option<*mut u8> {
        // SAFETY: the layout is not empty, and starts with room for the header.
        let object = unsafe {
            let start = System.alloc(layout(size)?).cast::<Header>();
            if start.is_null() {
                return None;
            }
            advise(start.cast(), size);
            start.write(Header::new(size, self.objects.len()));
            start.add(1).cast::<u8>()
        };
        self.objects.push(object as usize);
        Some(object)
    }

    /// # Safety
    /// `object` is a large object, and on success nothing uses its old address again.
    pub unsafe fn resize(&mut self, object: *mut u8, size: usize) -> Option<*mut u8> {
        // SAFETY: the header holds the size that the object was allocated with.
        unsafe {
            let old_layout = layout(header(object as usize).size)?;
            let start = System.realloc(object.sub(HEADER_SIZE), old_layout, layout(size)?.size());
            if start.is_null() {
                return None;
            }
            advise(start, size);
            let object = start.add(HEADER_SIZE);
            let header = header(object as usize);
            header.size = size;
            self.objects[header.index as usize] = object as usize;
            Some(object)
        }
    }

    pub fn start_collection(&mut self) {
        self.objects.sort_unstable();
    }

    /// The object that holds `address`. Only for use while marking.
    pub fn containing(&self, address: usize) -> Option<usize> {
        let object =
            self.objects[self.objects.partition_point(|&object| object <= address).checked_sub(1)?];
        // SAFETY: every listed object is allocated.
        (address - object < unsafe { header(object) }.size).then_some(object)
    }

    /// Frees the unmarked objects, unmarks the rest and gives their total size.
    pub fn sweep(&mut self, poisons: bool) -> usize {
        let (mut kept, mut live_bytes) = (0, 0);
        self.objects.retain(|&object| {
            // SAFETY: every listed object is allocated.
            let header = unsafe { header(object) };
            let size = header.size;
            if header.is_marked {
                *header = Header::new(size, kept);
                kept += 1;
                live_bytes += size;
                return true;
            }
            // SAFETY: nothing reachable refers to the object, and it was allocated with this layout.
            unsafe {
                if poisons {
                    std::hint::black_box(object as *mut u8).write_bytes(POISON, size);
                }
                System.dealloc((object - HEADER_SIZE) as *mut u8, layout(size).unwrap_unchecked());
            }
            false
        });
        live_bytes
    }
}

impl Drop for LargeSpace {
    fn drop(&mut self) {
        self.sweep(false);
    }
}
