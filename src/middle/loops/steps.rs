//! How much one iteration of a loop adds to a variable, on each path through the body.

use super::Loop;
use crate::ir::{
    op::BinaryOp,
    steptree::{Expr, Node, Step, StepKind, VarId},
};

/// Beyond this many distinct totals only the extremes are kept.
const MAX_DELTAS: usize = 64;

/// The totals of the literals added on the paths to a point, in ascending order.
#[derive(Clone, Debug, Default)]
pub struct Deltas {
    pub totals: Vec<i64>,
    /// Some totals between the first and the last are left out.
    pub is_abridged: bool,
}

impl Deltas {
    fn merge(&mut self, other: &Deltas) {
        self.totals.extend(&other.totals);
        self.totals.sort_unstable();
        self.totals.dedup();
        self.is_abridged |= other.is_abridged;
        if self.totals.len() > MAX_DELTAS {
            self.totals.drain(1..self.totals.len() - 1);
            self.is_abridged = true;
        }
    }
}

/// The totals that an iteration can add, or `None` if the loop does more to the variable than add literals.
/// `1 + i` would prepend to a string, so it counts only if `is_number`.
pub fn deltas(source: Loop, variable: VarId, is_number: bool) -> Option<Deltas> {
    let mut walk = Walk { variable, is_number, at_back_edges: Deltas::default() };
    let mut here = Deltas { totals: vec![0], is_abridged: false };
    walk.opaque(Node::Expr(source.condition), &here)?;
    walk.block(source.body, &mut here)?;
    walk.at_back_edges.merge(&here);
    Some(walk.at_back_edges)
}

struct Walk {
    variable: VarId,
    is_number: bool,
    at_back_edges: Deltas,
}

impl Walk {
    fn block(&mut self, steps: &[Step], here: &mut Deltas) -> Option<()> {
        steps.iter().try_for_each(|step| self.step(step, here))
    }

    fn step(&mut self, step: &Step, here: &mut Deltas) -> Option<()> {
        match &step.kind {
            StepKind::Assign(target, value) if *target == self.variable => {
                let amount = self.amount(value)?;
                for total in &mut here.totals {
                    *total = total.checked_add(amount)?;
                }
            }
            StepKind::If { condition, then, otherwise } => {
                self.opaque(Node::Expr(condition), here)?;
                let mut other = here.clone();
                self.block(then, here)?;
                self.block(otherwise, &mut other)?;
                here.merge(&other);
            }
            StepKind::Block(steps) => self.block(steps, here)?,
            _ => {
                self.opaque(Node::Step(step), here)?;
                if step.always_exits() {
                    here.totals.clear();
                }
            }
        }
        Some(())
    }

    /// Handles code whose branches are not followed. It must not write the variable, but it may `continue`.
    fn opaque(&mut self, node: Node, here: &Deltas) -> Option<()> {
        if node.any(&mut |node| node.writes(self.variable)) {
            return None;
        }
        if continues(node) {
            self.at_back_edges.merge(here);
        }
        Some(())
    }

    /// If `value` is the variable plus a constant, returns that constant.
    fn amount(&self, value: &Expr) -> Option<i64> {
        if value.as_var() == Some(self.variable) {
            return Some(0);
        }
        let (op, left, right) = value.as_binary()?;
        match (op, left.as_int(), right.as_int()) {
            (BinaryOp::Add, _, Some(literal)) => self.amount(left)?.checked_add(literal),
            (BinaryOp::Sub, _, Some(literal)) => self.amount(left)?.checked_sub(literal),
            (BinaryOp::Add, Some(literal), _) if self.is_number => self.amount(right)?.checked_add(literal),
            _ => None,
        }
    }
}

fn continues(node: Node) -> bool {
    match node {
        Node::Step(Step { kind: StepKind::Continue, .. }) => true,
        Node::Step(Step { kind: StepKind::Loop { condition, .. }, .. }) => continues(Node::Expr(condition)),
        _ => {
            let mut found = false;
            node.for_each_child(|child| found = found || continues(child));
            found
        }
    }
}
