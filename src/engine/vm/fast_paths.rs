//! The pieces that the interpreter's instructions are made of. `None` or `false` sends one to the general path.
//!
//! Those kept out of line would otherwise crowd the interpreter's own state out of its registers.

use super::{frame::Frame, instr::Reg};
use crate::{
    ir::op::{BinaryOp, Op},
    runtime::{Key, KeySource, Map, Runtime, Value, arithmetic::pure_binary, value::tag},
};

/// Integers in line, and anything else that needs no heap out of line.
#[inline(always)]
pub fn arithmetic(op: BinaryOp, left: Value, right: Value) -> Option<Value> {
    match (left.meta(), right.meta()) {
        (tag::INT, tag::INT) => {
            pure_binary(op, Value::int(left.bits() as i64), Value::int(right.bits() as i64))
        }
        (tag::FLOAT, tag::FLOAT) => pure_binary(
            op,
            Value::float(f64::from_bits(left.bits())),
            Value::float(f64::from_bits(right.bits())),
        ),
        _ => mixed_arithmetic(op, left, right),
    }
}

#[inline(never)]
fn mixed_arithmetic(op: BinaryOp, left: Value, right: Value) -> Option<Value> {
    pure_binary(op, left, right)
}

/// # Safety
/// `counter` is an operand of the frame's instruction.
#[inline(always)]
pub unsafe fn stepped(frame: Frame, counter: Reg, step: i16) -> i64 {
    // SAFETY: the caller's promise.
    unsafe {
        let value = frame.int(counter).wrapping_add(step.into());
        frame.set(counter, Value::int(value));
        value
    }
}

/// What the cache holds for the receiver's box, if the receiver is a live instance.
///
/// # Safety
/// `cache` is that of the frame's instruction.
#[inline(always)]
pub unsafe fn cached(frame: Frame, receiver: Value, cache: u32) -> Option<u32> {
    let instance = receiver.as_instance().filter(|instance| !instance.is_dead());
    // SAFETY: the caller's promise.
    instance.and_then(|_| unsafe { frame.cache(cache) }.get(receiver))
}

#[inline(never)]
pub fn append(runtime: &mut Runtime, left: Value, right: Value) -> Option<Value> {
    runtime.concat_plain(left, right)
}

#[inline(never)]
pub fn map_get(runtime: &Runtime, receiver: Value, key: Value) -> Option<Value> {
    Some(receiver.as_map()?.get(&runtime.shapes, Key::of(key)?))
}

#[inline(never)]
pub fn map_field(runtime: &Runtime, frame: Frame, map: Map) -> Option<Value> {
    let Op::GetField(name) = frame.origin().op else { return None };
    map.lookup(&runtime.shapes, Key::string(name.into()))
}

#[inline(never)]
pub fn map_has(runtime: &Runtime, receiver: Value, key: Value) -> Option<Value> {
    Some(Value::bool(receiver.as_map()?.has(&runtime.shapes, Key::of(key)?)))
}

#[inline(never)]
pub fn set_or_append(
    runtime: &mut Runtime,
    receiver: Value,
    key: Value,
    is_constant: bool,
    value: Value,
) -> bool {
    if let (Some(array), Some(index)) = (receiver.as_array(), key.as_int()) {
        return array.set(runtime, index, value).is_ok();
    }
    let source = if is_constant { KeySource::Written } else { KeySource::Computed };
    receiver.as_map().zip(Key::of(key)).is_some_and(|(map, key)| map.set(runtime, key, source, value).is_ok())
}
