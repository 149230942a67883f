//! Keeps a function's SSA form from being quadratic in its size, by moving its variables into cells.
//!
//! Where `n` paths meet, each variable assigned on one of them needs a PHI with `n` inputs.

use index_vec::{IndexVec, index_vec};

use crate::{
    base::source::Span,
    ir::steptree::{ExprKind, Function, Node, StepKind, VarId, cells::move_into_cells},
};

const MOST_PHI_INPUTS: usize = 1_000_000;
/// With fewer paths or fewer variables than this, the PHIs stay in proportion to the source.
const FEW: usize = 100;

/// Leaves any ordinary function as it is. `span` is the function's.
pub fn spill_if_needed(function: &mut Function, span: Span) {
    let spilled = variables_to_spill(function);
    if !spilled.is_empty() {
        let mut is_spilled: IndexVec<VarId, bool> = index_vec![false; function.variables.len()];
        spilled.into_iter().for_each(|variable| is_spilled[variable] = true);
        move_into_cells(function, &is_spilled, span);
    }
}

/// Every assigned variable, if their PHIs could have too many inputs. Otherwise none.
fn variables_to_spill(function: &Function) -> Vec<VarId> {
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
    /// Those that reach its end, through a chain of branches or a nest of loops.
    arms: usize,
    /// Those that leave by `break` or `continue`.
    jumps: usize,
    /// Those that go to a handler. Any step might, so this counts the steps.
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
