//! The methods of the system boxes and the predefined objects.

use std::{
    sync::LazyLock,
    time::{Duration, Instant, SystemTime},
};

use super::{Call, date_time, file, json, math, path, random, regex, run, wrong_argument};
use crate::{
    ir::library::{SystemBox, methods::*},
    runtime::{
        Engine, Host, Outcome, Runtime, Str, Value, check_depth,
        streams::{Reading, not_utf8},
        text,
    },
};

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
        SystemBox::File => file::call(engine, object, FileMethod::ALL[row], call),
        SystemBox::Math => math(engine.runtime(), MathMethod::ALL[row], call.arguments),
        SystemBox::Time => match TimeMethod::ALL[row] {
            TimeMethod::Now => Ok(Value::int(since_epoch().as_secs() as i64)),
        },
        SystemBox::Path => path(engine.runtime(), PathMethod::ALL[row], call),
        SystemBox::Json => json::call(engine.runtime(), JsonMethod::ALL[row], call),
        SystemBox::Regex => regex::call(engine.runtime(), object, RegexMethod::ALL[row], call),
        SystemBox::Random => random::call(engine.runtime(), object, RandomMethod::ALL[row], call),
        SystemBox::Timer => timer(engine, TimerMethod::ALL[row], call),
        SystemBox::DateTime => date_time::call(engine.runtime(), object, DateTimeMethod::ALL[row], call),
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
        ConsoleMethod::Write => {
            let text = call.text(engine, 0)?;
            engine.runtime().streams.print(text.bytes()).map(|()| Value::NULL)
        }
        ConsoleMethod::Flush => engine.runtime().streams.flush_stdout().map(|()| Value::NULL),
        ConsoleMethod::ReadAll => {
            let text = engine.runtime().streams.read_all()?;
            engine.runtime().string_or_throw(text.map(Some))
        }
        ConsoleMethod::ReadLine => {
            let line = engine.runtime().streams.read_line()?;
            engine.runtime().string_or_throw(line)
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
            runtime.string_or_throw(value.transpose())
        }
        EnvMethod::Set => {
            let name = call.string(runtime, 0)?;
            let value = if call.arguments[1].is_null() { Str::empty() } else { call.text(engine, 1)? };
            engine.runtime().environment.insert(name.text().into(), value.text().into());
            Ok(Value::NULL)
        }
        EnvMethod::Run => run::run(engine, call),
        EnvMethod::NowMs => Ok(Value::int(since_epoch().as_millis() as i64)),
        EnvMethod::Error => text::print_error(engine, "", call.arguments[0]),
    }
}

pub(super) fn since_epoch() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

fn inherited_variable(name: &str) -> Option<Reading<String>> {
    let text = String::from_utf8(std::env::var_os(name)?.into_encoded_bytes());
    Some(text.map_err(|error| {
        not_utf8(&format!("the environment variable `{name}`"), error.utf8_error().valid_up_to())
    }))
}

fn timer(engine: &mut impl Engine, method: TimerMethod, call: &Call) -> Outcome<Value> {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    match method {
        // It starts above 0, since programs test a start time for truth.
        TimerMethod::Now => Ok(Value::int(1 + START.elapsed().as_millis() as i64)),
        TimerMethod::Sleep => {
            check_depth(engine)?;
            let (runtime, time) = (engine.runtime(), call.arguments[0]);
            let milliseconds =
                time.as_number().ok_or_else(|| wrong_argument(runtime, "sleep", "a number", time))?;
            runtime.streams.flush_files()?;
            runtime.streams.flush_stdout()?;
            std::thread::sleep(Duration::from_micros((milliseconds * 1000.0) as u64));
            Ok(Value::NULL)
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
