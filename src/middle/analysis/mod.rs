//! What is proved about MIR: the types of values and the effects of instructions.

mod box_switch;
mod call_effects;
mod call_graph;
mod decided_edges;
mod footprint;
mod inference;
mod initialization;
mod layout;
mod liveness;
mod memory;
pub mod results;
mod sums;
pub mod value_webs;

pub use box_switch::BoxSwitch;
pub use call_graph::CallGraph;
pub use decided_edges::decided_edges;
pub use footprint::{Callees, Footprint, Known};
pub use inference::Inference;
pub use initialization::Initialized;
pub use layout::block_layout;
pub use liveness::Liveness;
pub use memory::Footprints;
pub use sums::{Sum, Sums};
