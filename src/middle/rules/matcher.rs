//! Matches a rule's pattern against a loop, with backtracking.
//!
//! Each function takes the rest of the match as a continuation, `next`. If that fails, even in a guard, the
//! function tries its next alternative.

use std::{
    cell::{OnceCell, RefCell},
    rc::Rc,
};

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;
use typed_arena::Arena;

use super::{
    Rule,
    compile::{Compiled, Hole, HoleKind},
    explain::{Cause, Failure, Stage},
    helpers::HelperScope,
    rewrite::Rewrite,
    stand_ins::{StandIn, Uses},
    types::Types,
};
use crate::{
    ir::{
        declarations::Declarations,
        op::{Literal, Op, UnaryOp},
        steptree::{Block, Expr, ExprKind, Node, Step, StepKind, VarId, Variable, query::same_steps},
    },
    middle::loops::{Loop, LoopSummary, Survey},
};

/// One attempt may take `BASE_BUDGET` steps, plus `BUDGET_PER_NODE` for each node of the loop.
const BASE_BUDGET: usize = 20_000;
const BUDGET_PER_NODE: usize = 16;
/// How many `if … { break }` in a row may stand for one in a pattern.
const MAX_MERGED_EXITS: usize = 32;

/// A loop and its surroundings.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub source: Loop<'a>,
    pub variables: &'a IndexVec<VarId, Variable>,
    pub declarations: &'a Declarations,
    pub survey: &'a Survey,
    pub helpers: &'a HelperScope,
    /// False if a rewrite may have put more code after the loop, in which case the survey cannot tell which
    /// variables are still needed.
    pub is_in_place: bool,
}

/// Serves all the attempts on one loop. It owns the code that matching creates, such as a negated condition.
#[derive(Default)]
pub struct Scratch<'a> {
    exprs: Arena<Expr>,
    blocks: Arena<Block>,
    /// What is known of the loop alone, for the patterns that have no statements beside it.
    findings: Rc<Findings<'a>>,
}

/// What holds of some statements whichever rule asks. Each part is worked out when it is first needed.
#[derive(Default)]
pub struct Findings<'a> {
    size: OnceCell<usize>,
    summary: OnceCell<Rc<LoopSummary<'a>>>,
    /// One for each list of assumptions so far.
    pub types: RefCell<Vec<Rc<Types>>>,
    /// For each body-local, how the statements after its declaration use it.
    pub uses: RefCell<FxHashMap<VarId, Uses>>,
}

/// What a hole is bound to.
#[derive(Clone, Copy)]
pub enum Fragment<'a> {
    Expr(&'a Expr),
    Steps(&'a [Step]),
}

impl<'a> Fragment<'a> {
    pub fn any(self, test: &mut impl FnMut(Node<'a>) -> bool) -> bool {
        match self {
            Fragment::Expr(expr) => Node::Expr(expr).any(test),
            Fragment::Steps(steps) => steps.iter().any(|step| Node::Step(step).any(test)),
        }
    }

    pub fn as_expr(self) -> Option<&'a Expr> {
        match self {
            Fragment::Expr(expr) => Some(expr),
            Fragment::Steps(_) => None,
        }
    }

    /// The variable that this is, looking through the `Truth` that wraps a condition.
    pub fn as_var(self) -> Option<VarId> {
        let expr = self.as_expr()?;
        expr.operand_of(Op::Truth).unwrap_or(expr).as_var()
    }

    fn same_as(self, other: Fragment) -> bool {
        match (self, other) {
            (Fragment::Expr(ours), Fragment::Expr(theirs)) => ours.same_as(theirs),
            (Fragment::Steps(ours), Fragment::Steps(theirs)) => same_steps(ours, theirs),
            _ => false,
        }
    }
}

/// The code that each hole is bound to, if any.
pub type Bindings<'a> = IndexVec<VarId, Option<Fragment<'a>>>;

pub struct Match<'a> {
    pub bindings: Bindings<'a>,
    pub rewrite: Option<Rewrite>,
    /// The variables that the guards proved to be unread after the loop.
    pub dead: Vec<VarId>,
}

pub type Next<'n, 'a> = &'n mut dyn FnMut(&mut Matcher<'a>) -> bool;

pub struct Matcher<'a> {
    pub rule: &'a Compiled,
    pub subject: Subject<'a>,
    /// The statements that the pattern is laid over: the loop, and any neighbours that the pattern has.
    pub region: &'a [Step],
    scratch: &'a Scratch<'a>,
    pub findings: Rc<Findings<'a>>,
    pub bindings: Bindings<'a>,
    /// Each pattern node matched so far, with its source node.
    pub matched: Vec<(Node<'a>, Node<'a>)>,
    pub dead: Vec<VarId>,
    /// The variables that have been matched as the values that they hold.
    pub stand_ins: Vec<StandIn<'a>>,
    /// The pairs of statements that have been matched in the other order.
    pub exchanged: Vec<[&'a Step; 2]>,
    /// Why the latest guard failed, and whether it was undecided rather than false.
    pub cause: Cause<'a>,
    pub is_undecided: bool,
    /// A mismatch inside a guard is not recorded as a failure of the pattern's shape.
    pub is_in_guards: bool,
    furthest: Failure<'a>,
    pub types: Option<Rc<Types>>,
    spent: usize,
}

pub fn attempt<'a>(
    rule: &'a Rule,
    subject: Subject<'a>,
    scratch: &'a Scratch<'a>,
) -> Result<Match<'a>, Failure<'a>> {
    let rule = rule.compiled();
    let Some(region) = subject.source.with_neighbours(rule.before.len(), rule.after.len()) else {
        let has_before = subject.source.with_neighbours(rule.before.len(), 0).is_some();
        let wanted = if has_before { rule.after.last() } else { rule.before.first() }.map(Node::Step);
        return Err(Failure {
            stage: Stage::Shape { progress: 0, wanted, found: None },
            bindings: IndexVec::new(),
        });
    };
    let mut matcher = Matcher {
        rule,
        subject,
        region,
        stand_ins: Vec::new(),
        exchanged: Vec::new(),
        scratch,
        findings: if region.len() == 1 { scratch.findings.clone() } else { Rc::default() },
        bindings: index_vec![None; rule.holes.len()],
        matched: Vec::new(),
        dead: Vec::new(),
        cause: Cause::NONE,
        is_undecided: false,
        is_in_guards: false,
        furthest: Failure {
            stage: Stage::Shape { progress: 0, wanted: None, found: None },
            bindings: IndexVec::new(),
        },
        types: None,
        spent: 0,
    };
    let mut found = None;
    matcher.region_from(0, &mut |matcher| {
        matcher.is_in_guards = true;
        matcher.guards_from(0, &mut |matcher| {
            match matcher.conclude() {
                Ok(rewrite) => {
                    found = Some(Match {
                        bindings: matcher.bindings.clone(),
                        rewrite,
                        dead: matcher.dead.clone(),
                    })
                }
                Err(stage) => matcher.record(stage),
            }
            found.is_some()
        });
        matcher.is_in_guards = false;
        found.is_some()
    });
    if found.is_none() && !matcher.spend(0) {
        matcher.furthest.stage = Stage::OutOfBudget;
    }
    found.ok_or(matcher.furthest)
}

impl<'a> Matcher<'a> {
    /// Whether the budget allows for this much more work.
    pub fn spend(&mut self, steps: usize) -> bool {
        self.spent += steps;
        self.spent <= BASE_BUDGET || self.spent <= BASE_BUDGET + BUDGET_PER_NODE * self.loop_size()
    }

    pub fn loop_size(&self) -> usize {
        *self.findings.size.get_or_init(|| self.region.iter().map(|step| Node::Step(step).size()).sum())
    }

    pub fn summary(&self) -> Rc<LoopSummary<'a>> {
        self.findings.summary.get_or_init(|| Rc::new(LoopSummary::of_statements(self.region))).clone()
    }

    pub fn keep(&self, expr: Expr) -> &'a Expr {
        self.scratch.exprs.alloc(expr)
    }

    pub fn keep_steps(&self, steps: Block) -> &'a [Step] {
        self.scratch.blocks.alloc(steps)
    }

    pub fn is_captured(&self, variable: VarId) -> bool {
        self.subject.variables[variable].is_captured
    }

    /// Keeps the failure if no earlier one got as far.
    pub fn record(&mut self, stage: Stage<'a>) {
        if stage.rank() > self.furthest.stage.rank() {
            let is_shape = matches!(stage, Stage::Shape { .. });
            self.furthest =
                Failure { stage, bindings: if is_shape { IndexVec::new() } else { self.bindings.clone() } };
        }
    }

    fn mismatch(&mut self, wanted: Option<Node<'a>>, found: Option<Node<'a>>) -> bool {
        if !self.is_in_guards {
            self.record(Stage::Shape { progress: self.matched.len(), wanted, found });
        }
        false
    }

    /// Runs `inside` with the pair noted as matched.
    pub fn pairing(
        &mut self,
        pattern: Node<'a>,
        source: Node<'a>,
        inside: impl FnOnce(&mut Self) -> bool,
    ) -> bool {
        self.matched.push((pattern, source));
        let found = self.spend(1) && inside(self);
        self.matched.pop();
        found
    }

    pub fn bind(&mut self, hole: VarId, fragment: Fragment<'a>, next: Next<'_, 'a>) -> bool {
        if self.bindings[hole].is_some() {
            return self.accepts(hole, fragment) && next(self);
        }
        if !self.accepts(hole, fragment) || self.mentions_skipped_local(fragment) {
            return false;
        }
        self.bindings[hole] = Some(fragment);
        let found = next(self);
        self.bindings[hole] = None;
        found
    }

    pub fn bind_variable(&mut self, hole: VarId, variable: VarId, next: Next<'_, 'a>) -> bool {
        match self.bindings[hole] {
            Some(bound) => bound.as_var() == Some(variable) && next(self),
            None => {
                let read = self.keep(Expr::var(variable, self.subject.source.step.span));
                self.bind(hole, Fragment::Expr(read), next)
            }
        }
    }

    fn accepts(&self, hole: VarId, fragment: Fragment<'a>) -> bool {
        if let Some(bound) = self.bindings[hole] {
            return bound.same_as(fragment);
        }
        let Fragment::Expr(expr) = fragment else { return true };
        let own = self.rule.holes[hole];
        let is_exclusive =
            |hole: &Hole| (hole.kind == HoleKind::Var || hole.is_declared) && hole.name.as_str() != "$_";
        let is_taken = |variable| {
            let mut others = self.rule.holes.iter().zip(&self.bindings);
            others.any(|(other, bound)| {
                bound.and_then(Fragment::as_var) == Some(variable) && is_exclusive(other)
            })
        };
        // A rewrite may turn a declaration into an assignment, which a capturing lambda would notice.
        if own.kind == HoleKind::Var || own.is_declared && self.rule.rewrite.is_some() {
            return expr
                .as_var()
                .is_some_and(|it| !(self.is_captured(it) || is_exclusive(&own) && is_taken(it)));
        }
        match (own.kind, &expr.kind) {
            (HoleKind::Int, _) => expr.as_int().is_some(),
            (HoleKind::Field, _) => !self.rule.holes.iter().zip(&self.bindings).any(|(other, bound)| {
                other.kind == HoleKind::Field && bound.is_some_and(|name| name.same_as(fragment))
            }),
            (HoleKind::Char, _) => expr.as_str().is_some_and(|text| text.len() == 1),
            (HoleKind::Named, ExprKind::Var(variable)) => self.subject.variables[*variable].name == own.name,
            (HoleKind::Named, ExprKind::Op(Op::Shared(id), _)) => {
                self.subject.declarations.boxes[*id].name == own.name
            }
            (kind, _) => kind != HoleKind::Named,
        }
    }

    pub fn hole_of_kind(&self, pattern: &Expr, kind: HoleKind) -> Option<VarId> {
        pattern.as_var().filter(|&hole| self.rule.holes[hole].kind == kind)
    }

    /// Matches the pattern's outermost statements, from the one at `index` on, each with its own of the region.
    fn region_from(&mut self, index: usize, next: Next<'_, 'a>) -> bool {
        let Compiled { before, pattern, after, .. } = self.rule;
        let Some(wanted) = before.iter().chain([pattern]).chain(after).nth(index) else { return next(self) };
        self.step(wanted, &self.region[index], &mut |this| this.region_from(index + 1, next))
    }

    pub fn steps(&mut self, pattern: &'a [Step], source: &'a [Step], next: Next<'_, 'a>) -> bool {
        let Some((first, rest)) = pattern.split_first() else {
            return match source.first() {
                None => next(self),
                Some(extra) => self.mismatch(None, Some(Node::Step(extra))),
            };
        };
        if let StepKind::Eval(expr) = &first.kind
            && let Some(hole) = self.hole_of_kind(expr, HoleKind::Steps)
        {
            let shortest = if rest.is_empty() { source.len() } else { 0 };
            for count in shortest..=source.len() {
                let (taken, after) = source.split_at(count);
                if !self.spend(1) {
                    break;
                }
                if self.bind(hole, Fragment::Steps(taken), &mut |this| this.steps(rest, after, next)) {
                    return true;
                }
            }
            return false;
        }
        let Some((own, after)) = source.split_first() else {
            return self.mismatch(Some(Node::Step(first)), None);
        };
        self.step(first, own, &mut |this| this.steps(rest, after, next))
            || self.merged_exits(pattern, source, next)
            || self.past_local(pattern, source, next)
            || self.reordered(pattern, source, next)
    }

    /// `if a { break }; if b { break }` may stand for `if a || b { break }`.
    fn merged_exits(&mut self, pattern: &'a [Step], source: &'a [Step], next: Next<'_, 'a>) -> bool {
        let (Some(wanted), Some(mut test)) = (pattern[0].break_condition(), source[0].break_condition())
        else {
            return false;
        };
        let following = source[1..].iter().map_while(Step::break_condition).take(MAX_MERGED_EXITS);
        for (index, other) in following.enumerate() {
            test = self.keep(test.clone().or(other.clone()));
            if !self.spend(Node::Expr(test).size()) {
                break;
            }
            if self.expr(wanted, test, &mut |this| this.steps(&pattern[1..], &source[index + 2..], next)) {
                return true;
            }
        }
        false
    }

    pub fn step(&mut self, pattern: &'a Step, source: &'a Step, next: Next<'_, 'a>) -> bool {
        use StepKind::*;
        let (wanted, found) = (Node::Step(pattern), Node::Step(source));
        if std::mem::discriminant(&pattern.kind) != std::mem::discriminant(&source.kind) {
            return self.mismatch(Some(wanted), Some(found));
        }
        self.pairing(wanted, found, |this| match (&pattern.kind, &source.kind) {
            (Local(hole, ours), Local(variable, theirs)) | (Assign(hole, ours), Assign(variable, theirs)) => {
                this.bind_variable(*hole, *variable, &mut |this| this.expr(ours, theirs, next))
                    || this.mismatch(Some(wanted), Some(found))
            }
            (Eval(ours), Eval(theirs)) | (Return(ours), Return(theirs)) => this.expr(ours, theirs, next),
            (Block(ours), Block(theirs)) => this.steps(ours, theirs, next),
            (If { condition: test, then: yes, otherwise: no }, If { condition, then, otherwise }) => this
                .expr(test, condition, &mut |this| {
                    this.steps(yes, then, &mut |this| this.steps(no, otherwise, next))
                }),
            (Loop { condition: test, body: steps }, Loop { condition, body }) => {
                this.expr(test, condition, &mut |this| this.steps(steps, body, next))
            }
            (Break, Break) | (Continue, Continue) => next(this),
            _ => false,
        })
    }

    pub fn expr(&mut self, pattern: &'a Expr, source: &'a Expr, next: Next<'_, 'a>) -> bool {
        let (wanted, found) = (Node::Expr(pattern), Node::Expr(source));
        let condition_hole =
            |test: &Expr| self.hole_of_kind(test.operand_of(Op::Truth)?, HoleKind::Condition);
        let whole = pattern.as_var().or_else(|| condition_hole(pattern));
        let negation = pattern.operand_of(Op::Unary(UnaryOp::Not)).and_then(condition_hole);
        let is_match = match (whole, negation) {
            (Some(hole), _) => self.bind(hole, Fragment::Expr(source), next),
            (_, Some(hole)) if source.is_condition() => {
                self.spend(found.size())
                    && self.bind(hole, Fragment::Expr(self.keep(source.clone().negated())), next)
            }
            _ => {
                self.as_written(pattern, source, next)
                    || self.respelled(pattern, source, next)
                    || self.one_character(pattern, source, next)
                    || self.through_variable(pattern, source, next)
            }
        };
        is_match || self.mismatch(Some(wanted), Some(found))
    }

    fn as_written(&mut self, pattern: &'a Expr, source: &'a Expr, next: Next<'_, 'a>) -> bool {
        use ExprKind::{And, Block, If, Or};
        let (ours, theirs): (&[Expr], &[Expr]) = match (&pattern.kind, &source.kind) {
            (ExprKind::Literal(ours), ExprKind::Literal(theirs)) => return ours == theirs && next(self),
            (ExprKind::Op(Op::GetField(wanted), ours), ExprKind::Op(Op::GetField(name), theirs))
            | (ExprKind::Op(Op::SetField(wanted), ours), ExprKind::Op(Op::SetField(name), theirs))
                if wanted.as_str().starts_with('$') =>
            {
                let name = Fragment::Expr(self.keep(Expr::literal(Literal::Str(*name), source.span)));
                return self.pairing(Node::Expr(pattern), Node::Expr(source), |this| {
                    match this.rule.field_hole(*wanted) {
                        Some(hole) => this.bind(hole, name, &mut |this| this.operands(ours, theirs, next)),
                        None => this.operands(ours, theirs, next),
                    }
                });
            }
            (ExprKind::Op(op, ours), ExprKind::Op(other, theirs))
                if ours.len() == theirs.len() && (op == other || self.is_alias(*op, *other, ours)) =>
            {
                (ours, theirs)
            }
            (ExprKind::Op(Op::Truth, ours), _) if source.is_condition() => {
                (ours, std::slice::from_ref(source))
            }
            (And(ours), And(theirs)) | (Or(ours), Or(theirs)) => (&**ours, &**theirs),
            (If(ours), If(theirs)) => (&**ours, &**theirs),
            (Block(steps, ours), Block(other_steps, theirs)) => {
                return self.steps(steps, other_steps, &mut |this| this.expr(ours, theirs, next));
            }
            _ => return false,
        };
        self.pairing(Node::Expr(pattern), Node::Expr(source), |this| this.operands(ours, theirs, next))
    }

    pub fn operands(&mut self, patterns: &'a [Expr], sources: &'a [Expr], next: Next<'_, 'a>) -> bool {
        match (patterns.split_first(), sources.split_first()) {
            (Some((pattern, patterns)), Some((source, sources))) => {
                self.expr(pattern, source, &mut |this| this.operands(patterns, sources, next))
            }
            _ => next(self),
        }
    }
}
