//! The methods of the system boxes and the predefined objects.

use std::time::{Duration, SystemTime};

use super::{Call, math, path};
use crate::{
    ir::library::{SystemBox, methods::*},
    runtime::{
        Engine, Host, Outcome, Runtime, Str, Unwind, Value, check_depth,
        streams::{Decoded, Mode, NotUtf8, Opening},
        text,
        trace::Trace,
    },
};

/// What an open file counts as toward the next collection, which closes those that were forgotten.
const OPEN_FILE_COST: usize = 32 << 10;

/// `row` is the method's index in the box's table.
pub(super) fn call(
    engine: &mut impl Engine,
    object: Host,
    system: SystemBox,
    row: usize,
    call: &Call,
) -> Outcome<Value> {
    match system {
        SystemBox::Console => console(engine, ConsoleMethod::ALL[row], call),
        SystemBox::File => file(engine, object, FileMethod::ALL[row], call),
        SystemBox::Math => math(engine.runtime(), MathMethod::ALL[row], call.arguments),
        SystemBox::Time => match TimeMethod::ALL[row] {
            TimeMethod::Now => Ok(Value::int(since_epoch().as_secs() as i64)),
        },
        SystemBox::Path => path(engine.runtime(), PathMethod::ALL[row], call),
        SystemBox::Env => env(engine, EnvMethod::ALL[row], call),
        SystemBox::MirLog => match MirLogMethod::ALL[row] {
            MirLogMethod::Log => Ok(Value::NULL),
        },
        SystemBox::HostBridge => unreachable!("its table is empty"),
    }
}

fn console(engine: &mut impl Engine, method: ConsoleMethod, call: &Call) -> Outcome<Value> {
    check_depth(engine)?;
    match method {
        ConsoleMethod::Log => text::print(engine, call.arguments[0]),
        ConsoleMethod::Warn => text::print_error(engine, "", call.arguments[0]),
        ConsoleMethod::ReadLine => {
            let line = engine.runtime().streams.read_line()?;
            string_or_throw(engine.runtime(), line)
        }
        ConsoleMethod::Clear => Ok(Value::NULL),
    }
}

fn env(engine: &mut impl Engine, method: EnvMethod, call: &Call) -> Outcome<Value> {
    let runtime = engine.runtime();
    match method {
        EnvMethod::Get => {
            let name = call.string(runtime, 0)?;
            let name = name.text();
            let value = runtime.environment.get(name).cloned().map(Ok).or_else(|| inherited_variable(name));
            string_or_throw(runtime, value.transpose())
        }
        EnvMethod::Set => {
            let name = call.string(runtime, 0)?;
            let value = if call.arguments[1].is_null() { Str::empty() } else { call.text(engine, 1)? };
            engine.runtime().environment.insert(name.text().into(), value.text().into());
            Ok(Value::NULL)
        }
        EnvMethod::NowMs => Ok(Value::int(since_epoch().as_millis() as i64)),
        EnvMethod::Error => text::print_error(engine, "", call.arguments[0]),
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

/// The row of each method that comes here must say that it throws.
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

fn file(engine: &mut impl Engine, file: Host, method: FileMethod, call: &Call) -> Outcome<Value> {
    check_depth(engine)?;
    let runtime = engine.runtime();
    match method {
        FileMethod::Open => {
            let (path, mode) = (call.string(runtime, 0)?, call.optional_string(runtime, 1)?);
            let mode = mode.map_or(Ok(Mode::Read), |mode| Mode::named(mode.text()))?;
            Ok(Value::int(open(engine, file, path, mode)?.into()))
        }
        FileMethod::Read => {
            let text = runtime.streams.input(file.value())?.text()?;
            string_or_throw(runtime, text.map(Some))
        }
        FileMethod::ReadBytes => {
            let bytes = runtime.streams.input(file.value())?.bytes()?;
            let array = runtime.new_array(&[])?;
            bytes.into_iter().try_for_each(|byte| array.push(runtime, Value::int(byte.into())))?;
            Ok(array.value())
        }
        FileMethod::Write => {
            let text = call.text(engine, 0)?;
            engine.runtime().streams.write(file.value(), text.bytes())?;
            Ok(Value::int(text.byte_length() as i64))
        }
        FileMethod::Close => runtime.streams.close(file.value()).map(|()| Value::NULL),
        FileMethod::Exists => {
            let path = call.optional_string(runtime, 0)?.or(file.content().as_str());
            Ok(Value::bool(path.is_some_and(|path| std::path::Path::new(path.text()).exists())))
        }
    }
}

fn path(runtime: &mut Runtime, method: PathMethod, call: &Call) -> Outcome<Value> {
    let first = call.string(runtime, 0)?;
    let first = first.text();
    let result = match method {
        PathMethod::IsAbs => return Ok(Value::bool(first.starts_with('/'))),
        PathMethod::Join => &path::join(first, call.string(runtime, 1)?.text()),
        PathMethod::Dirname => path::split(first).0,
        PathMethod::Basename => path::split(first).1,
        PathMethod::Extname => path::extension(first),
        PathMethod::Normalize => &path::normalize(first),
    };
    Ok(runtime.new_string(result)?.value())
}
