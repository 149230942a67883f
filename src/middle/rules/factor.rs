//! The `Factors` guard: turns statements with several exits into one exit test, then code without exits.
//!
//! `if a { A; continue }; if !b { break }; B` is `if !(a || b) { break }; if a { A } else { B }`.

use index_vec::IndexVec;

use crate::{
    base::source::Span,
    ir::{
        op::Literal,
        steptree::{Block, Expr, ExprKind, Node, Step, StepKind, VarId, Variable, query::always_exits},
    },
};

const MAX_BRANCHES: usize = 64;

/// Returns the condition under which the steps do not `break`, and what they do in that case. The steps must
/// be the last in a loop's body.
pub fn exit_test(steps: &[Step], variables: &IndexVec<VarId, Variable>) -> Option<(Expr, Block)> {
    let factors = Factoring { variables, branches: 0 }.factor(steps)?;
    factors.0.as_bool().is_none().then_some(factors)
}

struct Factoring<'a> {
    variables: &'a IndexVec<VarId, Variable>,
    branches: usize,
}

impl Factoring<'_> {
    fn factor(&mut self, steps: &[Step]) -> Option<(Expr, Block)> {
        let constant =
            |value, rest: &[Step]| (Expr::literal(Literal::Bool(value), Span::NONE), rest.to_vec());
        let jumps = |steps: &[Step]| steps.iter().any(|step| Node::Step(step).has_free_jump());
        let (test, yes, no) = match steps {
            [Step { kind: StepKind::Break, .. }] => return Some(constant(false, &[])),
            [plain @ .., Step { kind: StepKind::Continue, .. }] | plain if !jumps(plain) => {
                return Some(constant(true, plain));
            }
            [Step { kind: StepKind::If { condition, then, otherwise }, .. }] => {
                (condition, then, &otherwise[..])
            }
            [Step { kind: StepKind::If { condition, then, otherwise }, .. }, rest @ ..]
                if otherwise.is_empty() && always_exits(then) =>
            {
                (condition, then, rest)
            }
            _ => return None,
        };
        self.branches += 1;
        if self.branches > MAX_BRANCHES || Node::Expr(test).any(&mut |node| matches!(node, Node::Step(_))) {
            return None;
        }
        let ((if_yes, then), (if_no, otherwise)) = (self.factor(yes)?, self.factor(no)?);
        let test = test.clone();
        let goes_on = match (if_yes.as_bool(), if_no.as_bool()) {
            (Some(false), Some(true)) => return Some((test.negated(), otherwise)),
            (Some(true), Some(false)) => return Some((test, then)),
            (Some(false), None) => return Some((test.negated().and(if_no), otherwise)),
            (None, Some(false)) => return Some((test.and(if_yes), then)),
            (Some(false), Some(false)) => return None,
            _ if !self.is_repeatable(&test) => return None,
            (Some(true), Some(true)) => if_yes,
            (Some(true), None) => test.clone().or(if_no),
            (None, Some(true)) => test.clone().negated().or(if_yes),
            (None, None) => test.clone().and(if_yes).or(test.clone().negated().and(if_no)),
        };
        let span = test.span;
        Some((goes_on, vec![StepKind::If { condition: test, then, otherwise }.at(span)]))
    }

    /// Whether the test can be evaluated twice, with the same result and no visible effect.
    fn is_repeatable(&self, test: &Expr) -> bool {
        !Node::Expr(test).any(&mut |node| match node {
            Node::Expr(Expr { kind: ExprKind::Var(variable), .. }) => self.variables[*variable].is_captured,
            Node::Expr(Expr { kind: ExprKind::Op(op, _), .. }) => !op.gives_bool(),
            Node::Expr(Expr { kind: ExprKind::Literal(_) | ExprKind::And(_) | ExprKind::Or(_), .. }) => false,
            _ => true,
        })
    }
}
