//! The rows of the built-in methods, in one table for each [`Receiver`](super::Receiver).

mod collections;
mod data;
mod string;
mod system;
mod values;

pub use collections::*;
pub use data::*;
pub use string::*;
pub use system::*;
pub use values::*;
