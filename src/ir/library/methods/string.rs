//! The methods of a String. Positions and lengths count code points, from 0.

use crate::ir::library::row::table;

table! {
    enum StringMethod;

    /// The number of code points.
    Length: "length" | "size" | "len" () -> INT, [];
    /// Whether the length is 0.
    IsEmpty: "isEmpty" () -> BOOL, [];
    /// From `from` up to but not including `to`, which defaults to the length. Both are clamped to 0…length.
    Substring: "substring" | "substr" (from: Integer) [to: Integer] -> STR, [];
    /// The character at `index`; `""` outside the String.
    CharAt: "charAt" (index: Integer) -> STR, [];
    /// The code point at `index`; −1 outside the String.
    CharCodeAt: "charCodeAt" (index: Integer) -> INT, [];
    /// The position of the first match at or after `from`, or −1. A negative `from` is 0; one above the length gives −1.
    IndexOf: "indexOf" | "find" (sought: Text) [from: Integer] -> INT, [];
    /// The position of the last match that starts at or before `from`, or −1. A negative `from` gives −1.
    LastIndexOf: "lastIndexOf" (sought: Text) [from: Integer] -> INT, [];
    /// Whether `sought` occurs in it.
    Contains: "contains" (sought: Text) -> BOOL, [];
    /// Whether it starts with `prefix`.
    StartsWith: "startsWith" (prefix: Text) -> BOOL, [];
    /// Whether it ends with `suffix`.
    EndsWith: "endsWith" (suffix: Text) -> BOOL, [];
    /// The String without leading and trailing Unicode white space.
    Trim: "trim" () -> STR, [];
    /// As `trim()`, at the start only.
    TrimStart: "trimStart" () -> STR, [];
    /// As `trim()`, at the end only.
    TrimEnd: "trimEnd" () -> STR, [];
    /// The String with `fill` before it, repeated and cut to make it at least `length` long. The default is a space,
    /// and an empty `fill` adds nothing.
    PadStart: "padStart" (length: Integer) [fill: Text] -> STR, [Allocates, Fails];
    /// As `padStart`, with `fill` after it.
    PadEnd: "padEnd" (length: Integer) [fill: Text] -> STR, [Allocates, Fails];
    /// The String with every match of `old` replaced, left to right and without overlap.
    Replace: "replace" (old: Text, new: Text) -> STR, [Allocates, Fails];
    /// `me + other`
    Concat: "concat" (other: Text) -> STR, [Allocates, Fails];
    /// The pieces between the separators, empty ones included. An empty separator gives the code points.
    Split: "split" (separator: Text) -> ArrayOf(STR), [Allocates];
    /// The lines, without their LF or CRLF. A final line ending adds no empty line.
    Lines: "lines" () -> ArrayOf(STR), [Allocates];
    /// The String in upper case, by Unicode's mapping.
    ToUpperCase: "toUpperCase" | "toUpper" | "upper" () -> STR, [Allocates];
    /// The String in lower case, by Unicode's mapping.
    ToLowerCase: "toLowerCase" | "toLower" | "lower" () -> STR, [Allocates];
    /// Reads a sign and decimal digits, with white space around them. Anything else, overflow included, gives 0.
    ToInteger: "toInteger" () -> INT, [];
    /// As `toInteger()`, but throws if there is no such number or it does not fit.
    ParseInteger: "parseInteger" () -> INT, [Throws];
    /// Reads a decimal number, with an optional sign and exponent and white space around it. Throws on anything else,
    /// and on a number too large for a Float.
    ToFloat: "toFloat" () -> FLOAT, [Throws];
}
