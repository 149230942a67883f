//! The limits on input and on a run. `docs/errors.md` states them.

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

/// The errors that one run reports.
pub const MAX_ERRORS: usize = 20;
