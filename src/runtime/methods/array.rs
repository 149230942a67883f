//! The methods of an ArrayBox.

use super::{Call, callbacks};
use crate::{
    ir::library::methods::ArrayMethod::{self, *},
    runtime::{
        Array, Engine, Outcome, Unwind, Value,
        arithmetic::equals,
        holding,
        text::{text_of, write_text},
    },
};

#[inline]
pub(super) fn call(
    engine: &mut impl Engine,
    array: Array,
    method: ArrayMethod,
    call: &Call,
) -> Outcome<Value> {
    let (runtime, arguments, length) = (engine.runtime(), call.arguments, array.length());
    let position = || array.elements().position(|element| equals(element, arguments[0]));
    match method {
        Length => return Ok(Value::int(length as i64)),
        IsEmpty => return Ok(Value::bool(length == 0)),
        Get => return Ok(array.get(call.int(runtime, 0)?)),
        Pop => return Ok(array.pop(runtime)),
        IndexOf => return Ok(Value::int(position().map_or(-1, |index| index as i64))),
        Contains => return Ok(Value::bool(position().is_some())),
        Join => return join(engine, array, arguments[0]),
        Map => return callbacks::map(engine, array, call),
        Filter => return callbacks::filter(engine, array, call),
        Remove => return call.int(runtime, 0).map(|index| array.remove(runtime, index)),
        Slice => {
            let from = call.int(runtime, 0)?.max(0) as usize;
            let to = usize::try_from(call.int_or(runtime, 1, -1)?).map_or(length, |to| to.min(length));
            return Ok(array.slice(runtime, from.min(to)..to)?.value());
        }
        Set => array.set(runtime, call.int(runtime, 0)?, arguments[1])?,
        Push => array.push(runtime, arguments[0])?,
        PushAll => array.push_all(runtime, call.array(runtime, 0)?)?,
        Insert => array.insert(runtime, call.int(runtime, 0)?, arguments[1])?,
        Reverse => array.reverse(),
        Sort if !arguments.is_empty() => callbacks::sort(engine, array, call)?,
        Sort => {
            if !array.sort() {
                return Err(Unwind::error("`sort` needs elements that are all numbers or all Strings"));
            }
        }
        ForEach => callbacks::for_each(engine, array, call)?,
        Clear => array.clear(),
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
