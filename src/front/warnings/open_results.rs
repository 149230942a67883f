//! `file.open(…) == false` and the like. `open` gives an Integer, which never equals a Bool.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    base::{diagnostic::Diagnostic, limits::MAX_ERRORS, source::Span, symbol::Symbol},
    ir::{
        library::{Method, SystemBox},
        op::{BinaryOp, Literal, Op},
        steptree::{Expr, ExprKind, Function, Node, Program, Step, StepKind, VarId},
    },
};

pub fn find(program: &Program) -> Vec<Diagnostic> {
    let open = Symbol::new("open");
    // If the program has an `open` of its own, only a receiver that is plainly a FileBox counts.
    let has_own_open = program.declarations.boxes.iter().any(|declared| {
        declared.fields.contains_key(&open) || (1..=2).any(|count| declared.method(open, count).is_some())
    });
    let mut warnings = Vec::new();
    for function in &program.functions {
        let is_new_file = |it: &Expr| matches!(it.kind, ExprKind::Op(Op::NewSystem(SystemBox::File), _));
        let files = variables_holding(function, is_new_file);
        let is_open = |expr: &Expr| {
            let ExprKind::Op(Op::CallMethod(_, Method::OPEN), operands) = &expr.kind else { return false };
            let is_file =
                is_new_file(&operands[0]) || operands[0].as_var().is_some_and(|it| files.contains(&it));
            matches!(operands.len(), 2 | 3) && (is_file || !has_own_open)
        };
        let results = variables_holding(function, is_open);
        let is_result = |expr: &Expr| is_open(expr) || expr.as_var().is_some_and(|it| results.contains(&it));
        function.root().walk(&mut |node| {
            if let Node::Expr(expr) = node
                && let Some((op @ (BinaryOp::Eq | BinaryOp::Ne), left, right)) = expr.as_binary()
                && let Some(truth) = left.as_bool().or(right.as_bool())
                && (is_result(left) || is_result(right))
                && warnings.len() < MAX_ERRORS
            {
                warnings.push(warning(op, truth, expr.span));
            }
        });
    }
    warnings
}

fn warning(op: BinaryOp, truth: bool, span: Span) -> Diagnostic {
    let (symbol, when) = (op.symbol(), if op == BinaryOp::Eq { "never" } else { "always" });
    Diagnostic::warning(span, format!("`open` gives 1 or 0, so `{symbol} {truth}` is {when} true"))
        .with_help(format!("write `{symbol} {}`", u8::from(truth)))
}

/// The function's own variables that are given nothing but such values, or null.
fn variables_holding(function: &Function, is_such: impl Fn(&Expr) -> bool) -> FxHashSet<VarId> {
    let mut holds =
        FxHashMap::from_iter(function.parameters.iter().chain(&function.captures).map(|&it| (it, false)));
    function.root().walk(&mut |node| {
        if let Node::Step(Step {
            kind: StepKind::Local(variable, value) | StepKind::Assign(variable, value),
            ..
        }) = node
            && !matches!(value.kind, ExprKind::Literal(Literal::Null))
        {
            *holds.entry(*variable).or_insert(!function.variables[*variable].is_captured) &= is_such(value);
        }
    });
    holds.into_iter().filter_map(|(variable, holds)| holds.then_some(variable)).collect()
}
