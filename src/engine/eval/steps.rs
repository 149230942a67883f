//! Blocks and statements.

use super::{Evaluator, Flow, Frame, Jump};
use crate::{
    base::{source::Span, symbol::Symbol},
    ir::{
        library::Builtin,
        op::{BinaryOp, Literal, Op},
        steptree::{Block, Catch, Ensure, Expr, ExprKind, Guard, Pattern, Range, Step, StepKind, Try},
    },
    runtime::{self, Unwind, Value},
};

impl Evaluator<'_> {
    pub(super) fn block(&mut self, frame: Frame, steps: &Block) -> Flow<()> {
        self.scope(frame, steps, None).map(drop)
    }

    /// Runs the steps, the value if there is one, and then the `fini` blocks that were reached.
    pub(super) fn scope(&mut self, frame: Frame, steps: &Block, value: Option<&Expr>) -> Flow<Value> {
        self.fuel = self.fuel.saturating_sub(1);
        if self.is_out_of_fuel() {
            return Err(Jump::Unwind(Unwind::error("out of fuel")));
        }
        if let Some(first) = steps.first()
            && runtime::stack::is_low()
        {
            return self.on_more_stack(frame, first.span, |this| this.scope(frame, steps, value));
        }
        let mut reached = 0;
        let mut flow = Ok(Value::NULL);
        while flow.is_ok() && reached < steps.len() {
            flow = self.step(frame, &steps[reached]).map(|()| Value::NULL);
            reached += 1;
        }
        if let (Ok(_), Some(value)) = (&flow, value) {
            flow = self.expr(frame, value);
        }
        for step in steps[..reached].iter().rev() {
            match &step.kind {
                StepKind::Local(variable, _) => self.forget(frame, *variable),
                StepKind::Guard(guard) => {
                    guard.pattern.iter().flat_map(Pattern::bindings).for_each(|it| self.forget(frame, it))
                }
                StepKind::Fini(cleanup) => flow = self.clean_up(frame, cleanup, Some(step.span), flow),
                _ => {}
            }
        }
        flow
    }

    pub(super) fn step(&mut self, frame: Frame, step: &Step) -> Flow<()> {
        match &step.kind {
            StepKind::Local(variable, value) => {
                self.expr(frame, value).map(|value| self.declare(frame, *variable, value))
            }
            StepKind::Assign(variable, value) => {
                self.expr(frame, value).map(|value| self.assign(frame, *variable, value))
            }
            StepKind::Update { target, op, value } => self.update(frame, target, *op, value, step.span),
            StepKind::Eval(value) => self.expr(frame, value).map(drop),
            StepKind::Block(steps) => self.block(frame, steps),
            StepKind::If { condition, then, otherwise } => {
                let branch = if self.holds(frame, condition)? { then } else { otherwise };
                self.block(frame, branch)
            }
            StepKind::Loop { condition, body } => self.repeat(frame, condition, body),
            StepKind::Break => Err(Jump::Break),
            StepKind::Continue => Err(Jump::Continue),
            StepKind::Return(value) => Err(Jump::Return(self.expr(frame, value)?)),
            StepKind::Try(guarded) => self.guard(frame, guarded, step.span),
            StepKind::Fini(_) => Ok(()),
            StepKind::Range(range) => self.count(frame, range),
            StepKind::Guard(guard) => self.require(frame, guard),
            StepKind::Ensure(ensure) => self.ensure(frame, ensure),
        }
    }

    fn count(&mut self, frame: Frame, range: &Range) -> Flow<()> {
        let from = self.expr(frame, &range.from)?;
        let to = self.holding(from, |this| this.expr(frame, &range.to))?;
        let mut integer = |bound: Value, span| match bound.as_int() {
            Some(integer) => Ok(integer),
            None => {
                let operands = [Literal::string(Range::NEEDS).into(), bound];
                self.operate_on(frame, Op::Builtin(Builtin::Refuse), &operands, span).map(|_| 0)
            }
        };
        for index in integer(from, range.bound_spans[0])?..integer(to, range.bound_spans[1])? {
            self.declare(frame, range.variable, Value::int(index));
            let flow = self.block(frame, &range.body);
            self.forget(frame, range.variable);
            match flow {
                Ok(()) | Err(Jump::Continue) => {}
                Err(Jump::Break) => break,
                Err(jump) => return Err(jump),
            }
        }
        Ok(())
    }

    fn require(&mut self, frame: Frame, guard: &Guard) -> Flow<()> {
        let subject = self.expr(frame, &guard.subject)?;
        if !guard.pattern.as_ref().map_or(subject.as_bool() == Some(true), |it| self.bind(frame, it, subject))
        {
            self.block(frame, &guard.otherwise)?;
            guard
                .pattern
                .iter()
                .flat_map(Pattern::bindings)
                .for_each(|it| self.declare(frame, it, Value::NULL));
        }
        Ok(())
    }

    fn ensure(&mut self, frame: Frame, ensure: &Ensure) -> Flow<()> {
        let result = match self.block(frame, &ensure.body) {
            Ok(()) => Value::NULL,
            Err(Jump::Return(result)) => result,
            Err(jump) => return Err(jump),
        };
        self.declare(frame, ensure.result, result);
        let flow = self.holding(result, |this| this.block(frame, &ensure.checks));
        self.forget(frame, ensure.result);
        flow.and(Err(Jump::Return(result)))
    }

    fn repeat(&mut self, frame: Frame, condition: &Expr, body: &Block) -> Flow<()> {
        while self.holds(frame, condition)? {
            match self.block(frame, body) {
                Ok(()) | Err(Jump::Continue) => {}
                Err(Jump::Break) => break,
                Err(jump) => return Err(jump),
            }
        }
        Ok(())
    }

    /// `target op= value`
    fn update(&mut self, frame: Frame, target: &Expr, op: BinaryOp, value: &Expr, span: Span) -> Flow<()> {
        let combine = |this: &mut Self, old: Value| {
            let operand = this.holding(old, |this| this.expr(frame, value))?;
            this.operate_on(frame, Op::Binary(op), &[old, operand], span)
        };
        let (read, parts) = match &target.kind {
            ExprKind::Var(variable) => {
                let old = self.read(frame, *variable);
                return combine(self, old).map(|new| self.assign(frame, *variable, new));
            }
            ExprKind::Op(read, parts) => (*read, parts),
            _ => unreachable!("the resolver allows no other target"),
        };
        let write = match read {
            Op::GetField(name) => Op::SetField(name),
            _ => Op::call_method(Symbol::new("set")),
        };
        let base = self.push_all(frame, parts)?;
        self.stack.extend_from_within(base..);
        let new =
            self.operate(frame, read, base + parts.len(), target.span).and_then(|old| combine(self, old));
        let new = new.inspect_err(|_| self.stack.truncate(base))?;
        self.stack.push(new);
        self.operate(frame, write, base, target.span).map(drop)
    }

    fn guard(&mut self, frame: Frame, guarded: &Try, span: Span) -> Flow<()> {
        let mut flow = self.block(frame, &guarded.body);
        if let Some(thrown) = thrown_value(&flow) {
            let fits = |catch: &&Catch| {
                catch.type_name.is_none_or(|name| self.runtime.has_type(thrown, name.as_str()))
            };
            if let Some(catch) = guarded.catches.iter().find(fits) {
                catch.binding.inspect(|&binding| self.declare(frame, binding, thrown));
                flow = self.block(frame, &catch.body);
                catch.binding.inspect(|&binding| self.forget(frame, binding));
            }
        }
        match &guarded.cleanup {
            Some(cleanup) => {
                let sealed_at = (!guarded.cleanup_may_throw).then_some(span);
                self.clean_up(frame, cleanup, sealed_at, flow.map(|()| Value::NULL)).map(drop)
            }
            None => flow,
        }
    }

    /// Runs a `cleanup` or `fini` block on the way out, unless the program is ending. A throw that escapes from it is
    /// an error at `sealed_at`, if there is one.
    fn clean_up(
        &mut self,
        frame: Frame,
        cleanup: &Block,
        sealed_at: Option<Span>,
        leaving: Flow<Value>,
    ) -> Flow<Value> {
        let carried = match (&leaving, thrown_value(&leaving)) {
            (&Ok(value) | &Err(Jump::Return(value)), _) | (_, Some(value)) => value,
            (Err(Jump::Unwind(_)), None) => return leaving,
            _ => Value::NULL,
        };
        let flow = self.holding(carried, |this| this.block(frame, cleanup));
        if let Some(span) = sealed_at.filter(|_| thrown_value(&flow).is_some()) {
            return Err(frame.fail(Unwind::error("a throw escaped from a cleanup block"), span));
        }
        flow.and(leaving)
    }
}

fn thrown_value<T>(flow: &Flow<T>) -> Option<Value> {
    match flow {
        Err(Jump::Unwind(unwind)) if let Unwind::Throw { value, .. } = **unwind => Some(value),
        _ => None,
    }
}
