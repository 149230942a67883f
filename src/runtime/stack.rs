//! The native stack, which is taken from the system a segment at a time.

use std::cell::Cell;

use super::{Outcome, Unwind};
use crate::base::limits::{MAX_STACK_BYTES, stack_segment_bytes};

/// What an engine leaves at the end of a segment for the runtime, and for compiling a hot function.
const RESERVE: usize = 512 << 10;

/// The address space that a new segment must leave free, so that an error can still be reported.
const HEADROOM: usize = 8 << 20;

thread_local! {
    /// The bytes in this thread's segments.
    static TAKEN: Cell<usize> = const { Cell::new(0) };
}

/// Whether an engine must move to a new segment before it goes deeper.
#[inline]
pub fn is_low() -> bool {
    stacker::remaining_stack().is_some_and(|remaining| remaining < RESERVE)
}

/// The address below which the current segment [is low](is_low).
pub fn floor() -> usize {
    let here = 0_u8;
    stacker::remaining_stack().map_or(0, |remaining| (&raw const here).addr() - remaining + RESERVE)
}

/// Runs `work` on a new segment. `None` if the stack has reached its limit, or the system has no room.
#[cold]
pub fn on_new_segment<T>(work: impl FnOnce() -> T) -> Option<T> {
    let (taken, bytes) = (TAKEN.get(), stack_segment_bytes());
    if taken + bytes > MAX_STACK_BYTES || !system_has_room(bytes) {
        return None;
    }
    TAKEN.set(taken + bytes);
    let result = stacker::grow(bytes, work);
    TAKEN.set(taken);
    Some(result)
}

/// Runs one level of a recursion over nested data, on a new segment if this one is low.
#[inline]
pub(super) fn with_room<T>(work: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
    if !is_low() {
        return work();
    }
    on_new_segment(work)
        .unwrap_or_else(|| Err(Unwind::error("stack overflow: this value is nested too deeply")))
}

/// Whether this much more can be mapped. It is asked first because `stacker` panics on a refusal.
#[cfg(unix)]
pub fn system_has_room(bytes: usize) -> bool {
    let (size, access) = (bytes + HEADROOM, libc::PROT_READ | libc::PROT_WRITE);
    // SAFETY: the mapping is new, so nothing else refers to it when it is removed.
    unsafe {
        let start = libc::mmap(std::ptr::null_mut(), size, access, libc::MAP_PRIVATE | libc::MAP_ANON, -1, 0);
        start != libc::MAP_FAILED && libc::munmap(start, size) == 0
    }
}

#[cfg(not(unix))]
pub fn system_has_room(_: usize) -> bool {
    true
}
