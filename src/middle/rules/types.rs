//! What follows, inside one loop, from a rule's assumptions: the kinds of values, and what is pure.

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use crate::{
    ir::{
        library::{Builtin, Effect, Gives, Method, Receiver, Row, Takes},
        op::{BinaryOp, Kind, Literal, Op, UnaryOp},
        steptree::{Expr, ExprKind, Node, Step, StepKind, VarId, Variable},
    },
    middle::loops::LoopSummary,
};

/// After so many rounds of withdrawing guesses, no body-local gets a kind.
const MAX_ROUNDS: usize = 4;

pub type Assumed = Vec<(VarId, Kind)>;

pub struct Types {
    pub assumed: Assumed,
    kinds: FxHashMap<VarId, Kind>,
}

/// Why some code is not known to be pure, in order of certainty.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Impurity {
    MayFail,
    Call,
    Effect,
}

#[derive(Clone, Copy, Default)]
pub struct Analysis {
    /// Of the value, if the code gives one.
    pub kind: Option<Kind>,
    pub impurity: Option<Impurity>,
}

/// The row of a method that has no effect and cannot fail on a String, an array or a map, if each argument is of its
/// [`safe_kind`]. As with `+`, running out of memory does not count.
fn pure_method(receiver: Kind, method: Method, count: usize) -> Option<&'static Row> {
    use Effect::*;
    let is_harmless = |effect: &Effect| match effect {
        Allocates | ReadsLength | ReadsElement | ReadsElements | ReadsMap => true,
        ShowsReceiver => receiver == Kind::Str,
        Fails | Checks | Throws | ReadsWorld | ChangesWorld | RunsProperty | RunsCode => false,
        WritesElement | MovesElements | RemovesElements | WritesMap => false,
    };
    let row = Receiver::of_kind(receiver)?.row(method, count)?;
    // A new array could be told from the one that another call gives.
    let makes_no_object = matches!(row.gives, Gives::Plain(_) | Gives::ContentOrNull);
    (makes_no_object && row.effects.iter().all(is_harmless)).then_some(row)
}

/// The kind that a rule asks of an argument, so that the call neither fails nor runs user code.
fn safe_kind(takes: Takes) -> Option<Kind> {
    match takes {
        Takes::Integer | Takes::Number | Takes::Key => Some(Kind::Int),
        Takes::String | Takes::Text => Some(Kind::Str),
        Takes::Stored | Takes::Any | Takes::Many => None,
    }
}

fn kind_of(literal: Literal) -> Kind {
    match literal {
        Literal::Null => Kind::Null,
        Literal::Bool(_) => Kind::Bool,
        Literal::Int(_) => Kind::Int,
        Literal::Float(_) => Kind::Float,
        Literal::Str(_) => Kind::Str,
    }
}

/// Adds the kinds that variables must have for `expr` to be a pure value of `kind`. False if none would do.
pub fn require(expr: &Expr, kind: Kind, assumed: &mut Assumed) -> bool {
    match &expr.kind {
        ExprKind::Literal(literal) => kind_of(*literal) == kind,
        ExprKind::Var(variable) => match assumed.iter().find(|(other, _)| other == variable) {
            Some(&(_, earlier)) => earlier == kind,
            None => {
                assumed.push((*variable, kind));
                true
            }
        },
        ExprKind::Op(Op::CallMethod(_, Method::LENGTH), operands) if matches!(&operands[..], [only] if is_collection(only, assumed)) => {
            kind == Kind::Int
        }
        ExprKind::Op(Op::CallMethod(_, method), operands) => {
            pure_method(Kind::Str, *method, operands.len() - 1).is_some_and(|row| {
                let needed = std::iter::once(Some(Kind::Str)).chain(row.takes().map(safe_kind));
                let meets = |(operand, needed): (_, Option<Kind>)| {
                    needed.is_some_and(|it| require(operand, it, assumed))
                };
                row.gives.kind() == Some(kind) && operands.iter().zip(needed).all(meets)
            })
        }
        ExprKind::Op(op, operands) => {
            let keeps_kind = match op {
                Op::Binary(BinaryOp::Add) => matches!(kind, Kind::Int | Kind::Float | Kind::Str),
                Op::Binary(BinaryOp::Div | BinaryOp::Rem) => {
                    kind == Kind::Int && is_safe_divisor(&operands[1])
                }
                Op::Binary(_) | Op::Unary(_) => kind == Kind::Int && !op.gives_bool(),
                _ => false,
            };
            keeps_kind && operands.iter().all(|operand| require(operand, kind, assumed))
        }
        _ => false,
    }
}

fn is_collection(expr: &Expr, assumed: &Assumed) -> bool {
    assumed.iter().any(|&(it, kind)| Some(it) == expr.as_var() && matches!(kind, Kind::Array | Kind::Map))
}

fn is_safe_divisor(expr: &Expr) -> bool {
    expr.as_int().is_some_and(|divisor| divisor != 0)
}

impl Types {
    /// Takes the assumptions on trust, and adds each body-local all of whose values have one kind.
    pub fn infer(assumed: Assumed, summary: &LoopSummary, variables: &IndexVec<VarId, Variable>) -> Types {
        let is_outer = |&(variable, _): &(VarId, Kind)| !summary.is_body_local(variable);
        let outer: FxHashMap<VarId, Kind> = assumed.iter().copied().filter(is_outer).collect();
        let mut types = Types { kinds: outer.clone(), assumed };
        let mut locals = Vec::new();
        for (&local, first) in summary.declared.iter().filter(|(local, _)| !variables[**local].is_captured) {
            if let Some(kind) = first.and_then(|value| types.analyse(value).kind) {
                types.kinds.insert(local, kind);
                locals.push(local);
            }
        }
        for _ in 0..MAX_ROUNDS {
            let wrong: Vec<VarId> =
                locals.extract_if(.., |local| types.unfit_write(*local, summary).is_some()).collect();
            if wrong.is_empty() {
                return types;
            }
            wrong.iter().for_each(|local| _ = types.kinds.remove(local));
        }
        Types { kinds: outer, ..types }
    }

    pub fn kind(&self, variable: VarId) -> Option<Kind> {
        self.kinds.get(&variable).copied()
    }

    /// A value that the loop gives the variable and that may be of another kind than the variable's.
    pub fn unfit_write<'a>(&self, variable: VarId, summary: &LoopSummary<'a>) -> Option<&'a Expr> {
        let first = summary.declared.get(&variable).into_iter().flatten();
        let mut values = first.chain(summary.assigned.get(&variable).into_iter().flatten()).copied();
        values.find(|value| self.analyse(value).kind != self.kind(variable))
    }

    pub fn analyse(&self, expr: &Expr) -> Analysis {
        match &expr.kind {
            ExprKind::Literal(literal) => Analysis { kind: Some(kind_of(*literal)), impurity: None },
            ExprKind::Var(variable) => Analysis { kind: self.kind(*variable), impurity: None },
            ExprKind::Op(op, operands) => {
                let mut impurity = None;
                let mut kinds = smallvec::SmallVec::<[_; 4]>::new();
                for operand in operands.iter().map(|operand| self.analyse(operand)) {
                    impurity = impurity.max(operand.impurity);
                    kinds.push(operand.kind);
                }
                let own = operation(*op, &kinds, operands);
                Analysis { impurity: impurity.max(own.impurity), ..own }
            }
            ExprKind::And(sides) | ExprKind::Or(sides) => {
                let impurity = sides.iter().filter_map(|side| self.analyse(side).impurity).max();
                Analysis { kind: Some(Kind::Bool), impurity }
            }
            ExprKind::If(parts) => {
                let [test, yes, no] = parts.each_ref().map(|part| self.analyse(part));
                let impurity = test.impurity.max(yes.impurity).max(no.impurity);
                Analysis { kind: yes.kind.filter(|_| yes.kind == no.kind), impurity }
            }
            ExprKind::Block(steps, value) => {
                let value = self.analyse(value);
                Analysis { impurity: value.impurity.max(self.impurity_of(steps)), ..value }
            }
            _ => Analysis { kind: None, impurity: Some(Impurity::Call) },
        }
    }

    pub fn impurity_of(&self, steps: &[Step]) -> Option<Impurity> {
        let of_step = |step: &Step| match &step.kind {
            StepKind::Local(_, value) | StepKind::Eval(value) => self.analyse(value).impurity,
            StepKind::Block(steps) => self.impurity_of(steps),
            StepKind::If { condition, then, otherwise } => {
                self.analyse(condition).impurity.max(self.impurity_of(then)).max(self.impurity_of(otherwise))
            }
            StepKind::Loop { .. } | StepKind::Try(_) => Some(Impurity::MayFail),
            _ => Some(Impurity::Effect),
        };
        steps.iter().filter_map(of_step).max()
    }

    /// Whether this very node looks into an array or a map, which any call may change.
    pub fn reads_collection(&self, node: Node) -> bool {
        matches!(node, Node::Expr(Expr { kind: ExprKind::Op(Op::CallMethod(..), operands), .. })
    if matches!(self.analyse(&operands[0]).kind, Some(Kind::Array | Kind::Map)))
    }

    /// Whether some operation in this very node may run the user's code or change an object.
    pub fn may_call(&self, node: Node) -> bool {
        matches!(node, Node::Expr(expr @ Expr { kind: ExprKind::Op(op, _), .. })
            if (op.may_run_user_code() || matches!(op, Op::SetField(_))) && self.analyse(expr).impurity.is_some())
    }
}

fn operation(op: Op, kinds: &[Option<Kind>], operands: &[Expr]) -> Analysis {
    use Kind::{Array, Bool, Float, Int, Map, Null, Str};
    let gives = |kind, is_safe: bool| Analysis {
        kind: Some(kind),
        impurity: (!is_safe).then_some(Impurity::MayFail),
    };
    let unknown = |impurity| Analysis { kind: None, impurity: Some(impurity) };
    match (op, kinds) {
        (Op::Binary(BinaryOp::Eq | BinaryOp::Ne) | Op::Unary(UnaryOp::Not) | Op::HasKind(_), _) => {
            gives(Bool, true)
        }
        (Op::Truth, [kind]) => gives(Bool, kind.is_some_and(|kind| kind != Null)),
        (Op::Binary(op), _) if op.is_comparison() => {
            gives(Bool, matches!(kinds, [Some(Int | Float), Some(Int | Float)] | [Some(Str), Some(Str)]))
        }
        (Op::Binary(BinaryOp::Add), [Some(Str), other] | [other, Some(Str)]) => {
            // The text form of an object may come from the user's `toString`.
            Analysis {
                kind: Some(Str),
                impurity: matches!(other, None | Some(Array | Map)).then_some(Impurity::Call),
            }
        }
        (Op::Binary(BinaryOp::Div | BinaryOp::Rem), [Some(Int), Some(Int)]) => {
            gives(Int, is_safe_divisor(&operands[1]))
        }
        (Op::Binary(_), [Some(Int), Some(Int)]) | (Op::Unary(_), [Some(Int)]) => gives(Int, true),
        (
            Op::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul),
            [Some(Int | Float), Some(Int | Float)],
        ) => gives(Float, true),
        (Op::Binary(_) | Op::Unary(_), _) => unknown(Impurity::MayFail),
        (Op::Scan(_), _) => gives(Int, kinds == [Some(Str), Some(Int), Some(Int), Some(Str)]),
        (Op::CallMethod(_, method), &[Some(receiver @ (Str | Array | Map)), ref arguments @ ..]) => {
            let Some(row) = pure_method(receiver, method, arguments.len()) else {
                return unknown(Impurity::Call);
            };
            let fits = arguments
                .iter()
                .zip(row.takes())
                .all(|(&kind, takes)| kind.is_some() && kind == safe_kind(takes));
            Analysis { kind: row.gives.kind(), impurity: (!fits).then_some(Impurity::Call) }
        }
        (Op::Builtin(Builtin::Print) | Op::SetField(_) | Op::Throw, _) => unknown(Impurity::Effect),
        _ => unknown(Impurity::Call),
    }
}
