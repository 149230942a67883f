//! The harness shows an error's `Debug` form, which for a string puts a whole diff on one line.

use std::{error::Error, fmt};

pub fn fail<T>(message: impl fmt::Display) -> datatest_stable::Result<T> {
    Err(Plain(message.to_string()).into())
}

struct Plain(String);

impl Error for Plain {}

impl fmt::Display for Plain {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Debug for Plain {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
