//! Takes whole files as far as the rules, without lowering them.

use std::sync::Arc;

use crate::{
    base::source::SourceMap,
    ir::{
        facts::Facts,
        form::Form,
        steptree::{Expr, ExprKind, Function, Node, Program},
    },
    middle::{
        context::Context,
        pass::{Pass, Run},
        rules::{Session, apply, route},
    },
    passes::steptree::APPLY_LOOP_RULES,
};

/// Takes every function through `passes` as far as the rules. With no rules, that is its canonical form.
pub fn run_rules<'a>(
    passes: &[&Pass<Function>],
    program: &mut Program,
    session: Session,
    sources: &'a SourceMap,
) -> Context<'a> {
    let mut cx = Context::new(Arc::new(program.declarations.clone()), sources);
    (cx.facts, cx.rules) = (Facts::default(), session);
    for function in &program.functions {
        function.root().walk(&mut |node| {
            if let Node::Expr(Expr { kind: ExprKind::Op(op, _), .. }) = node {
                cx.facts.note(*op);
            }
        });
    }
    let before =
        passes.iter().take_while(|pass| pass.name != APPLY_LOOP_RULES && !pass.gives.has(Form::Cells));
    let rewrites = passes.iter().any(|pass| pass.name == APPLY_LOOP_RULES);
    for function in &mut program.functions {
        for pass in before.clone() {
            if let Run::Function(run) = pass.run {
                run(function, &mut cx);
            }
        }
        route::function(function, &mut cx);
        if rewrites {
            apply::function(function, &mut cx);
        }
    }
    cx
}
