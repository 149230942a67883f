//! The steps of `new`, written out.

use super::{Block, Expr, StepKind, VarId};
use crate::{
    base::{source::Span, symbol::Symbol},
    ir::{
        declarations::{BoxId, BoxType, FunctionId},
        op::Op,
    },
};

/// `local a = x; local o = allocate B`, and then `initializer(o); birth(o, a)`.
pub struct Construction {
    pub allocation: Block,
    pub instance: VarId,
    pub calls: Block,
}

impl Construction {
    pub fn of(
        (id, declared): (BoxId, &BoxType),
        initializers: &[FunctionId],
        arguments: Vec<Expr>,
        mut new_variable: impl FnMut() -> VarId,
        span: Span,
    ) -> Construction {
        let (mut allocation, count) = (Vec::new(), arguments.len());
        let mut hold = |value: Expr| {
            let held = new_variable();
            allocation.push(StepKind::Local(held, value).at(span));
            held
        };
        let mut operands: Vec<Expr> = arguments.into_iter().map(|it| Expr::var(hold(it), span)).collect();
        let instance = hold(Expr::op(Op::Allocate(id), [], span));
        operands.insert(0, Expr::var(instance, span));

        let initialize =
            initializers.iter().map(|&it| Expr::op(Op::Call(it), [Expr::var(instance, span)], span));
        let construct = match declared.constructor(count) {
            Some(constructor) => Some(Expr::op(Op::Call(constructor), operands, span)),
            None if count == 0 => None,
            None => Some(Expr::op(Op::Fail(Symbol::new(&declared.no_constructor_message(count))), [], span)),
        };
        let calls = initialize.chain(construct).map(|call| StepKind::Eval(call).at(span)).collect();
        Construction { allocation, instance, calls }
    }
}
