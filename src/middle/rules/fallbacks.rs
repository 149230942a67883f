//! For a profile, counts how often a rule's assumptions fail and the loop runs as it was written.
//!
//! The fallback first gets a mark, which has no effect and so changes no rule's verdict on an outer loop. The marks
//! become counting operations once the function's loops are all rewritten.

use indexmap::IndexSet;

use crate::{
    base::{source::Span, symbol::Symbol},
    ir::{
        library::Builtin,
        op::{Literal, Op},
        steptree::{Block, Expr, ExprKind, Function, StepKind},
    },
};

/// Each source loop and rule that has a fallback. Its index is that of its counter.
pub type Fallbacks = IndexSet<(Span, Symbol)>;

pub(super) fn mark(fallback: &mut Block, source_loop: Span, rule: &str) {
    let name = Expr::literal(Literal::Str(Symbol::new(rule)), Span::NONE);
    fallback.insert(0, StepKind::Eval(name).at(source_loop));
}

pub(super) fn count_marked(function: &mut Function, fallbacks: &mut Fallbacks) {
    function.root_mut().rewrite_steps(|step| {
        if let StepKind::Eval(Expr { kind: ExprKind::Literal(Literal::Str(rule)), span: Span::NONE }) =
            step.kind
        {
            let counter = Literal::Int(fallbacks.insert_full((step.span, rule)).0 as i64);
            let operands = [Expr::literal(counter, step.span)];
            step.kind = StepKind::Eval(Expr::op(Op::Builtin(Builtin::Count), operands, step.span));
        }
    });
}
