//! The code of the built-in functions, which [`crate::ir::library`] describes.

use super::{
    Engine, Outcome, Runtime, Unwind, Value, assertions,
    bulk::{self, Operands},
    counters, errors,
    inspect::inspect,
    methods,
    object::HostKind,
    text::{self, text_of},
};
use crate::ir::library::{Builtin, methods::MathMethod};

/// A recursion through `toString` passes here, so the longer arms are functions, which keeps this frame small.
pub(super) fn call(engine: &mut impl Engine, builtin: Builtin, operands: &[Value]) -> Outcome<Value> {
    let runtime = engine.runtime();
    let fitting = |runtime: &_| Operands::check(runtime, builtin, operands);
    match builtin {
        Builtin::Print => text::print(engine, operands[0]),
        Builtin::Text => Ok(text_of(engine, operands[0])?.value()),
        Builtin::IsType => runtime.is_type(operands[0], operands[1]).map(Value::bool),
        Builtin::AsType => runtime.as_type(operands[0], operands[1]),
        Builtin::Abs => methods::math(runtime, MathMethod::Abs, operands),
        Builtin::Min => methods::math(runtime, MathMethod::Min, operands),
        Builtin::Max => methods::math(runtime, MathMethod::Max, operands),
        Builtin::Sin => methods::math(runtime, MathMethod::Sin, operands),
        Builtin::Cos => methods::math(runtime, MathMethod::Cos, operands),
        Builtin::Error => text::print_error(engine, "Error: ", operands[0]),
        Builtin::Panic => Err(Unwind::error(errors::shortened(text_of(engine, operands[0])?.text()))),
        Builtin::Exit => Err(match operands[0].as_int() {
            Some(code) => Box::new(Unwind::Exit(code as u8)),
            None => runtime.wrong_type("`exit`", "an Integer", operands[0]),
        }),
        Builtin::FromCharCode => from_char_code(runtime, operands[0]),
        Builtin::Inspect => inspected(runtime, operands[0]),
        Builtin::Assert => assertions::assert(engine, operands[0], operands.get(1).copied()),
        Builtin::AssertEqual => assertions::assert_equal(runtime, operands[0], operands[1]),
        Builtin::NewRegex => methods::regex::new(runtime, operands[0]),
        Builtin::NewRandom => methods::random::new(runtime, operands.first().copied()),
        Builtin::NewDateTime => methods::date_time::new(runtime, operands.first().copied()),
        Builtin::Weak => runtime.make_weak(operands[0]),
        Builtin::Future => Ok(runtime.new_host(HostKind::Future, operands[0]).value()),
        Builtin::Await => runtime.await_future(operands[0]),
        Builtin::Arguments => arguments(runtime),
        Builtin::NoMatch => no_match(runtime, operands[0]),
        Builtin::Refuse => Err(runtime.refusal(operands[0], operands[1])),
        Builtin::Check => Ok(Value::int(operands.iter().all(|item| item.as_bool() == Some(true)).into())),
        Builtin::TableElement => {
            let position = operands[1].as_int().and_then(|index| usize::try_from(index).ok());
            let element = operands[0].as_array().zip(position).and_then(|(table, at)| table.element(at));
            element
                .filter(|it| it.as_int().is_some())
                .ok_or_else(|| runtime.refusal(operands[2], operands[1]))
        }
        Builtin::Count => Ok(counters::count(operands[0])),
        Builtin::PushCopies => fitting(runtime).map(|it| bulk::push_copies(runtime, it)),
        Builtin::PushCounting => fitting(runtime).map(|it| bulk::push_counting(runtime, it)),
        Builtin::PushRange => fitting(runtime).map(|it| bulk::push_range(runtime, it)),
        Builtin::PushValues => fitting(runtime).map(|it| bulk::push_values(runtime, it)),
        Builtin::Overwrite => fitting(runtime).map(bulk::overwrite),
        Builtin::Find => fitting(runtime).map(bulk::find),
        Builtin::FindText => fitting(runtime).map(bulk::find_text),
        Builtin::Join => fitting(runtime).map(|it| bulk::join(runtime, it)),
        Builtin::Repeat => fitting(runtime).map(|it| bulk::repeat(runtime, it)),
        Builtin::Sum => fitting(runtime).map(bulk::sum),
        Builtin::ReadDigits => fitting(runtime).map(bulk::read_digits),
    }
}

fn from_char_code(runtime: &mut Runtime, code: Value) -> Outcome<Value> {
    let code = code.as_int().ok_or_else(|| runtime.wrong_type("`fromCharCode`", "an Integer", code))?;
    match u32::try_from(code).ok().and_then(char::from_u32) {
        Some(character) => Ok(runtime.new_string(character.encode_utf8(&mut [0; 4]))?.value()),
        None => Err(runtime.throw(format!("{code} is not the code point of a character"))),
    }
}

fn inspected(runtime: &mut Runtime, value: Value) -> Outcome<Value> {
    let text = inspect(runtime, value)?;
    Ok(runtime.new_string(&text)?.value())
}

fn arguments(runtime: &mut Runtime) -> Outcome<Value> {
    let array = runtime.new_array(&[])?;
    for argument in runtime.arguments.clone() {
        let argument = runtime.new_string(&argument)?;
        array.push(runtime, argument.value())?;
    }
    Ok(array.value())
}

fn no_match(runtime: &mut Runtime, subject: Value) -> Outcome<Value> {
    Err(Unwind::error(format!("no arm of this `match` fits {}", runtime.quote(subject)))
        .with_help("an arm `_ => …` takes every other value"))
}
