//! `local n = 0; f = fn() { n = n + 1 }` becomes `local n = new_cell(0); f = closure(n)`, and the lambda
//! starts with `local n = capture 0(self)`. Both sides then use `cell_get` and `cell_set`.
//!
//! Any call may assign a captured variable, so it must live in memory rather than in SSA values.

use index_vec::IndexVec;

use crate::{
    ir::{
        op::Op,
        steptree::{Expr, ExprKind, Function, NodeMut, StepKind, VarId, cells::move_into_cells},
    },
    middle::context::Context,
};

pub fn run(function: &mut Function, cx: &mut Context) {
    let span = cx.declarations.functions[function.id].span;
    let captures = std::mem::take(&mut function.captures);
    let mut is_shared: IndexVec<VarId, bool> =
        function.variables.iter_mut().map(|variable| std::mem::take(&mut variable.is_captured)).collect();
    captures.iter().for_each(|&variable| is_shared[variable] = true);
    move_into_cells(function, &is_shared, span);

    NodeMut::Block(&mut function.body).rewrite(&mut |node| {
        if let NodeMut::Expr(expr) = node
            && let ExprKind::Lambda(lambda, shared) = &expr.kind
        {
            let cells = shared.iter().map(|&variable| Expr::var(variable, expr.span)).collect();
            expr.kind = ExprKind::Op(Op::Closure(*lambda), cells);
        }
    });
    let fetched = captures.iter().zip(0..).map(|(&variable, index)| {
        let this_lambda = Expr::var(function.parameters[0], span);
        StepKind::Local(variable, Expr::op(Op::Capture(index), [this_lambda], span)).at(span)
    });
    function.body.splice(..0, fetched);
}
