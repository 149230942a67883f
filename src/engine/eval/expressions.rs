//! Expressions.

use super::{Evaluator, Flow, Frame};
use crate::{
    base::source::Span,
    ir::{
        declarations::FunctionId,
        library::Builtin,
        op::Op,
        steptree::{Arm, Expr, ExprKind, Match, Pattern, VarId},
    },
    runtime::{self, Value, arithmetic::equals},
};

impl Evaluator<'_> {
    pub(super) fn expr(&mut self, frame: Frame, expr: &Expr) -> Flow<Value> {
        if runtime::stack::is_low() {
            return self.on_more_stack(frame, expr.span, |this| this.expr(frame, expr));
        }
        match &expr.kind {
            ExprKind::Literal(literal) => Ok(Value::from(*literal)),
            ExprKind::Var(variable) => Ok(self.read(frame, *variable)),
            ExprKind::Op(op, operands) => {
                let base = self.push_all(frame, operands)?;
                self.operate(frame, *op, base, expr.span)
            }
            ExprKind::And(sides) => self.short_circuit(frame, sides, |left| left.as_bool() == Some(false)),
            ExprKind::Or(sides) => self.short_circuit(frame, sides, |left| left.as_bool() == Some(true)),
            ExprKind::Coalesce(sides) => self.short_circuit(frame, sides, |left| !left.is_null()),
            ExprKind::If(parts) => {
                let branch = if self.holds(frame, &parts[0])? { &parts[1] } else { &parts[2] };
                self.expr(frame, branch)
            }
            ExprKind::Block(steps, value) => self.scope(frame, steps, Some(value)),
            ExprKind::Match(selection) => self.select(frame, selection, expr.span),
            ExprKind::Lambda(function, captured) => self.lambda(frame, *function, captured, expr.span),
        }
    }

    pub(super) fn holds(&mut self, frame: Frame, condition: &Expr) -> Flow<bool> {
        Ok(self.expr(frame, condition)?.as_bool() == Some(true))
    }

    /// Evaluates them onto the stack, and gives where they start.
    pub(super) fn push_all(&mut self, frame: Frame, operands: &[Expr]) -> Flow<usize> {
        let base = self.stack.len();
        for operand in operands {
            let value = self.expr(frame, operand).inspect_err(|_| self.stack.truncate(base))?;
            self.stack.push(value);
        }
        Ok(base)
    }

    fn short_circuit(&mut self, frame: Frame, sides: &[Expr; 2], decides: fn(Value) -> bool) -> Flow<Value> {
        let left = self.expr(frame, &sides[0])?;
        if decides(left) { Ok(left) } else { self.expr(frame, &sides[1]) }
    }

    fn lambda(&mut self, frame: Frame, function: FunctionId, captured: &[VarId], span: Span) -> Flow<Value> {
        let cells: Vec<Value> =
            captured.iter().map(|&variable| self.stack[frame.place_of(variable)]).collect();
        self.operate_on(frame, Op::Closure(function), &cells, span)
    }

    fn select(&mut self, frame: Frame, selection: &Match, span: Span) -> Flow<Value> {
        let subject = self.expr(frame, &selection.subject)?;
        for arm in &selection.arms {
            let flow = self.try_arm(frame, arm, subject);
            arm.pattern.bindings().for_each(|binding| self.forget(frame, binding));
            if let Some(value) = flow? {
                return Ok(value);
            }
        }
        self.operate_on(frame, Op::Builtin(Builtin::NoMatch), &[subject], span)
    }

    /// Declares the pattern's variables if the subject fits it, and says whether it does.
    pub(super) fn bind(&mut self, frame: Frame, pattern: &Pattern, subject: Value) -> bool {
        let types = match pattern {
            Pattern::Any => return true,
            Pattern::Literals(literals) => {
                return literals.iter().any(|&literal| equals(subject, literal.into()));
            }
            Pattern::Type(name, _) => std::slice::from_ref(name),
            Pattern::Variants(variants) => {
                if let Some(value) = subject.as_instance().filter(|it| variants.boxes.contains(&it.box_id()))
                {
                    let declared = &self.program.declarations.boxes[value.box_id()];
                    for &(binding, field) in &variants.bindings {
                        let payload = declared.slot(field).and_then(|slot| value.parts().nth(slot as usize));
                        self.declare(frame, binding, payload.expect("the variant fits the pattern"));
                    }
                    return true;
                }
                &variants.types
            }
        };
        let fits = types.iter().any(|name| self.runtime.has_type(subject, name.as_str()));
        pattern.bindings().filter(|_| fits).for_each(|binding| self.declare(frame, binding, subject));
        fits
    }

    /// `None` if the arm does not fit.
    fn try_arm(&mut self, frame: Frame, arm: &Arm, subject: Value) -> Flow<Option<Value>> {
        let mut fits = self.bind(frame, &arm.pattern, subject);
        if let (true, Some(guard)) = (fits, &arm.guard) {
            fits = self.holding(subject, |this| this.holds(frame, guard))?;
        }
        if fits { self.expr(frame, &arm.value).map(Some) } else { Ok(None) }
    }
}
