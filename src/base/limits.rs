//! The limits on input and on a run. `docs/errors.md` states them.

use std::sync::LazyLock;

/// The size of one input file.
pub const MAX_FILE_BYTES: u64 = 64 << 20;

/// The size of one box, function or top-level statement. It bounds the parser's memory.
pub const MAX_ITEM_BYTES: usize = 16 << 20;

/// Brackets, blocks and other constructs that stand inside one another.
pub const MAX_NESTING: usize = 2_000;

/// Operators, calls, `else if` branches and `match` arms that each build on the one before.
/// It bounds the height of a StepTree, on which later stages recurse.
pub const MAX_CHAIN: u32 = 50_000;

/// The boxes in one lookup order.
pub const MAX_LOOKUP_ORDER: usize = 1_000;

/// The calls in progress.
pub const MAX_CALL_DEPTH: usize = 100_000;

/// An inlined call tests no depth, so engines differ by a few calls in where they stop a recursion. They
/// therefore stop it only this much later, and refuse all input and output in between, which hides that.
pub const SILENT_CALLS: usize = 100;

/// The native stack, and the VM's stack of values, each.
pub const MAX_STACK_BYTES: usize = 256 << 20;

/// How much stack is taken from the system at a time.
///
/// Untouched pages cost no memory, so normally this is all that a stack may ever need. But they do count
/// against `ulimit -v` and `ulimit -d`. Under such a limit a stack starts small and grows by segments.
pub fn stack_segment_bytes() -> usize {
    static BYTES: LazyLock<usize> =
        LazyLock::new(|| (address_space_limit() / 8).clamp(8 << 20, MAX_STACK_BYTES as u64) as usize);
    *BYTES
}

/// [`MAX_CHAIN`], or less where the one segment that the compiler recurses in is less than a whole stack.
pub fn longest_chain() -> u32 {
    (MAX_CHAIN as usize * stack_segment_bytes() / MAX_STACK_BYTES) as u32
}

#[cfg(unix)]
fn address_space_limit() -> u64 {
    use rustix::process::{Resource, getrlimit};
    [Resource::As, Resource::Data]
        .into_iter()
        .filter_map(|it| getrlimit(it).current)
        .min()
        .unwrap_or(u64::MAX)
}

#[cfg(not(unix))]
fn address_space_limit() -> u64 {
    u64::MAX
}

/// Arrays and objects inside one another in a JSON text. It is the limit of `serde_json`.
pub const MAX_JSON_DEPTH: usize = 127;

/// The text of a regular expression.
pub const MAX_PATTERN_BYTES: usize = 32 << 10;

/// A regular expression once it is compiled.
pub const MAX_COMPILED_PATTERN_BYTES: usize = 10 << 20;

/// The errors that one run reports.
pub const MAX_ERRORS: usize = 20;
