//! `f(x)` becomes `{ local t = f(x); keep_alive(every variable in scope); t }`.
//!
//! For `weak_to_strong`, a variable holds its value whether or not it is used again. Nothing else can
//! tell, so other programs stay as they are.

use crate::{
    op::Op,
    pipeline::Context,
    steptree::{Block, Expr, ExprKind, Function, NodeMut, Step, StepKind, VarId, Variable, add_temporary},
};

pub fn run(function: &mut Function, cx: &mut Context) {
    if cx.facts.observes_collection {
        let scope = [function.parameters.as_slice(), &function.captures].concat();
        Keeper { variables: &mut function.variables, scope }.visit(NodeMut::Block(&mut function.body));
    }
}

struct Keeper<'a> {
    variables: &'a mut Vec<Variable>,
    scope: Vec<VarId>,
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
            _ => node.for_each_child(|child| self.visit(child)),
        }
        match node {
            NodeMut::Step(&mut Step { kind: StepKind::Local(variable, _), .. })
                if !self.variables[variable].name.as_str().is_empty() =>
            {
                self.scope.push(variable);
            }
            NodeMut::Expr(expr) if matches!(expr.kind, ExprKind::Op(op, _) if op.may_run_user_code()) => {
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

    fn keep_across(&mut self, call: &mut Expr) {
        if self.scope.is_empty() {
            return;
        }
        let (result, pos) = (add_temporary(self.variables), call.pos);
        let kept: Vec<Expr> = self.scope.iter().map(|&variable| Expr::var(variable, pos)).collect();
        let steps =
            [StepKind::Local(result, call.take()), StepKind::Eval(Expr::op(Op::KeepAlive, kept, pos))];
        *call = Expr::block(steps.map(|step| step.at(pos)).into(), Expr::var(result, pos), pos);
    }
}
