//! The last resort when memory runs out where no error can be returned: a message and exit code 1.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    io::Write,
};

use super::{StandardStream, streams};

/// The system's allocator, except that a failure is not an abort.
struct ExitOnFailure;

#[global_allocator]
static ALLOCATOR: ExitOnFailure = ExitOnFailure;

#[inline]
fn checked(allocation: *mut u8) -> *mut u8 {
    if allocation.is_null() { exit() } else { allocation }
}

// SAFETY: every call goes to `System` unchanged.
unsafe impl GlobalAlloc for ExitOnFailure {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        checked(unsafe { System.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        checked(unsafe { System.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, old: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        checked(unsafe { System.realloc(old, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, old: *mut u8, layout: Layout) {
        // SAFETY: the caller keeps the same contract.
        unsafe { System.dealloc(old, layout) }
    }
}

#[cold]
pub(super) fn exit() -> ! {
    streams::flush_before_dying();
    // With stderr broken too, the exit code is all that is left.
    let _ = StandardStream::Stderr.write_all(b"error: out of memory\n");
    std::process::exit(1)
}
