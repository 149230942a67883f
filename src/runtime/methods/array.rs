//! The methods of an ArrayBox.

use super::{Call, common};
use crate::{
    ir::op::Method::*,
    runtime::{
        self, Array, Engine, Outcome, Runtime, Unwind, Value,
        arithmetic::{equals, exact_order},
        errors, holding,
        text::{text_of, write_text},
    },
};

#[inline]
pub(super) fn call(engine: &mut impl Engine, array: Array, call: &Call) -> Outcome<Value> {
    let (runtime, length) = (engine.runtime(), array.length());
    let position = |sought: Value| array.elements().iter().position(|&element| equals(element, sought));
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
            return Ok(runtime.new_array(&array.elements()[from.min(to)..to])?.0);
        }
        (Set, &[index, value]) => array.set(runtime, call.int(runtime, index)?, value)?,
        (Push, &[value]) => array.push(runtime, value)?,
        (Insert, &[index, value]) => insert(runtime, array, call.int(runtime, index)?, value)?,
        (Reverse, []) => array.elements().reverse(),
        (Sort, []) => sort(array.elements())?,
        (Clear, []) => array.clear(),
        _ => return common(engine, call),
    }
    Ok(Value::NULL)
}

fn insert(runtime: &mut Runtime, array: Array, index: i64, value: Value) -> Outcome<()> {
    let length = array.length();
    if index as usize > length {
        return Err(errors::index_out_of_range(index, length));
    }
    array.push(runtime, value)?;
    array.elements().copy_within(index as usize..length, index as usize + 1);
    array.set(runtime, index, value)
}

fn sort(elements: &mut [Value]) -> Outcome<()> {
    // Equal Integers and equal Strings cannot be told apart, so their order needs no keeping.
    if elements.iter().all(|element| element.as_int().is_some()) {
        elements.sort_unstable_by_key(|element| element.bits as i64);
    } else if elements.iter().all(|element| element.is_str()) {
        elements.sort_unstable_by(|&a, &b| runtime::Str(a).compare(runtime::Str(b)));
    } else if elements.iter().all(|element| element.as_number().is_some()) {
        elements.sort_by(|&a, &b| exact_order(a, b));
    } else {
        return Err(Unwind::error("`sort` needs elements that are all numbers or all Strings"));
    }
    Ok(())
}

fn join(engine: &mut impl Engine, array: Array, separator: Value) -> Outcome<Value> {
    let separator = text_of(engine, separator)?;
    holding(engine, &[separator.0], |engine| {
        let mut joined = String::new();
        let mut index = 0;
        // An element's text method may change the array.
        while let Some(&element) = array.elements().get(index) {
            if index > 0 {
                joined.push_str(separator.text());
            }
            write_text(engine, element, &mut joined)?;
            index += 1;
        }
        Ok(engine.runtime().new_string(&joined)?.0)
    })
}
