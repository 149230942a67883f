//! From source files to StepTree: parsing, imports, name resolution and warnings.

pub mod load;
pub mod modules;
pub mod resolve;
pub mod syntax;
pub mod warnings;
