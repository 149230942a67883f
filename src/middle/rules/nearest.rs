//! Finds the rewriting rule that is nearest to a loop which none rewrites.
//!
//! Two measures count alike: how much of the rule the loop satisfied, and how much the loop resembles one of the
//! rule's `fires` examples. The second is needed because a match stops at its first difference, and because
//! many rules keep their shape in guards.

use std::{cmp::Ordering, hash::BuildHasher, mem::discriminant};

use rustc_hash::FxBuildHasher;

use super::{
    Rule, RuleSet,
    explain::{Failure, Stage},
    format::Text,
    matcher::{self, Scratch, Subject},
};
use crate::{
    ir::{
        op::Op,
        steptree::{ExprKind, Node, StepKind},
    },
    middle::loops::Loop,
};

/// A guard counts as much as this many nodes of a pattern.
const GUARD_WEIGHT: usize = 3;
/// The least sum of the two measures at which a rule is close. Each is from 0 to 1. A loop that differs from an
/// example in one statement usually reaches it.
const CLOSE_SCORE: f64 = 2.0 / 3.0;

pub(super) struct Nearest<'a> {
    pub rule: &'a Rule,
    pub failure: Failure<'a>,
    pub is_close: bool,
}

impl RuleSet {
    /// `None` if no rule rewrites. A tie goes to the higher priority.
    pub(super) fn nearest<'a>(
        &'a self,
        subject: Subject<'a>,
        scratch: &'a Scratch<'a>,
    ) -> Option<Nearest<'a>> {
        let examples = self.example_shapes.get_or_init(|| self.rules().iter().map(example_shapes).collect());
        let shape = Shape::of(subject.source.node());
        let rewriting = self.rules().iter().zip(examples).filter(|(rule, _)| rule.rewrites());
        let scored = rewriting.filter_map(|(rule, examples)| {
            let failure = matcher::attempt(rule, subject, scratch).err()?;
            let likeness = examples.iter().map(|example| example.likeness(&shape)).fold(0.0, f64::max);
            Some((likeness + share_satisfied(rule, &failure.stage).powi(2), rule, failure))
        });
        let (score, rule, failure) = scored.min_by(|a, b| b.0.total_cmp(&a.0))?;
        Some(Nearest { rule, failure, is_close: score >= CLOSE_SCORE })
    }
}

/// From 0 to 1. Its square is what counts, since almost any loop gets past the start of a pattern.
fn share_satisfied(rule: &Rule, stage: &Stage) -> f64 {
    let (compiled, mut pattern) = (rule.compiled(), 0);
    for step in compiled.before.iter().chain([&compiled.pattern]).chain(&compiled.after) {
        Node::Step(step).walk(&mut |node| pattern += usize::from(is_spelt_out(node)));
    }
    let whole = pattern + GUARD_WEIGHT * rule.guards().len() + 1;
    let satisfied = match *stage {
        Stage::Shape { progress, .. } => progress.min(pattern),
        Stage::Guard { index, .. } => pattern + GUARD_WEIGHT * index,
        _ => whole,
    };
    satisfied as f64 / whole as f64
}

/// Whether the matcher counts this node of a pattern in its progress.
fn is_spelt_out(node: Node) -> bool {
    match node {
        Node::Block(_) => false,
        Node::Step(step) => !matches!(&step.kind, StepKind::Eval(hole) if hole.as_var().is_some()),
        Node::Expr(expr) => {
            !matches!(expr.kind, ExprKind::Var(_) | ExprKind::Literal(_) | ExprKind::Op(Op::Truth, _))
        }
    }
}

fn example_shapes(rule: &Rule) -> Vec<Shape> {
    let shape_of = |example: &Text| {
        let mut function = rule.parse(example).ok()?.function;
        rule.snippets.canonicalizer.expand(&mut function);
        rule.snippets.canonicalizer.canonicalize(&mut function);
        Some(Shape::of(Loop::all_in(&function).first()?.0.node()))
    };
    rule.fires().iter().filter(|_| rule.rewrites()).filter_map(shape_of).collect()
}

/// The sorted hashes of a tree's small parts: each node alone, and each with its children. The names of variables
/// and fields, and the values of literals, are left out.
pub struct Shape(Vec<u64>);

impl Shape {
    fn of(root: Node) -> Shape {
        let mut parts = Vec::new();
        root.walk(&mut |node| {
            let mut family = vec![label(node)];
            node.for_each_child(|child| family.push(label(child)));
            if family.len() > 1 {
                parts.push(FxBuildHasher.hash_one(&family));
            }
            if is_spelt_out(node) {
                parts.push(label(node));
            }
        });
        parts.sort_unstable();
        Shape(parts)
    }

    /// The share of their parts that the two have in common (Dice's coefficient).
    fn likeness(&self, other: &Shape) -> f64 {
        let (mut ours, mut theirs, mut common) = (0, 0, 0);
        while let (Some(our), Some(their)) = (self.0.get(ours), other.0.get(theirs)) {
            match our.cmp(their) {
                Ordering::Less => ours += 1,
                Ordering::Greater => theirs += 1,
                Ordering::Equal => (ours, theirs, common) = (ours + 1, theirs + 1, common + 1),
            }
        }
        f64::from(2 * common) / (self.0.len() + other.0.len()) as f64
    }
}

fn label(node: Node) -> u64 {
    match node {
        Node::Block(_) => 0,
        Node::Step(step) => FxBuildHasher.hash_one(("step", discriminant(&step.kind))),
        Node::Expr(expr) => match &expr.kind {
            ExprKind::Literal(literal) => FxBuildHasher.hash_one(("literal", discriminant(literal))),
            ExprKind::Op(op @ (Op::GetField(_) | Op::SetField(_)), _) => {
                FxBuildHasher.hash_one(discriminant(op))
            }
            ExprKind::Op(op, _) => FxBuildHasher.hash_one(("operation", op)),
            other => FxBuildHasher.hash_one(("expression", discriminant(other))),
        },
    }
}
