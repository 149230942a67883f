//! The rows of the built-in methods, in one table for each [`Receiver`](super::Receiver).

mod collections;
mod string;
mod system;
mod values;

pub use collections::*;
pub use string::*;
pub use system::*;
pub use values::*;
