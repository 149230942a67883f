//! What each statement assigns, and what each expression gives.

use super::{annotations, solver::Solver};
use crate::{
    base::{source::Span, symbol::Symbol},
    ir::{
        op::Op,
        steptree::{Expr, ExprKind, Node, Pattern, Step, StepKind, VarId},
        types::Type,
    },
    tools::lsp::analysis::guess::Guess,
};

impl Solver<'_> {
    pub fn node(&mut self, node: Node) {
        match node {
            Node::Step(step) => self.step(step),
            Node::Expr(expr) => _ = self.expr(expr),
            Node::Block(block) => block.iter().for_each(|step| self.step(step)),
        }
    }

    fn step(&mut self, step: &Step) {
        let (slot, value) = match &step.kind {
            StepKind::Local(variable, value) | StepKind::Assign(variable, value) => {
                (self.variable(*variable), self.expr(value))
            }
            StepKind::Return(value) => (self.result_of(self.current), self.expr(value)),
            StepKind::Update { target, op, value } => {
                let sides = [self.expr(target), self.expr(value)];
                let updated = self.operation(Op::Binary(*op), &sides);
                match &target.kind {
                    ExprKind::Var(variable) => (self.variable(*variable), updated),
                    ExprKind::Op(Op::GetField(name), _) => {
                        let receiver = self.note_update(target.span);
                        return self.set_field(receiver, Some(*name), updated);
                    }
                    _ => return,
                }
            }
            kind => {
                match kind {
                    StepKind::Try(guarded) => {
                        for catch in &guarded.catches {
                            catch.binding.into_iter().for_each(|it| self.bind(it, catch.type_name));
                        }
                    }
                    StepKind::Range(range) => {
                        self.write(self.variable(range.variable), Guess::exactly(Type::INT))
                    }
                    StepKind::Guard(guard) => {
                        guard.pattern.iter().for_each(|pattern| self.bind_pattern(pattern))
                    }
                    StepKind::Ensure(ensure) => {
                        let result = self.read(self.result_of(self.current));
                        self.write(self.variable(ensure.result), result);
                    }
                    _ => {}
                }
                return Node::Step(step).for_each_child(|child| self.node(child));
            }
        };
        self.write(slot, value);
    }

    /// A variable that a `catch` or a pattern declares, perhaps for values of one type.
    fn bind(&mut self, variable: VarId, type_name: Option<Symbol>) {
        let name = type_name.map_or("", Symbol::as_str);
        let instances = self.annotations.instance(name);
        self.write(self.variable(variable), annotations::built_in(name).unwrap_or_default().or(instances));
    }

    fn bind_pattern(&mut self, pattern: &Pattern) {
        match pattern {
            Pattern::Type(name, variable) => self.bind(*variable, Some(*name)),
            Pattern::Variants(variants) => {
                for &(variable, field) in &variants.bindings {
                    variants.types.iter().for_each(|&name| self.bind(variable, Some(name)));
                    for &variant in &variants.boxes {
                        let payload = self.read_field(Some(variant), Some(field));
                        self.write(self.variable(variable), payload);
                    }
                }
            }
            Pattern::Any | Pattern::Literals(_) => {}
        }
    }

    pub fn expr(&mut self, expr: &Expr) -> Guess {
        match &expr.kind {
            ExprKind::Literal(literal) => Guess::exactly(Type::of_literal(*literal)),
            ExprKind::Var(variable) => {
                let guess = self.read(self.variable(*variable));
                let declared = self.program.functions[self.current].variables[*variable];
                if declared.span == Span::NONE && declared.name.as_str().starts_with(char::is_alphabetic) {
                    self.note_undeclared(expr.span, guess);
                }
                guess
            }
            ExprKind::Op(op, operands) => self.apply(*op, operands, expr.span),
            ExprKind::And(sides) | ExprKind::Or(sides) => {
                sides.iter().for_each(|side| _ = self.expr(side));
                Guess::exactly(Type::BOOL)
            }
            ExprKind::Coalesce(sides) => self.expr(&sides[0]).without_null().or(self.expr(&sides[1])),
            ExprKind::If(parts) => {
                let [_, then, otherwise] = parts.each_ref().map(|part| self.expr(part));
                then.or(otherwise)
            }
            ExprKind::Block(steps, value) => {
                self.node(Node::Block(steps));
                self.expr(value)
            }
            ExprKind::Match(selection) => {
                self.expr(&selection.subject);
                selection.arms.iter().fold(Guess::NEVER, |all, arm| {
                    self.bind_pattern(&arm.pattern);
                    arm.guard.iter().for_each(|guard| _ = self.expr(guard));
                    all.or(self.expr(&arm.value))
                })
            }
            ExprKind::Lambda(lambda, captured) => {
                for (&outer, &inner) in captured.iter().zip(&self.program.functions[*lambda].captures) {
                    let (outer, inner) = (self.variable(outer), self.variable_of(*lambda, inner));
                    let shared = self.read(outer).or(self.read(inner));
                    [outer, inner].into_iter().for_each(|slot| self.write(slot, shared));
                }
                Guess::exactly(Type::closure(*lambda))
            }
        }
    }
}
