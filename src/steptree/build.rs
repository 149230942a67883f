//! Short ways to write StepTree nodes.

use super::{Block, Expr, ExprKind, Step, StepKind, VarId};
use crate::{
    op::{BinaryOp, Literal, Op},
    source::Pos,
};

impl StepKind {
    pub fn at(self, pos: Pos) -> Step {
        Step { kind: self, pos }
    }
}

impl ExprKind {
    pub fn at(self, pos: Pos) -> Expr {
        Expr { kind: self, pos }
    }
}

impl Expr {
    pub fn literal(literal: Literal, pos: Pos) -> Expr {
        ExprKind::Literal(literal).at(pos)
    }

    pub fn null(pos: Pos) -> Expr {
        Expr::literal(Literal::Null, pos)
    }

    pub fn var(variable: VarId, pos: Pos) -> Expr {
        ExprKind::Var(variable).at(pos)
    }

    pub fn op(op: Op, operands: impl Into<Vec<Expr>>, pos: Pos) -> Expr {
        ExprKind::Op(op, operands.into()).at(pos)
    }

    pub fn binary(op: BinaryOp, left: Expr, right: Expr, pos: Pos) -> Expr {
        Expr::op(Op::Binary(op), [left, right], pos)
    }

    pub fn choice(condition: Expr, then: Expr, otherwise: Expr, pos: Pos) -> Expr {
        ExprKind::If(Box::new([condition, then, otherwise])).at(pos)
    }

    pub fn block(steps: Block, value: Expr, pos: Pos) -> Expr {
        ExprKind::Block(steps, Box::new(value)).at(pos)
    }

    /// Moves the expression out and leaves null.
    pub fn take(&mut self) -> Expr {
        std::mem::replace(self, Expr::null(self.pos))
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

    /// Its truth. Null is reported at `start`, wherever a pass may move the test later.
    pub fn into_condition(self, start: Pos) -> Expr {
        if self.is_condition() { self } else { Expr::op(Op::Truth, [self], start) }
    }
}

impl Step {
    /// Moves the step's content out and leaves an empty block.
    pub fn take(&mut self) -> StepKind {
        std::mem::replace(&mut self.kind, StepKind::Block(Vec::new()))
    }
}
