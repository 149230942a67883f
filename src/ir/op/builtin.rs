//! The names of built-in functions, methods and boxes.

use serde::{Deserialize, Serialize};
use strum::{EnumIter, EnumString, IntoStaticStr, VariantNames};

/// A built-in function, or syntax that acts as one. The number of operands is already checked.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, EnumString, IntoStaticStr, VariantNames,
)]
#[strum(serialize_all = "snake_case")]
pub enum Builtin {
    Print,
    /// `str(x)`, `new StringBox(x)`: the text form, of null too.
    Text,
    /// `(x, name)`. Unlike the method `is`, a box cannot override it.
    IsType,
    AsType,
    Abs,
    Min,
    Max,
    Sin,
    Cos,
    Error,
    Panic,
    Exit,
    Weak,
    /// The future that `nowait` makes.
    Future,
    Await,
    /// The command line's arguments, as a new array.
    Arguments,
    /// `(subject)`: the error of a `match` in which no arm fits.
    NoMatch,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, EnumIter, EnumString, IntoStaticStr,
)]
pub enum SystemBox {
    #[strum(serialize = "ConsoleBox")]
    Console,
    #[strum(serialize = "FileBox")]
    File,
    #[strum(serialize = "MathBox")]
    Math,
    #[strum(serialize = "TimeBox")]
    Time,
    #[strum(serialize = "PathBox")]
    Path,
    #[strum(serialize = "env")]
    Env,
    #[strum(serialize = "__mir__")]
    MirLog,
    #[strum(serialize = "hostbridge")]
    HostBridge,
}

/// Every name that some built-in type has a method of. Aliases differ by type, so each has its own entry.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, EnumIter, EnumString, IntoStaticStr,
)]
#[strum(serialize_all = "camelCase")]
pub enum Method {
    /// Only a user's box can have a method of this name.
    #[strum(serialize = "")]
    UserDefined,
    ToString,
    Str,
    Is,
    As,
    #[strum(serialize = "type_name")]
    TypeName,
    #[strum(serialize = "typeName")]
    TypeNameCamel,
    Equals,
    GetField,
    SetField,
    Fini,
    ToInteger,
    ToFloat,
    Abs,
    Call,
    #[strum(serialize = "weak_to_strong")]
    WeakToStrong,
    Length,
    Size,
    Len,
    Substring,
    IndexOf,
    Find,
    LastIndexOf,
    Contains,
    StartsWith,
    EndsWith,
    Trim,
    Replace,
    Concat,
    Split,
    IsEmpty,
    CharAt,
    CharCodeAt,
    ToUpperCase,
    ToUpper,
    Upper,
    ToLowerCase,
    ToLower,
    Lower,
    Get,
    Set,
    Push,
    Pop,
    Remove,
    Insert,
    Join,
    Slice,
    Reverse,
    Sort,
    Clear,
    Has,
    Keys,
    Values,
    Delete,
    Log,
    Println,
    Print,
    Info,
    Debug,
    Warn,
    Error,
    ReadLine,
    Open,
    Read,
    ReadAll,
    ReadBytes,
    Write,
    Close,
    Exists,
    Min,
    Max,
    Floor,
    Ceil,
    Round,
    Sqrt,
    Sin,
    Cos,
    Tan,
    Exp,
    Log10,
    Pow,
    GetPi,
    #[strum(serialize = "getE")]
    GetE,
    Now,
    #[strum(serialize = "now_ms")]
    NowMs,
    Dirname,
    Basename,
    Extname,
    IsAbs,
    Normalize,
    Mark,
}

impl Method {
    pub fn named(name: &str) -> Method {
        name.parse().unwrap_or(Method::UserDefined)
    }

    /// Whether a system box's method of this name takes in text, and so throws a String if that is not UTF-8.
    pub fn reads_text(self) -> bool {
        matches!(self, Method::Read | Method::ReadAll | Method::ReadLine | Method::Get)
    }
}
