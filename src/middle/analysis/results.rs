//! The types that operators give when they succeed. `NEVER` means that they cannot.

use crate::{
    ir::{
        library::Method,
        mir::Function,
        op::{BinaryOp, Kind, Literal, Op, Operand, UnaryOp},
        types::Type,
    },
    runtime::arithmetic,
};

fn only_if(condition: bool, ty: Type) -> Type {
    if condition { ty } else { Type::NEVER }
}

pub fn unary(op: UnaryOp, operand: Type) -> Type {
    match op {
        UnaryOp::Neg => operand.intersection(Type::NUMBER),
        UnaryOp::BitNot => operand.intersection(Type::INT),
        UnaryOp::Not => Type::bools(operand.may_be_bool(false), operand.may_be_bool(true)),
    }
}

pub fn binary(op: BinaryOp, left: Type, right: Type) -> Type {
    use BinaryOp::*;
    if left.is(Kind::Int) && right.is(Kind::Int) {
        return if op.is_comparison() { Type::BOOL } else { Type::INT };
    }
    let both = |kind| left.may_be(kind) && right.may_be(kind);
    let either = |kind| left.may_be(kind) || right.may_be(kind);
    let numbers = [left, right].iter().all(|side| side.may_be(Kind::Int) || side.may_be(Kind::Float));
    let integer = only_if(both(Kind::Int), Type::INT);
    let number = integer.union(only_if(numbers && either(Kind::Float), Type::FLOAT));
    match op {
        Add => number.union(only_if(either(Kind::Str), Type::STR)),
        Mul => number.union(only_if(left.may_be(Kind::Str) && right.may_be(Kind::Int), Type::STR)),
        Sub | Div | Rem => number,
        BitAnd | BitOr | BitXor | Shl | Shr => integer,
        Lt | Le | Gt | Ge => only_if(numbers || both(Kind::Str), Type::BOOL),
        Eq => Type::bools(numbers || left.overlaps(right), !(left.is(Kind::Null) && right.is(Kind::Null))),
        Ne => unary(UnaryOp::Not, binary(Eq, left, right)),
    }
}

pub fn truth(operand: Type) -> Type {
    let others = operand.without(Kind::Null).without(Kind::Bool);
    let may_be_zero = others.overlaps(Type::NUMBER.union(Type::STR));
    operand.intersection(Type::BOOL).union(Type::bools(!others.is_never(), may_be_zero))
}

/// Whether the operand is in `class`.
pub fn membership(operand: Type, class: Type) -> Type {
    Type::bools(operand.overlaps(class), !class.covers(operand))
}

/// `abs`, `min` and `max`, which give one of their arguments' types.
pub fn chosen_number(arguments: impl Iterator<Item = Type>) -> Type {
    arguments.fold(Type::NEVER, Type::union).intersection(Type::NUMBER)
}

/// The outcome of a test, if constants or types decide it and it cannot fail.
pub fn decided(function: &Function, op: Op, operands: &[Operand]) -> Option<bool> {
    if !op.gives_bool() {
        return None;
    }
    if let Some(Literal::Bool(outcome)) = constant(op, operands) {
        return Some(outcome);
    }
    let ty = |index: usize| function.type_of(operands[index]);
    let outcome = match op {
        Op::Truth if !ty(0).may_be(Kind::Null) => truth(ty(0)),
        Op::HasKind(kind) => membership(ty(0), Type::of(kind)),
        Op::HasBox(id) => membership(ty(0), Type::instance(id)),
        Op::HasFunction(id) => membership(ty(0), Type::closure(id)),
        Op::Binary(op @ (BinaryOp::Eq | BinaryOp::Ne)) => binary(op, ty(0), ty(1)),
        _ => return None,
    };
    [true, false].into_iter().find(|&value| outcome == Type::bools(value, !value))
}

/// Longer strings are not made, so that folding a chain of `+` takes linear time.
const MAX_JOINED_BYTES: usize = 64;

/// The result of an operation on constants, unless it fails.
#[inline]
pub fn constant(op: Op, operands: &[Operand]) -> Option<Literal> {
    use Operand::Const;
    match (operands, op) {
        (&[Const(Literal::Str(left)), Const(Literal::Str(right))], Op::Binary(BinaryOp::Add)) => {
            let parts = [left.as_str(), right.as_str()];
            (parts[0].len() + parts[1].len() <= MAX_JOINED_BYTES).then(|| Literal::string(&parts.concat()))
        }
        (&[Const(left), Const(right)], Op::Binary(op)) => {
            arithmetic::pure_binary(op, left.into(), right.into())?.to_literal()
        }
        (&[Const(operand)], Op::Unary(op)) => arithmetic::pure_unary(op, operand.into())?.to_literal(),
        (&[Const(operand)], Op::Truth) => arithmetic::truth(operand.into()).map(Literal::Bool),
        (&[Const(Literal::Str(text))], Op::CallMethod(_, Method::LENGTH)) => {
            Some(Literal::Int(text.as_str().chars().count() as i64))
        }
        (&[Const(Literal::Str(text)), Const(Literal::Int(index))], Op::CharCode) => {
            let character = usize::try_from(index).ok().and_then(|index| text.as_str().chars().nth(index));
            Some(Literal::Int(character.map_or(-1, |character| character as i64)))
        }
        _ => None,
    }
}
