//! Blocks and statements.

use super::{Evaluator, Flow, Frame, Jump};
use crate::{
    base::{source::Span, symbol::Symbol},
    ir::{
        op::{BinaryOp, Op},
        steptree::{Block, Catch, Expr, ExprKind, Step, StepKind, Try},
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
                StepKind::Fini(cleanup) => flow = self.clean_up(frame, cleanup, step.span, flow),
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
        }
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
            Some(cleanup) => self.clean_up(frame, cleanup, span, flow.map(|()| Value::NULL)).map(drop),
            None => flow,
        }
    }

    /// Runs a `cleanup` or `fini` block on the way out, unless the program is ending.
    fn clean_up(&mut self, frame: Frame, cleanup: &Block, span: Span, leaving: Flow<Value>) -> Flow<Value> {
        let carried = match (&leaving, thrown_value(&leaving)) {
            (&Ok(value) | &Err(Jump::Return(value)), _) | (_, Some(value)) => value,
            (Err(Jump::Unwind(_)), None) => return leaving,
            _ => Value::NULL,
        };
        let flow = self.holding(carried, |this| this.block(frame, cleanup));
        if thrown_value(&flow).is_some() {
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
