//! StepTree: structured control flow with resolved names.

mod build;
pub mod cells;
pub mod contract;
pub mod layout;
pub mod print;
pub mod query;
mod verify;
mod visit;

pub use verify::verify;
pub use visit::{Node, NodeMut};

use index_vec::IndexVec;

use crate::{
    base::{index::index_type, source::Span, symbol::Symbol},
    ir::{
        declarations::{Declarations, FunctionId},
        op::{BinaryOp, Literal, Op},
    },
};

index_type!(
    /// A variable of one function. It may be declared in several places, but never while it is visible.
    VarId
);

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub declarations: Declarations,
    /// One for each of `declarations.functions`.
    pub functions: IndexVec<FunctionId, Function>,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub id: FunctionId,
    pub variables: IndexVec<VarId, Variable>,
    /// `me` or a lambda's function value comes first.
    pub parameters: Vec<VarId>,
    /// A lambda's own names for the variables that its [`ExprKind::Lambda`] lists.
    pub captures: Vec<VarId>,
    /// Reaching its end returns null.
    pub body: Block,
}

#[derive(Clone, Copy, Debug)]
pub struct Variable {
    /// Empty for a temporary that the compiler made.
    pub name: Symbol,
    /// The name in the declaration. [`Span::NONE`] if the source has none, as for `me` or a temporary.
    pub span: Span,
    /// Shared with a lambda, so that any call may read or assign it.
    pub is_captured: bool,
}

/// A scope.
pub type Block = Vec<Step>;

#[derive(Clone, Debug)]
pub struct Step {
    pub kind: StepKind,
    /// One token: the keyword, or else the first token of the statement.
    pub span: Span,
}

/// Every condition is a Bool: see [`Expr::into_condition`].
#[derive(Clone, Debug)]
pub enum StepKind {
    /// Declares the variable, visible from after its value to the end of the block.
    Local(VarId, Expr),
    Assign(VarId, Expr),
    /// `target += value` and the like; the step's span is the operator's. The target is a variable,
    /// a `GetField`, or the `get` call of an index.
    Update {
        target: Box<Expr>,
        op: BinaryOp,
        value: Expr,
    },
    Eval(Expr),
    Block(Block),
    If {
        condition: Expr,
        then: Block,
        otherwise: Block,
    },
    /// The step's span identifies the source loop, in the copies that rules make too.
    Loop {
        condition: Expr,
        body: Block,
    },
    Break,
    Continue,
    Return(Expr),
    Try(Box<Try>),
    /// Runs when the enclosing block is left.
    Fini(Block),
}

#[derive(Clone, Debug)]
pub struct Try {
    pub body: Block,
    pub catches: Vec<Catch>,
    pub cleanup: Option<Block>,
}

#[derive(Clone, Debug)]
pub struct Catch {
    /// `None` takes every value.
    pub type_name: Option<Symbol>,
    /// Declared for `body`.
    pub binding: Option<VarId>,
    pub body: Block,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    /// The token that an error here marks: the operator, the member's name, or the first token of a condition.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Literal(Literal),
    Var(VarId),
    Op(Op, Vec<Expr>),
    /// Both sides are conditions.
    And(Box<[Expr; 2]>),
    Or(Box<[Expr; 2]>),
    /// `a ?? b`
    Coalesce(Box<[Expr; 2]>),
    /// A condition, the value if it holds, the value if not.
    If(Box<[Expr; 3]>),
    /// Runs the steps, then gives the value, in one scope. `(x = e)` is a block of one assignment.
    /// The steps may leave by `break`, `continue` or `return`.
    Block(Block, Box<Expr>),
    Match(Box<Match>),
    /// A new function value that shares these variables.
    Lambda(FunctionId, Vec<VarId>),
}

#[derive(Clone, Debug)]
pub struct Match {
    pub subject: Expr,
    /// In the order in which they are tried.
    pub arms: Vec<Arm>,
}

#[derive(Clone, Debug)]
pub struct Arm {
    pub pattern: Pattern,
    pub guard: Option<Expr>,
    pub value: Expr,
}

#[derive(Clone, Debug)]
pub enum Pattern {
    Any,
    Literals(Vec<Literal>),
    /// Declares the variable for the guard and the value.
    Type(Symbol, VarId),
}

impl Function {
    pub fn add_variable(&mut self, name: Symbol, span: Span) -> VarId {
        self.variables.push(Variable::new(name, span))
    }
}

impl Variable {
    pub fn new(name: Symbol, span: Span) -> Variable {
        Variable { name, span, is_captured: false }
    }
}

pub fn add_temporary(variables: &mut IndexVec<VarId, Variable>) -> VarId {
    variables.push(Variable::new(Symbol::new(""), Span::NONE))
}
