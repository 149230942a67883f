//! The methods of the system boxes and of the predefined objects.

use crate::ir::library::row::table;

table! {
    enum ConsoleMethod;

    /// Writes `x` and a newline to stdout.
    Log: "log" | "println" | "print" | "info" | "debug" (x: Text) -> NULL, [ChangesWorld];
    /// Writes `x` and a newline to stderr.
    Warn: "warn" | "error" (x: Text) -> NULL, [ChangesWorld];
    /// Writes `x` to stdout with no newline.
    Write: "write" (x: Text) -> NULL, [ChangesWorld];
    /// Sends what is buffered for stdout.
    Flush: "flush" () -> NULL, [ChangesWorld];
    /// The rest of stdin. Throws if it is not UTF-8.
    ReadAll: "readAll" () -> STR, [ChangesWorld, Throws];
    /// The next line of stdin without its ending; null at the end. Throws if the line is not UTF-8.
    ReadLine: "readLine" () -> STR_OR_NULL, [ChangesWorld, Throws];
    /// Does nothing.
    Clear: "clear" () -> NULL, [ChangesWorld];
}

table! {
    enum FileMethod;

    /// Closes any open file and opens another, in the mode `"r"` (the default), `"w"` or `"a"`. Gives 1, or 0 on failure.
    Open: "open" (path: String) [mode: String] -> INT, [ChangesWorld];
    /// Why the last `open` gave 0, with the path; else null.
    Error: "error" () -> STR_OR_NULL, [ReadsWorld];
    /// The rest of the file; `""` once it is used up. Throws if it is not UTF-8.
    Read: "read" | "readAll" () -> STR, [ChangesWorld, Throws];
    /// The next line without its ending; null at the end. Throws if the line is not UTF-8.
    ReadLine: "readLine" () -> STR_OR_NULL, [ChangesWorld, Throws];
    /// The rest of the file as Integers, whatever it holds.
    ReadBytes: "readBytes" () -> ArrayOf(INT), [ChangesWorld, Throws];
    /// Writes `x` with no newline, and gives the number of bytes.
    Write: "write" (x: Text) -> INT, [ChangesWorld];
    /// Writes an array of Integers, and gives their number. If one is not from 0 to 255, it throws and writes none.
    WriteBytes: "writeBytes" (bytes: Array) -> INT, [ReadsDeeply, ChangesWorld, Throws];
    /// Sends what is buffered to the system. Throws if that fails.
    Flush: "flush" () -> NULL, [ChangesWorld, Throws];
    /// Closes the file, if one is open.
    Close: "close" () -> NULL, [ChangesWorld];
    /// Whether there is such a file. The default is the path last given to `open`; with none it is `false`.
    Exists: "exists" () [path: String] -> BOOL, [ReadsWorld];
    /// Whether it is a folder, or a link to one.
    IsDir: "isDir" (path: String) -> BOOL, [ReadsWorld];
    /// Whether it is an ordinary file, or a link to one. A pipe or a device is not.
    IsFile: "isFile" (path: String) -> BOOL, [ReadsWorld];
    /// Whether it is a symbolic link, even one that leads nowhere.
    IsLink: "isLink" (path: String) -> BOOL, [ReadsWorld];
    // Without the aliases, `size` would no longer be one method with `length`, and would lose its fast paths.
    /// The size of the file in bytes.
    Size: "size" | "length" | "len" (path: String) -> INT, [ReadsWorld, Throws];
    /// The names in the folder, sorted as `<` sorts them. Throws if one is not UTF-8.
    List: "list" (path: String) -> ArrayOf(STR), [ReadsWorld, Throws];
    /// Makes the folder and its parents, unless they exist.
    Mkdir: "mkdir" (path: String) -> NULL, [ChangesWorld, Throws];
    /// Removes one file or one empty folder. For a link, it removes the link itself.
    Remove: "remove" (path: String) -> NULL, [ChangesWorld, Throws];
    /// Moves a file or folder, replacing a file at `to`. Only an ordinary file can move to another file system.
    Rename: "rename" (from: String, to: String) -> NULL, [ChangesWorld, Throws];
    /// Makes `text` the whole of the file. The old file stays until the new one is complete, and its mode, owner and
    /// links are kept.
    Save: "save" (path: String, text: String) -> NULL, [ChangesWorld, Throws];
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
    enum TimerMethod;

    /// The milliseconds on a clock that never goes back. Only differences have a meaning.
    Now: "now" () -> INT, [ReadsWorld];
    /// Waits for that many milliseconds; not at all for a number below 0.
    Sleep: "sleep" (milliseconds: Number) -> NULL, [ChangesWorld];
}

table! {
    enum PathMethod;

    /// `first`, then `/` unless `first` ends with one, then `second`.
    Join: "join" (first: String, second: String) -> STR, [Allocates];
    /// All before the last part: `a/b` for `a/b/c.txt`.
    Dirname: "dirname" (path: String) -> STR, [Allocates];
    /// The last part: `c.txt` for `a/b/c.txt`.
    Basename: "basename" (path: String) -> STR, [Allocates];
    /// The last part's extension with its dot, or `""`.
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
    /// Sets the variable for later calls of `get` and `run`. Null stands for `""`.
    Set: "set" (name: String, value: Text) -> NULL, [ChangesWorld];
    /// Runs a program with no shell, and gives a map of its `status`, `stdout` and `stderr`. Throws if it cannot start.
    Run: "run" (program: String, arguments: Array) [input: String] -> RUN_RESULT, [ReadsDeeply, ChangesWorld, Throws];
    /// The milliseconds since the Unix epoch.
    NowMs: "now_ms" () -> INT, [ReadsWorld];
    /// Writes `x` and a newline to stderr.
    Error: "error" (x: Text) -> NULL, [ChangesWorld];
}

table! {
    enum MirLogMethod;

    /// Evaluates its arguments, and does nothing.
    Log: "log" | "mark" () [arguments: Many] -> NULL, [ChangesWorld];
}
