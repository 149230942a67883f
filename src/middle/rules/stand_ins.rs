//! Lets a variable match the value that it holds: a bound that was read before the loop, or an element that is
//! read through a body-local.
//!
//! Only code that the pattern spells out looks through a variable. A hole takes the variable as it is.

use super::{
    explain::Cause,
    matcher::{Fragment, Matcher, Next},
};
use crate::ir::{
    op::{BinaryOp, Op},
    steptree::{Expr, ExprKind, Node, NodeMut, Step, StepKind, VarId},
};

/// How many body-locals one match may skip.
const MAX_SKIPPED: usize = 4;

#[derive(Clone, Copy)]
pub struct StandIn<'a> {
    pub variable: VarId,
    pub value: &'a Expr,
    pub ground: Ground,
}

/// Why the variable can be replaced by its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ground {
    /// It is set before the loop. The value must be invariant, and a run-time test compares the two.
    Bound,
    /// It is a body-local whose only use comes straight after its declaration.
    UsedAtOnce,
    /// It is a body-local, and nothing changes before its last use. The value must be pure.
    Undisturbed,
}

impl<'a> Matcher<'a> {
    /// The value of a body-local whose declaration the match has skipped.
    pub fn skipped_local(&self, variable: VarId) -> Option<&'a Expr> {
        self.stand_ins
            .iter()
            .find(|it| it.variable == variable && it.ground != Ground::Bound)
            .map(|it| it.value)
    }

    pub fn mentions_skipped_local(&mut self, code: Fragment<'a>) -> bool {
        self.stand_ins.iter().any(|it| it.ground != Ground::Bound)
            && code.any(&mut |node| {
                !self.spend(1) || node.reads().iter().any(|&it| self.skipped_local(it).is_some())
            })
    }

    fn standing_in(&mut self, stand_in: StandIn<'a>, inside: impl FnOnce(&mut Self) -> bool) -> bool {
        self.stand_ins.push(stand_in);
        let found = inside(self);
        self.stand_ins.pop();
        found
    }

    /// Matches an operation in the pattern with the value of a variable.
    pub fn through_variable(&mut self, pattern: &'a Expr, source: &'a Expr, next: Next<'_, 'a>) -> bool {
        let Some(variable) = source.as_var().filter(|_| self.may_defer_checks()) else { return false };
        if let Some(value) = self.skipped_local(variable) {
            return self.expr(pattern, value, next);
        }
        match self.subject.survey.bound(variable) {
            Some(value) if self.is_assumed_int(pattern) && !self.summary().declares(variable) => {
                let stand_in = StandIn { variable, value, ground: Ground::Bound };
                self.standing_in(stand_in, |this| this.expr(pattern, value, next))
            }
            _ => false,
        }
    }

    /// Skips a declaration that the pattern does not have.
    pub fn past_local(&mut self, pattern: &'a [Step], source: &'a [Step], next: Next<'_, 'a>) -> bool {
        let [Step { kind: StepKind::Local(variable, value), .. }, rest @ ..] = source else { return false };
        if !self.may_defer_checks() || self.stand_ins.len() >= MAX_SKIPPED || self.is_captured(*variable) {
            return false;
        }
        let Some(ground) = self.ground_to_skip(*variable, value, rest) else { return false };
        self.standing_in(StandIn { variable: *variable, value, ground }, |this| {
            this.steps(pattern, rest, next)
        })
    }

    fn ground_to_skip(&mut self, variable: VarId, value: &'a Expr, scope: &'a [Step]) -> Option<Ground> {
        let uses =
            *self.findings.uses.borrow_mut().entry(variable).or_insert_with(|| Uses::of(variable, scope));
        let has_statements = Node::Expr(value).any(&mut |node| matches!(node, Node::Step(_)));
        if !self.spend(uses.size) || uses.count == 0 || has_statements {
            return None;
        }
        let first = match &scope[0].kind {
            StepKind::Local(_, it) | StepKind::Assign(_, it) | StepKind::Eval(it) | StepKind::Return(it) => {
                Some(it)
            }
            StepKind::If { condition, .. } => Some(condition),
            _ => None,
        };
        if uses.count == 1 && first.is_some_and(|first| self.starts_with(first, variable)) {
            return Some(Ground::UsedAtOnce);
        }
        (!uses.is_stale && !self.mentions_skipped_local(Fragment::Expr(value))).then_some(Ground::Undisturbed)
    }

    /// Whether evaluating `expr` reads the variable before it does anything that a call could affect.
    fn starts_with(&self, expr: &Expr, variable: VarId) -> bool {
        let is_inert = |operand: &&Expr| match operand.kind {
            ExprKind::Var(other) => other != variable && !self.is_captured(other),
            _ => matches!(operand.kind, ExprKind::Literal(_)),
        };
        match &expr.kind {
            ExprKind::Op(_, operands) => operands
                .iter()
                .find(|it| !is_inert(it))
                .is_some_and(|first| self.starts_with(first, variable)),
            ExprKind::And(sides) | ExprKind::Or(sides) => self.starts_with(&sides[0], variable),
            _ => expr.as_var() == Some(variable),
        }
    }

    /// A copy of matched code, with each variable that stands in for a value replaced by that value.
    pub fn without_stand_ins(&self, source: &Expr) -> Expr {
        let mut copy = source.clone();
        for StandIn { variable, value, .. } in self.stand_ins.iter().rev() {
            NodeMut::Expr(&mut copy).rewrite_exprs(|expr| {
                if expr.as_var() == Some(*variable) {
                    expr.clone_from(value);
                }
            });
        }
        copy
    }

    /// Proves what the stand-ins need, and gives the tests that are left for run time.
    pub fn check_stand_ins(&mut self) -> Result<Vec<Expr>, Cause<'a>> {
        let mut tests: Vec<Expr> = Vec::new();
        for StandIn { variable, value, ground } in self.stand_ins.clone() {
            match ground {
                Ground::UsedAtOnce => {}
                Ground::Undisturbed if self.types().analyse(value).impurity.is_none() => {}
                Ground::Undisturbed => {
                    return Err(Cause::new(Some(value), "is read into a local, and may not be pure"));
                }
                Ground::Bound if self.is_invariant(value) => {
                    let test = Expr::binary(
                        BinaryOp::Eq,
                        Expr::var(variable, value.span),
                        value.clone(),
                        value.span,
                    );
                    tests.extend((!tests.iter().any(|earlier| earlier.same_as(&test))).then_some(test));
                }
                Ground::Bound => {
                    return Err(Cause::new(Some(value), "is read before the loop, and may change in it"));
                }
            }
        }
        Ok(tests)
    }
}

/// Follows the uses of a body-local, in the order of evaluation.
#[derive(Clone, Copy)]
pub struct Uses {
    variable: VarId,
    count: usize,
    /// Something has run that may change what the local's value would now be.
    is_disturbed: bool,
    /// Some use comes after that.
    is_stale: bool,
    size: usize,
}

impl Uses {
    fn of(variable: VarId, scope: &[Step]) -> Uses {
        let mut uses = Uses { variable, count: 0, is_disturbed: false, is_stale: false, size: 0 };
        scope.iter().for_each(|step| uses.visit(Node::Step(step)));
        uses
    }

    fn visit(&mut self, node: Node) {
        self.size += 1;
        // An inner loop may come back to a use after a later change.
        self.is_disturbed |= node.is_loop();
        node.for_each_child(|child| self.visit(child));
        if node.reads().contains(&self.variable) || node.writes(self.variable) {
            self.count += 1;
            self.is_stale |= self.is_disturbed || node.writes(self.variable);
        }
        self.is_disturbed |= match node {
            Node::Step(step) => matches!(step.kind, StepKind::Assign(..)),
            Node::Expr(Expr { kind: ExprKind::Op(op, _), .. }) => {
                op.may_run_user_code() || matches!(op, Op::SetField(_))
            }
            _ => false,
        };
    }
}
