//! The methods of a MathBox, which the built-in functions and the methods of numbers share.

use super::wrong_argument;
use crate::{
    ir::op::{BinaryOp, Method},
    runtime::{Outcome, Runtime, Value, arithmetic::pure_binary},
};

/// An Integer, saturating; NaN gives 0.
pub(super) fn rounded(number: Value, round: fn(f64) -> f64) -> Value {
    number.as_float().map_or(number, |float| Value::int(round(float) as i64))
}

/// `method` is one of a MathBox's, and `arguments` are as many as it takes.
#[inline]
pub fn math(runtime: &Runtime, method: Method, arguments: &[Value]) -> Outcome<Value> {
    let mut numbers = [0.0; 2];
    for (number, &argument) in numbers.iter_mut().zip(arguments) {
        *number =
            argument.as_number().ok_or_else(|| wrong_argument(runtime, method, "a number", argument))?;
    }
    let [x, y] = numbers;
    let second_if = |op| {
        let holds = pure_binary(op, arguments[1], arguments[0]).and_then(Value::as_bool) == Some(true);
        arguments[usize::from(holds)]
    };
    Ok(match method {
        Method::Abs => arguments[0].as_int().map_or(Value::float(x.abs()), |x| Value::int(x.wrapping_abs())),
        Method::Min => second_if(BinaryOp::Lt),
        Method::Max => second_if(BinaryOp::Gt),
        Method::Floor => rounded(arguments[0], f64::floor),
        Method::Ceil => rounded(arguments[0], f64::ceil),
        Method::Round => rounded(arguments[0], f64::round),
        Method::Sqrt => Value::float(x.sqrt()),
        Method::Sin => Value::float(x.sin()),
        Method::Cos => Value::float(x.cos()),
        Method::Tan => Value::float(x.tan()),
        Method::Exp => Value::float(x.exp()),
        Method::Log => Value::float(x.ln()),
        Method::Log10 => Value::float(x.log10()),
        Method::Pow => Value::float(x.powf(y)),
        Method::GetPi => Value::float(std::f64::consts::PI),
        Method::GetE => Value::float(std::f64::consts::E),
        _ => unreachable!("{method:?} is not a method of MathBox"),
    })
}
