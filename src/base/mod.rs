//! What every layer uses: source text and spans, reading files, names, indices, limits and diagnostics.

pub mod diagnostic;
pub mod file_system;
pub mod files;
pub mod index;
pub mod limits;
pub mod listing;
pub mod saving;
pub mod source;
pub mod symbol;
pub mod terminal;
