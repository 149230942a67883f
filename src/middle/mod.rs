//! What passes are made of: the two lowerings, the analyses, the loop rules and the type of a pass.

pub mod analysis;
pub mod context;
pub mod identity;
pub mod loops;
pub mod lower;
pub mod merge;
pub mod pass;
pub mod rules;
