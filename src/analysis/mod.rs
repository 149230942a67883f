//! What is proved about MIR: the types of values and the effects of instructions.

#[cfg(test)]
mod audit;
mod behavior;
mod call_effects;
mod call_graph;
mod decided_edges;
mod effects;
mod inference;
mod initialization;
mod layout;
mod liveness;
mod memory;
pub mod results;
mod sums;
mod types;

pub use behavior::{Behavior, Callees};
pub use call_graph::CallGraph;
pub use decided_edges::decided_edges;
pub use effects::Effects;
pub use inference::Inference;
pub use initialization::Initialized;
pub use layout::block_layout;
pub use liveness::Liveness;
pub use memory::Behaviors;
pub use sums::{Sum, Sums};
pub use types::Type;
