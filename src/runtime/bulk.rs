//! The bulk intrinsics of loop rules, which [`crate::ir::library`] describes.
//!
//! None reports a failure of its work. It leaves such rounds to the loop, whose own error has the right position.

use std::ops::Range;

use super::{Array, Key, Outcome, Runtime, Str, Unwind, Value, arithmetic::equals};
use crate::ir::library::Builtin;

/// Longer jobs are left to the loop, which takes its memory bit by bit.
const MAX_ROUNDS: u64 = 1 << 25;
const MAX_NEW_BYTES: usize = 1 << 28;

/// Operands that have the kinds that the intrinsic's row asks for.
#[derive(Clone, Copy)]
pub(super) struct Operands<'a>(&'a [Value]);

impl<'a> Operands<'a> {
    /// A user's rule may call an intrinsic on anything.
    #[inline]
    pub(super) fn check(runtime: &Runtime, builtin: Builtin, operands: &'a [Value]) -> Outcome<Self> {
        let row = builtin.row();
        match row.parameters.iter().zip(operands).find(|((_, takes), it)| !takes.accepted().may_be(it.kind()))
        {
            None => Ok(Operands(operands)),
            Some(((name, _), &found)) => Err(Unwind::error(format!(
                "`{}` cannot take {} as `{name}`",
                row.names[0],
                runtime.describe(found)
            ))),
        }
    }

    fn int(self, index: usize) -> i64 {
        self.0[index].as_int().expect("the row asks for an Integer")
    }

    fn string(self, index: usize) -> Str {
        self.0[index].as_str().expect("the row asks for a String")
    }

    fn array(self, index: usize) -> Array {
        self.0[index].as_array().expect("the row asks for an array")
    }

    /// `i..n`, which are the last two.
    fn rounds(self) -> Range<i64> {
        self.int(self.0.len() - 2)..self.int(self.0.len() - 1)
    }

    /// The index after so many rounds.
    fn after(self, done: usize) -> Value {
        Value::int(self.rounds().start + done as i64)
    }

    /// How many rounds there are, or 0 if there are too many.
    fn count(self) -> usize {
        let Range { start, end } = self.rounds();
        if start < end && end.abs_diff(start) <= MAX_ROUNDS { (end - start) as usize } else { 0 }
    }

    /// The leading rounds whose index is inside the array.
    fn inside(self, array: Array) -> Range<usize> {
        let Range { start, end } = self.rounds();
        let end = end.min(array.length() as i64);
        if 0 <= start && start < end { start as usize..end as usize } else { 0..0 }
    }

    /// All the rounds, if there are some and each index is inside the array.
    fn all_inside(self, array: Array) -> Option<Range<usize>> {
        Some(self.inside(array)).filter(|range| !range.is_empty() && range.end as i64 == self.rounds().end)
    }
}

pub(super) fn push_copies(runtime: &mut Runtime, operands: Operands) -> Value {
    let value = operands.0[1];
    // SAFETY: it uses no array.
    operands
        .after(unsafe { operands.array(0).push_each(&mut runtime.heap, operands.count(), |_| Some(value)) })
}

pub(super) fn push_counting(runtime: &mut Runtime, operands: Operands) -> Value {
    let Some(first) = operands.0[1].as_int() else { return operands.after(0) };
    let value = |round| Some(Value::int(first.wrapping_add(round as i64)));
    // SAFETY: it uses no array.
    operands.after(unsafe { operands.array(0).push_each(&mut runtime.heap, operands.count(), value) })
}

pub(super) fn push_range(runtime: &mut Runtime, operands: Operands) -> Value {
    let from = operands.array(1);
    operands.after(operands.array(0).copy_from(&mut runtime.heap, from, operands.inside(from)))
}

pub(super) fn push_values(runtime: &mut Runtime, operands: Operands) -> Value {
    let (map, keys) = (operands.0[1].as_map().expect("the row asks for a map"), operands.array(2));
    let range = operands.inside(keys);
    let value = |round| Some(map.get(&runtime.shapes, Key::of(keys.element(range.start + round)?)?));
    // SAFETY: it reads only the elements that `keys` has now.
    operands.after(unsafe { operands.array(0).push_each(&mut runtime.heap, range.len(), value) })
}

pub(super) fn overwrite(operands: Operands) -> Value {
    let (array, value) = (operands.array(0), operands.0[1]);
    let range = operands.inside(array);
    operands.after(if array.fill(range.clone(), value) { range.len() } else { 0 })
}

pub(super) fn find(operands: Operands) -> Value {
    let sought = operands.0[1];
    // Choosing the comparison once keeps it out of the loop.
    match (sought.as_int(), sought.as_str()) {
        (Some(integer), _) => {
            let array = operands.array(0);
            operands.after(array.count_before(operands.inside(array), integer))
        }
        (_, Some(text)) => skip_until(operands, |it| {
            it.meta() == sought.meta() && it.as_str().is_some_and(|it| it.equals(text))
        }),
        _ => skip_until(operands, |it| equals(it, sought)),
    }
}

pub(super) fn find_text(operands: Operands) -> Value {
    let sought = operands.string(1);
    // "+1" and "01" are read as 1 too, but are not its text.
    let integer =
        sought.text().parse::<i64>().ok().filter(|&it| itoa::Buffer::new().format(it) == sought.text());
    skip_until(operands, |element| match element.as_str() {
        Some(text) => text.equals(sought),
        None => element.as_int().is_none_or(|it| Some(it) == integer),
    })
}

#[inline]
fn skip_until(operands: Operands, test: impl Fn(Value) -> bool) -> Value {
    let array = operands.array(0);
    let range = operands.inside(array);
    operands.after(range.take_while(|&index| array.element(index).is_some_and(|it| !test(it))).count())
}

pub(super) fn join(runtime: &mut Runtime, operands: Operands) -> Value {
    let (out, before, array, after) =
        (operands.string(0), operands.string(1), operands.array(2), operands.string(3));
    let joined = operands.all_inside(array).and_then(|range| {
        let elements = range.map(|index| array.get(index as i64));
        let bytes = elements.clone().try_fold(0, |bytes, element| {
            let bytes = bytes + before.byte_length() + most_text_bytes(element)? + after.byte_length();
            (bytes <= MAX_NEW_BYTES).then_some(bytes)
        })?;
        runtime.concat_each(out, bytes, [before, after], elements).ok()
    });
    joined.map_or(Value::NULL, |text| text.value())
}

/// `None` for all but a String and an Integer.
#[inline]
fn most_text_bytes(value: Value) -> Option<usize> {
    let digits_and_sign = |integer: i64| integer.unsigned_abs().checked_ilog10().unwrap_or(0) as usize + 2;
    value.as_str().map(Str::byte_length).or_else(|| value.as_int().map(digits_and_sign))
}

pub(super) fn repeat(runtime: &mut Runtime, operands: Operands) -> Value {
    let (out, piece, count) = (operands.string(0), operands.string(1), operands.count());
    if count == 0 || piece.byte_length().saturating_mul(count) > MAX_NEW_BYTES {
        return Value::NULL;
    }
    let repeated = runtime.repeat(piece, count as i64).and_then(|pieces| runtime.concat(out, pieces));
    repeated.map_or(Value::NULL, |text| text.value())
}

pub(super) fn sum(operands: Operands) -> Value {
    let array = operands.array(1);
    let sum = operands.all_inside(array).and_then(|range| array.sum(range));
    sum.map_or(Value::NULL, |sum| Value::int(operands.int(0).wrapping_add(sum)))
}

pub(super) fn read_digits(operands: Operands) -> Value {
    let add = |total: i64, digit: char| {
        total.wrapping_mul(10).wrapping_add(digit.to_digit(10).map_or(-1, i64::from))
    };
    Value::int(operands.string(1).text().chars().fold(operands.int(0), add))
}
