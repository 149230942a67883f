//! Checkpoints: the places at which the VM can take over from native code.
//!
//! Hot code comes in two forms. The *unguarded* function is complete, and the VM can run it. The *guarded* one is a
//! copy that assumes what the VM has seen. Each of its checkpoints names a block of the unguarded function, and lists
//! the values that are live there. Passes keep those like any other operands, and need know nothing more of them.

mod active;
mod loop_entry;
mod place;
mod visible;

pub use active::ActiveCheckpoints;
pub use loop_entry::{enter_at_loop, reached_from};
pub use place::{ResumeValues, add_checkpoints, split_after_effects};
