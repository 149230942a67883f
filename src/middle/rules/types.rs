//! What follows, inside one loop, from a rule's assumptions: the kinds of values, and what is pure.

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::{
    helpers::{Helper, HelperScope},
    places::Place,
};
use crate::{
    base::symbol::Symbol,
    ir::{
        library::{Builtin, Effect, Gives, Method, Receiver, Row, Takes},
        op::{BinaryOp, Kind, Literal, Op, UnaryOp},
        steptree::{Expr, ExprKind, Node, Step, StepKind, VarId, Variable},
    },
    middle::loops::LoopSummary,
};

/// After so many rounds of withdrawing guesses, no body-local gets a kind.
const MAX_ROUNDS: usize = 4;

pub type Assumed = Vec<(Place, Kind)>;

pub struct Types {
    pub assumed: Assumed,
    kinds: FxHashMap<Place, Kind>,
    pub helpers: HelperScope,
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
        Allocates | ReadsLength | ReadsElement | ReadsElements | ReadsMap | ReadsDeeply => true,
        ShowsReceiver => receiver == Kind::Str,
        Fails | Checks | Throws | ReadsWorld | ChangesWorld | RunsProperty | RunsCode => false,
        WritesElement | WritesElements | MovesElements | RemovesElements | WritesMap => false,
    };
    let row = Receiver::of_kind(receiver)?.row(method, count)?;
    // A new array could be told from the one that another call gives.
    let makes_no_object = matches!(row.gives, Gives::Plain(_) | Gives::ContentOrNull);
    let calls_back = row.takes().any(Takes::is_callback);
    (makes_no_object && !calls_back && row.effects.iter().all(is_harmless)).then_some(row)
}

/// The kind that a rule asks of an argument, so that the call neither fails nor runs user code.
fn safe_kind(takes: Takes) -> Option<Kind> {
    match takes {
        Takes::Integer | Takes::Number | Takes::Key => Some(Kind::Int),
        Takes::String | Takes::Text => Some(Kind::Str),
        Takes::Array | Takes::CopiedArray | Takes::ReorderedArray => Some(Kind::Array),
        Takes::CopiedMap => Some(Kind::Map),
        Takes::Stored | Takes::Any | Takes::Many | Takes::Visitor | Takes::Comparator => None,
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

/// Adds the kinds that variables and fields must have for `expr` to be a pure value of `kind`. False if none would do.
pub fn require(expr: &Expr, kind: Kind, assumed: &mut Assumed) -> bool {
    if let Some(place) = Place::of(expr) {
        let earlier = assumed.iter().find(|&&(other, _)| other == place).map(|&(_, kind)| kind);
        assumed.extend(earlier.is_none().then_some((place, kind)));
        return earlier.is_none_or(|earlier| earlier == kind);
    }
    match &expr.kind {
        ExprKind::Literal(literal) => kind_of(*literal) == kind,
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
    assumed.iter().any(|&(it, kind)| Some(it) == Place::of(expr) && matches!(kind, Kind::Array | Kind::Map))
}

fn is_safe_divisor(expr: &Expr) -> bool {
    expr.as_int().is_some_and(|divisor| divisor != 0)
}

impl Types {
    /// Takes the assumptions on trust, and adds each body-local all of whose values have one kind.
    pub fn infer(
        assumed: Assumed,
        summary: &LoopSummary,
        variables: &IndexVec<VarId, Variable>,
        helpers: &HelperScope,
    ) -> Types {
        let is_outer = |&(place, _): &(Place, Kind)| !summary.declares(place.variable());
        let outer: FxHashMap<Place, Kind> = assumed.iter().copied().filter(is_outer).collect();
        let mut types = Types { kinds: outer.clone(), assumed, helpers: helpers.clone() };
        let mut locals = Vec::new();
        for (&local, first) in summary.declared.iter().filter(|(local, _)| !variables[**local].is_captured) {
            if let Some(kind) = first.and_then(|value| types.analyse(value).kind) {
                types.kinds.insert(Place::Variable(local), kind);
                locals.push(local);
            }
        }
        for _ in 0..MAX_ROUNDS {
            let wrong: Vec<VarId> =
                locals.extract_if(.., |local| types.unfit_write(*local, summary).is_some()).collect();
            if wrong.is_empty() {
                return types;
            }
            wrong.iter().for_each(|&local| _ = types.kinds.remove(&Place::Variable(local)));
        }
        Types { kinds: outer, ..types }
    }

    pub fn kind(&self, variable: VarId) -> Option<Kind> {
        self.kinds.get(&Place::Variable(variable)).copied()
    }

    /// The types in a helper, and the impurity of the operands that it is called with.
    pub fn inside(&self, helper: &Helper, call: &Expr) -> (Types, Option<Impurity>) {
        let (mut kinds, mut impurity) = (FxHashMap::default(), None);
        for (parameter, operand) in helper.arguments(call) {
            let operand = self.analyse(operand);
            kinds.extend(operand.kind.map(|kind| (Place::Variable(parameter), kind)));
            impurity = impurity.max(operand.impurity);
        }
        (Types { assumed: Vec::new(), kinds, helpers: self.helpers.inside(helper) }, impurity)
    }

    /// A value that the loop gives the variable and that may be of another kind than the variable's.
    pub fn unfit_write<'a>(&self, variable: VarId, summary: &LoopSummary<'a>) -> Option<&'a Expr> {
        let first = summary.declared.get(&variable).into_iter().flatten();
        let mut values = first.chain(summary.assigned.get(&variable).into_iter().flatten()).copied();
        values.find(|value| self.analyse(value).kind != self.kind(variable))
    }

    pub fn analyse(&self, expr: &Expr) -> Analysis {
        if let Some(&kind) = Place::of(expr).and_then(|place| self.kinds.get(&place)) {
            return Analysis { kind: Some(kind), impurity: None };
        }
        if let Some(helper) = self.helpers.callee(expr) {
            let (inside, of_operands) = self.inside(helper, expr);
            let result = inside.analyse(&helper.value);
            return Analysis { impurity: result.impurity.max(of_operands), ..result };
        }
        match &expr.kind {
            ExprKind::Literal(literal) => Analysis { kind: Some(kind_of(*literal)), impurity: None },
            ExprKind::Var(_) => Analysis::default(),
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
        let Node::Expr(expr @ Expr { kind: ExprKind::Op(op, operands), .. }) = node else { return false };
        let is_collection = |operand| matches!(self.analyse(operand).kind, Some(Kind::Array | Kind::Map));
        match self.helpers.callee(expr) {
            Some(_) => operands.iter().any(is_collection),
            None => matches!(op, Op::CallMethod(..)) && is_collection(&operands[0]),
        }
    }

    /// Whether some operation in this very node may run the user's code or change a collection.
    pub fn may_call(&self, node: Node) -> bool {
        match node {
            // The receiver may be a map, unless the field is an assumed one.
            Node::Expr(Expr { kind: ExprKind::Op(Op::SetField(name), operands), .. }) => {
                operands[0].as_var().is_none_or(|owner| !self.kinds.contains_key(&Place::Field(owner, *name)))
            }
            Node::Expr(expr @ Expr { kind: ExprKind::Op(op, _), .. }) => {
                op.may_run_user_code() && self.analyse(expr).impurity.is_some()
            }
            _ => false,
        }
    }

    /// Whether this very node may change any object.
    pub fn has_effect(&self, node: Node) -> bool {
        self.may_call(node) || assigned_field(node).is_some()
    }

    /// As [`Self::may_call`], but false for what can only change the receiver, such as `push` on an array.
    pub fn may_run_code(&self, node: Node) -> bool {
        let is_plain_method = |method, operands: &[Expr]| {
            let receiver = self.analyse(&operands[0]).kind.and_then(Receiver::of_kind);
            receiver.and_then(|it| it.row(method, operands.len() - 1)).is_some_and(|row| {
                let is_plain = |(argument, takes)| match takes {
                    Takes::Text | Takes::Key => {
                        matches!(self.analyse(argument).kind, Some(Kind::Str | Kind::Int))
                    }
                    _ => !takes.is_callback(),
                };
                let open = [Effect::Throws, Effect::ShowsReceiver, Effect::RunsProperty, Effect::RunsCode];
                !open.into_iter().any(|it| row.has(it)) && operands[1..].iter().zip(row.takes()).all(is_plain)
            })
        };
        match node {
            Node::Expr(Expr { kind: ExprKind::Op(Op::SetField(_), _), .. }) => false,
            Node::Expr(Expr { kind: ExprKind::Op(Op::CallMethod(_, method), operands), .. })
                if is_plain_method(*method, operands) =>
            {
                false
            }
            _ => self.may_call(node),
        }
    }
}

/// The name of the field that this very node assigns, and the value. Any receiver may be an alias of any other.
pub fn assigned_field(node: Node<'_>) -> Option<(Symbol, &Expr)> {
    match node {
        Node::Expr(Expr { kind: ExprKind::Op(Op::SetField(name), operands), .. }) => {
            Some((*name, &operands[1]))
        }
        _ => None,
    }
}

/// The name of the field that this very node reads.
pub fn read_field(node: Node) -> Option<Symbol> {
    match node {
        Node::Expr(Expr { kind: ExprKind::Op(Op::GetField(name), _), .. }) => Some(*name),
        _ => None,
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
        (
            Op::Binary(BinaryOp::Eq | BinaryOp::Ne)
            | Op::Unary(UnaryOp::Not)
            | Op::HasKind(_)
            | Op::HasField(_),
            _,
        ) => gives(Bool, true),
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
                let row = Receiver::of_kind(receiver).and_then(|it| it.row(method, arguments.len()));
                let kind = row.and_then(|row| match row.gives {
                    Gives::ArrayOf(_) | Gives::Contents | Gives::Results => Some(Array),
                    plain => plain.kind(),
                });
                return Analysis { kind, impurity: Some(Impurity::Call) };
            };
            let fits = arguments
                .iter()
                .zip(row.takes())
                .all(|(&kind, takes)| kind.is_some() && kind == safe_kind(takes));
            Analysis { kind: row.gives.kind(), impurity: (!fits).then_some(Impurity::Call) }
        }
        (Op::Builtin(builtin), _) if builtin.intrinsic_name().is_some() => {
            Analysis { kind: builtin.row().gives.kind(), impurity: Some(Impurity::Call) }
        }
        (Op::Builtin(Builtin::Print) | Op::SetField(_) | Op::Throw, _) => unknown(Impurity::Effect),
        _ => unknown(Impurity::Call),
    }
}
