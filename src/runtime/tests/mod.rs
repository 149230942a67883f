//! The runtime against simple models of it, and its error messages.

mod arrays;
mod collector;
mod maps;
mod strings;

use std::sync::Arc;

use proptest::test_runner::Config;

use super::{Options, Runtime, Value};

fn new_runtime(gc_stress: bool) -> Runtime {
    let options = Options { gc_stress, captures_output: true, ..Options::default() };
    // SAFETY: each test has one runtime, which outlives its values.
    unsafe { Runtime::new(Arc::default(), options) }
}

/// With freed memory poisoned, so that a wrong free shows.
fn stressed_runtime() -> Runtime {
    new_runtime(true)
}

fn collect(runtime: &mut Runtime, roots: &[Value]) {
    // SAFETY: a test passes all that it goes on to use. The one that looks at poison reads a cell that stays mapped.
    unsafe { runtime.collect([roots]) };
}

fn cases(cases: u32) -> Config {
    Config { cases, failure_persistence: None, ..Config::default() }
}
