//! Calls that find no room on the native stack or on the stack of values, and go on in a new segment.
//!
//! Frames hold addresses, so a stack never moves. Unless address space is limited, the first segment is the
//! whole stack, and a call that finds no room in it is a stack overflow.

use std::mem::MaybeUninit;

use super::Machine;
use crate::{
    base::limits::{MAX_STACK_BYTES, stack_segment_bytes},
    ir::declarations::FunctionId,
    runtime::{Engine, Outcome, Unwind, Value, stack},
};

/// A segment has room past its limit for so many frames. Only calls of functions that make calls are tested. After
/// that may come the function's own roots, a callee's, and a frame and operands with which the VM finishes that callee.
const UNTESTED_FRAMES: usize = 5;

/// The memory of the stack of values.
pub struct ValueStack {
    /// Those that were given up are kept for the next deep call.
    segments: Vec<Box<[MaybeUninit<Value>]>>,
    /// Where each segment before the current one was left.
    left: Vec<Extent>,
    /// The values that frames may take up in one segment.
    capacity: usize,
    largest_frame: usize,
}

/// The part of a segment that is in use.
#[derive(Clone, Copy)]
pub struct Extent {
    pub start: *const Value,
    pub top: *const Value,
    /// How many waiting frames lie in this segment and those before it.
    pub waiting: usize,
}

impl ValueStack {
    /// For `calls` nested frames of at most `largest` values each.
    pub fn new(largest: usize, calls: usize) -> ValueStack {
        let bytes = if stacks_are_segmented() { stack_segment_bytes() / 4 } else { MAX_STACK_BYTES };
        let capacity = (largest * calls).min(bytes / size_of::<Value>()).max(2 * largest);
        ValueStack { segments: Vec::new(), left: Vec::new(), capacity, largest_frame: largest }
    }

    pub fn largest_frame(&self) -> usize {
        self.largest_frame
    }

    /// The start of the current segment and the limit for frames in it. The segment is made on first use.
    pub fn bounds(&mut self) -> (*mut Value, *mut Value) {
        if self.segments.len() == self.left.len() {
            self.segments.push(Box::new_uninit_slice(self.capacity + UNTESTED_FRAMES * self.largest_frame));
        }
        let start: *mut Value = self.segments[self.left.len()].as_mut_ptr().cast();
        (start, start.wrapping_add(self.capacity))
    }

    fn has_next_segment(&self) -> bool {
        let (count, bytes) = (self.left.len() + 1, self.capacity * size_of::<Value>());
        count < self.segments.len()
            || ((count + 1) * bytes <= MAX_STACK_BYTES && stack::system_has_room(bytes))
    }
}

pub fn stacks_are_segmented() -> bool {
    stack_segment_bytes() < MAX_STACK_BYTES
}

impl Machine<'_> {
    fn current_extent(&self) -> Extent {
        let start = self.stack.segments[self.stack.left.len()].as_ptr().cast();
        Extent { start, top: self.top, waiting: self.vm.waiting_count() }
    }

    /// Outermost first.
    pub fn extents(&self) -> Vec<Extent> {
        [&self.stack.left[..], &[self.current_extent()]].concat()
    }

    #[cold]
    pub fn call_in_next_segment(&mut self, function: FunctionId, arguments: &[Value]) -> Outcome<Value> {
        if self.depth_left < 1 || !self.stack.has_next_segment() {
            return Err(Unwind::stack_overflow());
        }
        let outer = (self.top, self.limit);
        self.stack.left.push(self.current_extent());
        (self.top, self.limit) = self.stack.bounds();
        let result = self.call(function, arguments);
        self.stack.left.pop();
        (self.top, self.limit) = outer;
        result
    }

    #[cold]
    pub(super) fn on_more_native_stack(
        &mut self,
        work: impl FnOnce(&mut Self) -> Outcome<Value>,
    ) -> Outcome<Value> {
        let outer = self.native_floor;
        let result = stack::on_new_segment(|| {
            self.native_floor = stack::floor();
            work(self)
        });
        self.native_floor = outer;
        result.unwrap_or_else(|| Err(Unwind::stack_overflow()))
    }
}
