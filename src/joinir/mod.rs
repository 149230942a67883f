//! JoinIR: functions with parameters and tail calls. It has no PHI and no mutable variable.
//!
//! A join function sees every value whose definition dominates it, so what a region only reads is no parameter.

use crate::{
    declarations::FunctionId,
    index::index_type,
    op::{Inst, Operand, Operands, ValueId},
    source::Pos,
    symbol::Symbol,
};

index_type!(JoinId);

impl JoinId {
    /// Takes the source function's parameters, and is called by no join function.
    pub const ENTRY: JoinId = JoinId(0);
}

/// One source function.
#[derive(Clone, Debug)]
pub struct Function {
    pub id: FunctionId,
    /// A call goes to a later one, except for a latch's call of its `loop_step`.
    pub joins: Vec<Join>,
    /// Outer loops come first, and the join functions of a loop lie in one run from its `loop_step` on.
    pub loops: Vec<Loop>,
    /// By [`ValueId`]: the source variable that first held it.
    pub names: Vec<Option<Symbol>>,
}

#[derive(Clone, Debug)]
pub struct Join {
    pub kind: JoinKind,
    /// The construct that made it.
    pub pos: Pos,
    pub parameters: Vec<Parameter>,
    pub insts: Vec<Inst>,
    pub tail: Tail,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum JoinKind {
    Entry,
    /// One side of a branch. It has one caller and no parameters.
    Arm,
    /// Where the arms of an `if`, or the ways through a condition or a `try`, meet.
    JoinK,
    LoopStep,
    KExit,
    /// Where a throw lands.
    KCatch,
    KCleanup,
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub value: ValueId,
    pub role: ParamRole,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
pub enum ParamRole {
    /// The loop variable, which the header tests and the body steps.
    LoopParam,
    /// A carried test result, such as `is_ch_match`.
    Condition,
    /// The parameter of `k_exit` that the function goes on to return.
    ExprResult,
    Carrier,
}

#[derive(Clone, Debug)]
pub enum Tail {
    Call(TailCall),
    /// The condition is a Bool, and the two targets differ.
    Branch {
        condition: Operand,
        then: TailCall,
        otherwise: TailCall,
    },
    Return(Operand),
    /// The last instruction never finishes.
    Unreachable,
}

#[derive(Clone, Debug)]
pub struct TailCall {
    pub target: JoinId,
    pub args: Operands,
}

#[derive(Clone, Debug)]
pub struct Loop {
    pub step: JoinId,
    /// The first join function after the loop's own.
    pub end: JoinId,
    /// `None` if no false condition or `break` is reached.
    pub exit: Option<JoinId>,
    pub boundary: Boundary,
}

/// What crosses the edge of a loop.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Boundary {
    /// The outer values that enter: the carriers' first values, and what the loop reads outside its inner loops.
    pub inputs: Vec<ValueId>,
    /// The parameters of `k_exit`, through which the carriers leave.
    pub exit_bindings: Vec<ValueId>,
    /// The exit binding that the function goes on to return.
    pub expr_result: Option<ValueId>,
}

impl Tail {
    pub fn calls(&self) -> impl Iterator<Item = &TailCall> {
        let calls = match self {
            Tail::Call(call) => [Some(call), None],
            Tail::Branch { then, otherwise, .. } => [Some(then), Some(otherwise)],
            Tail::Return(_) | Tail::Unreachable => [None, None],
        };
        calls.into_iter().flatten()
    }
}
