//! The built-in boxes and the predefined objects.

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
    #[strum(serialize = "env")]
    Env,
    #[strum(serialize = "__mir__")]
    MirLog,
    #[strum(serialize = "hostbridge")]
    HostBridge,
}

pub struct SystemRow {
    pub is_made_by_new: bool,
    /// The name of the one object that every program has.
    pub predefined: Option<&'static str>,
    /// The predefined objects that can also be read as its fields.
    pub fields: &'static [SystemBox],
    pub methods: &'static [Row],
    #[allow(dead_code, reason = "it is for the reader; the compiler needs none of it")]
    pub doc: &'static str,
}

impl SystemRow {
    const fn new(methods: &'static [Row], doc: &'static str) -> SystemRow {
        SystemRow { is_made_by_new: true, predefined: None, fields: &[], methods, doc }
    }

    const fn object(name: &'static str, methods: &'static [Row], doc: &'static str) -> SystemRow {
        SystemRow { is_made_by_new: false, predefined: Some(name), fields: &[], methods, doc }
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
            File => SystemRow::new(FileMethod::ROWS, "Reads or writes one file at a time."),
            Math => SystemRow::new(MathMethod::ROWS, "Functions of numbers."),
            Time => SystemRow::new(TimeMethod::ROWS, "The time of day."),
            Path => {
                SystemRow::new(PathMethod::ROWS, "Works on the text of paths, with `/` as the separator.")
            }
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

    /// The predefined object that its field of that name holds.
    pub fn field(self, name: &str) -> Option<SystemBox> {
        SystemBox::predefined(name).filter(|system| self.row().fields.contains(system))
    }
}

/// What `new` does for a built-in box.
#[derive(Clone, Copy)]
pub enum Construction {
    Object(Op),
    /// The value without an argument, and what converts an argument.
    Value(fn() -> Literal, Option<fn() -> Op>),
}

/// A name that `new` knows.
#[derive(Clone, Copy)]
pub struct BuiltinBox {
    pub name: &'static str,
    pub construction: Construction,
}

impl BuiltinBox {
    pub fn all() -> impl Iterator<Item = BuiltinBox> {
        use Construction::{Object, Value};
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
        let systems = systems.map(|&system| (system.into(), Object(Op::NewSystem(system))));
        VALUES.into_iter().chain(systems).map(|(name, construction)| BuiltinBox { name, construction })
    }

    pub fn named(name: &str) -> Option<BuiltinBox> {
        BuiltinBox::all().find(|builtin| builtin.name == name)
    }
}
