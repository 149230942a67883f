//! The patterns of `match` and `guard let`, and the code that tests and binds each.

use super::{Expr, VarId};
use crate::{
    base::{source::Span, symbol::Symbol},
    ir::{
        declarations::BoxId,
        library::Builtin,
        op::{BinaryOp, Literal, Op},
    },
};

#[derive(Clone, Debug)]
pub enum Pattern {
    Any,
    Literals(Vec<Literal>),
    /// Declares the variable for the guard and the value.
    Type(Symbol, VarId),
    Variants(Box<Variants>),
}

/// Fits a value of one of the variants, or else of one of the types.
#[derive(Clone, Debug)]
pub struct Variants {
    pub boxes: Vec<BoxId>,
    /// `N(v)` may mean a type too. For such a subject, the binding is the subject itself.
    pub types: Vec<Symbol>,
    /// Each variable, with the field that holds its payload.
    pub bindings: Vec<(VarId, Symbol)>,
}

impl Pattern {
    pub fn bindings(&self) -> impl Iterator<Item = VarId> {
        let (whole, parts) = match self {
            Pattern::Type(_, binding) => (Some(*binding), &[][..]),
            Pattern::Variants(variants) => (None, &variants.bindings[..]),
            Pattern::Any | Pattern::Literals(_) => (None, &[][..]),
        };
        whole.into_iter().chain(parts.iter().map(|&(binding, _)| binding))
    }

    /// The condition that the subject fits. `None` if every value does.
    pub fn test(&self, subject: VarId, span: Span) -> Option<Expr> {
        let value = || Expr::var(subject, span);
        let has_type = |&name| {
            let operands = [value(), Expr::literal(Literal::Str(name), span)];
            Expr::op(Op::Builtin(Builtin::IsType), operands, span).into_condition(span)
        };
        let equals = |&literal| Expr::binary(BinaryOp::Eq, value(), Expr::literal(literal, span), span);
        Some(match self {
            Pattern::Any => return None,
            Pattern::Literals(literals) => Expr::any(literals.iter().map(equals), span),
            Pattern::Type(name, _) => has_type(name),
            Pattern::Variants(variants) => {
                Expr::any(variants.box_tests(subject, span).chain(variants.types.iter().map(has_type)), span)
            }
        })
    }

    /// Each binding with its value, for a subject that fits.
    pub fn values(&self, subject: VarId, span: Span) -> Vec<(VarId, Expr)> {
        let whole = || Expr::var(subject, span);
        let Pattern::Variants(variants) = self else {
            return self.bindings().map(|binding| (binding, whole())).collect();
        };
        let value = |field| {
            let payload = Expr::op(Op::GetField(field), [whole()], span);
            if variants.types.is_empty() {
                return payload;
            }
            Expr::choice(Expr::any(variants.box_tests(subject, span), span), payload, whole(), span)
        };
        variants.bindings.iter().map(|&(binding, field)| (binding, value(field))).collect()
    }
}

impl Variants {
    fn box_tests(&self, subject: VarId, span: Span) -> impl Iterator<Item = Expr> {
        self.boxes.iter().map(move |&of| Expr::op(Op::HasBox(of), [Expr::var(subject, span)], span))
    }
}
