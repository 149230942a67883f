//! Built-in methods. Each type matches on the method and the shape of the arguments, and leaves the
//! rest to [`common`].

mod array;
mod map;
mod numbers;
mod path;
mod string;
mod system;
mod table;

pub(super) use numbers::math;
pub use table::Receiver;

use super::{
    Engine, Instance, Key, Outcome, Runtime, Str, Unwind, Value, arithmetic, calls, errors, fields,
    lifecycle, text::text_of,
};
use crate::{
    base::symbol::Symbol,
    ir::op::{Method, NullUse, SystemBox},
};

#[derive(Clone, Copy)]
struct Call<'a> {
    method: Method,
    name: Symbol,
    receiver: Value,
    arguments: &'a [Value],
}

impl Call<'_> {
    #[inline]
    fn int(&self, runtime: &Runtime, argument: Value) -> Outcome<i64> {
        argument.as_int().ok_or_else(|| wrong_argument(runtime, self.method, "an Integer", argument))
    }

    /// The argument at `index`, which is optional.
    #[inline]
    fn int_or(&self, runtime: &Runtime, index: usize, default: i64) -> Outcome<i64> {
        self.arguments.get(index).map_or(Ok(default), |&argument| self.int(runtime, argument))
    }

    fn string(&self, runtime: &Runtime, argument: Value) -> Outcome<Str> {
        argument.as_str().ok_or_else(|| wrong_argument(runtime, self.method, "a String", argument))
    }
}

#[cold]
fn wrong_argument(runtime: &Runtime, method: Method, expected: &str, found: Value) -> Box<Unwind> {
    runtime.wrong_type(&format!("`{}`", <&str>::from(method)), expected, found)
}

/// Every method call for which [`Runtime::method_target`] finds no function.
pub fn builtin_method(
    engine: &mut impl Engine,
    method: Method,
    name: Symbol,
    receiver: Value,
    arguments: &[Value],
) -> Outcome<Value> {
    let call = Call { method, name, receiver, arguments };
    match (Receiver::of(receiver), method, arguments) {
        _ if let Some(string) = receiver.as_str() => string::call(engine, string, &call),
        _ if let Some(array) = receiver.as_array() => array::call(engine, array, &call),
        _ if let Some(map) = receiver.as_map() => map::call(engine, map, &call),
        _ if let Some(object) = receiver.as_instance() => instance(engine, object, &call),
        (Receiver::System(system), ..) if let Some(host) = receiver.as_host() => {
            system::call(engine, system, host, &call)
        }
        (Receiver::Number, Method::ToInteger, []) => Ok(numbers::rounded(receiver, f64::trunc)),
        (Receiver::Number, Method::ToFloat, []) => Ok(receiver.as_number().map_or(receiver, Value::float)),
        (Receiver::Number, Method::Abs, []) => math(engine.runtime(), method, &[receiver]),
        (Receiver::Function, Method::Call, _) => calls::call_value(engine, receiver, arguments),
        (Receiver::Weak, Method::WeakToStrong, []) if let Some(weak) = receiver.as_host() => {
            Ok(lifecycle::upgrade(engine, weak))
        }
        _ => common(engine, &call),
    }
}

fn instance(engine: &mut impl Engine, instance: Instance, call: &Call) -> Outcome<Value> {
    if call.method == Method::Fini && call.arguments.is_empty() {
        return lifecycle::finalise(engine, instance);
    }
    let runtime = engine.runtime();
    runtime.check_alive(instance, call.name)?;
    if let Some(function) = runtime.stored_field(instance, call.name).and_then(Value::as_closure) {
        return calls::call_value(engine, function.value(), call.arguments);
    }
    match (call.method, call.arguments) {
        (Method::GetField, &[name]) => {
            let name = call.string(runtime, name)?;
            match Symbol::existing(name.text()) {
                Some(name) => fields::get_field(engine, instance.value(), name),
                None => Ok(instance.extra_fields().map_or(Value::NULL, |extra| extra.get(Key::string(name)))),
            }
        }
        (Method::SetField, &[name, value]) => {
            let name = call.string(runtime, name)?;
            let stored = match Symbol::existing(name.text()) {
                Some(name) => runtime.set_field(instance.value(), name, value),
                None => runtime.set_extra_field(instance, Key::string(name), value),
            };
            stored.map(|()| Value::NULL)
        }
        _ => common(engine, call),
    }
}

/// The methods of every value, and the error for a call that fits none.
fn common(engine: &mut impl Engine, call: &Call) -> Outcome<Value> {
    let (runtime, receiver) = (engine.runtime(), call.receiver);
    match (call.method, call.arguments) {
        (Method::Is, &[name]) => runtime.is_type(receiver, name).map(Value::bool),
        (Method::As, &[name]) => runtime.as_type(receiver, name),
        _ if receiver.is_null() => Err(errors::null_use(NullUse::Call, call.name.as_str())),
        (Method::ToString | Method::Str, []) => Ok(text_of(engine, receiver)?.value()),
        (Method::TypeName | Method::TypeNameCamel, []) => {
            Ok(runtime.new_string(runtime.type_name(receiver))?.value())
        }
        (Method::Equals, &[other]) => Ok(Value::bool(arithmetic::equals(receiver, other))),
        _ => Err(no_such_method(runtime, call)),
    }
}

#[cold]
fn no_such_method(runtime: &Runtime, call: &Call) -> Box<Unwind> {
    let (kind, owner) = (Receiver::of(call.receiver), runtime.describe(call.receiver));
    let declared = call.receiver.as_instance().map(|instance| &runtime.declarations.boxes[instance.box_id()]);
    let own_methods = || declared.into_iter().flat_map(|declared| declared.methods.keys());
    let own_counts = own_methods().filter(|(name, _)| *name == call.name).map(|&(_, count)| count as usize);
    let counts = Vec::from_iter(own_counts.chain(kind.arity(call.method).into_iter().flatten()));
    if !counts.is_empty() {
        errors::argument_count(&format!("`{owner}.{}`", call.name), counts, call.arguments.len())
    } else if kind == Receiver::System(SystemBox::Env) {
        errors::unsupported_member(owner, call.name.as_str())
    } else {
        let known = own_methods().map(|(name, _)| name.as_str()).chain(kind.method_names());
        let error = errors::unknown_method(owner, call.name.as_str(), known);
        match declared.and_then(|declared| declared.lost_parent) {
            Some(help) => error.with_help(help.as_str()),
            None => error,
        }
    }
}
