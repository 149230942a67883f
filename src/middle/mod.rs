//! What passes are made of: the two lowerings, the analyses, the loop rules and the type of a pass.

pub mod analysis;
pub mod checkpoints;
pub mod context;
pub mod identity;
pub mod loops;
pub mod lower;
pub mod merge;
pub mod observers;
pub mod pass;
pub mod rules;
