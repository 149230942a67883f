//! A loop's steps in order, and the scope of the variables in its exit tests.

use index_vec::IndexVec;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::{ExitContract, Loop, LoopSummary};
use crate::{
    base::symbol::Symbol,
    ir::{
        declarations::OrderedMap,
        steptree::{Expr, Node, Step, StepKind, VarId, Variable, print::Printer},
    },
};

#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct LoopSkeleton {
    /// The header condition comes first.
    pub steps: Vec<SkeletonStep>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "step", rename_all = "snake_case")]
pub enum SkeletonStep {
    HeaderCondition {
        test: String,
    },
    BreakCheck {
        test: String,
    },
    ContinueCheck {
        test: String,
    },
    ReturnCheck {
        test: String,
    },
    /// An assignment to a carrier, directly in the body rather than in a branch.
    Update {
        carrier: Symbol,
    },
    /// A run of any other statements.
    Body {
        statements: usize,
    },
}

impl LoopSkeleton {
    pub(super) fn new(source: Loop, contract: &ExitContract, printer: &Printer) -> Self {
        let carriers: OrderedMap<VarId, Symbol> =
            contract.carriers.iter().map(|carrier| (carrier.variable, carrier.name)).collect();
        let mut steps = vec![SkeletonStep::HeaderCondition { test: printer.expr(source.condition) }];
        for step in source.body {
            let part = match &step.kind {
                StepKind::Assign(target, _) => {
                    carriers.get(target).map(|&carrier| SkeletonStep::Update { carrier })
                }
                StepKind::If { condition, then, .. } => match then.last().map(|last| &last.kind) {
                    Some(StepKind::Break) => Some(SkeletonStep::BreakCheck { test: printer.expr(condition) }),
                    Some(StepKind::Continue) => {
                        Some(SkeletonStep::ContinueCheck { test: printer.expr(condition) })
                    }
                    Some(StepKind::Return(_)) => {
                        Some(SkeletonStep::ReturnCheck { test: printer.expr(condition) })
                    }
                    _ => None,
                },
                _ => None,
            };
            match (part, steps.last_mut()) {
                (Some(part), _) => steps.push(part),
                (None, Some(SkeletonStep::Body { statements })) => *statements += 1,
                (None, _) => steps.push(SkeletonStep::Body { statements: 1 }),
            }
        }
        LoopSkeleton { steps }
    }
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct ScopedName {
    pub name: Symbol,
    pub scope: Scope,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    /// A carrier that the header tests, or, in an endless loop, one that the body steps.
    LoopVariable,
    /// Declared outside the loop.
    Outer,
    BodyLocal,
}

/// The variables of the header condition and of each test that decides on a `break` or `return`.
pub(super) fn condition_scope(
    source: Loop,
    summary: &LoopSummary,
    contract: &ExitContract,
    variables: &IndexVec<VarId, Variable>,
) -> Vec<ScopedName> {
    let mut tests = vec![source.condition];
    exit_tests(Node::Block(source.body), true, &mut tests);
    let mut loop_variables: FxHashSet<VarId> = FxHashSet::default();
    Node::Expr(source.condition).walk(&mut |node| {
        loop_variables.extend(node.reads().iter().filter(|&&variable| summary.is_carrier(variable)));
    });
    if loop_variables.is_empty() {
        loop_variables = contract.stepped();
    }
    let mut scopes = OrderedMap::default();
    for test in tests {
        Node::Expr(test).walk(&mut |node| {
            for &variable in node.reads() {
                let scope = match summary.is_body_local(variable) {
                    true => Scope::BodyLocal,
                    false if loop_variables.contains(&variable) => Scope::LoopVariable,
                    false => Scope::Outer,
                };
                scopes.insert(variable, ScopedName { name: variables[variable].name, scope });
            }
        });
    }
    scopes.into_values().filter(|scoped| !scoped.name.as_str().is_empty()).collect()
}

/// Adds the conditions that guard an exit to `tests`. Returns whether the node can leave the loop.
fn exit_tests<'a>(node: Node<'a>, breaks_are_ours: bool, tests: &mut Vec<&'a Expr>) -> bool {
    let mut leaves = match node {
        Node::Step(Step { kind: StepKind::Break, .. }) => breaks_are_ours,
        Node::Step(Step { kind: StepKind::Return(_), .. }) => true,
        _ => false,
    };
    let before_children = tests.len();
    node.for_each_child(|child| leaves |= exit_tests(child, breaks_are_ours && !node.is_loop(), tests));
    if leaves && let Node::Step(Step { kind: StepKind::If { condition, .. }, .. }) = node {
        tests.insert(before_children, condition);
    }
    leaves
}
