//! The passes, one to a file. Each folder has a table of them, and `pipeline.ron` holds the order.
//! Those in `hot` run later, while the program does.

pub mod hot;
pub mod joinir;
pub mod mir;
pub mod steptree;
