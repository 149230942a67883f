//! The built-in methods of an instance.

use super::Call;
use crate::{
    base::symbol::Symbol,
    ir::{
        declarations::is_hidden_field,
        library::methods::InstanceMethod::{self, *},
    },
    runtime::{Engine, Instance, Key, Outcome, Value, fields, lifecycle},
};

pub(super) fn call(
    engine: &mut impl Engine,
    instance: Instance,
    method: InstanceMethod,
    call: &Call,
) -> Outcome<Value> {
    let runtime = engine.runtime();
    match method {
        GetField => {
            let name = call.string(runtime, 0)?;
            match Symbol::existing(name.text()).filter(|&it| !is_hidden_field(it)) {
                Some(name) => fields::get_field(engine, instance.value(), name),
                None => Ok(instance
                    .extra_fields()
                    .map_or(Value::NULL, |extra| extra.get(&runtime.shapes, Key::string(name)))),
            }
        }
        SetField => {
            let (name, value) = (call.string(runtime, 0)?, call.arguments[1]);
            let stored = match Symbol::existing(name.text()).filter(|&it| !is_hidden_field(it)) {
                Some(name) => runtime.set_field(instance.value(), name, value),
                None => runtime.set_extra_field(instance, Key::string(name), value),
            };
            stored.map(|()| Value::NULL)
        }
        Fini => lifecycle::finalise(engine, instance),
    }
}
