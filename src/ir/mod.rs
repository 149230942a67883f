//! The three intermediate representations, and the operations, types and declarations that they share.

mod box_set;
pub mod cfg;
pub mod declarations;
pub mod effects;
pub mod facts;
pub mod form;
pub mod joinir;
pub mod library;
pub mod mir;
pub mod op;
pub mod steptree;
pub mod types;
