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
use crate::ir::{
    library::Method,
    op::Op,
    steptree::{Block, Expr, ExprKind, Node, Step, StepKind},
};

/// A part of a pattern that only its like can match. Operators do not qualify, since `a < b` matches `b > a`.
#[derive(PartialEq, Eq, Hash)]
enum Feature {
    MethodCall(&'static str),
    FieldWrite,
    Statement(Discriminant<StepKind>),
    EndlessLoop,
}

pub struct Features(FxHashSet<Feature>);

impl Features {
    /// The features of a program's code. A call also counts under each other name that it may match.
    pub fn of(root: Node) -> Features {
        let Features(mut features) = Features::written_in(root);
        let methods = features.iter().filter_map(|feature| match feature {
            Feature::MethodCall(name) => Some(Method::named(name)),
            _ => None,
        });
        for method in methods.collect::<Vec<_>>() {
            let aliases = method.rows().flat_map(|(_, row)| row.names).copied();
            let slice = (method == Method::CHAR_AT).then_some("substring");
            features.extend(aliases.chain(slice).map(Feature::MethodCall));
        }
        Features(features)
    }

    /// The features that a loop needs to match a pattern. Statements beside the pattern's loop do not count.
    pub(super) fn sought_by(pattern: &Block) -> Features {
        let first_loop = pattern.iter().map(Node::Step).find(|node| node.is_loop());
        Features::written_in(first_loop.unwrap_or(Node::Block(pattern)))
    }

    fn written_in(root: Node) -> Features {
        let mut features = FxHashSet::default();
        root.walk(&mut |node| match node {
            Node::Expr(Expr { kind: ExprKind::Op(op, _), .. }) => features.extend(match op {
                // A length may have been read into a local before the loop.
                Op::CallMethod(_, Method::LENGTH) => None,
                Op::CallMethod(name, _) => Some(Feature::MethodCall(name.as_str())),
                Op::SetField(_) => Some(Feature::FieldWrite),
                _ => None,
            }),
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
        // A user's guard may look in a statement beside the loop. A test shows that no shipped one does.
        let guards = if self.is_shipped() || self.extent() == (0, 0) { &self.spec.when[..] } else { &[] };
        let mut patterns = guards.iter().map_while(sought_in_loop).chain([&self.spec.pattern]);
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
