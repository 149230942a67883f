//! Finds the functions whose SSA form would be quadratic in their size.
//!
//! Where `n` paths meet, each variable assigned on one of them needs a PHI with `n` inputs.

use super::{ExprKind, Function, Node, StepKind, VarId};

const MOST_PHI_INPUTS: usize = 1_000_000;
/// With fewer paths or fewer variables than this, the PHIs stay in proportion to the source.
const FEW: usize = 100;

/// The assigned variables, if they must live in cells; none for any ordinary function.
pub fn crowded_variables(function: &Function) -> Vec<VarId> {
    let mut assigned = Vec::new();
    let mut widest = 0;
    if function.variables.len() >= FEW {
        paths(function.root(), &mut widest);
    }
    if widest < FEW {
        return assigned;
    }
    function.root().walk(&mut |node| {
        if let Node::Step(step) = node
            && let StepKind::Assign(variable, _) = step.kind
        {
            assigned.push(variable);
        }
    });
    assigned.sort_unstable_by_key(|variable| variable.index());
    assigned.dedup();
    if assigned.len() < FEW || assigned.len() * widest <= MOST_PHI_INPUTS {
        assigned.clear();
    }
    assigned
}

/// Estimates of the paths that leave a node.
#[derive(Default)]
struct Paths {
    /// To its end, through a chain of branches or a nest of loops.
    arms: usize,
    /// By `break` or `continue`.
    jumps: usize,
    /// To a handler.
    steps: usize,
}

fn paths(node: Node, widest: &mut usize) -> Paths {
    let mut own = Paths::default();
    node.for_each_child(|child| {
        let inner = paths(child, widest);
        own.arms = own.arms.max(inner.arms);
        own.jumps += inner.jumps;
        own.steps += inner.steps;
    });
    match node {
        Node::Step(step) => {
            own.steps += 1;
            match step.kind {
                StepKind::If { .. } => own.arms += 1,
                StepKind::Break | StepKind::Continue => own.jumps += 1,
                StepKind::Loop { .. } => {
                    own.arms += 1;
                    *widest = (*widest).max(std::mem::take(&mut own.jumps));
                }
                StepKind::Try(_) => *widest = (*widest).max(own.steps),
                _ => {}
            }
        }
        Node::Expr(expr) => {
            own.arms += usize::from(matches!(expr.kind, ExprKind::If(_) | ExprKind::And(_) | ExprKind::Or(_)))
        }
        Node::Block(_) => {}
    }
    *widest = (*widest).max(own.arms);
    own
}
