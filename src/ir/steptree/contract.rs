//! `StepTreeContract`: what a region reads, what it writes and how it can exit.
//!
//! It takes a walk of the region, so it is computed on demand. Lowering needs only the written part, and
//! gets that for all regions at once from [`super::layout`].

use std::collections::BTreeSet;

use super::{ExprKind, Node, Pattern, StepKind, VarId};
use crate::ir::op::Op;

/// The variables are those declared outside the region.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct StepTreeContract {
    pub reads: BTreeSet<VarId>,
    pub writes: BTreeSet<VarId>,
    pub exits: Exits,
}

/// The written ways out of a region, besides its end. An inner loop's `break` and `continue` are none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Exits {
    pub has_break: bool,
    pub has_continue: bool,
    pub has_return: bool,
    /// Whether or not the region catches it.
    pub has_throw: bool,
}

impl StepTreeContract {
    pub fn of(region: Node) -> StepTreeContract {
        let mut contract = StepTreeContract::default();
        let mut declared = Vec::new();
        contract.gather(region, false, &mut declared);
        for variable in &declared {
            contract.reads.remove(variable);
            contract.writes.remove(variable);
        }
        contract
    }

    fn gather(&mut self, node: Node, is_in_loop: bool, declared: &mut Vec<VarId>) {
        match node {
            Node::Step(step) => match &step.kind {
                StepKind::Local(variable, _) => declared.push(*variable),
                StepKind::Assign(variable, _) => _ = self.writes.insert(*variable),
                StepKind::Update { target, .. } => {
                    if let ExprKind::Var(variable) = target.kind {
                        self.writes.insert(variable);
                    }
                }
                StepKind::Loop { condition, body } => {
                    self.gather(Node::Expr(condition), is_in_loop, declared);
                    return self.gather(Node::Block(body), true, declared);
                }
                StepKind::Range(range) => {
                    declared.push(range.variable);
                    self.gather(Node::Expr(&range.from), is_in_loop, declared);
                    self.gather(Node::Expr(&range.to), is_in_loop, declared);
                    return self.gather(Node::Block(&range.body), true, declared);
                }
                StepKind::Guard(guard) => declared.extend(guard.pattern.iter().flat_map(Pattern::bindings)),
                StepKind::Ensure(ensure) => declared.push(ensure.result),
                StepKind::Break => self.exits.has_break |= !is_in_loop,
                StepKind::Continue => self.exits.has_continue |= !is_in_loop,
                StepKind::Return(_) => self.exits.has_return = true,
                StepKind::Try(guarded) => {
                    declared.extend(guarded.catches.iter().filter_map(|catch| catch.binding))
                }
                _ => {}
            },
            Node::Expr(expr) => match &expr.kind {
                ExprKind::Var(variable) => _ = self.reads.insert(*variable),
                ExprKind::Lambda(_, shared) => self.reads.extend(shared),
                ExprKind::Op(Op::Throw | Op::Rethrow, _) => self.exits.has_throw = true,
                ExprKind::Match(selection) => {
                    declared.extend(selection.arms.iter().flat_map(|arm| arm.pattern.bindings()));
                }
                _ => {}
            },
            Node::Block(_) => {}
        }
        node.for_each_child(|child| self.gather(child, is_in_loop, declared));
    }
}
