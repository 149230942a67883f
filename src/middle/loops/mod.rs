//! Describes every loop, whether or not a rule matches it: its shape, its carriers and its exits.

mod contract;
pub mod listing;
mod skeleton;
pub mod steps;
mod survey;

use std::fmt;

pub use contract::{Carrier, Exit, ExitContract, LoopSummary};
pub use skeleton::{LoopSkeleton, ScopedName};
pub use survey::Survey;

use crate::{
    base::source::Span,
    ir::{
        declarations::FunctionId,
        steptree::{Block, Expr, Function, Node, Step, StepKind, print::Printer},
    },
};

/// A loop statement, with its condition and body.
#[derive(Clone, Copy)]
pub struct Loop<'a> {
    pub step: &'a Step,
    pub condition: &'a Expr,
    pub body: &'a Block,
    /// The statements among which it stands, and its place there.
    block: &'a [Step],
    index: usize,
}

impl<'a> Loop<'a> {
    /// The loop alone, as if no statement stood beside it.
    pub fn of(step: &'a Step) -> Option<Self> {
        Loop::at(std::slice::from_ref(step), 0)
    }

    pub fn at(block: &'a [Step], index: usize) -> Option<Self> {
        let step = &block[index];
        match &step.kind {
            StepKind::Loop { condition, body } => Some(Loop { step, condition, body, block, index }),
            _ => None,
        }
    }

    /// The loops of a function in source order, each with its depth, counted from 1.
    pub fn all_in(function: &'a Function) -> Vec<(Self, u32)> {
        fn collect<'a>(node: Node<'a>, depth: u32, found: &mut Vec<(Loop<'a>, u32)>) {
            let Node::Block(block) = node else {
                return node.for_each_child(|child| collect(child, depth, found));
            };
            for (index, step) in block.iter().enumerate() {
                let inner = Loop::at(block, index);
                found.extend(inner.map(|inner| (inner, depth + 1)));
                collect(Node::Step(step), depth + u32::from(inner.is_some()), found);
            }
        }
        let mut found = Vec::new();
        collect(function.root(), 0, &mut found);
        found
    }

    /// The loop with so many statements before and after it, if its block has them.
    pub fn with_neighbours(self, before: usize, after: usize) -> Option<&'a [Step]> {
        self.block.get(self.index.checked_sub(before)?..=self.index + after)
    }

    pub fn has_inner_loop(self) -> bool {
        Node::Expr(self.condition).any(&mut Node::is_loop) || Node::Block(self.body).any(&mut Node::is_loop)
    }

    pub fn node(self) -> Node<'a> {
        Node::Step(self.step)
    }
}

/// All that is known about one source loop, in its canonical form.
#[derive(Clone, Debug)]
pub struct LoopReport {
    pub span: Span,
    pub function: FunctionId,
    /// 1 for an outermost loop.
    pub depth: u32,
    pub skeleton: LoopSkeleton,
    pub contract: ExitContract,
    pub condition_scope: Vec<ScopedName>,
    pub decision: RoutingDecision,
}

impl LoopReport {
    /// Describes the loop, and leaves the decision to the rules.
    pub fn new(source: Loop, depth: u32, function: &Function, survey: &Survey, printer: &Printer) -> Self {
        let summary = LoopSummary::of(source);
        let contract = ExitContract::new(source, &summary, &function.variables, survey);
        LoopReport {
            span: source.step.span,
            function: function.id,
            depth,
            skeleton: LoopSkeleton::new(source, &contract, printer),
            condition_scope: skeleton::condition_scope(source, &summary, &contract, &function.variables),
            contract,
            decision: RoutingDecision::default(),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct RoutingDecision {
    /// The route of the highest-priority rule that matches and has one.
    pub pattern: Option<String>,
    /// That rule's name.
    pub rule: Option<String>,
    /// The other rules that match, highest priority first.
    pub also_matches: Vec<String>,
    /// The rules that rewrote the loop or a copy of it, in order.
    pub rewritten_by: Vec<String>,
    pub notes: Vec<String>,
    /// The rules that came closest to matching, and why each did not.
    pub missing_caps: Vec<Miss>,
}

/// A rule that did not match, and why.
#[derive(Clone, Debug)]
pub struct Miss {
    pub rule: String,
    pub reason: String,
    /// Some rule is nearest to every loop, but it may still be far off.
    pub is_close: bool,
}

impl fmt::Display for Miss {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.rule, self.reason)
    }
}
