//! The runtime against simple models of it, and its error messages.

mod arrays;
mod collector;
mod maps;
mod strings;

use std::sync::Arc;

use proptest::test_runner::Config;

use super::{Options, Runtime};

/// With freed memory poisoned, so that a wrong free shows.
fn stressed_runtime() -> Runtime {
    Runtime::new(Arc::default(), Options { gc_stress: true, captures_output: true, ..Options::default() })
}

fn cases(cases: u32) -> Config {
    Config { cases, failure_persistence: None, ..Config::default() }
}
