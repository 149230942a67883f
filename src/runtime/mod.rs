//! Values, the heap and the built-in library, shared by the evaluator and both back ends.

pub mod value;
