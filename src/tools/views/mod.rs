//! Ways to look at a compilation: dumps, diffs, pictures and the report. None of them changes it.

pub mod diff;
pub mod dot;
pub mod drawing;
pub mod dump;
pub mod graph;
pub mod graphviz;
pub mod hot_code;
mod markup;
pub mod narrowing;
pub mod outline;
mod places;
mod relabel;
pub mod report;
pub mod selection;
pub mod text;
