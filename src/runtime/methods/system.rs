//! The methods of the system boxes and the predefined objects.

use std::time::{Duration, SystemTime};

use super::{Call, Receiver, common, math, path};
use crate::{
    ir::op::{Method::*, SystemBox},
    runtime::{
        Engine, Host, Outcome, Runtime, Str, Unwind, Value, check_depth, errors,
        streams::{Decoded, Mode, NotUtf8, Opening},
        text::{self, text_of},
        trace::Trace,
    },
};

/// What an open file counts as toward the next collection, which closes those that were forgotten.
const OPEN_FILE_COST: usize = 32 << 10;

pub(super) fn call(engine: &mut impl Engine, system: SystemBox, host: Host, call: &Call) -> Outcome<Value> {
    if matches!(system, SystemBox::File | SystemBox::Console) {
        check_depth(engine)?;
    }
    let (runtime, arguments) = (engine.runtime(), call.arguments);
    let fits =
        Receiver::System(system).own_arity(call.method).is_some_and(|arity| arity.contains(&arguments.len()));
    match (system, call.method) {
        (SystemBox::HostBridge, _) => Err(errors::unsupported_member("hostbridge", call.name.as_str())),
        _ if !fits => common(engine, call),
        (SystemBox::Math, method) => math(runtime, method, arguments),
        (SystemBox::File, _) => file(engine, host, call),
        (SystemBox::Path, _) => path(runtime, call),
        (SystemBox::Time, _) => Ok(Value::int(since_epoch().as_secs() as i64)),
        (SystemBox::Env, NowMs) => Ok(Value::int(since_epoch().as_millis() as i64)),
        (SystemBox::Env, Get) => {
            let name = call.string(runtime, arguments[0])?;
            let name = name.text();
            let value = runtime.environment.get(name).cloned().map(Ok).or_else(|| inherited_variable(name));
            string_or_throw(runtime, value.transpose())
        }
        (SystemBox::Env, Set) => {
            let name = call.string(runtime, arguments[0])?.text().to_owned();
            let value = if arguments[1].is_null() { Str::empty() } else { text_of(engine, arguments[1])? };
            engine.runtime().environment.insert(name, value.text().into());
            Ok(Value::NULL)
        }
        (SystemBox::Env, _) | (SystemBox::Console, Warn | Error) => {
            text::print_error(engine, "", arguments[0])
        }
        (SystemBox::MirLog, _) | (SystemBox::Console, Clear) => Ok(Value::NULL),
        (SystemBox::Console, ReadLine) => {
            let line = runtime.streams.read_line()?;
            string_or_throw(runtime, line)
        }
        (SystemBox::Console, _) => text::print(engine, arguments[0]),
    }
}

fn since_epoch() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

fn inherited_variable(name: &str) -> Option<Decoded<String>> {
    let bytes = std::env::var_os(name)?.into_encoded_bytes();
    Some(String::from_utf8(bytes).map_err(|error| NotUtf8 {
        source: format!("the environment variable `{name}`"),
        offset: error.utf8_error().valid_up_to(),
    }))
}

/// The analyses must know each method that comes here: see [`crate::ir::op::Method::reads_text`].
fn string_or_throw(runtime: &mut Runtime, text: Decoded<Option<String>>) -> Outcome<Value> {
    match text {
        Ok(None) => Ok(Value::NULL),
        Ok(Some(text)) => Ok(runtime.new_string(&text)?.value()),
        Err(fault) => {
            let value = runtime.new_string(&fault.to_string())?.value();
            Err(Box::new(Unwind::Throw { value, trace: Trace::new() }))
        }
    }
}

/// Whether the file could be opened.
fn open(engine: &mut impl Engine, file: Host, path: Str, mode: Mode) -> Outcome<bool> {
    file.set_content(path.value());
    engine.runtime().heap.charge(OPEN_FILE_COST);
    let mut opening = engine.runtime().streams.open(file.value(), path.text(), mode)?;
    if let Opening::OutOfDescriptors(_) = opening {
        // The FileBox and the path are operands, and so roots.
        engine.collect();
        opening = engine.runtime().streams.open(file.value(), path.text(), mode)?;
    }
    match opening {
        Opening::Done => Ok(true),
        Opening::Failed => Ok(false),
        Opening::OutOfDescriptors(error) => Err(error),
    }
}

fn file(engine: &mut impl Engine, file: Host, call: &Call) -> Outcome<Value> {
    let (runtime, arguments) = (engine.runtime(), call.arguments);
    match call.method {
        Open => {
            let path = call.string(runtime, arguments[0])?;
            let mode = arguments.get(1).map(|&mode| call.string(runtime, mode)).transpose()?;
            let mode = mode.map_or(Ok(Mode::Read), |mode| Mode::named(mode.text()))?;
            Ok(Value::int(open(engine, file, path, mode)?.into()))
        }
        Read | ReadAll => {
            let text = runtime.streams.input(file.value())?.text()?;
            string_or_throw(runtime, text.map(Some))
        }
        ReadBytes => {
            let bytes = runtime.streams.input(file.value())?.bytes()?;
            let array = runtime.new_array(&[])?;
            bytes.into_iter().try_for_each(|byte| array.push(runtime, Value::int(byte.into())))?;
            Ok(array.value())
        }
        Write => {
            let text = text_of(engine, arguments[0])?;
            engine.runtime().streams.write(file.value(), text.bytes())?;
            Ok(Value::int(text.byte_length() as i64))
        }
        Exists => {
            let given = arguments.first().map(|&path| call.string(runtime, path)).transpose()?;
            let path = given.or(file.content().as_str());
            Ok(Value::bool(path.is_some_and(|path| std::path::Path::new(path.text()).exists())))
        }
        _ => runtime.streams.close(file.value()).map(|()| Value::NULL),
    }
}

fn path(runtime: &mut Runtime, call: &Call) -> Outcome<Value> {
    let first = call.string(runtime, call.arguments[0])?;
    let first = first.text();
    let result = match call.method {
        IsAbs => return Ok(Value::bool(first.starts_with('/'))),
        Join => &path::join(first, call.string(runtime, call.arguments[1])?.text()),
        Dirname => path::split(first).0,
        Basename => path::split(first).1,
        Extname => path::extension(first),
        _ => &path::normalize(first),
    };
    Ok(runtime.new_string(result)?.value())
}
