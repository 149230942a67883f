//! Small questions about nodes, and the edits that several passes share.

use super::{Block, Expr, ExprKind, Function, Node, NodeMut, Step, StepKind, VarId};
use crate::ir::op::{BinaryOp, Literal, Op, UnaryOp};

impl Function {
    /// Visits loops and the control flow inside them, parents first. It stays out of the operands of calls and
    /// arithmetic, which are most of the tree and next to never hold a loop.
    pub fn for_each_in_loops(&mut self, mut visit: impl FnMut(&mut NodeMut)) {
        fn descend(mut node: NodeMut, mut in_loop: bool, visit: &mut impl FnMut(&mut NodeMut)) {
            in_loop |= matches!(node, NodeMut::Step(Step { kind: StepKind::Loop { .. }, .. }));
            if in_loop {
                visit(&mut node);
            }
            if !matches!(node, NodeMut::Expr(Expr { kind: ExprKind::Op(op, _), .. }) if *op != Op::Unary(UnaryOp::Not))
            {
                node.for_each_child(|child| descend(child, in_loop, visit));
            }
        }
        descend(self.root_mut(), false, &mut visit);
    }

    /// Visits the condition and the body of every loop, outer loops first.
    pub fn for_each_loop_mut(&mut self, mut visit: impl FnMut(&mut Expr, &mut Block)) {
        self.for_each_in_loops(|node| {
            if let NodeMut::Step(Step { kind: StepKind::Loop { condition, body }, .. }) = node {
                visit(condition, body);
            }
        });
    }
}

impl<'a> Node<'a> {
    /// Whether this node or one below it passes the test.
    pub fn any(self, test: &mut impl FnMut(Node<'a>) -> bool) -> bool {
        let mut found = test(self);
        self.for_each_child(|child| found = found || child.any(test));
        found
    }

    /// Whether a `break` or `continue` in it acts on a loop outside it.
    pub fn has_free_jump(self) -> bool {
        match self {
            Node::Step(Step { kind: StepKind::Break | StepKind::Continue, .. }) => true,
            Node::Step(Step { kind: StepKind::Loop { condition, .. }, .. }) => {
                Node::Expr(condition).has_free_jump()
            }
            Node::Step(Step { kind: StepKind::Range(range), .. }) => {
                [&range.from, &range.to].into_iter().any(|bound| Node::Expr(bound).has_free_jump())
            }
            _ => {
                let mut found = false;
                self.for_each_child(|child| found = found || child.has_free_jump());
                found
            }
        }
    }

    pub fn size(self) -> usize {
        let mut size = 0;
        self.walk(&mut |_| size += 1);
        size
    }

    pub fn is_loop(self) -> bool {
        matches!(self, Node::Step(Step { kind: StepKind::Loop { .. } | StepKind::Range(_), .. }))
    }

    /// Whether this very node declares or assigns the variable.
    pub fn writes(self, variable: VarId) -> bool {
        matches!(self, Node::Step(Step { kind: StepKind::Local(target, _) | StepKind::Assign(target, _), .. })
            if *target == variable)
    }

    /// The variables that this very node reads or hands to a lambda.
    pub fn reads(self) -> &'a [VarId] {
        match self {
            Node::Expr(Expr { kind: ExprKind::Var(variable), .. }) => std::slice::from_ref(variable),
            Node::Expr(Expr { kind: ExprKind::Lambda(_, captured), .. }) => captured,
            _ => &[],
        }
    }
}

impl Step {
    /// Whether the step after it can never be reached.
    pub fn always_exits(&self) -> bool {
        match &self.kind {
            StepKind::Break | StepKind::Continue | StepKind::Return(_) => true,
            StepKind::Eval(value) => matches!(value.kind, ExprKind::Op(Op::Throw, _)),
            StepKind::If { then, otherwise, .. } => always_exits(then) && always_exits(otherwise),
            StepKind::Block(steps) => always_exits(steps),
            _ => false,
        }
    }

    /// `if condition { break }`
    pub fn break_if(condition: Expr) -> Step {
        let span = condition.span;
        StepKind::If { condition, then: vec![StepKind::Break.at(span)], otherwise: Vec::new() }.at(span)
    }

    /// The condition of `if condition { break }`.
    pub fn break_condition(&self) -> Option<&Expr> {
        match &self.kind {
            StepKind::If { condition, then, otherwise } if is_break(then) && otherwise.is_empty() => {
                Some(condition)
            }
            _ => None,
        }
    }
}

pub fn always_exits(steps: &[Step]) -> bool {
    steps.last().is_some_and(Step::always_exits)
}

pub fn is_break(steps: &[Step]) -> bool {
    matches!(steps, [Step { kind: StepKind::Break, .. }])
}

/// Whether moving the steps out of their block would keep a variable in scope for longer.
pub fn declares_locals(steps: &[Step]) -> bool {
    steps.iter().any(|step| matches!(step.kind, StepKind::Local(..)))
}

impl Expr {
    pub fn as_var(&self) -> Option<VarId> {
        match self.kind {
            ExprKind::Var(variable) => Some(variable),
            _ => None,
        }
    }

    pub fn as_bool(&self) -> Option<bool> {
        match self.kind {
            ExprKind::Literal(Literal::Bool(value)) => Some(value),
            _ => None,
        }
    }

    /// An integer literal, with its sign.
    pub fn as_int(&self) -> Option<i64> {
        match &self.kind {
            ExprKind::Literal(Literal::Int(value)) => Some(*value),
            ExprKind::Op(Op::Unary(UnaryOp::Neg), operands) => operands[0].as_int()?.checked_neg(),
            _ => None,
        }
    }

    pub fn as_str(&self) -> Option<&'static str> {
        match self.kind {
            ExprKind::Literal(Literal::Str(text)) => Some(text.as_str()),
            _ => None,
        }
    }

    pub fn as_binary(&self) -> Option<(BinaryOp, &Expr, &Expr)> {
        match &self.kind {
            ExprKind::Op(Op::Binary(op), operands) => Some((*op, &operands[0], &operands[1])),
            _ => None,
        }
    }

    /// The operand, if this is `op` applied to one.
    pub fn operand_of(&self, op: Op) -> Option<&Expr> {
        match &self.kind {
            ExprKind::Op(own, operands) if *own == op => operands.first(),
            _ => None,
        }
    }

    pub fn and(self, right: Expr) -> Expr {
        let span = self.span;
        ExprKind::And(Box::new([self, right])).at(span)
    }

    pub fn or(self, right: Expr) -> Expr {
        let span = self.span;
        ExprKind::Or(Box::new([self, right])).at(span)
    }

    /// The opposite condition, with the `!` as far inside as it can go. `!(a < b)` stays: `a >= b` differs on NaN.
    pub fn negated(self) -> Expr {
        let kind = match self.kind {
            ExprKind::Literal(Literal::Bool(value)) => ExprKind::Literal(Literal::Bool(!value)),
            ExprKind::Op(Op::Unary(UnaryOp::Not), mut operands) => return operands[0].take(),
            ExprKind::Op(Op::Binary(BinaryOp::Eq), sides) => ExprKind::Op(Op::Binary(BinaryOp::Ne), sides),
            ExprKind::Op(Op::Binary(BinaryOp::Ne), sides) => ExprKind::Op(Op::Binary(BinaryOp::Eq), sides),
            ExprKind::And(sides) => ExprKind::Or(Box::new(sides.map(Expr::negated))),
            ExprKind::Or(sides) => ExprKind::And(Box::new(sides.map(Expr::negated))),
            kind => ExprKind::Op(Op::Unary(UnaryOp::Not), vec![kind.at(self.span)]),
        };
        kind.at(self.span)
    }

    /// Whether the two are the same code, wherever they stand.
    pub fn same_as(&self, other: &Expr) -> bool {
        let all = |ours: &[Expr], theirs: &[Expr]| {
            ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(ours, theirs)| ours.same_as(theirs))
        };
        match (&self.kind, &other.kind) {
            (ExprKind::Literal(ours), ExprKind::Literal(theirs)) => ours == theirs,
            (ExprKind::Var(ours), ExprKind::Var(theirs)) => ours == theirs,
            (ExprKind::Op(op, ours), ExprKind::Op(other_op, theirs)) => op == other_op && all(ours, theirs),
            (ExprKind::And(ours), ExprKind::And(theirs)) | (ExprKind::Or(ours), ExprKind::Or(theirs)) => {
                all(&**ours, &**theirs)
            }
            (ExprKind::If(ours), ExprKind::If(theirs)) => all(&**ours, &**theirs),
            (ExprKind::Block(steps, ours), ExprKind::Block(other_steps, theirs)) => {
                same_steps(steps, other_steps) && ours.same_as(theirs)
            }
            _ => false,
        }
    }
}

/// As [`Expr::same_as`]. Blocks with handlers are never the same.
pub fn same_steps(ours: &[Step], theirs: &[Step]) -> bool {
    use StepKind::*;
    let same = |(ours, theirs): (&Step, &Step)| match (&ours.kind, &theirs.kind) {
        (Local(a, ours), Local(b, theirs)) | (Assign(a, ours), Assign(b, theirs)) => {
            a == b && ours.same_as(theirs)
        }
        (Eval(ours), Eval(theirs)) | (Return(ours), Return(theirs)) => ours.same_as(theirs),
        (Block(ours), Block(theirs)) => same_steps(ours, theirs),
        (If { condition: a, then: yes, otherwise: no }, If { condition: b, then, otherwise }) => {
            a.same_as(b) && same_steps(yes, then) && same_steps(no, otherwise)
        }
        (Loop { condition: a, body: ours }, Loop { condition: b, body: theirs }) => {
            a.same_as(b) && same_steps(ours, theirs)
        }
        (Break, Break) | (Continue, Continue) => true,
        _ => false,
    };
    ours.len() == theirs.len() && ours.iter().zip(theirs).all(same)
}

/// Puts after each step what `take_from` moves out of it. Those steps get their turn too.
pub fn splice_after(block: &mut Block, mut take_from: impl FnMut(&mut Step) -> Option<Block>) {
    let Some((index, moved)) =
        block.iter_mut().enumerate().find_map(|(index, step)| Some((index, take_from(step)?)))
    else {
        return;
    };
    let mut pending: Block = block.drain(index + 1..).rev().chain(moved.into_iter().rev()).collect();
    while let Some(mut step) = pending.pop() {
        pending.extend(take_from(&mut step).into_iter().flatten().rev());
        block.push(step);
    }
}
