//! Checks scopes, jumps, conditions and operand counts, and the forms that passes have given.

use index_vec::{IndexVec, index_vec};

use super::{Block, Expr, ExprKind, Function, Node, Pattern, Step, StepKind, VarId};
use crate::ir::{
    declarations::Declarations,
    form::{Form, Forms},
    library::Builtin,
    op::{Op, UnaryOp},
};

pub fn verify(function: &Function, declarations: &Declarations, forms: Forms) -> Result<(), String> {
    let is_visible = index_vec![false; function.variables.len()];
    let jumps = Jumps { is_in_loop: false, is_in_cleanup: false };
    let mut verifier = Verifier { function, declarations, forms, is_visible, scope: Vec::new(), jumps };
    if function.parameters.len() != declarations.functions[function.id].parameter_count as usize {
        return Err("the parameters do not fit the signature".into());
    }
    let shares =
        !function.captures.is_empty() || function.variables.iter().any(|variable| variable.is_captured);
    verifier.forbid(shares, Form::Cells, "a captured variable")?;
    function
        .parameters
        .iter()
        .chain(&function.captures)
        .try_for_each(|&variable| verifier.declare(variable))?;
    verifier.block(&function.body)
}

type Checked = Result<(), String>;

#[derive(Clone, Copy)]
struct Jumps {
    is_in_loop: bool,
    is_in_cleanup: bool,
}

struct Verifier<'a> {
    function: &'a Function,
    declarations: &'a Declarations,
    forms: Forms,
    is_visible: IndexVec<VarId, bool>,
    /// The visible variables, in the order of declaration.
    scope: Vec<VarId>,
    jumps: Jumps,
}

impl Verifier<'_> {
    fn block(&mut self, block: &Block) -> Checked {
        self.scoped(|verifier| block.iter().try_for_each(|step| verifier.step(step)))
    }

    fn step(&mut self, step: &Step) -> Checked {
        match &step.kind {
            StepKind::Local(variable, value) => {
                return self.expr(value).and_then(|()| self.declare(*variable));
            }
            StepKind::Assign(variable, _) => self.mention(*variable)?,
            StepKind::Update { .. } => self.forbid(true, Form::PlainAssign, "a compound assignment")?,
            StepKind::If { condition, .. } => require_condition(condition)?,
            StepKind::Loop { condition, body } => {
                require_condition(condition)?;
                self.expr(condition)?;
                return self.with_jumps(Jumps { is_in_loop: true, ..self.jumps }, body);
            }
            StepKind::Break | StepKind::Continue if !self.jumps.is_in_loop => {
                return Err("a `break` or `continue` has no loop to act on".into());
            }
            StepKind::Return(_) if self.jumps.is_in_cleanup => {
                return Err("a `return` leaves a cleanup".into());
            }
            StepKind::Try(guarded) => {
                self.block(&guarded.body)?;
                for catch in &guarded.catches {
                    self.scoped(|verifier| {
                        catch.binding.map_or(Ok(()), |binding| verifier.declare(binding))?;
                        verifier.block(&catch.body)
                    })?;
                }
                return guarded.cleanup.iter().try_for_each(|cleanup| self.cleanup(cleanup));
            }
            StepKind::Fini(cleanup) => {
                self.forbid(true, Form::NoFini, "a `fini`")?;
                return self.cleanup(cleanup);
            }
            StepKind::Range(range) => {
                self.forbid(true, Form::NoRange, "a range loop")?;
                [&range.from, &range.to].into_iter().try_for_each(|bound| self.expr(bound))?;
                return self.scoped(|verifier| {
                    verifier.declare(range.variable)?;
                    verifier.with_jumps(Jumps { is_in_loop: true, ..verifier.jumps }, &range.body)
                });
            }
            StepKind::Guard(guard) => {
                self.forbid(true, Form::NoGuard, "a `guard`")?;
                self.children(Node::Step(step))?;
                return match &guard.pattern {
                    Some(pattern) => self.bind(pattern),
                    None => require_condition(&guard.subject),
                };
            }
            StepKind::Ensure(ensure) => {
                self.forbid(true, Form::NoEnsure, "a postcondition")?;
                self.block(&ensure.body)?;
                return self.scoped(|verifier| {
                    verifier.declare(ensure.result)?;
                    verifier.cleanup(&ensure.checks)
                });
            }
            _ => {}
        }
        self.children(Node::Step(step))
    }

    fn expr(&mut self, expr: &Expr) -> Checked {
        match &expr.kind {
            ExprKind::Literal(_) => {}
            ExprKind::Var(variable) => self.mention(*variable)?,
            ExprKind::Op(op, operands) => {
                op.check_operands(operands.len(), self.declarations)?;
                self.forbid(matches!(op, Op::New(_)), Form::NoNew, "a `new`")?;
                self.forbid(*op == Op::Builtin(Builtin::Check), Form::NoCheck, "a `check`")?;
                self.forbid(
                    *op == Op::Builtin(Builtin::TableElement),
                    Form::NoTableRead,
                    "a read of a table",
                )?;
                if *op == Op::Unary(UnaryOp::Not) {
                    require_condition(&operands[0])?;
                }
            }
            ExprKind::And(sides) | ExprKind::Or(sides) => sides.iter().try_for_each(require_condition)?,
            ExprKind::Coalesce(_) => self.forbid(true, Form::NoCoalesce, "a `??`")?,
            ExprKind::If(parts) => require_condition(&parts[0])?,
            ExprKind::Block(steps, value) => {
                return self.scoped(|verifier| {
                    steps.iter().try_for_each(|step| verifier.step(step))?;
                    verifier.expr(value)
                });
            }
            ExprKind::Match(selection) => {
                self.forbid(true, Form::NoMatch, "a `match`")?;
                self.expr(&selection.subject)?;
                return selection.arms.iter().try_for_each(|arm| {
                    self.scoped(|verifier| {
                        verifier.bind(&arm.pattern)?;
                        arm.guard.iter().try_for_each(require_condition)?;
                        arm.guard.iter().chain([&arm.value]).try_for_each(|part| verifier.expr(part))
                    })
                });
            }
            ExprKind::Lambda(_, shared) => {
                self.forbid(true, Form::Cells, "a lambda")?;
                shared.iter().try_for_each(|&variable| self.mention(variable))?;
            }
        }
        self.children(Node::Expr(expr))
    }

    fn bind(&mut self, pattern: &Pattern) -> Checked {
        pattern.bindings().try_for_each(|binding| self.declare(binding))
    }

    fn children(&mut self, node: Node) -> Checked {
        let mut checked = Ok(());
        node.for_each_child(|child| {
            if checked.is_ok() {
                checked = match child {
                    Node::Block(block) => self.block(block),
                    Node::Step(step) => self.step(step),
                    Node::Expr(expr) => self.expr(expr),
                };
            }
        });
        checked
    }

    fn cleanup(&mut self, block: &Block) -> Checked {
        self.with_jumps(Jumps { is_in_loop: false, is_in_cleanup: true }, block)
    }

    fn with_jumps(&mut self, jumps: Jumps, block: &Block) -> Checked {
        let outer = std::mem::replace(&mut self.jumps, jumps);
        self.block(block)?;
        self.jumps = outer;
        Ok(())
    }

    fn scoped(&mut self, check: impl FnOnce(&mut Self) -> Checked) -> Checked {
        let outer = self.scope.len();
        check(self)?;
        self.scope.drain(outer..).for_each(|variable| self.is_visible[variable] = false);
        Ok(())
    }

    fn declare(&mut self, variable: VarId) -> Checked {
        match self.is_visible.get_mut(variable) {
            Some(is_visible @ false) => *is_visible = true,
            _ => return Err(format!("{} is declared where it cannot be", self.describe(variable))),
        }
        self.scope.push(variable);
        Ok(())
    }

    fn mention(&self, variable: VarId) -> Checked {
        match self.is_visible.get(variable) {
            Some(true) => Ok(()),
            _ => Err(format!("{} is used outside its scope", self.describe(variable))),
        }
    }

    fn describe(&self, variable: VarId) -> String {
        match self.function.variables.get(variable) {
            Some(known) => format!("variable {} (`{}`)", variable.0, known.name),
            None => format!("unknown variable {}", variable.0),
        }
    }

    fn forbid(&self, is_present: bool, form: Form, what: &str) -> Checked {
        if is_present && self.forms.has(form) {
            Err(format!("{what} breaks the form {form:?}"))
        } else {
            Ok(())
        }
    }
}

fn require_condition(expr: &Expr) -> Checked {
    if expr.is_condition() { Ok(()) } else { Err("a condition is not known to be a Bool".into()) }
}
