//! `f(x)` becomes `{ local t = f(x); keep_alive(every variable in scope); t }`.
//!
//! `weak_to_strong` can observe whether an object is still reachable. The language says that a variable in
//! scope keeps its value alive, used again or not. So does an operand while later ones are computed. Calls
//! that cannot lead to `weak_to_strong` are left unchanged.

use index_vec::IndexVec;

use crate::{
    ir::{
        library::Builtin,
        op::{Literal, Op},
        steptree::{
            Block, Expr, ExprKind, Function, NodeMut, Step, StepKind, VarId, Variable, add_temporary,
        },
    },
    middle::context::Context,
};

pub fn run(function: &mut Function, cx: &mut Context) {
    if cx.facts.observes_collection {
        let scope = [function.parameters.as_slice(), &function.captures].concat();
        let observes = &|op, operand_count| cx.observers.include(op, operand_count, &cx.declarations);
        Keeper { variables: &mut function.variables, scope, observes }
            .visit(NodeMut::Block(&mut function.body));
    }
}

/// A temporary that starts as null will receive a block's value. It must keep that value alive while the
/// block's cleanups run.
fn awaits_result(first_value: &Expr) -> bool {
    matches!(first_value.kind, ExprKind::Literal(Literal::Null))
}

struct Keeper<'a> {
    variables: &'a mut IndexVec<VarId, Variable>,
    scope: Vec<VarId>,
    observes: &'a dyn Fn(Op, usize) -> bool,
}

impl Keeper<'_> {
    fn visit(&mut self, mut node: NodeMut) {
        match &mut node {
            NodeMut::Block(block) => return self.scoped(None, block, None),
            NodeMut::Expr(Expr { kind: ExprKind::Block(steps, value), .. }) => {
                return self.scoped(None, steps, Some(value));
            }
            NodeMut::Step(Step { kind: StepKind::Try(guarded), .. }) => {
                self.scoped(None, &mut guarded.body, None);
                guarded
                    .catches
                    .iter_mut()
                    .for_each(|catch| self.scoped(catch.binding, &mut catch.body, None));
                return guarded.cleanup.iter_mut().for_each(|cleanup| self.scoped(None, cleanup, None));
            }
            // Nothing runs after a `panic`, so its message, which may call `toString`, is converted first.
            NodeMut::Expr(Expr { kind: ExprKind::Op(Op::Builtin(Builtin::Panic), operands), span }) => {
                operands[0] = Expr::op(Op::Builtin(Builtin::Text), [operands[0].take()], *span);
                return self.visit(NodeMut::Expr(&mut operands[0]));
            }
            NodeMut::Expr(expr) if matches!(&expr.kind, ExprKind::Op(_, operands) if operands.len() > 1) => {
                return self.keep_operands(expr);
            }
            _ => node.for_each_child(|child| self.visit(child)),
        }
        match node {
            NodeMut::Step(&mut Step { kind: StepKind::Local(variable, ref first), .. })
                if !self.variables[variable].name.as_str().is_empty() || awaits_result(first) =>
            {
                self.scope.push(variable);
            }
            NodeMut::Expr(expr) if matches!(&expr.kind, ExprKind::Op(op, all) if (self.observes)(*op, all.len())) =>
            {
                self.keep_across(expr);
            }
            _ => {}
        }
    }

    fn scoped(&mut self, binding: Option<VarId>, steps: &mut Block, value: Option<&mut Expr>) {
        let outer = self.scope.len();
        self.scope.extend(binding);
        steps.iter_mut().map(NodeMut::Step).chain(value.map(NodeMut::Expr)).for_each(|node| self.visit(node));
        self.scope.truncate(outer);
    }

    /// An operand is held while the later ones are computed, even if the operation is optimised away.
    fn keep_operands(&mut self, expr: &mut Expr) {
        let ExprKind::Op(op, operands) = &mut expr.kind else { return };
        let (observes, outer, span) = ((self.observes)(*op, operands.len()), self.scope.len(), expr.span);
        let is_leaf = |it: &Expr| matches!(it.kind, ExprKind::Literal(_) | ExprKind::Var(_));
        let last_computed = operands.iter().rposition(|it| !is_leaf(it)).unwrap_or(0);
        let mut steps = Vec::new();
        for (index, operand) in operands.iter_mut().enumerate() {
            self.visit(NodeMut::Expr(operand));
            if index < last_computed && !matches!(operand.kind, ExprKind::Literal(_)) {
                let held = add_temporary(self.variables);
                steps.push(StepKind::Local(held, std::mem::replace(operand, Expr::var(held, span))).at(span));
                self.scope.push(held);
            }
        }
        self.scope.truncate(outer);
        if observes {
            self.keep_across(expr);
        }
        if !steps.is_empty() {
            *expr = Expr::block(steps, expr.take(), span);
        }
    }

    fn keep_across(&mut self, call: &mut Expr) {
        if self.scope.is_empty() {
            return;
        }
        let (result, span) = (add_temporary(self.variables), call.span);
        let kept: Vec<Expr> = self.scope.iter().map(|&variable| Expr::var(variable, span)).collect();
        let steps =
            [StepKind::Local(result, call.take()), StepKind::Eval(Expr::op(Op::KeepAlive, kept, span))];
        *call = Expr::block(steps.map(|step| step.at(span)).into(), Expr::var(result, span), span);
    }
}
