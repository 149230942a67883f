//! Moves variables into cells, which live on the heap and need no PHI.

use index_vec::IndexVec;

use super::{Expr, Function, NodeMut, Step, StepKind, VarId};
use crate::{base::source::Span, ir::op::Op};

/// Each chosen variable then holds a cell, and is read and written through it. `span` is the function's.
pub fn move_into_cells(function: &mut Function, is_chosen: &IndexVec<VarId, bool>, span: Span) {
    if !is_chosen.iter().any(|&is_chosen| is_chosen) {
        return;
    }
    NodeMut::Block(&mut function.body).rewrite(&mut |node| match node {
        NodeMut::Expr(expr) if expr.as_var().is_some_and(|variable| is_chosen[variable]) => {
            let span = expr.span;
            *expr = Expr::op(Op::CellGet, [expr.take()], span);
        }
        NodeMut::Step(step) => rewrite_step(step, is_chosen),
        NodeMut::Expr(_) | NodeMut::Block(_) => {}
    });
    let parameters = function.parameters.iter().filter(|&&parameter| is_chosen[parameter]);
    function.body.splice(..0, parameters.map(|&parameter| wrap_in_cell(parameter, span)));
}

fn rewrite_step(step: &mut Step, is_chosen: &IndexVec<VarId, bool>) {
    let span = step.span;
    match &mut step.kind {
        StepKind::Local(variable, value) if is_chosen[*variable] => {
            *value = Expr::op(Op::NewCell, [value.take()], span);
        }
        StepKind::Assign(variable, value) if is_chosen[*variable] => {
            let store = Expr::op(Op::CellSet, [Expr::var(*variable, span), value.take()], span);
            step.kind = StepKind::Eval(store);
        }
        StepKind::Try(guarded) => {
            for catch in &mut guarded.catches {
                let wrapped = catch.binding.filter(|&it| is_chosen[it]).map(|it| wrap_in_cell(it, span));
                catch.body.splice(..0, wrapped);
            }
        }
        _ => {}
    }
}

fn wrap_in_cell(variable: VarId, span: Span) -> Step {
    StepKind::Assign(variable, Expr::op(Op::NewCell, [Expr::var(variable, span)], span)).at(span)
}
