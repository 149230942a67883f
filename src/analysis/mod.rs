//! What is proved about MIR: the types of values and the effects of instructions.

mod behavior;
mod call_effects;
mod call_graph;
mod effects;
mod inference;
mod initialization;
mod memory;
pub mod results;
mod types;

pub use behavior::{Behavior, Callees};
pub use call_graph::CallGraph;
pub use effects::Effects;
pub use inference::Inference;
pub use initialization::Initialized;
pub use memory::Behaviors;
pub use types::Type;
