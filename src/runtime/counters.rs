//! The counters of the `count` operation, which only a program compiled for profiling contains.

use std::sync::{
    OnceLock,
    atomic::{AtomicU64, Ordering::Relaxed},
};

use super::Value;

static COUNTERS: OnceLock<&[AtomicU64]> = OnceLock::new();

pub fn install(counters: &'static [AtomicU64]) {
    COUNTERS.get_or_init(|| counters);
}

/// Does nothing if there is no such counter.
pub(super) fn count(index: Value) -> Value {
    if let Some(counter) = index.as_int().and_then(|index| COUNTERS.get()?.get(index as usize)) {
        // One thread counts, so this needs no locked addition.
        counter.store(counter.load(Relaxed) + 1, Relaxed);
    }
    Value::NULL
}
