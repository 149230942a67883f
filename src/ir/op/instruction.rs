//! An operation applied to values: the instruction of JoinIR and MIR.

use std::fmt;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Literal, Met, Op};
use crate::{
    base::{index::index_type, source::Span, symbol::Symbol},
    ir::{declarations::FunctionId, steptree::VarId},
};

index_type!(
    /// A value of one function, defined once.
    ValueId
);
index_type!(
    /// An index into a MIR function's `inlined` calls.
    InlinedId
);

/// The variable after which a value is named. Other scopes and inlined functions may spell theirs alike.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct VariableName {
    pub spelling: Symbol,
    pub function: FunctionId,
    pub variable: VarId,
}

impl fmt::Display for VariableName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.spelling.fmt(f)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Operand {
    Value(ValueId),
    Const(Literal),
}

pub type Operands = SmallVec<[Operand; 2]>;

impl Operand {
    pub const NULL: Operand = Operand::Const(Literal::Null);

    pub fn int(value: i64) -> Operand {
        Operand::Const(Literal::Int(value))
    }

    pub fn bool(value: bool) -> Operand {
        Operand::Const(Literal::Bool(value))
    }

    pub fn as_value(self) -> Option<ValueId> {
        match self {
            Operand::Value(value) => Some(value),
            Operand::Const(_) => None,
        }
    }

    pub fn as_int(self) -> Option<i64> {
        match self {
            Operand::Const(Literal::Int(value)) => Some(value),
            _ => None,
        }
    }
}

impl From<ValueId> for Operand {
    fn from(value: ValueId) -> Self {
        Operand::Value(value)
    }
}

/// Where an instruction was written, for errors and call stacks. What replaces an instruction takes over its site.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Site {
    pub span: Span,
    /// The call through which it came into this function.
    pub inlined: Option<InlinedId>,
    /// Only hot code has it.
    #[serde(skip)]
    pub met: Met,
}

impl From<Span> for Site {
    fn from(span: Span) -> Self {
        Site { span, ..Site::default() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Inst {
    /// Every instruction has a result, used or not.
    pub dest: ValueId,
    pub op: Op,
    pub args: Operands,
    pub site: Site,
    /// A throw out of this instruction stops here: it gives null, and an [`Op::HasThrown`] after it gives true.
    /// Otherwise a throw leaves the function.
    pub catches: bool,
}

impl Inst {
    pub fn new(dest: ValueId, op: Op, args: impl IntoIterator<Item = Operand>, site: Site) -> Inst {
        Inst { dest, op, args: args.into_iter().collect(), site, catches: false }
    }
}
