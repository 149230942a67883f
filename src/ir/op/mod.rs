//! The one set of straight-line operations, shared by StepTree, JoinIR and MIR.
//!
//! Operands are evaluated left to right. `runtime::apply` defines what each operation does.

mod check;
mod hot;
mod infix;
mod instruction;
mod literal;
mod met;
mod packing;
pub mod print;
pub mod spelling;

pub use hot::Hot;
pub use infix::Infix;
pub use instruction::{InlinedId, Inst, Operand, Operands, Site, ValueId, VariableName};
pub use literal::Literal;
pub use met::Met;
pub use packing::Packing;
use serde::{Deserialize, Serialize};
use strum::{EnumIter, EnumString, IntoStaticStr, VariantNames};

use crate::{
    base::symbol::Symbol,
    ir::{
        declarations::{BoxId, FunctionId},
        library::{Builtin, Gives, Method, SystemBox},
        types::Type,
    },
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Op {
    Unary(UnaryOp),
    Binary(BinaryOp),
    /// `(x)`: the truth of `x`, an error on null. Every condition that is not already a Bool is wrapped in it.
    Truth,
    /// `(x)`: whether `x` is of that kind. Reads the tag and runs no user code.
    HasKind(Kind),
    /// `(x)`: whether `x` is a live instance, not a plain one, with a field of that name. Using that is then safe.
    HasField(Symbol),

    /// `(elements…)`
    NewArray,
    /// `(key, value, key, value…)`; the keys are strings.
    NewMap,
    /// `(arguments…)`: all the steps of `new`.
    New(BoxId),
    /// An instance whose fields are all null.
    Allocate(BoxId),
    /// `(fields…)`: a record or an enum value, or in hot code any instance. Further fields are null.
    Assemble(BoxId),
    /// `(record, value)`: a copy with that field replaced.
    With(Symbol),
    /// The box's shared instance. The first use makes it and runs its initialisers.
    Shared(BoxId),
    /// A new ConsoleBox, FileBox and so on.
    NewSystem(SystemBox),
    /// The one `env`, `console`, `__mir__` or `hostbridge`.
    Predefined(SystemBox),

    /// `(receiver)`
    GetField(Symbol),
    /// `(receiver, value)`; gives null.
    SetField(Symbol),
    /// `(receiver, arguments…)`. The [`Method`] is the name, looked up once among the built-in ones.
    CallMethod(Symbol, Method),
    /// `(parameters…)`, exactly as many as the function has.
    Call(FunctionId),
    /// `(function, arguments…)`
    CallValue,
    Builtin(Builtin),
    /// `(text, from, bound, set)`, a String, two Integers and a String; gives the index where the scan ends.
    Scan(Scan),

    /// The one function value of a lambda that captures nothing and stands for a top-level function.
    FunctionValue(FunctionId),
    /// `(cells…)`: a new function value.
    Closure(FunctionId),
    /// `(function)`: the cell it captured at that index.
    Capture(u32),
    /// `(value)`: the storage of a captured variable.
    NewCell,
    /// `(cell)`
    CellGet,
    /// `(cell, value)`; gives null.
    CellSet,

    /// `(anything…)`: a runtime error with this message.
    Fail(Symbol),
    /// `(value)`
    Throw,
    /// `(value, trace)`: throws on what [`Op::TakeThrown`] and [`Op::ThrownAt`] gave.
    /// For a `throw` in the same function, the trace is its position, an Integer.
    Rethrow,
    /// Whether the catching instruction before this one threw.
    HasThrown,
    /// The value that was thrown. From here on the throw counts as handled.
    TakeThrown,
    /// The calls that the latest throw has left, as a String for [`Op::Rethrow`].
    ThrownAt,
    /// `(values…)`: does nothing, but the values stay reachable until here.
    KeepAlive,

    // The rest are made by MIR passes, for operands whose types are proved.
    /// `(x)`: `x`, or the error that this use of null gives.
    NotNull(NullUse, Symbol),
    /// `(x)`: `x`, with the narrower type of the result, which a test or a use before this point has proved.
    Narrow,
    /// `(x)`: whether `x` is an instance of exactly that box.
    HasBox(BoxId),
    /// `(instance)`
    GetSlot(u32),
    /// `(instance, value)`; gives null.
    SetSlot(u32),
    /// `(array, integer)`: as `get`, for a position that is proved to be inside the array.
    GetElement,
    /// `(string, integer)`: as `charAt`.
    CharAt,
    /// `(string, integer)`: as `charCodeAt`.
    CharCode,
    /// `(x)`: whether `x` is a function value that runs that lambda.
    HasFunction(FunctionId),
    /// `(instance)`: whether it has not been finalised.
    IsAlive,
    Hot(Hot),
}

impl Op {
    pub fn call_method(name: Symbol) -> Op {
        Op::CallMethod(name, Method::named(name.as_str()))
    }

    /// Whether it can call one of the program's functions, if only for a text form, and so pass a throw on.
    pub fn may_run_user_code(self) -> bool {
        matches!(self, Op::Binary(BinaryOp::Add) | Op::New(_) | Op::Shared(_) | Op::GetField(_))
            || matches!(self, Op::CallMethod(..) | Op::Call(_) | Op::CallValue | Op::Builtin(_))
    }

    /// Whether it always ends in an error, a throw or the program's exit.
    pub fn never_finishes(self) -> bool {
        matches!(self, Op::Fail(_) | Op::Throw | Op::Rethrow | Op::Hot(Hot::Deoptimize))
            || matches!(self, Op::Builtin(builtin) if builtin.row().gives == Gives::Plain(Type::NEVER))
    }

    /// Whether its operands are needed only if the VM takes over from hot code.
    pub fn is_only_for_the_vm(self) -> bool {
        matches!(self, Op::Hot(Hot::Checkpoint(_) | Hot::Rebuild(_)))
    }

    /// Whether the result is a Bool whatever the operands are.
    pub fn gives_bool(self) -> bool {
        match self {
            Op::Binary(op) => op.is_comparison(),
            Op::HasField(_) | Op::HasFunction(_) | Op::IsAlive => true,
            _ => matches!(
                self,
                Op::Unary(UnaryOp::Not) | Op::Truth | Op::HasKind(_) | Op::HasBox(_) | Op::HasThrown
            ),
        }
    }
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, EnumString, IntoStaticStr, VariantNames,
)]
#[strum(serialize_all = "snake_case")]
pub enum UnaryOp {
    Neg,
    BitNot,
    /// The operand is a Bool.
    Not,
}

impl UnaryOp {
    pub fn symbol(self) -> &'static str {
        match self {
            UnaryOp::Neg => "-",
            UnaryOp::BitNot => "~",
            UnaryOp::Not => "!",
        }
    }
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, EnumString, IntoStaticStr, VariantNames,
)]
#[strum(serialize_all = "snake_case")]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    BitAnd,
    BitOr,
    BitXor,
    Shl,
    Shr,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

impl BinaryOp {
    pub fn symbol(self) -> &'static str {
        Infix::Binary(self).symbol()
    }

    pub fn is_comparison(self) -> bool {
        self.mirrored().is_some()
    }

    /// For a comparison, the one that gives the same result with the operands exchanged.
    pub fn mirrored(self) -> Option<BinaryOp> {
        Some(match self {
            BinaryOp::Eq | BinaryOp::Ne => self,
            BinaryOp::Lt => BinaryOp::Gt,
            BinaryOp::Le => BinaryOp::Ge,
            BinaryOp::Gt => BinaryOp::Lt,
            BinaryOp::Ge => BinaryOp::Le,
            _ => return None,
        })
    }

    /// For a comparison, the one that gives the opposite result unless an operand is NaN.
    pub fn negated(self) -> Option<BinaryOp> {
        Some(match self {
            BinaryOp::Eq => BinaryOp::Ne,
            BinaryOp::Ne => BinaryOp::Eq,
            BinaryOp::Lt => BinaryOp::Ge,
            BinaryOp::Le => BinaryOp::Gt,
            BinaryOp::Gt => BinaryOp::Le,
            BinaryOp::Ge => BinaryOp::Lt,
            _ => return None,
        })
    }
}

/// What a value's tag says.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, EnumIter, EnumString, IntoStaticStr,
)]
#[strum(serialize_all = "snake_case")]
pub enum Kind {
    Null,
    Bool,
    Int,
    Float,
    Str,
    Array,
    Map,
    Instance,
    Function,
    Cell,
    /// A system box, a weak reference or a future.
    Host,
}

/// A run of characters. Reading outside the text gives `""`, which is in no set.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    EnumIter,
    EnumString,
    IntoStaticStr,
    VariantNames,
)]
pub enum Scan {
    /// Steps `i` up while `i < bound` and the character at `i` is in the set.
    #[strum(serialize = "scan_while")]
    While,
    /// The same, while it is not in the set.
    #[strum(serialize = "scan_until")]
    Until,
    /// Steps `i` down while `i > bound` and the character at `i - 1` is in the set.
    #[strum(serialize = "scan_back_while")]
    BackWhile,
    /// The same, while it is not in the set.
    #[strum(serialize = "scan_back_until")]
    BackUntil,
}

/// What was about to be done with a member of null.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum NullUse {
    Call,
    Read,
    Write,
}
