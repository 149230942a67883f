//! The code of the built-in methods, which [`crate::ir::library`] describes.
//!
//! A call comes to a type's `match` only with as many arguments as its row takes. No `match` has a default arm.

mod array;
mod callbacks;
pub mod date_time;
mod file;
mod instance;
mod json;
mod map;
mod numbers;
mod path;
pub mod random;
pub mod regex;
mod run;
mod string;
mod system;

pub use numbers::math;

use super::{
    Array, Engine, Outcome, Runtime, Str, Unwind, Value, arithmetic, calls, errors, lifecycle,
    object::HostKind, text::text_of,
};
use crate::{
    base::symbol::Symbol,
    ir::{
        library::{Method, Receiver, SystemBox, methods::*},
        op::NullUse,
    },
};

#[derive(Clone, Copy)]
struct Call<'a> {
    name: Symbol,
    receiver: Value,
    arguments: &'a [Value],
}

impl Call<'_> {
    #[inline]
    fn int(&self, runtime: &Runtime, index: usize) -> Outcome<i64> {
        let argument = self.arguments[index];
        argument.as_int().ok_or_else(|| wrong_argument(runtime, self.name.as_str(), "an Integer", argument))
    }

    /// For an optional argument.
    #[inline]
    fn int_or(&self, runtime: &Runtime, index: usize, default: i64) -> Outcome<i64> {
        if index < self.arguments.len() { self.int(runtime, index) } else { Ok(default) }
    }

    fn string(&self, runtime: &Runtime, index: usize) -> Outcome<Str> {
        let argument = self.arguments[index];
        argument.as_str().ok_or_else(|| wrong_argument(runtime, self.name.as_str(), "a String", argument))
    }

    fn array(&self, runtime: &Runtime, index: usize) -> Outcome<Array> {
        let argument = self.arguments[index];
        argument
            .as_array()
            .ok_or_else(|| wrong_argument(runtime, self.name.as_str(), "an ArrayBox", argument))
    }

    fn optional_string(&self, runtime: &Runtime, index: usize) -> Outcome<Option<Str>> {
        (index < self.arguments.len()).then(|| self.string(runtime, index)).transpose()
    }

    /// May run user code.
    #[inline]
    fn text(&self, engine: &mut impl Engine, index: usize) -> Outcome<Str> {
        text_of(engine, self.arguments[index])
    }
}

#[cold]
fn wrong_argument(runtime: &Runtime, callee: &str, expected: &str, found: Value) -> Box<Unwind> {
    runtime.wrong_type(&format!("`{callee}`"), expected, found)
}

impl Value {
    /// Whose built-in methods it has.
    #[inline]
    pub fn receiver(self) -> Receiver {
        if self.as_instance().is_some_and(|instance| instance.is_plain()) {
            return Receiver::NonNull;
        }
        Receiver::of_kind(self.kind()).unwrap_or_else(|| match self.as_host().map(|host| host.kind()) {
            Some(HostKind::System(system)) => Receiver::System(system),
            Some(HostKind::Weak) => Receiver::Weak,
            Some(HostKind::Future) | None => Receiver::NonNull,
        })
    }
}

/// Every method call for which [`Runtime::method_target`] finds no function.
pub fn builtin_method(
    engine: &mut impl Engine,
    method: Method,
    name: Symbol,
    receiver: Value,
    arguments: &[Value],
) -> Outcome<Value> {
    const TESTED: &str = "the value's kind chose the table";
    let call = &Call { name, receiver, arguments };
    // An instance's own field comes before a built-in method. But even a dead instance can be finalised.
    if let Some(instance) = receiver.as_instance()
        && !(method == Method::FINI && arguments.is_empty())
    {
        let runtime = engine.runtime();
        runtime.check_alive(instance, name)?;
        if let Some(function) = runtime.stored_field(instance, name).and_then(Value::as_closure) {
            return calls::call_value(engine, function.value(), arguments);
        }
    }
    let Some((owner, row)) = receiver.receiver().find(method, arguments.len()) else {
        return Err(no_such_method(engine.runtime(), method, call));
    };
    match owner {
        Receiver::Any => any(engine.runtime(), AnyMethod::ALL[row], call),
        Receiver::NonNull => non_null(engine, NonNullMethod::ALL[row], call),
        Receiver::Number => numbers::call(engine.runtime(), NumberMethod::ALL[row], call),
        Receiver::String => {
            string::call(engine, receiver.as_str().expect(TESTED), StringMethod::ALL[row], call)
        }
        Receiver::Array => {
            array::call(engine, receiver.as_array().expect(TESTED), ArrayMethod::ALL[row], call)
        }
        Receiver::Map => map::call(engine, receiver.as_map().expect(TESTED), MapMethod::ALL[row], call),
        Receiver::Instance => {
            instance::call(engine, receiver.as_instance().expect(TESTED), InstanceMethod::ALL[row], call)
        }
        Receiver::Function => match FunctionMethod::ALL[row] {
            FunctionMethod::Call => calls::call_value(engine, receiver, arguments),
        },
        Receiver::Weak => match WeakMethod::ALL[row] {
            WeakMethod::WeakToStrong => Ok(lifecycle::upgrade(engine, receiver.as_host().expect(TESTED))),
        },
        Receiver::System(system) => {
            system::call(engine, receiver.as_host().expect(TESTED), system, row, call)
        }
    }
}

fn any(runtime: &Runtime, method: AnyMethod, call: &Call) -> Outcome<Value> {
    match method {
        AnyMethod::Is => runtime.is_type(call.receiver, call.arguments[0]).map(Value::bool),
        AnyMethod::As => runtime.as_type(call.receiver, call.arguments[0]),
    }
}

fn non_null(engine: &mut impl Engine, method: NonNullMethod, call: &Call) -> Outcome<Value> {
    let (runtime, receiver) = (engine.runtime(), call.receiver);
    Ok(match method {
        NonNullMethod::ToString => text_of(engine, receiver)?.value(),
        NonNullMethod::TypeName => runtime.new_string(runtime.type_name(receiver))?.value(),
        NonNullMethod::Equals => Value::bool(arithmetic::equals(receiver, call.arguments[0])),
    })
}

#[cold]
fn no_such_method(runtime: &Runtime, method: Method, call: &Call) -> Box<Unwind> {
    let (receiver, owner) = (call.receiver.receiver(), runtime.describe(call.receiver));
    let declared = call.receiver.as_instance().map(|instance| &runtime.declarations.boxes[instance.box_id()]);
    let own_methods = || declared.into_iter().flat_map(|declared| declared.methods.keys());
    let own_counts = own_methods().filter(|(name, _)| *name == call.name).map(|&(_, count)| count as usize);
    let counts = Vec::from_iter(own_counts.chain(receiver.rows(method).flat_map(|row| row.arity())));
    if call.receiver.is_null() {
        errors::null_use(NullUse::Call, call.name.as_str())
    } else if !counts.is_empty() {
        errors::argument_count(&format!("`{owner}.{}`", call.name), counts, call.arguments.len())
    } else if matches!(receiver, Receiver::System(SystemBox::Env | SystemBox::HostBridge)) {
        errors::unsupported_member(owner, call.name.as_str())
    } else {
        let known = own_methods().map(|(name, _)| name.as_str()).chain(receiver.method_names());
        let error = errors::unknown_method(owner, call.name.as_str(), known);
        match declared.and_then(|declared| declared.lost_parent) {
            Some(help) => error.with_help(help.as_str()),
            None => error,
        }
    }
}
