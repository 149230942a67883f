//! The methods of an ArrayBox.

use super::{Call, common};
use crate::{
    ir::op::Method::*,
    runtime::{
        Array, Engine, Outcome, Unwind, Value,
        arithmetic::equals,
        holding,
        text::{text_of, write_text},
    },
};

#[inline]
pub(super) fn call(engine: &mut impl Engine, array: Array, call: &Call) -> Outcome<Value> {
    let (runtime, length) = (engine.runtime(), array.length());
    let position = |sought: Value| array.elements().position(|element| equals(element, sought));
    match (call.method, call.arguments) {
        (Length | Size | Len, []) => return Ok(Value::int(length as i64)),
        (IsEmpty, []) => return Ok(Value::bool(length == 0)),
        (Get, &[index]) => return Ok(array.get(call.int(runtime, index)?)),
        (Pop, []) => return Ok(array.pop()),
        (IndexOf, &[sought]) => return Ok(Value::int(position(sought).map_or(-1, |index| index as i64))),
        (Contains, &[sought]) => return Ok(Value::bool(position(sought).is_some())),
        (Join, &[separator]) => return join(engine, array, separator),
        (Remove, &[index]) => return Ok(array.remove(call.int(runtime, index)?)),
        (Slice, &[from] | &[from, _]) => {
            let from = call.int(runtime, from)?.max(0) as usize;
            let to = usize::try_from(call.int_or(runtime, 1, -1)?).map_or(length, |to| to.min(length));
            return Ok(array.slice(runtime, from.min(to)..to)?.value());
        }
        (Set, &[index, value]) => array.set(runtime, call.int(runtime, index)?, value)?,
        (Push, &[value]) => array.push(runtime, value)?,
        (Insert, &[index, value]) => array.insert(runtime, call.int(runtime, index)?, value)?,
        (Reverse, []) => array.reverse(),
        (Sort, []) => {
            if !array.sort() {
                return Err(Unwind::error("`sort` needs elements that are all numbers or all Strings"));
            }
        }
        (Clear, []) => array.clear(),
        _ => return common(engine, call),
    }
    Ok(Value::NULL)
}

fn join(engine: &mut impl Engine, array: Array, separator: Value) -> Outcome<Value> {
    let separator = text_of(engine, separator)?;
    holding(engine, &[separator.value()], |engine| {
        let mut joined = String::new();
        // An element's text method may change the array.
        for (index, element) in array.elements().enumerate() {
            if index > 0 {
                joined.push_str(separator.text());
            }
            write_text(engine, element, &mut joined)?;
        }
        Ok(engine.runtime().new_string(&joined)?.value())
    })
}
