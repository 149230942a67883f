//! Interned names and string literals.

use std::{
    cmp::Ordering,
    fmt,
    hash::{Hash, Hasher},
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use rustc_hash::{FxBuildHasher, FxHashMap};

/// Text that lives for the whole run and compares by address.
#[derive(Clone, Copy)]
pub struct Symbol(&'static &'static str);

static SYMBOLS: Mutex<FxHashMap<&'static str, Symbol>> = Mutex::new(FxHashMap::with_hasher(FxBuildHasher));

static BYTES_KEPT: AtomicUsize = AtomicUsize::new(0);

/// What a symbol takes besides its text: two allocations and an entry in the table.
const OVERHEAD_BYTES: usize = 96;

impl Symbol {
    pub fn new(text: &str) -> Self {
        let mut symbols = SYMBOLS.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&symbol) = symbols.get(text) {
            return symbol;
        }
        // The runtime uses a literal in place, and reads one byte past a string's end.
        let terminated: &'static str = [text, "\0"].concat().leak();
        let symbol = Symbol(Box::leak(Box::new(&terminated[..text.len()])));
        symbols.insert(symbol.as_str(), symbol);
        BYTES_KEPT.fetch_add(text.len() + OVERHEAD_BYTES, Relaxed);
        symbol
    }

    /// About how much memory all symbols so far hold. Only the end of the process frees it.
    pub fn bytes_kept() -> usize {
        BYTES_KEPT.load(Relaxed)
    }

    /// For text that a program computes, which must not be kept for the whole run.
    pub fn existing(text: &str) -> Option<Self> {
        SYMBOLS.lock().unwrap_or_else(PoisonError::into_inner).get(text).copied()
    }

    #[inline]
    pub fn as_str(self) -> &'static str {
        self.0
    }
}

impl PartialEq for Symbol {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Symbol {}

/// Hashes the address, so a hash table of symbols must never be walked to produce output.
impl Hash for Symbol {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

impl Ord for Symbol {
    fn cmp(&self, other: &Self) -> Ordering {
        self.as_str().cmp(other.as_str())
    }
}

impl PartialOrd for Symbol {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Debug for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

impl serde::Serialize for Symbol {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> serde::Deserialize<'de> for Symbol {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(|text| Symbol::new(&text))
    }
}
