//! The methods of the boxes for JSON, regular expressions, random numbers and dates.

use crate::ir::library::row::table;

table! {
    enum JsonMethod;

    /// The value that `text` spells. Throws with the line and column of a fault.
    Parse: "parse" (text: String) -> JSON, [Allocates, Throws];
    /// The JSON for `x`: compact, or indented by `indent` spaces, from 0 to 100. Throws on a cycle, NaN, infinity or an
    /// object that JSON lacks.
    Stringify: "stringify" (x: Any) [indent: Integer] -> STR, [ReadsDeeply, Allocates, Fails, Throws];
    /// The JSON at `path` in `text`, exactly as it is written; null if there is none.
    TextAt: "textAt" (text: String, path: Array) -> STR_OR_NULL, [ReadsDeeply, Allocates, Fails, Throws];
    /// `text` with the JSON `value` at `path`. A missing key is added last, with any objects that lead to it, and an
    /// index equal to the length appends.
    SetAt: "setAt" (text: String, path: Array, value: String) -> STR, [ReadsDeeply, Allocates, Fails, Throws];
    /// `text` without the entry or element at `path`. Throws if there is none.
    RemoveAt: "removeAt" (text: String, path: Array) -> STR, [ReadsDeeply, Allocates, Fails, Throws];
}

table! {
    enum RegexMethod;

    /// Whether it matches anywhere in `text`.
    Test: "test" | "isMatch" (text: String) -> BOOL, [];
    /// The first match, or null.
    Find: "find" (text: String) -> STR_OR_NULL, [];
    /// All the matches, left to right and without overlap.
    FindAll: "findAll" (text: String) -> ArrayOf(STR), [Allocates];
    /// Null, or an array: the first match, then each group, with null for one that took no part.
    Captures: "captures" (text: String) -> CAPTURES, [Allocates];
    /// `text` with every match replaced by `new`, in which `$1` stands for a group.
    Replace: "replace" (text: String, new: String) -> STR, [Allocates, Fails];
    /// The pieces between the matches, empty ones included.
    Split: "split" (text: String) -> ArrayOf(STR), [Allocates];
    /// The pattern.
    Pattern: "pattern" () -> STR, [];
}

table! {
    enum RandomMethod;

    /// A Float from 0 up to but not including 1.
    Random: "random" | "next" () -> FLOAT, [ChangesWorld];
    /// An Integer from `low` to `high`, both included. Throws if `low > high`.
    RandInt: "randInt" (low: Integer, high: Integer) -> INT, [ChangesWorld, Throws];
    /// An Integer from 0 up to but not including `bound`. Throws if `bound < 1`.
    NextInt: "nextInt" (bound: Integer) -> INT, [ChangesWorld, Throws];
    /// `true` or `false`.
    RandBool: "randBool" () -> BOOL, [ChangesWorld];
    /// One of the elements. Throws if there is none.
    Choice: "choice" (array: Array) -> ArgumentElement, [ReadsDeeply, ChangesWorld, Throws];
    /// Puts the elements in a random order, in place.
    Shuffle: "shuffle" (array: ReorderedArray) -> NULL, [ChangesWorld];
    /// That many ASCII letters and digits; `""` for a length below 1.
    RandString: "randString" (length: Integer) -> STR, [ChangesWorld];
}

table! {
    enum DateTimeMethod;

    /// From 0 to 9999.
    Year: "year" () -> INT, [];
    /// From 1 to 12.
    Month: "month" () -> INT, [];
    /// The day of the month, from 1.
    Day: "day" () -> INT, [];
    /// From 0 to 23.
    Hour: "hour" () -> INT, [];
    /// From 0 to 59.
    Minute: "minute" () -> INT, [];
    /// From 0 to 59.
    Second: "second" () -> INT, [];
    /// The seconds since the Unix epoch.
    Timestamp: "timestamp" () -> INT, [];
    /// A new DateTimeBox that many days later. Throws outside the years 0 to 9999.
    AddDays: "addDays" (days: Integer) -> HOST, [Allocates, Throws];
    /// As `addDays`, in hours.
    AddHours: "addHours" (hours: Integer) -> HOST, [Allocates, Throws];
    /// The time written by `strftime` codes, such as `%Y-%m-%d`. Throws on an unknown code.
    Format: "format" (codes: String) -> STR, [Allocates, Throws];
}
