//! Lowers StepTree to JoinIR. The same code handles every loop and branch, and knows no loop pattern.

mod builder;
mod handlers;
mod spill;

pub use spill::spill_if_needed;

use self::{
    builder::{Builder, LabelId, Target},
    handlers::{Exit, Scope},
};
use crate::{
    base::source::Span,
    ir::{
        facts::Facts,
        joinir::{Boundary, Function, JoinId, JoinKind, Loop},
        op::{Literal, Op, Operand, Operands, UnaryOp},
        steptree::{self, Block, Expr, ExprKind, Node, Step, StepKind, layout::Layouts},
    },
};

/// `function` has been through the required StepTree passes.
pub fn lower(function: &steptree::Function, span: Span, facts: Facts) -> Function {
    let (builder, layouts) = (Builder::new(function, span), Layouts::of(function));
    let mut lowering =
        Lowering { builder, layouts, scopes: Vec::new(), handler_count: 0, carried: Vec::new(), facts };
    lowering.block(&function.body);
    lowering.leave(Exit::Return, [Operand::NULL; 2], span);
    lowering.builder.function
}

struct Lowering<'a> {
    builder: Builder<'a>,
    layouts: Layouts,
    /// The enclosing loops and handlers, innermost last.
    scopes: Vec<Scope>,
    /// How many of `scopes` stop a throw.
    handler_count: usize,
    /// What is being returned or thrown past each cleanup block that encloses the current step.
    carried: Vec<Operand>,
    facts: Facts,
}

impl Lowering<'_> {
    fn block(&mut self, block: &Block) {
        for step in block {
            if !self.builder.is_reachable() {
                return;
            }
            self.step(step);
        }
    }

    fn step(&mut self, step: &Step) {
        match &step.kind {
            StepKind::Local(variable, value) | StepKind::Assign(variable, value) => {
                let value = self.value(value);
                self.builder.assign(*variable, value);
            }
            StepKind::Eval(value) => _ = self.value(value),
            StepKind::Block(block) => self.block(block),
            StepKind::If { condition, then, otherwise } => self.branch(step, condition, then, otherwise),
            StepKind::Loop { condition, body } => self.repeat(step, condition, body),
            StepKind::Break => self.leave(Exit::Break, [Operand::NULL; 2], step.span),
            StepKind::Continue => self.leave(Exit::Continue, [Operand::NULL; 2], step.span),
            StepKind::Return(value) => {
                let value = self.value(value);
                self.leave(Exit::Return, [value, Operand::NULL], step.span);
            }
            StepKind::Try(guarded) => self.guard(step, guarded),
            StepKind::Update { .. }
            | StepKind::Fini(_)
            | StepKind::Range(_)
            | StepKind::Guard(_)
            | StepKind::Ensure(_) => unreachable!("a required pass expands this step"),
        }
    }

    fn branch(&mut self, step: &Step, condition: &Expr, then: &Block, otherwise: &Block) {
        let join = self.builder.label(JoinKind::JoinK, step.span, self.layouts.after(Node::Step(step)));
        let yes = self.arm_after(condition);
        let no = (!otherwise.is_empty()).then(|| self.arm_after(condition));
        self.test(condition, yes.into(), no.unwrap_or(join).into());
        for (arm, block) in [(Some(yes), then), (no, otherwise)] {
            if arm.is_some_and(|arm| self.builder.bind(arm).is_some()) {
                self.block(block);
                self.builder.jump(join, &[]);
            }
        }
        self.builder.bind(join);
    }

    fn repeat(&mut self, step: &Step, condition: &Expr, body: &Block) {
        let header = self.builder.label(JoinKind::LoopStep, step.span, self.layouts.within(step));
        let (index, first) = (self.builder.function.loops.len(), self.builder.next_join());
        self.builder.jump(header, &[]);
        self.builder.bind(header);
        let unfinished = Loop { step: first, end: first, exit: None, boundary: Boundary::default() };
        self.builder.function.loops.push(unfinished);

        let exit = self.builder.label(JoinKind::KExit, step.span, self.layouts.after(Node::Step(step)));
        let turn = self.arm_after(condition);
        self.test(condition, turn.into(), exit.into());
        self.builder.bind(turn);
        self.scopes.push(Scope::Loop { header, exit });
        self.block(body);
        self.scopes.pop();
        self.builder.jump(header, &[]);

        let end: JoinId = self.builder.next_join();
        let exit = self.builder.bind(exit).map(|_| end);
        let finished = &mut self.builder.function.loops[index];
        (finished.end, finished.exit) = (end, exit);
    }

    /// A place to go once `condition` is decided.
    fn arm_after(&mut self, condition: &Expr) -> LabelId {
        self.builder.label(JoinKind::Arm, condition.span, self.layouts.after(Node::Expr(condition)))
    }

    /// Goes to one of two targets. `&&`, `||` and `!` become edges, not values.
    fn test(&mut self, condition: &Expr, yes: Target, no: Target) {
        match &condition.kind {
            ExprKind::Literal(Literal::Bool(holds)) => {
                let target = if *holds { yes } else { no };
                self.builder.jump(target.label, target.result.as_slice());
            }
            ExprKind::Op(Op::Unary(UnaryOp::Not), operands) => self.test(&operands[0], no, yes),
            ExprKind::And(sides) | ExprKind::Or(sides) => {
                if self.test_left(condition, &sides[0], yes, no) {
                    self.test(&sides[1], yes, no);
                }
            }
            ExprKind::Block(steps, value) => {
                self.block(steps);
                self.test(value, yes, no);
            }
            _ => {
                let value = self.value(condition);
                self.builder.branch(value, yes, no);
            }
        }
    }

    /// Tests the left side of `&&` or `||`, and continues on the path that needs the right side. Returns
    /// whether there is such a path.
    fn test_left(&mut self, whole: &Expr, left: &Expr, yes: Target, no: Target) -> bool {
        let undecided = self.arm_after(left);
        match whole.kind {
            ExprKind::And(_) => self.test(left, undecided.into(), no),
            _ => self.test(left, yes, undecided.into()),
        }
        self.builder.bind(undecided).is_some()
    }

    fn value(&mut self, expr: &Expr) -> Operand {
        match &expr.kind {
            ExprKind::Literal(literal) => Operand::Const(*literal),
            ExprKind::Var(variable) => self.builder.read(*variable),
            ExprKind::Op(op, operands) => {
                let mut args = Operands::with_capacity(operands.len());
                operands.iter().for_each(|operand| args.push(self.value(operand)));
                let result = self.apply(*op, args, expr.span);
                self.keep_carried_across(*op, expr.span);
                result
            }
            ExprKind::Block(steps, value) => {
                self.block(steps);
                self.value(value)
            }
            ExprKind::And(sides) | ExprKind::Or(sides) => self.joined(expr, |lowering, label| {
                let giving = |result| Target { label, result: Some(Operand::bool(result)) };
                if lowering.test_left(expr, &sides[0], giving(true), giving(false)) {
                    lowering.give(&sides[1], label);
                }
            }),
            ExprKind::If(parts) => self.joined(expr, |lowering, join| {
                let arms = [lowering.arm_after(&parts[0]), lowering.arm_after(&parts[0])];
                lowering.test(&parts[0], arms[0].into(), arms[1].into());
                for (arm, value) in arms.into_iter().zip(&parts[1..]) {
                    if lowering.builder.bind(arm).is_some() {
                        lowering.give(value, join);
                    }
                }
            }),
            ExprKind::Coalesce(_) | ExprKind::Match(_) | ExprKind::Lambda(..) => {
                unreachable!("a required pass expands this expression")
            }
        }
    }

    /// Lowers an expression that branches. `ways` lowers its paths, each of which passes its result to the
    /// given `join_k`.
    fn joined(&mut self, expr: &Expr, ways: impl FnOnce(&mut Self, LabelId)) -> Operand {
        let join = self.builder.label(JoinKind::JoinK, expr.span, self.layouts.after(Node::Expr(expr)));
        ways(self, join);
        self.builder.bind(join).map_or(Operand::NULL, |results| results[0])
    }

    fn give(&mut self, expr: &Expr, join: LabelId) {
        let value = self.value(expr);
        self.builder.jump(join, &[value]);
    }
}
