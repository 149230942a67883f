//! The methods of an ArrayBox that call a function. It may throw, change the array or collect garbage at any call.

use rustc_hash::FxHashMap;

use super::{Call, wrong_argument};
use crate::{
    ir::declarations::FunctionId,
    runtime::{Array, Engine, Outcome, Runtime, Value, arithmetic::truth, errors, holding},
};

/// Runs of up to this length are sorted by insertion.
const SHORT_RUN: usize = 8;

/// The lambda that the first argument runs for `count` arguments.
fn target(runtime: &Runtime, call: &Call, count: usize) -> Outcome<FunctionId> {
    let function = call.arguments[0];
    if function.as_closure().is_none() {
        return Err(wrong_argument(runtime, call.name.as_str(), "a function", function));
    }
    runtime.function_target(function, count).map_err(|error| {
        let parameters = if count == 1 { "x" } else { "a, b" };
        error.with_help(format!("`{}` takes a function such as `fn({parameters}) {{ … }}`", call.name))
    })
}

pub(super) fn for_each(engine: &mut impl Engine, array: Array, call: &Call) -> Outcome<()> {
    gather(engine, array, call, |_, _| Ok(None)).map(drop)
}

pub(super) fn map(engine: &mut impl Engine, array: Array, call: &Call) -> Outcome<Value> {
    gather(engine, array, call, |_, result| Ok(Some(result)))
}

pub(super) fn filter(engine: &mut impl Engine, array: Array, call: &Call) -> Outcome<Value> {
    gather(engine, array, call, |element, result| {
        Ok(truth(result).ok_or_else(errors::null_condition)?.then_some(element))
    })
}

/// A new array of what `choose` makes of each element and the function's result for it. Elements that are appended
/// meanwhile are not visited.
#[inline]
fn gather(
    engine: &mut impl Engine,
    array: Array,
    call: &Call,
    choose: impl Fn(Value, Value) -> Outcome<Option<Value>>,
) -> Outcome<Value> {
    let (function, lambda) = (call.arguments[0], target(engine.runtime(), call, 1)?);
    let gathered = engine.runtime().new_array(&[])?;
    // The last root is the element, which the function may remove from the array.
    holding(engine, &[gathered.value(), Value::NULL], |engine| {
        let last_root = engine.runtime().held.len() - 1;
        for element in array.elements().take(array.length()) {
            engine.runtime().held[last_root] = element;
            let result = engine.call_back(lambda, [function, element])?;
            if let Some(chosen) = choose(element, result)? {
                gathered.push(engine.runtime(), chosen)?;
            }
        }
        Ok(gathered.value())
    })
}

/// Sorts a copy, so the function sees the array as it was, and a throw leaves it in its old order.
pub(super) fn sort(engine: &mut impl Engine, array: Array, call: &Call) -> Outcome<()> {
    let (function, lambda) = (call.arguments[0], target(engine.runtime(), call, 2)?);
    let before: Vec<Value> = array.elements().collect();
    let mut sorted = before.clone();
    let outcome = holding(engine, &before, |engine| {
        merge_sort(&mut sorted, &mut Vec::new(), &mut |a, b| {
            let order = engine.call_back(lambda, [function, a, b])?;
            order.as_number().map(|order| order > 0.0).ok_or_else(|| {
                (engine.runtime().wrong_type("`sort`", "a number from its function", order))
                    .with_help("give a number below 0 to put `a` first, and one above 0 to put `b` first")
            })
        })
    });
    let added = added_since(&before, array);
    let kept = if outcome.is_ok() { sorted } else { before };
    for (element, index) in kept.into_iter().chain(added).zip(0..) {
        array.set(engine.runtime(), index, element)?;
    }
    outcome
}

/// Unlike the standard library's sort, it can stop at a failure, and it never panics on an inconsistent order.
fn merge_sort(
    values: &mut [Value],
    spare: &mut Vec<Value>,
    is_after: &mut impl FnMut(Value, Value) -> Outcome<bool>,
) -> Outcome<()> {
    if values.len() <= SHORT_RUN {
        for end in 1..values.len() {
            let mut at = end;
            while at > 0 && is_after(values[at - 1], values[at])? {
                values.swap(at - 1, at);
                at -= 1;
            }
        }
        return Ok(());
    }
    let middle = values.len() / 2;
    merge_sort(&mut values[..middle], spare, is_after)?;
    merge_sort(&mut values[middle..], spare, is_after)?;
    if !is_after(values[middle - 1], values[middle])? {
        return Ok(());
    }
    spare.clear();
    spare.extend_from_slice(&values[..middle]);
    let (mut left, mut right, mut merged) = (0, middle, 0);
    while left < middle && right < values.len() {
        let takes_right = is_after(spare[left], values[right])?;
        values[merged] = *if takes_right { &values[right] } else { &spare[left] };
        right += usize::from(takes_right);
        left += usize::from(!takes_right);
        merged += 1;
    }
    values[merged..right].copy_from_slice(&spare[left..]);
    Ok(())
}

/// The elements that the array has now, beyond those that it had `before`.
fn added_since(before: &[Value], array: Array) -> Vec<Value> {
    let words = |value: Value| (value.meta(), value.bits());
    if array.elements().map(words).eq(before.iter().copied().map(words)) {
        return Vec::new();
    }
    // The collector may have moved a String, so that is known by its text.
    let identity = |value: Value| value.as_str().map(|text| text.bytes().to_vec()).ok_or(words(value));
    let mut counts = FxHashMap::<_, isize>::default();
    before.iter().for_each(|&value| *counts.entry(identity(value)).or_default() += 1);
    let is_new = |&value: &Value| {
        let count = counts.entry(identity(value)).or_default();
        *count -= 1;
        *count < 0
    };
    array.elements().filter(is_new).collect()
}
