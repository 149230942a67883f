//! The calls that a throw has left, for the report if nothing catches it.
//!
//! Compiled code stops a throw to run a `cleanup` or to try a `catch` clause, and may then send it on.
//! Meanwhile it holds the trace as an ordinary value: a String of numbers, which grows in place and which
//! the collector frees, or just the position if the `throw` was in the same function.

use super::{Outcome, Runtime, Str, Value};
use crate::{
    base::{source::Span, symbol::Symbol},
    ir::declarations::FunctionId,
};

#[derive(Debug)]
pub struct Trace {
    /// Null, or the trace as it was held by the first of `frames`, which sent the throw on.
    pub(super) resumed: Value,
    /// Innermost first.
    pub(super) frames: Vec<(FunctionId, Span)>,
}

impl Trace {
    pub fn new() -> Trace {
        Trace::resuming(Value::NULL)
    }

    pub(super) fn resuming(resumed: Value) -> Trace {
        Trace { resumed, frames: Vec::new() }
    }

    /// The frames that a String in `resumed` does not list.
    fn later_frames(&self) -> impl Iterator<Item = (FunctionId, Span)> {
        let thrown_at = self.resumed.as_int().map(Span::from_bits);
        let frames = self.frames.iter().enumerate().skip(self.resumed.is_str().into());
        frames.map(move |(index, &(function, span))| {
            (function, thrown_at.filter(|_| index == 0).unwrap_or(span))
        })
    }

    /// Innermost first.
    pub(super) fn all_frames(&self) -> Vec<(FunctionId, Span)> {
        let held = self.resumed.as_str().unwrap_or(Str::empty());
        let mut numbers = held.text().split(' ').map_while(|number| number.parse::<i64>().ok());
        let earlier = std::iter::from_fn(|| {
            Some((FunctionId(numbers.next()? as u32), Span::from_bits(numbers.next()?)))
        });
        earlier.chain(self.later_frames()).collect()
    }

    pub(super) fn into_value(self, runtime: &mut Runtime) -> Outcome<Value> {
        let (mut text, space) = (self.resumed.as_str().unwrap_or(Str::empty()), Symbol::new(" ").into());
        for number in self.later_frames().flat_map(|(function, span)| [function.0.into(), span.to_bits()]) {
            text = runtime.concat_int(text, number)?;
            text = runtime.concat(text, space)?;
        }
        Ok(text.value())
    }
}
