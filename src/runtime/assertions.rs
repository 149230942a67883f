//! `assert` and `assertEqual`.

use rustc_hash::FxHashSet;

use super::{
    Engine, Key, Outcome, Runtime, Value,
    arithmetic::{equals, truth},
    errors,
    inspect::inspect,
    text::text_of,
};

pub(super) fn assert(engine: &mut impl Engine, condition: Value, message: Option<Value>) -> Outcome<Value> {
    if truth(condition).ok_or_else(errors::null_condition)? {
        return Ok(Value::NULL);
    }
    let message = message.map(|message| text_of(engine, message)).transpose()?;
    Err(engine.runtime().throw(message.as_ref().map_or("assertion failed", |message| message.text())))
}

pub(super) fn assert_equal(runtime: &mut Runtime, got: Value, want: Value) -> Outcome<Value> {
    if have_equal_content(runtime, got, want) {
        return Ok(Value::NULL);
    }
    let (got, want) = (inspect(runtime, got)?, inspect(runtime, want)?);
    Err(runtime.throw(format!("assertion failed: got {got}, want {want}")))
}

/// Each pair of objects is compared once, so cycles and shared parts take no extra time.
fn have_equal_content(runtime: &mut Runtime, left: Value, right: Value) -> bool {
    let (mut pending, mut compared) = (vec![(left, right)], FxHashSet::default());
    while let Some((left, right)) = pending.pop() {
        let mut is_new = || compared.insert((left.bits(), right.bits()));
        if let Some((left, right)) = left.as_array().zip(right.as_array()) {
            if left.length() != right.length() {
                return false;
            }
            if is_new() {
                pending.extend(left.elements().zip(right.elements()));
            }
        } else if let Some((left, right)) = left.as_map().zip(right.as_map()) {
            if left.size() != right.size() {
                return false;
            }
            for (key, value) in if is_new() { left.sorted_entries(runtime) } else { Vec::new() } {
                let Some(other) = right.lookup(&runtime.shapes, Key::string(key)) else { return false };
                pending.push((value, other));
            }
        } else if let Some((left, right)) = left.as_instance().zip(right.as_instance())
            && left.is_plain()
            && left.box_id() == right.box_id()
        {
            if is_new() {
                pending.extend(left.parts().zip(right.parts()));
            }
        } else if !equals(left, right) {
            return false;
        }
    }
    true
}
