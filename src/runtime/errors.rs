//! The wording of runtime errors that arise in more than one place.

use super::{Unwind, string::MAX_STRING_BYTES};

#[cold]
pub fn out_of_memory() -> Box<Unwind> {
    Unwind::error("out of memory")
}

#[cold]
pub fn string_too_long() -> Box<Unwind> {
    Unwind::error(format!("this String would be longer than the limit of {MAX_STRING_BYTES} bytes"))
}

#[cold]
pub fn index_out_of_range(index: i64, length: usize) -> Box<Unwind> {
    Unwind::error(format!("index {index} is out of range for an array of length {length}"))
}
