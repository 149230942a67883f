//! A function or method that ends in a value, as a lambda may, and so gives null.
//!
//! A last call may be there for its effect. It counts only if it gives a value and some caller wants one.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    base::{diagnostic::Diagnostic, limits::MAX_ERRORS, source::Span, symbol::Symbol},
    ir::{
        declarations::{FunctionId, FunctionKind},
        library::{Effect, Method, Row},
        op::{Literal, Op},
        steptree::{Expr, ExprKind, Function, Node, Program, Step, StepKind, VarId},
    },
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Callee {
    Function(FunctionId),
    /// With the number of operands, which counts the receiver.
    Method(Symbol, usize),
}

pub fn find(program: &Program) -> Vec<Diagnostic> {
    let (gives_value, used) = (givers(program), used_results(program));
    let warnings = program.functions.iter().filter_map(|function| {
        let itself = as_callee(function, program)?;
        let span = Ending { function, gives_value: &gives_value, is_wanted: used.contains(&itself) }
            .of_steps(&function.body)?;
        let name = program.declarations.functions[function.id].name;
        let message = format!("`{name}` ends in a value that it does not return, so it gives null");
        Some(Diagnostic::warning(span, message).with_help("write `return` before the value"))
    });
    warnings.take(MAX_ERRORS).collect()
}

/// `None` for what the program cannot call by name, such as `<top>`.
fn as_callee(function: &Function, program: &Program) -> Option<Callee> {
    let signature = &program.declarations.functions[function.id];
    let name = signature.name.as_str().rsplit('.').next()?;
    match signature.kind {
        _ if name.starts_with('<') => None,
        FunctionKind::Function => Some(Callee::Function(function.id)),
        FunctionKind::Method(_) => Some(Callee::Method(Symbol::new(name), function.parameters.len())),
        FunctionKind::Lambda => None,
    }
}

fn callee_of(expr: &Expr) -> Option<Callee> {
    match &expr.kind {
        ExprKind::Op(Op::Call(function), _) => Some(Callee::Function(*function)),
        ExprKind::Op(Op::CallMethod(name, _), operands) => Some(Callee::Method(*name, operands.len())),
        _ => None,
    }
}

/// For each callee that the program declares, whether all its declarations can return a value.
fn givers(program: &Program) -> FxHashMap<Callee, bool> {
    let mut givers = FxHashMap::default();
    for function in &program.functions {
        let Some(callee) = as_callee(function, program) else { continue };
        *givers.entry(callee).or_insert(true) &= function.root().any(&mut |node| {
            matches!(node, Node::Step(Step { kind: StepKind::Return(value), .. }) if !is_null(value))
        });
    }
    givers
}

/// The callees whose result is stored or is an operand.
fn used_results(program: &Program) -> FxHashSet<Callee> {
    let mut used = FxHashSet::default();
    for function in &program.functions {
        function.root().walk(&mut |node| match node {
            Node::Expr(Expr { kind: ExprKind::Op(_, operands), .. }) => {
                used.extend(operands.iter().filter_map(callee_of));
            }
            Node::Step(Step {
                kind: StepKind::Local(_, value) | StepKind::Assign(_, value) | StepKind::Update { value, .. },
                ..
            }) => used.extend(callee_of(value)),
            _ => {}
        });
    }
    used
}

fn is_null(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Literal(Literal::Null))
}

/// Finds a value that one function drops as its last act.
struct Ending<'a> {
    function: &'a Function,
    gives_value: &'a FxHashMap<Callee, bool>,
    /// Whether some caller uses the function's result.
    is_wanted: bool,
}

impl Ending<'_> {
    fn of_steps(&self, steps: &[Step]) -> Option<Span> {
        match &steps.last()?.kind {
            StepKind::Eval(value) => self.of_value(value),
            StepKind::Assign(result, value) if self.is_temporary(*result) => self.of_value(value),
            StepKind::Block(steps) => self.of_steps(steps),
            StepKind::Ensure(ensure) => self.of_steps(&ensure.body),
            StepKind::If { then, otherwise, .. } => self.of_steps(then).or_else(|| self.of_steps(otherwise)),
            StepKind::Try(guarded) => (self.of_steps(&guarded.body))
                .or_else(|| guarded.catches.iter().find_map(|catch| self.of_steps(&catch.body))),
            _ => None,
        }
    }

    fn of_value(&self, value: &Expr) -> Option<Span> {
        let is_dropped = match &value.kind {
            ExprKind::Literal(_) => !is_null(value),
            ExprKind::Var(_) | ExprKind::Lambda(..) => true,
            ExprKind::And(sides) | ExprKind::Or(sides) | ExprKind::Coalesce(sides) => {
                // In `done || finish()` the operator only decides whether the call is made.
                let last = sides[1].operand_of(Op::Truth).unwrap_or(&sides[1]);
                self.of_value(last).is_some()
            }
            ExprKind::If(parts) => return parts[1..].iter().find_map(|branch| self.of_value(branch)),
            ExprKind::Match(selection) => {
                return selection.arms.iter().find_map(|arm| self.of_value(&arm.value));
            }
            // An arm in braces leaves its value in a temporary.
            ExprKind::Block(steps, value) if value.as_var().is_some_and(|it| self.is_temporary(it)) => {
                return self.of_steps(steps);
            }
            ExprKind::Block(_, value) => return self.of_value(value),
            ExprKind::Op(op, _) => match callee_of(value).and_then(|callee| self.gives_value.get(&callee)) {
                Some(&gives_value) => gives_value && self.is_wanted,
                None => self.is_there_for_its_value(*op),
            },
        };
        is_dropped.then_some(value.span)
    }

    fn is_temporary(&self, variable: VarId) -> bool {
        self.function.variables[variable].name.as_str().is_empty()
    }

    fn is_there_for_its_value(&self, op: Op) -> bool {
        match op {
            Op::Unary(_) | Op::Binary(_) | Op::Truth | Op::GetField(_) | Op::FunctionValue(_) => true,
            Op::NewArray | Op::NewMap | Op::NewSystem(_) | Op::Shared(_) | Op::Assemble(_) | Op::With(_) => {
                true
            }
            Op::New(_) | Op::CallValue => self.is_wanted,
            Op::Builtin(builtin) => self.is_called_for_its_value(builtin.row()),
            // The receiver is not known, so every row of the name must agree.
            Op::CallMethod(_, method) => {
                method != Method::USER_DEFINED
                    && method.rows().all(|(_, row)| self.is_called_for_its_value(row))
            }
            _ => false,
        }
    }

    fn is_called_for_its_value(&self, row: &Row) -> bool {
        !row.gives_nothing()
            && (self.is_wanted || !row.effects.iter().any(|&effect| is_reason_to_call(effect)))
    }
}

/// Whether a program may make a call for this effect alone.
fn is_reason_to_call(effect: Effect) -> bool {
    use Effect::*;
    match effect {
        Checks | ChangesWorld | RunsCode => true,
        WritesElement | WritesElements | MovesElements | RemovesElements | WritesMap => true,
        Fails | Throws | Allocates | ShowsReceiver | RunsProperty => false,
        ReadsLength | ReadsElement | ReadsElements | ReadsMap | ReadsDeeply | ReadsWorld => false,
    }
}
