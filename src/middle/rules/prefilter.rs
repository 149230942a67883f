//! Rules out a rule for a loop without compiling the rule or running the matcher.
//!
//! A pattern that calls `substring` and has a `break` can only match a loop that has both. The filter compares
//! such features of the parsed pattern with those of the loop. It never rejects a rule that would match.

use std::mem::{Discriminant, discriminant};

use rustc_hash::FxHashSet;

use super::{
    Rule,
    format::{Guard, Text},
};
use crate::{
    base::symbol::Symbol,
    ir::{
        op::Op,
        steptree::{Expr, ExprKind, Node, Step, StepKind},
    },
};

/// A part of a pattern that only its like can match. Operators do not qualify, since `a < b` matches `b > a`.
#[derive(PartialEq, Eq, Hash)]
enum Feature {
    MethodCall(Symbol),
    Statement(Discriminant<StepKind>),
    EndlessLoop,
}

pub struct Features(FxHashSet<Feature>);

impl Features {
    /// The features of a node and of everything below it.
    pub fn of(root: Node) -> Features {
        let mut features = FxHashSet::default();
        root.walk(&mut |node| match node {
            Node::Expr(Expr { kind: ExprKind::Op(Op::CallMethod(name, _), _), .. }) => {
                features.insert(Feature::MethodCall(*name));
            }
            // A `$$` hole is an `Eval` step, and it matches any statements.
            Node::Step(Step { kind: StepKind::Eval(_), .. }) | Node::Expr(_) | Node::Block(_) => {}
            Node::Step(Step { kind, .. }) => {
                features.insert(Feature::Statement(discriminant(kind)));
                if matches!(kind, StepKind::Loop { condition, .. } if condition.as_bool() == Some(true)) {
                    features.insert(Feature::EndlessLoop);
                }
            }
        });
        Features(features)
    }
}

impl Rule {
    /// False if the rule cannot match any loop in code that has only these features.
    pub fn may_match(&self, code: &Features) -> bool {
        // The guards' patterns come first. They are short and many rules share them, so less gets parsed.
        let mut patterns = self.spec.when.iter().map_while(sought_in_loop).chain([&self.spec.pattern]);
        patterns.all(|pattern| self.snippets.features_of(&pattern.value).0.is_subset(&code.0))
    }
}

/// The pattern that a guard looks for in a hole's code.
///
/// Other guards can bind a hole to code that the rule itself supplies, and a match in that code says nothing
/// about the loop. The filter therefore stops at the first guard for which this gives `None`.
fn sought_in_loop(guard: &Guard<Text>) -> Option<&Text> {
    match guard {
        Guard::Uses(code, pattern) | Guard::Contains(code, pattern) if code.is_one_hole() => Some(pattern),
        _ => None,
    }
}
