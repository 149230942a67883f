//! `T[i]` becomes `{ local k = i; is_int(k) && k >= 0 && k < elements.length() ? elements.get(k) : refuse(k) }`.
//!
//! As an array read under its own tests, it gets the optimiser's work on bounds and packed Integers.

use crate::{
    base::symbol::Symbol,
    ir::{
        form::Form,
        library::Builtin,
        op::{BinaryOp, Kind, Literal, Op},
        steptree::{Expr, ExprKind, Function, NodeMut, StepKind, add_temporary},
    },
    middle::context::Context,
};

pub fn run(function: &mut Function, _: &mut Context) {
    if !function.lacks.has(Form::NoTableRead) {
        return;
    }
    NodeMut::Block(&mut function.body).rewrite_exprs(|expr| {
        let ExprKind::Op(Op::Builtin(Builtin::TableElement), operands) = &mut expr.kind else { return };
        let (span, held) = (expr.span, [(); 2].map(|()| add_temporary(&mut function.variables)));
        let steps = held
            .iter()
            .zip(&mut *operands)
            .map(|(&it, operand)| StepKind::Local(it, operand.take()).at(span));
        let steps = steps.collect();
        let [elements, index] = held.map(|it| move || Expr::var(it, span));
        let call = |name, operands: Vec<Expr>| Expr::op(Op::call_method(Symbol::new(name)), operands, span);
        let is_inside = Expr::op(Op::HasKind(Kind::Int), [index()], span)
            .and(Expr::binary(BinaryOp::Ge, index(), Expr::literal(Literal::Int(0), span), span))
            .and(Expr::binary(BinaryOp::Lt, index(), call("length", vec![elements()]), span));
        let refusal = Expr::op(Op::Builtin(Builtin::Refuse), [operands[2].take(), index()], span);
        *expr = Expr::block(
            steps,
            Expr::choice(is_inside, call("get", vec![elements(), index()]), refusal, span),
            span,
        );
    });
}
