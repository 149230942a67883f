//! The passes, one to a file. Each folder has a table of them, and `pipeline.ron` holds the order.

pub mod joinir;
pub mod mir;
pub mod steptree;
