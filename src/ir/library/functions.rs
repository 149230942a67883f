//! The built-in functions, the syntax that acts as one, and the bulk intrinsics of loop rules.

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr, VariantNames};

use super::{Row, row::table};

table! {
    /// In IR text, a function is its variant's name in snake case. The resolver and the verifiers check the number
    /// of operands.
    #[derive(Serialize, Deserialize, EnumString, IntoStaticStr, VariantNames)]
    #[strum(serialize_all = "snake_case")]
    enum Builtin;

    /// Writes `x` and a newline to stdout.
    Print: "print" | "println" (x: Text) -> NULL, [ChangesWorld];
    /// The text form of `x`, of null too.
    Text: "str" (x: Text) -> STR, [Allocates];
    /// As `x.is(name)`, except that a box cannot override it.
    IsType: "isType" (x: Any, name: String) -> BOOL, [];
    /// As `x.as(name)`, except that a box cannot override it.
    AsType: "asType" (x: Any, name: String) -> Subject, [Checks];
    /// `x` without its sign. An Integer wraps.
    Abs: "abs" (x: Number) -> ChosenNumber, [];
    /// The lesser number; a tie gives `a`.
    Min: "min" (a: Number, b: Number) -> ChosenNumber, [];
    /// The greater number; a tie gives `a`.
    Max: "max" (a: Number, b: Number) -> ChosenNumber, [];
    /// The sine of `x` radians.
    Sin: "sin" (x: Number) -> FLOAT, [];
    /// The cosine of `x` radians.
    Cos: "cos" (x: Number) -> FLOAT, [];
    /// Writes `Error: ` and `x` as a line to stderr, and goes on.
    Error: "error" (x: Text) -> NULL, [ChangesWorld];
    /// A runtime error with `x` as its message.
    Panic: "panic" (x: Text) -> NEVER, [ChangesWorld];
    /// Flushes stdout and exits with the low 8 bits of `code`. No cleanup runs.
    Exit: "exit" (code: Integer) -> NEVER, [ChangesWorld];
    /// The String of that one code point. Throws for a surrogate or a number out of range.
    FromCharCode: "fromCharCode" (code: Integer) -> STR, [Allocates, Throws];
    /// A String that shows the structure of `x`: Strings quoted, maps with their entries, instances with their fields.
    /// What is met again inside itself is shown as `...`.
    Inspect: "inspect" (x: Any) -> STR, [ReadsDeeply, Allocates, Fails];
    /// Throws `message` if `condition` is false. The default is `assertion failed`.
    Assert: "assert" (condition: Any) [message: Text] -> NULL, [Checks, Throws];
    /// Throws a message that shows both, unless they are equal: arrays and maps by content, in records and enum values too; all else by `==`.
    AssertEqual: "assertEqual" (got: Any, want: Any) -> NULL, [ReadsDeeply, Checks, Throws];

    /// Throws if the pattern is bad or too large.
    NewRegex: (pattern: String) -> HOST, [Allocates, Throws];
    /// One seed gives one sequence on every machine. Without a seed, each run differs.
    NewRandom: () [seed: Integer] -> HOST, [ReadsWorld];
    /// Now, or the time given as Unix seconds or as RFC 3339 text. Throws on other text.
    NewDateTime: () [time: Any] -> HOST, [ReadsWorld, Throws];

    /// `weak x`: the weak reference to the object `x`.
    Weak: (x: Any) -> Holder, [Allocates, Fails];
    /// The future that `nowait` makes of `x`.
    Future: (x: Any) -> Holder, [Allocates];
    /// `await future`: its value.
    Await: (future: Any) -> Content, [Checks];
    /// The command line's arguments.
    Arguments: () -> ArrayOf(STR), [ReadsWorld];
    /// The error of a `match` in which no arm fits `subject`.
    NoMatch: (subject: Any) -> NEVER, [ChangesWorld];
    /// An error that says what was `needed`, and what was `found` instead.
    Refuse: (needed: String, found: Any) -> NEVER, [ChangesWorld];
    /// `check { … }`: 1 if all the items, which are Bools, are true, and else 0.
    Check: () [items: Many] -> INT, [];
    /// An element of a constant table. Any index but one of its positions is an error that says what is `needed`.
    TableElement: (elements: Array, index: Any, needed: Any) -> INT, [ReadsElements, Fails];
    /// Adds one to a profile's counter with that index.
    Count: (counter: Any) -> NULL, [ChangesWorld];

    // Only a rule can write a name that starts with `@`. Each of these does the rounds `i` to `n` of a loop, as far as
    // none of them could fail, and gives the index that it reached. The loop itself can then take the rest.

    /// Each round is `xs.push(value)`.
    PushCopies: "@push_copies" (xs: Array, value: Stored, i: Integer, n: Integer) -> INT, [WritesElements, Allocates];
    /// The rounds push `first`, `first + 1` and so on, if that is an Integer.
    PushCounting: "@push_counting" (xs: Array, first: Stored, i: Integer, n: Integer) -> INT, [WritesElements, Allocates];
    /// Each round is `xs.push(from.get(i))`. It stops at the end that `from` had.
    PushRange: "@push_range" (xs: Array, from: CopiedArray, i: Integer, n: Integer)
        -> INT, [ReadsElements, WritesElements, Allocates];
    /// Each round is `xs.push(map.get(keys.get(i)))`. It stops at a key that is not a String or an Integer.
    PushValues: "@push_values" (xs: Array, map: CopiedMap, keys: Array, i: Integer, n: Integer)
        -> INT, [ReadsElements, ReadsMap, WritesElements, Allocates];
    /// Each round is `xs.set(i, value)`. It stops at the end of `xs`.
    Overwrite: "@overwrite" (xs: Array, value: Stored, i: Integer, n: Integer) -> INT, [WritesElements];
    /// It stops where `xs.get(i) == sought`, or at the end of `xs`.
    Find: "@find" (xs: Array, sought: Any, i: Integer, n: Integer) -> INT, [ReadsElements];
    /// It stops where `"" + xs.get(i) == sought`, or at anything but a String or an Integer.
    FindText: "@find_text" (xs: Array, sought: String, i: Integer, n: Integer) -> INT, [ReadsElements];

    // These do all of a loop's rounds and give what it builds. If they give null, they leave it all to the loop.

    /// Each round is `out = out + before + xs.get(i) + after`, on a String or an Integer.
    Join: "@join" (out: String, before: String, xs: Array, after: String, i: Integer, n: Integer)
        -> STR_OR_NULL, [ReadsElements, Allocates];
    /// Each round is `out = out + piece`.
    Repeat: "@repeat" (out: String, piece: String, i: Integer, n: Integer) -> STR_OR_NULL, [Allocates];
    /// Each round is `total = total + xs.get(i)`, on an Integer.
    Sum: "@sum" (total: Integer, xs: Array, i: Integer, n: Integer) -> INT_OR_NULL, [ReadsElements];
    /// For each character `c` of `digits`, `total = total * 10 + "0123456789".indexOf(c)`.
    ReadDigits: "@read_digits" (total: Integer, digits: String) -> INT, [];
}

impl Builtin {
    pub fn row(self) -> &'static Row {
        &Builtin::ROWS[self as usize]
    }

    pub fn named(name: &str) -> Option<Builtin> {
        Builtin::ALL.iter().copied().find(|builtin| builtin.row().names.contains(&name))
    }

    /// Every name by which a program can call one.
    pub fn names<'a>() -> impl Iterator<Item = &'a str> {
        Builtin::ROWS.iter().flat_map(|row| row.names).copied().filter(|name| !name.starts_with('@'))
    }

    /// For an intrinsic, its name without the `@`.
    pub fn intrinsic_name(self) -> Option<&'static str> {
        self.row().names.first()?.strip_prefix('@')
    }
}
