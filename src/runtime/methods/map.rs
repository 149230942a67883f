//! The methods of a MapBox.

use super::{Call, common};
use crate::{
    ir::op::Method::*,
    runtime::{Engine, Key, Map, Outcome, Value, text::key_text},
};

#[inline]
fn key_of(engine: &mut impl Engine, key: Value) -> Outcome<Key> {
    Key::of(key).map_or_else(|| key_text(engine, key).map(Key::string), Ok)
}

#[inline]
pub(super) fn call(engine: &mut impl Engine, map: Map, call: &Call) -> Outcome<Value> {
    Ok(match (call.method, call.arguments) {
        (Get | GetField, &[key]) => map.get(key_of(engine, key)?),
        (Set | SetField, &[key, value]) => {
            let key = key_of(engine, key)?;
            map.set(engine.runtime(), key, value)?;
            Value::NULL
        }
        (Has, &[key]) => Value::bool(map.has(key_of(engine, key)?)),
        (Delete | Remove, &[key]) => {
            let key = key_of(engine, key)?;
            Value::bool(map.remove(engine.runtime(), key)?)
        }
        (Size | Length | Len, []) => Value::int(map.size() as i64),
        (IsEmpty, []) => Value::bool(map.size() == 0),
        (Keys | Values, []) => {
            let entries = map.sorted_entries(engine.runtime()).into_iter();
            let chosen: Vec<Value> =
                entries.map(|(key, value)| if call.method == Keys { key.value() } else { value }).collect();
            engine.runtime().new_array(&chosen)?.value()
        }
        (Clear, []) => {
            map.clear();
            Value::NULL
        }
        _ => return common(engine, call),
    })
}
