//! What an assumption can test: a variable, or a field of the instance in a variable.

use crate::{
    base::{source::Span, symbol::Symbol},
    ir::{
        op::{Kind, Op},
        steptree::{Expr, ExprKind, VarId},
    },
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Place {
    Variable(VarId),
    Field(VarId, Symbol),
}

impl Place {
    /// The place that the expression reads, if it does nothing else.
    pub fn of(expr: &Expr) -> Option<Place> {
        match &expr.kind {
            ExprKind::Op(Op::GetField(name), operands) => Some(Place::Field(operands[0].as_var()?, *name)),
            _ => expr.as_var().map(Place::Variable),
        }
    }

    /// The variable itself, or the one that holds the instance.
    pub fn variable(self) -> VarId {
        let (Place::Variable(variable) | Place::Field(variable, _)) = self;
        variable
    }

    pub fn read(self, span: Span) -> Expr {
        match self {
            Place::Variable(variable) => Expr::var(variable, span),
            Place::Field(owner, name) => Expr::op(Op::GetField(name), [Expr::var(owner, span)], span),
        }
    }

    /// The run-time test, which cannot fail and runs no user code. A field is read only once it is known to be
    /// one: the owner may be null, a map or dead, or have a property of that name.
    pub fn has_kind(self, kind: Kind, span: Span) -> Expr {
        let test = Expr::op(Op::HasKind(kind), [self.read(span)], span);
        match self {
            Place::Variable(_) => test,
            Place::Field(owner, name) => {
                Expr::op(Op::HasField(name), [Expr::var(owner, span)], span).and(test)
            }
        }
    }
}
