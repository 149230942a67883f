//! `local n = 0; f = fn() { n = n + 1 }` becomes `local n = new_cell(0); f = closure(n)`, and the lambda
//! starts with `local n = capture 0(self)`. Both sides then use `cell_get` and `cell_set`.
//!
//! Only a variable that no call can assign may become SSA values. The variables of a function that would
//! need millions of PHI inputs go into cells too.

use crate::{
    op::Op,
    pipeline::Context,
    source::Pos,
    steptree::{Expr, ExprKind, Function, NodeMut, Step, StepKind, VarId, crowding::crowded_variables},
};

pub fn run(function: &mut Function, cx: &mut Context) {
    let captures = std::mem::take(&mut function.captures);
    for variable in captures.iter().copied().chain(crowded_variables(function)) {
        function.variables[variable].is_captured = true;
    }
    let is_cell = |variable: VarId| function.variables[variable].is_captured;
    NodeMut::Block(&mut function.body).rewrite(&mut |node| match node {
        NodeMut::Expr(expr) => rewrite_expr(expr, is_cell),
        NodeMut::Step(step) => rewrite_step(step, is_cell),
        NodeMut::Block(_) => {}
    });

    let pos = cx.declarations.functions[function.id].pos;
    let fetched = captures.iter().zip(0..).map(|(&variable, index)| {
        let this_lambda = Expr::var(function.parameters[0], pos);
        StepKind::Local(variable, Expr::op(Op::Capture(index), [this_lambda], pos)).at(pos)
    });
    let boxed = function.parameters.iter().filter(|&&it| is_cell(it)).map(|&it| move_into_cell(it, pos));
    function.body.splice(..0, fetched.chain(boxed));
    function.variables.iter_mut().for_each(|variable| variable.is_captured = false);
}

fn rewrite_expr(expr: &mut Expr, is_cell: impl Fn(VarId) -> bool) {
    let pos = expr.pos;
    match &expr.kind {
        &ExprKind::Var(variable) if is_cell(variable) => *expr = Expr::op(Op::CellGet, [expr.take()], pos),
        ExprKind::Lambda(lambda, shared) => {
            let cells = shared.iter().map(|&variable| Expr::var(variable, pos)).collect();
            expr.kind = ExprKind::Op(Op::Closure(*lambda), cells);
        }
        _ => {}
    }
}

fn rewrite_step(step: &mut Step, is_cell: impl Fn(VarId) -> bool) {
    let pos = step.pos;
    match &mut step.kind {
        StepKind::Local(variable, value) if is_cell(*variable) => {
            *value = Expr::op(Op::NewCell, [value.take()], pos);
        }
        StepKind::Assign(variable, value) if is_cell(*variable) => {
            step.kind = StepKind::Eval(Expr::op(Op::CellSet, [Expr::var(*variable, pos), value.take()], pos));
        }
        StepKind::Try(guarded) => {
            for catch in &mut guarded.catches {
                let boxed = catch.binding.filter(|&it| is_cell(it)).map(|it| move_into_cell(it, pos));
                catch.body.splice(..0, boxed);
            }
        }
        _ => {}
    }
}

fn move_into_cell(variable: VarId, pos: Pos) -> Step {
    StepKind::Assign(variable, Expr::op(Op::NewCell, [Expr::var(variable, pos)], pos)).at(pos)
}
