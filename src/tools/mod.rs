//! The command line, and what its commands do beyond compiling and running.

pub mod cli;
pub mod format;
pub mod inventory;
pub mod lsp;
mod manual;
mod profile;
pub mod rule_check;
mod rule_draft;
mod testing;
pub mod views;
