//! Takes a whole program as far as the loop rules, for the tools that look at loops but compile nothing.

use std::{rc::Rc, sync::Arc};

use crate::{
    base::{diagnostic::Diagnostic, source::SourceMap},
    ir::{
        facts::Facts,
        steptree::{Expr, ExprKind, Function, Node, Program},
    },
    middle::{
        context::Context,
        rules::{Helpers, Rule, RuleEngine, RuleSet},
    },
    pipeline::CanonicalPasses,
};

/// Brings every function to the form in which it would meet the rules.
pub fn canonicalize(program: &mut Program, passes: &CanonicalPasses, sources: &SourceMap) {
    let mut cx = Context::new(Arc::new(program.declarations.clone()), sources);
    cx.facts = facts_of(program);
    program.functions.iter_mut().for_each(|function| passes.run(function, &mut cx));
}

/// Has the engine name every loop of a canonical program, and rewrite the loops too if `rewrites` is set.
/// Returns a warning for each tie between rules.
pub fn run_rules(program: &mut Program, rules: &mut RuleEngine, rewrites: bool) -> Vec<Diagnostic> {
    let (facts, mut ties) = (facts_of(program), Vec::new());
    rules.helpers = helpers_of(program);
    for function in &mut program.functions {
        ties.extend(rules.route(function, &program.declarations));
        if rewrites {
            rules.rewrite(function, &program.declarations, facts);
        }
    }
    ties
}

pub fn helpers_of(program: &Program) -> Rc<Helpers> {
    Helpers::of(program.functions.iter(), &program.declarations, facts_of(program))
}

/// The warnings of the set's lints, in source order.
pub fn lint(
    program: &Program,
    set: &RuleSet,
    passes: &CanonicalPasses,
    sources: &SourceMap,
) -> Vec<Diagnostic> {
    let has_loop = |function: &Function| function.root().any(&mut Node::is_loop);
    if !program.functions.iter().any(has_loop) || !set.rules().iter().any(Rule::is_lint) {
        return Vec::new();
    }
    let mut program = program.clone();
    canonicalize(&mut program, passes, sources);
    let helpers = helpers_of(&program);
    let warnings =
        program.functions.iter().flat_map(|function| set.lint(function, &program.declarations, &helpers));
    let mut warnings = Vec::from_iter(warnings);
    warnings.sort_by_key(|warning| warning.span);
    warnings
}

pub fn facts_of(program: &Program) -> Facts {
    let mut facts = Facts::default();
    for function in &program.functions {
        function.root().walk(&mut |node| {
            if let Node::Expr(Expr { kind: ExprKind::Op(op, _), .. }) = node {
                facts.note(*op);
            }
        });
    }
    facts
}
