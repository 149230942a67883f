//! What is proved about MIR: the types of values and the effects of instructions.

mod effects;
mod types;

pub use effects::Effects;
pub use types::Type;
