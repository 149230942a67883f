//! The built-in functions, and the syntax that acts as one.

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
    /// Exits with the low 8 bits of `code`. No cleanup runs.
    Exit: "exit" (code: Integer) -> NEVER, [ChangesWorld];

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
        Builtin::ROWS.iter().flat_map(|row| row.names).copied()
    }
}
