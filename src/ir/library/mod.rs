//! The one table of built-ins: methods, functions, boxes and predefined objects.
//!
//! Each built-in is described once, by a [`Row`]. The resolver, the warnings, the analyses, the rules and the runtime
//! all read the rows. A table also declares an enum with a variant for each row, and the runtime matches on that
//! enum without a default arm. So a row that has no code does not compile.

mod boxes;
mod functions;
mod method;
pub mod methods;
mod names;
mod receiver;
mod row;

pub use boxes::{BuiltinBox, Construction, SystemBox};
pub use functions::Builtin;
pub use method::Method;
pub use receiver::Receiver;
pub use row::{Effect, Gives, Row, Takes};
