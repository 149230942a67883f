//! Source text to a syntax tree, through `grammar/hakorune.pest`.

pub mod data_files;
mod delimiters;
mod error;
mod foreign_syntax;
pub mod literal;
pub mod mend;
mod parse;
mod recovery;
#[cfg(test)]
mod tests;
mod token;
mod tree;
pub mod unsupported;
pub mod words;

pub use parse::{parse_file, parse_snippet};
pub use token::token_span;
pub use tree::{Node, Nodes, Tree};

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/hakorune.pest"]
struct Grammar;
