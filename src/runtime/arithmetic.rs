//! The operators, as far as they need no heap and run no user code.

use std::cmp::Ordering;

use super::{Value, plain_values::have_equal_parts, value::tag};
use crate::ir::op::{BinaryOp, UnaryOp};

/// `None` for null, which has no truth.
#[inline]
pub fn truth(value: Value) -> Option<bool> {
    match value.meta() {
        tag::NULL => None,
        tag::BOOL | tag::INT => Some(value.bits() != 0),
        tag::FLOAT => Some(f64::from_bits(value.bits()) != 0.0),
        meta => Some(meta != Value::ascii_meta(0)),
    }
}

/// The language's `==`.
#[inline]
pub fn equals(left: Value, right: Value) -> bool {
    if left.meta() != right.meta() {
        return match (left.meta(), right.meta()) {
            (tag::INT, tag::FLOAT) | (tag::FLOAT, tag::INT) => exact_order(left, right).is_eq(),
            _ => false,
        };
    }
    match left.meta() {
        _ if let (Some(left), Some(right)) = (left.as_str(), right.as_str()) => left.equals(right),
        tag::FLOAT => f64::from_bits(left.bits()) == f64::from_bits(right.bits()),
        tag::NULL => true,
        _ if let (Some(left), Some(right)) =
            (left.as_instance().filter(|it| it.is_plain()), right.as_instance()) =>
        {
            have_equal_parts(left, right)
        }
        _ => left.bits() == right.bits(),
    }
}

/// A total order of numbers that rounds no Integer, with NaN last.
pub(super) fn exact_order(left: Value, right: Value) -> Ordering {
    let approximate = |number: Value| number.as_number().unwrap_or(f64::NAN);
    let (a, b) = (approximate(left), approximate(right));
    let whole = |number: Value, approximately: f64| number.as_int().map_or(approximately as i128, i128::from);
    match a.partial_cmp(&b) {
        Some(Ordering::Equal) => whole(left, a).cmp(&whole(right, b)),
        Some(order) => order,
        None => a.is_nan().cmp(&b.is_nan()),
    }
}

/// `None` where the operator is an error.
#[inline]
pub fn pure_unary(op: UnaryOp, operand: Value) -> Option<Value> {
    match (op, operand.meta()) {
        (UnaryOp::Neg, tag::INT) => Some(Value::int((operand.bits() as i64).wrapping_neg())),
        (UnaryOp::Neg, tag::FLOAT) => Some(Value::float(-f64::from_bits(operand.bits()))),
        (UnaryOp::BitNot, tag::INT) => Some(Value::int(!operand.bits() as i64)),
        (UnaryOp::Not, _) => truth(operand).map(|truth| Value::bool(!truth)),
        _ => None,
    }
}

/// `None` where the operator is an error, or makes a String.
#[inline]
pub fn pure_binary(op: BinaryOp, left: Value, right: Value) -> Option<Value> {
    if let (Some(left), Some(right)) = (left.as_int(), right.as_int()) {
        return int_binary(op, left, right);
    }
    match op {
        BinaryOp::Eq => Some(Value::bool(equals(left, right))),
        BinaryOp::Ne => Some(Value::bool(!equals(left, right))),
        _ => match (left.as_str(), right.as_str()) {
            (Some(left), Some(right)) => compare(op, left.compare(right), Ordering::Equal),
            _ => float_binary(op, left.as_number()?, right.as_number()?),
        },
    }
}

#[inline]
fn int_binary(op: BinaryOp, left: i64, right: i64) -> Option<Value> {
    Some(Value::int(match op {
        BinaryOp::Add => left.wrapping_add(right),
        BinaryOp::Sub => left.wrapping_sub(right),
        BinaryOp::Mul => left.wrapping_mul(right),
        BinaryOp::Div if right != 0 => left.wrapping_div(right),
        BinaryOp::Rem if right != 0 => left.wrapping_rem(right),
        BinaryOp::BitAnd => left & right,
        BinaryOp::BitOr => left | right,
        BinaryOp::BitXor => left ^ right,
        BinaryOp::Shl => left.wrapping_shl(right as u32),
        BinaryOp::Shr => left.wrapping_shr(right as u32),
        _ => return compare(op, left, right),
    }))
}

#[inline]
fn float_binary(op: BinaryOp, left: f64, right: f64) -> Option<Value> {
    Some(Value::float(match op {
        BinaryOp::Add => left + right,
        BinaryOp::Sub => left - right,
        BinaryOp::Mul => left * right,
        BinaryOp::Div if right != 0.0 => left / right,
        BinaryOp::Rem => left % right,
        _ => return compare(op, left, right),
    }))
}

/// `None` unless `op` is a comparison.
#[inline]
fn compare<T: PartialOrd>(op: BinaryOp, left: T, right: T) -> Option<Value> {
    Some(Value::bool(match op {
        BinaryOp::Eq => left == right,
        BinaryOp::Ne => left != right,
        BinaryOp::Lt => left < right,
        BinaryOp::Le => left <= right,
        BinaryOp::Gt => left > right,
        BinaryOp::Ge => left >= right,
        _ => return None,
    }))
}
