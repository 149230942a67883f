//! The methods of a MapBox.

use super::Call;
use crate::{
    ir::library::methods::MapMethod::{self, *},
    runtime::{Engine, Key, KeySource, Map, Outcome, Value, text::key_text},
};

#[inline]
fn key_of(engine: &mut impl Engine, key: Value) -> Outcome<Key> {
    Key::of(key).map_or_else(|| key_text(engine, key).map(Key::string), Ok)
}

#[inline]
pub(super) fn call(engine: &mut impl Engine, map: Map, method: MapMethod, call: &Call) -> Outcome<Value> {
    let arguments = call.arguments;
    Ok(match method {
        Length => Value::int(map.size() as i64),
        IsEmpty => Value::bool(map.size() == 0),
        Get => key_of(engine, arguments[0]).map(|key| map.get(&engine.runtime().shapes, key))?,
        Set => {
            let key = key_of(engine, arguments[0])?;
            map.set(engine.runtime(), key, KeySource::Computed, arguments[1])?;
            Value::NULL
        }
        Has => key_of(engine, arguments[0]).map(|key| Value::bool(map.has(&engine.runtime().shapes, key)))?,
        Delete => {
            let key = key_of(engine, arguments[0])?;
            Value::bool(map.remove(engine.runtime(), key)?)
        }
        Keys | Values => {
            let entries = map.sorted_entries(engine.runtime()).into_iter();
            let chosen: Vec<Value> =
                entries.map(|(key, value)| if method == Keys { key.value() } else { value }).collect();
            engine.runtime().new_array(&chosen)?.value()
        }
        Clear => {
            map.clear();
            Value::NULL
        }
    })
}
