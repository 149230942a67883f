//! A loop's exits, and its carriers: the variables that are declared outside it and assigned in it.

use std::fmt;

use index_vec::IndexVec;
use rustc_hash::FxHashSet;
use serde::Deserialize;

use super::{Loop, Survey, steps};
use crate::{
    base::symbol::Symbol,
    ir::{
        declarations::OrderedMap,
        op::BinaryOp,
        steptree::{Expr, Node, Step, StepKind, VarId, Variable},
    },
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum Exit {
    Break,
    Continue,
    Return,
}

/// The variables that a loop declares and assigns, and the kinds of exit that it has.
#[derive(Default)]
pub struct LoopSummary<'a> {
    /// Each variable declared, with its first value, in source order. A `catch` binding has none.
    pub declared: OrderedMap<VarId, Option<&'a Expr>>,
    /// The values assigned to each variable, in source order.
    pub assigned: OrderedMap<VarId, Vec<&'a Expr>>,
    /// Those of `declared` that stand beside the loops, and so outlive them.
    pub neighbours: Vec<VarId>,
    exits: [bool; 3],
}

impl<'a> LoopSummary<'a> {
    pub fn of(source: Loop<'a>) -> Self {
        LoopSummary::of_statements(std::slice::from_ref(source.step))
    }

    /// Sums up a row of loops and other statements as one.
    pub fn of_statements(steps: &'a [Step]) -> Self {
        let mut summary = LoopSummary::default();
        for step in steps {
            if let Some(source) = Loop::of(step) {
                summary.visit(Node::Expr(source.condition), false);
                summary.visit(Node::Block(source.body), true);
                continue;
            }
            if let StepKind::Local(variable, _) = step.kind {
                summary.neighbours.push(variable);
            }
            summary.visit(Node::Step(step), false);
        }
        summary
    }

    fn visit(&mut self, node: Node<'a>, jumps_are_ours: bool) {
        if let Node::Step(step) = node {
            match &step.kind {
                StepKind::Local(variable, value) => _ = self.declared.insert(*variable, Some(value)),
                StepKind::Assign(variable, value) => self.assigned.entry(*variable).or_default().push(value),
                StepKind::Try(guarded) => self
                    .declared
                    .extend(guarded.catches.iter().filter_map(|catch| Some((catch.binding?, None)))),
                StepKind::Break => self.exits[Exit::Break as usize] |= jumps_are_ours,
                StepKind::Continue => self.exits[Exit::Continue as usize] |= jumps_are_ours,
                StepKind::Return(_) => self.exits[Exit::Return as usize] = true,
                StepKind::Loop { condition, body } => {
                    self.visit(Node::Expr(condition), jumps_are_ours);
                    return self.visit(Node::Block(body), false);
                }
                _ => {}
            }
        }
        node.for_each_child(|child| self.visit(child, jumps_are_ours));
    }

    /// A `return` in an inner loop leaves this one too.
    pub fn has(&self, exit: Exit) -> bool {
        self.exits[exit as usize]
    }

    pub fn declares(&self, variable: VarId) -> bool {
        self.declared.contains_key(&variable)
    }

    pub fn is_body_local(&self, variable: VarId) -> bool {
        self.declares(variable) && !self.neighbours.contains(&variable)
    }

    pub fn is_carrier(&self, variable: VarId) -> bool {
        self.assigned.contains_key(&variable) && !self.is_body_local(variable)
    }

    /// The variables declared outside the loop and assigned in it.
    pub fn carriers(&self) -> impl Iterator<Item = VarId> {
        self.assigned.keys().copied().filter(|&variable| !self.is_body_local(variable))
    }
}

#[derive(Clone, Debug)]
pub struct ExitContract {
    pub has_break: bool,
    pub has_continue: bool,
    pub has_return: bool,
    /// In the order of their first assignments.
    pub carriers: Vec<Carrier>,
}

#[derive(Clone, Debug)]
pub struct Carrier {
    pub variable: VarId,
    pub name: Symbol,
    pub update: Update,
}

#[derive(Clone, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Update {
    /// Every path to the back edge adds this.
    ConstantStep(i64),
    /// Each path adds one of these, in ascending order.
    ConditionalStep(Vec<i64>),
    /// `out = out + text`
    Append,
    /// Each new value is arithmetic on the old one.
    Accumulate,
    Other,
}

impl Update {
    /// Empty unless it is a step.
    pub fn deltas(&self) -> &[i64] {
        match self {
            Update::ConstantStep(delta) => std::slice::from_ref(delta),
            Update::ConditionalStep(deltas) => deltas,
            _ => &[],
        }
    }

    fn classify(source: Loop, variable: VarId, values: &[&Expr], survey: &Survey) -> Update {
        let is_text = values.iter().any(|value| survey.looks_like_text(value));
        if !is_text && let Some(deltas) = steps::deltas(source, variable, true) {
            return match deltas.totals[..] {
                _ if deltas.is_abridged => Update::Accumulate,
                [] | [0] => Update::Other,
                [delta] => Update::ConstantStep(delta),
                _ => Update::ConditionalStep(deltas.totals),
            };
        }
        let extends = |value: &&Expr| {
            let lefts = std::iter::successors(Some(*value), |sum| match sum.as_binary()? {
                (BinaryOp::Add, left, _) => Some(left),
                _ => None,
            });
            lefts.last().and_then(Expr::as_var) == Some(variable)
        };
        let folds = |value: &&Expr| {
            value.as_binary().is_some_and(|(op, ..)| !op.is_comparison())
                && Node::Expr(value).any(&mut |node| node.reads().contains(&variable))
        };
        match is_text {
            true if values.iter().all(extends) => Update::Append,
            _ if values.iter().all(folds) => Update::Accumulate,
            _ => Update::Other,
        }
    }
}

impl ExitContract {
    pub fn new(
        source: Loop,
        summary: &LoopSummary,
        variables: &IndexVec<VarId, Variable>,
        survey: &Survey,
    ) -> Self {
        let carrier = |variable: VarId| {
            let Variable { name, is_captured, .. } = variables[variable];
            let update = match is_captured {
                true => Update::Other,
                false => Update::classify(source, variable, &summary.assigned[&variable], survey),
            };
            Carrier { variable, name, update }
        };
        ExitContract {
            has_break: summary.has(Exit::Break),
            has_continue: summary.has(Exit::Continue),
            has_return: summary.has(Exit::Return),
            carriers: summary.carriers().map(carrier).collect(),
        }
    }

    /// The keywords by which the loop's body is left.
    pub fn exits(&self) -> Vec<&'static str> {
        let all = [(self.has_break, "break"), (self.has_continue, "continue"), (self.has_return, "return")];
        all.into_iter().filter_map(|(has, keyword)| has.then_some(keyword)).collect()
    }

    pub(super) fn stepped(&self) -> FxHashSet<VarId> {
        let steps = self.carriers.iter().filter(|carrier| !carrier.update.deltas().is_empty());
        steps.map(|carrier| carrier.variable).collect()
    }
}

/// `i +1`, `span +1|+2`, `out append`
impl fmt::Display for Carrier {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let deltas: Vec<String> = self.update.deltas().iter().map(|delta| format!("{delta:+}")).collect();
        match deltas.is_empty() {
            true => write!(f, "{} {}", self.name, <&str>::from(&self.update)),
            false => write!(f, "{} {}", self.name, deltas.join("|")),
        }
    }
}
