//! The methods of numbers and of a MathBox. The built-in functions share the latter.

use super::{Call, wrong_argument};
use crate::{
    ir::{
        library::methods::{MathMethod, NumberMethod},
        op::BinaryOp,
    },
    runtime::{Outcome, Runtime, Value, arithmetic::pure_binary},
};

const MOST_DECIMALS: i64 = 1_000;

pub(super) fn call(runtime: &mut Runtime, method: NumberMethod, call: &Call) -> Outcome<Value> {
    let number = call.receiver;
    match method {
        NumberMethod::ToInteger => Ok(rounded(number, f64::trunc)),
        NumberMethod::ToFloat => Ok(number.as_number().map_or(number, Value::float)),
        NumberMethod::Abs => math(runtime, MathMethod::Abs, &[number]),
        NumberMethod::ToFixed => {
            let text = to_fixed(number, call.int(runtime, 0)?);
            runtime.string_or_throw(text.map(Some))
        }
    }
}

fn to_fixed(number: Value, decimals: i64) -> Result<String, String> {
    if !(0..=MOST_DECIMALS).contains(&decimals) {
        return Err(format!("cannot show {decimals} decimals: it must be from 0 to {MOST_DECIMALS}"));
    }
    let (decimals, integer) = (decimals as usize, number.bits() as i64);
    Ok(match number.as_float() {
        Some(float) => format!("{float:.decimals$}"),
        // A large Integer would lose digits as a Float.
        None if decimals == 0 => integer.to_string(),
        None => format!("{integer}.{:0<decimals$}", ""),
    })
}

/// An Integer, saturating; NaN gives 0.
fn rounded(number: Value, round: fn(f64) -> f64) -> Value {
    number.as_float().map_or(number, |float| Value::int(round(float) as i64))
}

/// `arguments` are as many as the method takes.
#[inline]
pub fn math(runtime: &Runtime, method: MathMethod, arguments: &[Value]) -> Outcome<Value> {
    use MathMethod::*;
    let name = || MathMethod::ROWS[method as usize].names[0];
    let mut numbers = [0.0; 2];
    for (number, &argument) in numbers.iter_mut().zip(arguments) {
        *number =
            argument.as_number().ok_or_else(|| wrong_argument(runtime, name(), "a number", argument))?;
    }
    let [x, y] = numbers;
    let second_if = |op| {
        let holds = pure_binary(op, arguments[1], arguments[0]).and_then(Value::as_bool) == Some(true);
        arguments[usize::from(holds)]
    };
    Ok(match method {
        Abs => arguments[0].as_int().map_or(Value::float(x.abs()), |x| Value::int(x.wrapping_abs())),
        Min => second_if(BinaryOp::Lt),
        Max => second_if(BinaryOp::Gt),
        Floor => rounded(arguments[0], f64::floor),
        Ceil => rounded(arguments[0], f64::ceil),
        Round => rounded(arguments[0], f64::round),
        Sqrt => Value::float(x.sqrt()),
        Sin => Value::float(x.sin()),
        Cos => Value::float(x.cos()),
        Tan => Value::float(x.tan()),
        Exp => Value::float(x.exp()),
        Log => Value::float(x.ln()),
        Log10 => Value::float(x.log10()),
        Pow => Value::float(x.powf(y)),
        GetPi => Value::float(std::f64::consts::PI),
        GetE => Value::float(std::f64::consts::E),
    })
}
