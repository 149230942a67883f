//! Running out of memory.
//!
//! A reserve is given back to the system at its first refusal, so that the operation in progress can finish and
//! the error be reported with its place. If that is not enough, the process ends with a message and exit code 1.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    io::Write,
    ptr::null_mut,
    sync::atomic::{AtomicPtr, AtomicUsize, Ordering::SeqCst},
};

use super::{StandardStream, streams};

/// Never touched, so it costs only address space.
static RESERVE: AtomicPtr<u8> = AtomicPtr::new(null_mut());
const RESERVE_LAYOUT: Layout = Layout::new::<[u8; 16 << 20]>();
static REFUSALS: AtomicUsize = AtomicUsize::new(0);

pub(super) fn set_reserve_aside() {
    // SAFETY: the layout is not empty.
    replace_reserve(unsafe { System.alloc(RESERVE_LAYOUT) });
}

pub(super) fn release_reserve() {
    replace_reserve(null_mut());
}

fn replace_reserve(new: *mut u8) {
    let old = RESERVE.swap(new, SeqCst);
    if !old.is_null() {
        // SAFETY: it was allocated with this layout, and the swap made this its only owner.
        unsafe { System.dealloc(old, RESERVE_LAYOUT) };
    }
}

/// Records that the system refused memory, and makes room for another try.
#[cold]
pub(super) fn note_refusal() {
    REFUSALS.fetch_add(1, SeqCst);
    release_reserve();
}

/// A heap is exhausted once this has changed during its life.
#[inline]
pub(super) fn refusals() -> usize {
    REFUSALS.load(SeqCst)
}

/// The system's allocator, except that a failure is not an abort.
struct ExitOnFailure;

#[global_allocator]
static ALLOCATOR: ExitOnFailure = ExitOnFailure;

#[inline]
fn checked(allocate: impl Fn() -> *mut u8) -> *mut u8 {
    let allocation = allocate();
    if allocation.is_null() { retry(&allocate) } else { allocation }
}

#[cold]
fn retry(allocate: &dyn Fn() -> *mut u8) -> *mut u8 {
    note_refusal();
    let allocation = allocate();
    if allocation.is_null() { exit() } else { allocation }
}

// SAFETY: every call goes to `System` unchanged.
unsafe impl GlobalAlloc for ExitOnFailure {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        checked(|| unsafe { System.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        checked(|| unsafe { System.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, old: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        checked(|| unsafe { System.realloc(old, layout, size) })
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
