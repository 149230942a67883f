//! The built-in boxes and the predefined objects.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr, VariantArray};

use super::{Builtin, Row, methods::*};
use crate::{
    base::symbol::Symbol,
    ir::op::{Literal, Op},
};

/// A type of object that stands for something outside the program. Its string is the name of the type.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, EnumString, IntoStaticStr, VariantArray,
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
    #[strum(serialize = "JSONBox")]
    Json,
    #[strum(serialize = "RegexBox")]
    Regex,
    #[strum(serialize = "RandomBox")]
    Random,
    #[strum(serialize = "TimerBox")]
    Timer,
    #[strum(serialize = "DateTimeBox")]
    DateTime,
    #[strum(serialize = "env")]
    Env,
    #[strum(serialize = "__mir__")]
    MirLog,
    #[strum(serialize = "hostbridge")]
    HostBridge,
}

pub struct SystemRow {
    pub is_made_by_new: bool,
    /// What `new` calls, if it takes arguments.
    pub constructor: Option<Builtin>,
    /// Whether a box of this name in any loaded file comes first. Otherwise only the file's own box or alias does.
    pub comes_last: bool,
    /// The name of the one object that every program has.
    pub predefined: Option<&'static str>,
    /// The predefined objects that can also be read as its fields.
    pub fields: &'static [SystemBox],
    pub methods: &'static [Row],
    pub doc: &'static str,
}

impl SystemRow {
    const fn new(methods: &'static [Row], doc: &'static str) -> SystemRow {
        SystemRow {
            is_made_by_new: true,
            constructor: None,
            comes_last: false,
            predefined: None,
            fields: &[],
            methods,
            doc,
        }
    }

    const fn last(constructor: Option<Builtin>, methods: &'static [Row], doc: &'static str) -> SystemRow {
        SystemRow { constructor, comes_last: true, ..SystemRow::new(methods, doc) }
    }

    const fn object(name: &'static str, methods: &'static [Row], doc: &'static str) -> SystemRow {
        SystemRow { is_made_by_new: false, predefined: Some(name), ..SystemRow::new(methods, doc) }
    }
}

impl SystemBox {
    pub const fn row(self) -> SystemRow {
        use SystemBox::*;
        match self {
            Console => SystemRow {
                predefined: Some("console"),
                ..SystemRow::new(ConsoleMethod::ROWS, "The standard streams.")
            },
            File => SystemRow::new(
                FileMethod::ROWS,
                "Reads or writes one file at a time, and works on files and folders.",
            ),
            Math => SystemRow::new(MathMethod::ROWS, "Functions of numbers."),
            Time => SystemRow::new(TimeMethod::ROWS, "The time of day."),
            Path => {
                SystemRow::new(PathMethod::ROWS, "Works on the text of paths, with `/` as the separator.")
            }
            Json => SystemRow::last(None, JsonMethod::ROWS, "Reads, writes and edits JSON."),
            Regex => SystemRow::last(Some(Builtin::NewRegex), RegexMethod::ROWS, "A regular expression."),
            Random => SystemRow::last(
                Some(Builtin::NewRandom),
                RandomMethod::ROWS,
                "Random numbers, which are not fit for secrets.",
            ),
            Timer => SystemRow::last(None, TimerMethod::ROWS, "Measures time, and waits."),
            DateTime => SystemRow::last(
                Some(Builtin::NewDateTime),
                DateTimeMethod::ROWS,
                "A second in UTC. Its text form is RFC 3339, as in `2024-02-29T12:00:00Z`.",
            ),
            Env => SystemRow {
                fields: &[Env, Console],
                ..SystemRow::object("env", EnvMethod::ROWS, "The process's environment.")
            },
            MirLog => {
                SystemRow::object("__mir__", MirLogMethod::ROWS, "Accepts debugging calls, and ignores them.")
            }
            HostBridge => SystemRow::object("hostbridge", &[], "Any use of a member is an error."),
        }
    }

    /// The predefined object of that name.
    pub fn predefined(name: &str) -> Option<SystemBox> {
        SystemBox::VARIANTS.iter().copied().find(|system| system.row().predefined == Some(name))
    }

    /// The one whose object the operation gives.
    pub fn given_by(op: Op) -> Option<SystemBox> {
        match op {
            Op::NewSystem(system) | Op::Predefined(system) => Some(system),
            Op::Builtin(builtin) => {
                SystemBox::VARIANTS.iter().copied().find(|system| system.row().constructor == Some(builtin))
            }
            _ => None,
        }
    }

    /// The predefined object that its field of that name holds.
    pub fn field(self, name: &str) -> Option<SystemBox> {
        SystemBox::predefined(name).filter(|system| self.row().fields.contains(system))
    }
}

/// What `new` does for a built-in box.
#[derive(Clone, Copy)]
pub enum Construction {
    Object(Op),
    /// A function that takes the arguments.
    Function(Builtin),
    /// The value without an argument, and what converts an argument.
    Value(fn() -> Literal, Option<fn() -> Op>),
}

impl Construction {
    pub fn arity(self) -> RangeInclusive<usize> {
        match self {
            Construction::Object(_) | Construction::Value(_, None) => 0..=0,
            Construction::Value(_, Some(_)) => 0..=1,
            Construction::Function(builtin) => builtin.row().arity(),
        }
    }
}

/// A name that `new` knows.
#[derive(Clone, Copy)]
pub struct BuiltinBox {
    pub name: &'static str,
    pub construction: Construction,
    /// See [`SystemRow::comes_last`].
    pub comes_last: bool,
}

impl BuiltinBox {
    pub fn all() -> impl Iterator<Item = BuiltinBox> {
        use Construction::{Function, Object, Value};
        fn method(name: &str) -> Op {
            Op::call_method(Symbol::new(name))
        }
        const VALUES: [(&str, Construction); 8] = [
            ("ArrayBox", Object(Op::NewArray)),
            ("MapBox", Object(Op::NewMap)),
            ("StringBox", Value(|| Literal::string(""), Some(|| Op::Builtin(Builtin::Text)))),
            ("IntegerBox", Value(|| Literal::Int(0), Some(|| method("toInteger")))),
            ("FloatBox", Value(|| Literal::float(0.0), Some(|| method("toFloat")))),
            ("BoolBox", Value(|| Literal::Bool(false), Some(|| Op::Truth))),
            ("NullBox", Value(|| Literal::Null, None)),
            ("VoidBox", Value(|| Literal::Null, None)),
        ];
        let systems = SystemBox::VARIANTS.iter().filter(|system| system.row().is_made_by_new);
        let systems = systems.map(|&system| BuiltinBox {
            name: system.into(),
            construction: system.row().constructor.map_or(Object(Op::NewSystem(system)), Function),
            comes_last: system.row().comes_last,
        });
        VALUES
            .into_iter()
            .map(|(name, construction)| BuiltinBox { name, construction, comes_last: false })
            .chain(systems)
    }

    pub fn named(name: &str) -> Option<BuiltinBox> {
        BuiltinBox::all().find(|builtin| builtin.name == name)
    }
}
