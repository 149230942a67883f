//! Other ways to write an operation, or a row of updates, that a pattern also matches.
//!
//! Most of them mean the same only for values of certain kinds, and so count only if the rule assumes those.

use super::{
    compile::HoleKind,
    explain::Cause,
    matcher::{Fragment, Matcher, Next},
    types::read_field,
};
use crate::ir::{
    library::{Method, Receiver},
    op::{BinaryOp, Kind, Literal, Op, UnaryOp},
    steptree::{Expr, ExprKind, Node, Step, StepKind},
};

/// How many updates in a row may be matched in any order.
const MAX_REORDERED: usize = 4;

impl<'a> Matcher<'a> {
    /// Matches other spellings of an operation: `n > i` matches `i < n`. For Integers, so does `!(i >= n)`,
    /// and `1 + i` matches `i + 1`. No pass does this, since an error message quotes the operator as it was
    /// written.
    pub fn respelled(&mut self, pattern: &'a Expr, source: &'a Expr, next: Next<'_, 'a>) -> bool {
        let operation = |expr: &'a Expr| match expr.operand_of(Op::Unary(UnaryOp::Not)) {
            Some(inner) => Some((true, inner.as_binary()?)),
            None => Some((false, expr.as_binary()?)),
        };
        let (Some((is_negated, (wanted, first, second))), Some((source_is_negated, (written, left, right)))) =
            (operation(pattern), operation(source))
        else {
            return false;
        };
        let is_integral = || self.is_assumed_int(first) && self.is_assumed_int(second);
        let flips = is_negated != source_is_negated;
        let Some(op) = (if flips { written.negated().filter(|_| is_integral()) } else { Some(written) })
        else {
            return false;
        };
        let commutes = op == wanted && matches!(op, BinaryOp::Add | BinaryOp::Mul) && is_integral();
        // Under a `!` on both sides, `as_written` has tried the operands in either order.
        let may_swap = (flips || !is_negated) && (commutes || op.mirrored() == Some(wanted));
        let may_swap = may_swap && (self.is_unaffected(left, right) || self.is_unaffected(right, left));
        let orders = [(flips && op == wanted, left, right), (may_swap, right, left)];
        orders.into_iter().any(|(is_valid, left, right)| {
            is_valid
                && self.pairing(Node::Expr(pattern), Node::Expr(source), |this| {
                    this.expr(first, left, &mut |this| this.expr(second, right, next))
                })
        })
    }

    /// Whether `side` gives the same before and after `other` is evaluated.
    fn is_unaffected(&self, side: &Expr, other: &Expr) -> bool {
        match side.kind {
            ExprKind::Var(it) if self.skipped_local(it).is_some() => false,
            ExprKind::Var(it) => !self.is_captured(it) && !Node::Expr(other).any(&mut |node| node.writes(it)),
            _ => matches!(side.kind, ExprKind::Literal(_)) || side.as_int().is_some(),
        }
    }

    /// The kind that an assumption gives this very part of a pattern.
    fn assumed_kind(&self, pattern: &Expr) -> Option<Kind> {
        let premises = self.rule.assume.iter();
        premises.filter(|it| it.code.as_expr().is_some_and(|it| it.same_as(pattern))).find_map(|it| it.kind)
    }

    /// Whether the rule's assumptions make this part of a pattern an Integer.
    pub fn is_assumed_int(&self, pattern: &Expr) -> bool {
        match &pattern.kind {
            _ if self.assumed_kind(pattern) == Some(Kind::Int) || pattern.as_int().is_some() => true,
            ExprKind::Op(Op::Binary(op), sides) => {
                !op.is_comparison() && sides.iter().all(|side| self.is_assumed_int(side))
            }
            ExprKind::Op(Op::CallMethod(_, Method::LENGTH), operands) => {
                matches!(self.assumed_kind(&operands[0]), Some(Kind::Str | Kind::Array | Kind::Map))
            }
            _ => self.hole_of_kind(pattern, HoleKind::Int).is_some(),
        }
    }

    /// Whether both are names of one built-in method of the receiver's assumed kind. `operands` are the pattern's.
    /// Without that kind, the receiver may be a user's box that defines each name in its own way.
    pub fn is_alias(&self, wanted: Op, written: Op, operands: &[Expr]) -> bool {
        let (Op::CallMethod(_, wanted), Op::CallMethod(_, written)) = (wanted, written) else { return false };
        let Some(receiver) = self.assumed_kind(&operands[0]).and_then(Receiver::of_kind) else {
            return false;
        };
        let [wanted, written] = [wanted, written].map(|method| receiver.find(method, operands.len() - 1));
        wanted.is_some() && wanted == written
    }

    /// On a String, `s.charAt(i)` matches `s.substring(i, i + 1)`.
    pub fn one_character(&mut self, pattern: &'a Expr, source: &'a Expr, next: Next<'_, 'a>) -> bool {
        if let ExprKind::Op(Op::CallMethod(_, Method::SUBSTRING), ours) = &pattern.kind
            && let ExprKind::Op(Op::CallMethod(_, Method::CHAR_AT), theirs) = &source.kind
            && let ([text, from, to], [_, index]) = (&ours[..], &theirs[..])
            && self.assumed_kind(text) == Some(Kind::Str)
            && self.is_assumed_int(from)
            && self.spend(Node::Expr(index).size())
        {
            let one = Expr::literal(Literal::Int(1), source.span);
            let end = self.keep(Expr::binary(BinaryOp::Add, index.clone(), one, source.span));
            return self.pairing(Node::Expr(pattern), Node::Expr(source), |this| {
                this.operands(&ours[..2], theirs, &mut |this| this.expr(to, end, next))
            });
        }
        false
    }

    /// Whether the match may rest on facts that only its last stage checks. A guard can succeed without that stage.
    pub fn may_defer_checks(&self) -> bool {
        !self.is_in_guards && !self.rule.assume.is_empty()
    }

    /// Matches the pattern's first update with a later one of the source's, which is moved to the front.
    /// [`Self::check_exchanges`] then proves that the order does not matter.
    pub fn reordered(&mut self, pattern: &'a [Step], source: &'a [Step], next: Next<'_, 'a>) -> bool {
        let is_update = |step: &&Step| {
            matches!(step.kind, StepKind::Assign(..) | StepKind::Eval(Expr { kind: ExprKind::Op(..), .. }))
        };
        let updates = |steps: &[Step]| steps.iter().take(MAX_REORDERED).take_while(is_update).count();
        let count = updates(pattern).min(updates(source));
        let (ours, theirs) = (&pattern[..count], &source[..count]);
        if count < 2 || !self.may_defer_checks() || self.mentions_skipped_local(Fragment::Steps(theirs)) {
            return false;
        }
        let is_affordable = self.spend(theirs.iter().map(|step| Node::Step(step).size()).sum());
        is_affordable
            && self.permuted(ours, &Vec::from_iter(theirs), false, &mut |this| {
                this.steps(&pattern[count..], &source[count..], next)
            })
    }

    fn permuted(
        &mut self,
        pattern: &'a [Step],
        source: &[&'a Step],
        has_moved: bool,
        next: Next<'_, 'a>,
    ) -> bool {
        let Some((first, rest)) = pattern.split_first() else { return next(self) };
        // The caller has tried the first statements together.
        (usize::from(!has_moved)..source.len()).any(|index| {
            let (mut others, known) = (source.to_vec(), self.exchanged.len());
            let moved = others.remove(index);
            self.exchanged.extend(source[..index].iter().map(|&passed| [passed, moved]));
            let found = self.step(first, moved, &mut |this| this.permuted(rest, &others, true, next));
            self.exchanged.truncate(known);
            found
        })
    }

    pub fn check_exchanges(&mut self) -> Result<(), Cause<'a>> {
        for [first, second] in self.exchanged.clone() {
            if !self.can_pass(first, second) && !self.can_pass(second, first) {
                return Err(Cause::plain(
                    "the loop has two updates in the other order, and that order may matter",
                ));
            }
        }
        Ok(())
    }

    /// Whether `step` is an assignment that does the same before and after `other`. A runtime error in `other`
    /// ends the program, so nothing can then tell whether the assignment has run. A throw could.
    fn can_pass(&mut self, step: &'a Step, other: &'a Step) -> bool {
        let StepKind::Assign(target, value) = &step.kind else { return false };
        let types = self.types();
        let reads_object =
            Node::Expr(value).any(&mut |node| types.reads_collection(node) || read_field(node).is_some());
        let interferes = |node: Node| match node {
            Node::Step(Step { kind: StepKind::Assign(written, _), .. }) => {
                written == target || Node::Expr(value).any(&mut |node| node.reads().contains(written))
            }
            Node::Step(step) => !std::ptr::eq(step, other),
            Node::Expr(Expr { kind: ExprKind::Op(Op::Throw, _), .. }) => true,
            _ => {
                node.reads().contains(target)
                    || types.may_run_code(node)
                    || reads_object && types.has_effect(node)
            }
        };
        types.analyse(value).impurity.is_none() && !Node::Step(other).any(&mut { interferes })
    }
}
