//! JoinIR: functions with parameters and tail calls. It has no PHI and no mutable variable.
//!
//! A join function can read every value whose definition dominates it. A variable that is only read therefore
//! needs no parameter.

pub mod bools;
pub mod print;
mod verify;

pub use verify::verify;

use index_vec::{IndexVec, index_vec};

use crate::{
    base::{index::index_type, source::Span},
    ir::{
        declarations::FunctionId,
        op::{Inst, Operand, Operands, ValueId, VariableName},
    },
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
    /// Every call goes to a later join function, except a latch's call of its `loop_step`.
    pub joins: IndexVec<JoinId, Join>,
    /// Outer loops come first. A loop's join functions are consecutive, starting with its `loop_step`.
    pub loops: Vec<Loop>,
    /// By [`ValueId`]: the source variable that first held it.
    pub names: IndexVec<ValueId, Option<VariableName>>,
}

#[derive(Clone, Debug)]
pub struct Join {
    pub kind: JoinKind,
    /// The construct that made it.
    pub span: Span,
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
    /// Where the arms of an `if`, or the paths through a condition or a `try`, meet.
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
    /// The carriers' initial values, and the outer values that the loop reads outside its inner loops.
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

    pub fn calls_mut(&mut self) -> impl Iterator<Item = &mut TailCall> {
        let calls = match self {
            Tail::Call(call) => [Some(call), None],
            Tail::Branch { then, otherwise, .. } => [Some(then), Some(otherwise)],
            Tail::Return(_) | Tail::Unreachable => [None, None],
        };
        calls.into_iter().flatten()
    }

    /// The condition or the result.
    pub fn operand(&self) -> Option<Operand> {
        match *self {
            Tail::Branch { condition: operand, .. } | Tail::Return(operand) => Some(operand),
            Tail::Call(_) | Tail::Unreachable => None,
        }
    }
}

impl Function {
    pub fn join_ids(&self) -> impl DoubleEndedIterator<Item = JoinId> + use<> {
        (0..self.joins.len()).map(JoinId::new)
    }

    /// Each parameter of the call's target with its argument.
    pub fn bindings<'a>(&'a self, call: &'a TailCall) -> impl Iterator<Item = (ValueId, Operand)> {
        let parameters = self.joins[call.target].parameters.iter().map(|parameter| parameter.value);
        parameters.zip(call.args.iter().copied())
    }

    pub fn calls(&self) -> impl Iterator<Item = &TailCall> {
        self.joins.iter().flat_map(|join| join.tail.calls())
    }

    /// The join functions of the loop at `index`, without those of its inner loops.
    pub fn own_joins(&self, index: usize) -> impl Iterator<Item = JoinId> {
        let Loop { step, end, .. } = self.loops[index];
        let after = move |id: &JoinId| {
            let mut next = JoinId(id.0 + 1);
            while next < end && self.joins[next].kind == JoinKind::LoopStep {
                next = self.loops[self.loops.partition_point(|inner| inner.step < next)].end;
            }
            (next < end).then_some(next)
        };
        std::iter::successors(Some(step), after)
    }

    /// How many calls each join function has.
    pub fn call_counts(&self) -> IndexVec<JoinId, u32> {
        let mut counts: IndexVec<JoinId, _> = index_vec![0; self.joins.len()];
        self.calls().for_each(|call| counts[call.target] += 1);
        counts
    }

    /// How many times each value is read.
    pub fn use_counts(&self) -> IndexVec<ValueId, u32> {
        let mut counts: IndexVec<ValueId, _> = index_vec![0; self.names.len()];
        self.joins.iter().for_each(|join| join.for_each_read(|value| counts[value] += 1));
        counts
    }
}

impl Join {
    pub fn new(kind: JoinKind, span: Span) -> Join {
        Join { kind, span, parameters: Vec::new(), insts: Vec::new(), tail: Tail::Unreachable }
    }

    pub fn definitions(&self) -> impl Iterator<Item = ValueId> {
        self.parameters.iter().map(|parameter| parameter.value).chain(self.insts.iter().map(|inst| inst.dest))
    }

    pub fn for_each_read(&self, mut visit: impl FnMut(ValueId)) {
        let mut read =
            |operands: &[Operand]| operands.iter().filter_map(|it| it.as_value()).for_each(&mut visit);
        self.insts.iter().for_each(|inst| read(&inst.args));
        read(self.tail.operand().as_slice());
        self.tail.calls().for_each(|call| read(&call.args));
    }

    pub fn for_each_operand_mut(&mut self, mut visit: impl FnMut(&mut Operand)) {
        self.insts.iter_mut().flat_map(|inst| &mut inst.args).for_each(&mut visit);
        if let Tail::Branch { condition: operand, .. } | Tail::Return(operand) = &mut self.tail {
            visit(operand);
        }
        self.tail.calls_mut().flat_map(|call| &mut call.args).for_each(visit);
    }
}
