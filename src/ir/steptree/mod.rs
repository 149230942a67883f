//! StepTree: structured control flow with resolved names.

mod build;
pub mod cells;
mod construction;
pub mod contract;
pub mod layout;
mod pattern;
pub mod print;
pub mod query;
mod verify;
mod visit;

pub use construction::Construction;
pub use pattern::{Pattern, Variants};
pub use verify::verify;
pub use visit::{Node, NodeMut};

use index_vec::IndexVec;

use crate::{
    base::{index::index_type, source::Span, symbol::Symbol},
    ir::{
        declarations::{Declarations, FunctionId},
        form::Forms,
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
    /// The forms that it lacks because of rarer syntax. The pass that gives such a form looks at no other function.
    pub lacks: Forms,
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
    Range(Box<Range>),
    Guard(Box<Guard>),
    Ensure(Box<Ensure>),
}

/// `loop variable in from..to { body }`. Each round declares the variable anew, and nothing assigns it.
#[derive(Clone, Debug)]
pub struct Range {
    pub variable: VarId,
    pub from: Expr,
    pub to: Expr,
    pub body: Block,
    /// The first token of each bound.
    pub bound_spans: [Span; 2],
}

impl Range {
    /// What the error says of a bound that is of another type.
    pub const NEEDS: &str = "a range needs Integers";
}

/// Runs `otherwise` unless the subject fits. The bindings are declared after it, and are null if it did not fit.
#[derive(Clone, Debug)]
pub struct Guard {
    /// Without a pattern, the subject is a condition.
    pub pattern: Option<Pattern>,
    pub subject: Expr,
    pub otherwise: Block,
}

/// Runs the body of a function, and then `checks` unless it has thrown. It returns what the body returned.
#[derive(Clone, Debug)]
pub struct Ensure {
    pub body: Block,
    /// Declared for `checks`.
    pub result: VarId,
    pub checks: Block,
}

#[derive(Clone, Debug)]
pub struct Try {
    pub body: Block,
    pub catches: Vec<Catch>,
    pub cleanup: Option<Block>,
    /// Only a pass sets this. In source code, a throw that escapes from a cleanup is an error.
    pub cleanup_may_throw: bool,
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
