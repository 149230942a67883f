//! Short ways to write StepTree nodes.

use super::{Block, Expr, ExprKind, Step, StepKind, Try, VarId};
use crate::{
    base::source::Span,
    ir::{
        library::Builtin,
        op::{BinaryOp, Literal, Op},
    },
};

impl StepKind {
    pub fn at(self, span: Span) -> Step {
        Step { kind: self, span }
    }
}

impl Try {
    pub fn with_cleanup(body: Block, cleanup: Block) -> Try {
        Try { body, catches: Vec::new(), cleanup: Some(cleanup), cleanup_may_throw: false }
    }
}

impl ExprKind {
    pub fn at(self, span: Span) -> Expr {
        Expr { kind: self, span }
    }
}

impl Expr {
    pub fn literal(literal: Literal, span: Span) -> Expr {
        ExprKind::Literal(literal).at(span)
    }

    pub fn null(span: Span) -> Expr {
        Expr::literal(Literal::Null, span)
    }

    pub fn var(variable: VarId, span: Span) -> Expr {
        ExprKind::Var(variable).at(span)
    }

    pub fn op(op: Op, operands: impl Into<Vec<Expr>>, span: Span) -> Expr {
        ExprKind::Op(op, operands.into()).at(span)
    }

    pub fn binary(op: BinaryOp, left: Expr, right: Expr, span: Span) -> Expr {
        Expr::op(Op::Binary(op), [left, right], span)
    }

    pub fn choice(condition: Expr, then: Expr, otherwise: Expr, span: Span) -> Expr {
        ExprKind::If(Box::new([condition, then, otherwise])).at(span)
    }

    pub fn block(steps: Block, value: Expr, span: Span) -> Expr {
        ExprKind::Block(steps, Box::new(value)).at(span)
    }

    /// The conditions joined by `||`, which is false if there are none.
    pub fn any(conditions: impl Iterator<Item = Expr>, span: Span) -> Expr {
        let either = |left, right| ExprKind::Or(Box::new([left, right])).at(span);
        conditions.reduce(either).unwrap_or(Expr::literal(Literal::Bool(false), span))
    }

    /// The runtime error "`needed`, not `found`".
    pub fn refusal(needed: &str, found: Expr, span: Span) -> Expr {
        Expr::op(Op::Builtin(Builtin::Refuse), [Expr::literal(Literal::string(needed), span), found], span)
    }

    /// Moves the expression out and leaves null.
    pub fn take(&mut self) -> Expr {
        std::mem::replace(self, Expr::null(self.span))
    }

    /// Whether its form alone makes it a Bool.
    pub fn is_condition(&self) -> bool {
        match &self.kind {
            ExprKind::Literal(Literal::Bool(_)) | ExprKind::And(_) | ExprKind::Or(_) => true,
            ExprKind::Op(op, _) => op.gives_bool(),
            ExprKind::Block(_, value) => value.is_condition(),
            _ => false,
        }
    }

    /// Wraps the expression in a truth test, unless it is a Bool already. Testing null is an error, which is
    /// reported at `span` even if a pass moves the test.
    pub fn into_condition(self, span: Span) -> Expr {
        if self.is_condition() { self } else { Expr::op(Op::Truth, [self], span) }
    }
}

impl Step {
    /// `if condition { then }`
    pub fn when(condition: Expr, then: Block, span: Span) -> Step {
        StepKind::If { condition, then, otherwise: Vec::new() }.at(span)
    }

    /// Evaluates `failure` if the condition is false.
    pub fn unless(condition: Expr, failure: Expr) -> Step {
        let span = failure.span;
        Step::when(condition.negated(), vec![StepKind::Eval(failure).at(span)], span)
    }

    /// Moves the step's content out and leaves an empty block.
    pub fn take(&mut self) -> StepKind {
        std::mem::replace(&mut self.kind, StepKind::Block(Vec::new()))
    }
}
