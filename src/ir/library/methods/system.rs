//! The methods of the system boxes and of the predefined objects.

use crate::ir::library::row::table;

table! {
    enum ConsoleMethod;

    /// Writes `x` and a newline to stdout.
    Log: "log" | "println" | "print" | "info" | "debug" (x: Text) -> NULL, [ChangesWorld];
    /// Writes `x` and a newline to stderr.
    Warn: "warn" | "error" (x: Text) -> NULL, [ChangesWorld];
    /// The next line of stdin without its ending; null at the end. Throws if the line is not UTF-8.
    ReadLine: "readLine" () -> STR_OR_NULL, [ChangesWorld, Throws];
    /// Does nothing.
    Clear: "clear" () -> NULL, [ChangesWorld];
}

table! {
    enum FileMethod;

    /// Closes any open file and opens another, in the mode `"r"` (the default), `"w"` or `"a"`. Gives 1, or 0 on failure.
    Open: "open" (path: String) [mode: String] -> INT, [ChangesWorld];
    /// The rest of the file. Throws if it is not UTF-8.
    Read: "read" | "readAll" () -> STR, [ChangesWorld, Throws];
    /// The rest of the file, as Integers.
    ReadBytes: "readBytes" () -> ArrayOf(INT), [ChangesWorld];
    /// Writes `x` with no newline, and gives the number of bytes.
    Write: "write" (x: Text) -> INT, [ChangesWorld];
    /// Closes the file, if one is open.
    Close: "close" () -> NULL, [ChangesWorld];
    /// Whether there is such a file. The default is the path last given to `open`.
    Exists: "exists" () [path: String] -> BOOL, [ReadsWorld];
}

table! {
    enum MathMethod;

    /// `x` without its sign. An Integer wraps.
    Abs: "abs" (x: Number) -> ChosenNumber, [];
    /// The lesser number; a tie gives `a`.
    Min: "min" (a: Number, b: Number) -> ChosenNumber, [];
    /// The greater number; a tie gives `a`.
    Max: "max" (a: Number, b: Number) -> ChosenNumber, [];
    /// Rounds down, saturating.
    Floor: "floor" (x: Number) -> INT, [];
    /// Rounds up, saturating.
    Ceil: "ceil" (x: Number) -> INT, [];
    /// Rounds to the nearest, with halves away from zero, saturating.
    Round: "round" (x: Number) -> INT, [];
    /// The square root; NaN below 0.
    Sqrt: "sqrt" (x: Number) -> FLOAT, [];
    /// The sine of `x` radians.
    Sin: "sin" (x: Number) -> FLOAT, [];
    /// The cosine of `x` radians.
    Cos: "cos" (x: Number) -> FLOAT, [];
    /// The tangent of `x` radians.
    Tan: "tan" (x: Number) -> FLOAT, [];
    /// e to the power `x`.
    Exp: "exp" (x: Number) -> FLOAT, [];
    /// The natural logarithm.
    Log: "log" (x: Number) -> FLOAT, [];
    /// The logarithm to base 10.
    Log10: "log10" (x: Number) -> FLOAT, [];
    /// `a` to the power `b`.
    Pow: "pow" (a: Number, b: Number) -> FLOAT, [];
    /// The number π.
    GetPi: "getPi" () -> FLOAT, [];
    /// The number e.
    GetE: "getE" () -> FLOAT, [];
}

table! {
    enum TimeMethod;

    /// The seconds since the Unix epoch.
    Now: "now" () -> INT, [ReadsWorld];
}

table! {
    enum PathMethod;

    /// `first`, then `/` unless `first` ends with one, then `second`.
    Join: "join" (first: String, second: String) -> STR, [Allocates];
    /// All before the last part.
    Dirname: "dirname" (path: String) -> STR, [Allocates];
    /// The last part.
    Basename: "basename" (path: String) -> STR, [Allocates];
    /// The last part's extension, with its dot.
    Extname: "extname" (path: String) -> STR, [Allocates];
    /// Whether it starts with `/`.
    IsAbs: "isAbs" (path: String) -> BOOL, [];
    /// Drops `.` parts and folds `name/..`; `.` if nothing is left.
    Normalize: "normalize" (path: String) -> STR, [Allocates];
}

table! {
    enum EnvMethod;

    /// The environment variable; null if it is not set. Throws if it is not UTF-8.
    Get: "get" (name: String) -> STR_OR_NULL, [ReadsWorld, Throws];
    /// Sets the variable for later calls of `get`. Null stands for `""`.
    Set: "set" (name: String, value: Text) -> NULL, [ChangesWorld];
    /// The milliseconds since the Unix epoch.
    NowMs: "now_ms" () -> INT, [ReadsWorld];
    /// Writes `x` and a newline to stderr.
    Error: "error" (x: Text) -> NULL, [ChangesWorld];
}

table! {
    enum MirLogMethod;

    /// Does nothing.
    Log: "log" | "mark" () [arguments: Many] -> NULL, [ChangesWorld];
}
