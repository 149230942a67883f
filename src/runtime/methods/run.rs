//! `env.run`

use std::{
    io::{self, ErrorKind, Read, Write},
    path::PathBuf,
    process::{Child, Command, ExitStatus, Stdio},
    thread,
};

use super::{Call, wrong_argument};
use crate::{
    base::symbol::Symbol,
    ir::op::Kind,
    runtime::{
        Engine, Outcome, Runtime, Value, check_depth, errors::shortened, streams::not_utf8,
        string::MAX_STRING_BYTES, text::text_of,
    },
};

pub(super) fn run(engine: &mut impl Engine, call: &Call) -> Outcome<Value> {
    check_depth(engine)?;
    let runtime = engine.runtime();
    let (program, arguments) = (call.string(runtime, 0)?, call.array(runtime, 1)?);
    let input = call.optional_string(runtime, 2)?;
    let mut words = Vec::new();
    for argument in arguments.elements() {
        if !matches!(argument.kind(), Kind::Str | Kind::Int | Kind::Float) {
            return Err(wrong_argument(engine.runtime(), "run", "Strings or numbers as arguments", argument));
        }
        words.push(text_of(engine, argument)?.text().to_owned());
    }
    let (runtime, name) = (engine.runtime(), shortened(program.text()));
    // The program may read our files, and what we printed should not wait for it.
    runtime.streams.flush_files()?;
    runtime.streams.flush_stdout()?;
    let finished = locate(runtime, program.text()).and_then(|program| {
        let mut command = Command::new(program);
        command.args(words).envs(&runtime.environment).stdout(Stdio::piped()).stderr(Stdio::piped());
        let child = command.stdin(if input.is_some() { Stdio::piped() } else { Stdio::null() }).spawn()?;
        finish(child, input.as_ref().map_or(&[], |input| input.bytes()))
    });
    let (status, outputs) =
        finished.map_err(|error| runtime.throw(format!("cannot run `{name}`: {error}")))?;

    let result = runtime.new_map(3).value();
    runtime.set_field(result, Symbol::new("status"), Value::int(status_code(status).into()))?;
    for (stream, bytes) in ["stdout", "stderr"].into_iter().zip(outputs) {
        let text = String::from_utf8(bytes).map_err(|error| {
            not_utf8(&format!("the {stream} of `{name}`"), error.utf8_error().valid_up_to())
        });
        let text = runtime.string_or_throw(text.map(Some))?;
        runtime.set_field(result, Symbol::new(stream), text)?;
    }
    Ok(result)
}

/// With a `PATH` from `env.set`, the standard library would search by `execvp`, which hands a file that it cannot run
/// to a shell. So that search is made here.
fn locate(runtime: &Runtime, program: &str) -> io::Result<PathBuf> {
    let Some(folders) = runtime.environment.get("PATH").filter(|_| cfg!(unix) && !program.contains('/'))
    else {
        return Ok(program.into());
    };
    let mut candidates =
        std::env::split_paths(folders).map(|folder| PathBuf::from(".").join(folder).join(program));
    candidates
        .find(|path| path.metadata().is_ok_and(|it| is_executable(&it)))
        .ok_or(io::Error::other("it is not in `PATH`"))
}

/// Serves the three pipes at once, since the child may wait on any of them. Gives its stdout and stderr.
fn finish(mut child: Child, input: &[u8]) -> io::Result<(ExitStatus, [Vec<u8>; 2])> {
    let (stdin, stdout, stderr) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
    let outputs = thread::scope(|scope| {
        let spawn = || thread::Builder::new().stack_size(256 << 10);
        let feeder = stdin.map(|mut pipe| spawn().spawn_scoped(scope, move || pipe.write_all(input)));
        let errors = spawn().spawn_scoped(scope, || drain(stderr));
        let output = drain(stdout);
        if output.is_err() {
            _ = child.kill();
        }
        const JOINED: &str = "reading and writing do not panic";
        match feeder.transpose()?.map(|feeder| feeder.join().expect(JOINED)) {
            // A program need not read all its input.
            Some(Err(error)) if error.kind() != ErrorKind::BrokenPipe => Err(error),
            _ => Ok([output?, errors?.join().expect(JOINED)?]),
        }
    });
    Ok((child.wait()?, outputs?))
}

fn drain(pipe: Option<impl Read>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    pipe.expect("it was asked for").take(MAX_STRING_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_STRING_BYTES {
        return Err(io::Error::other(format!(
            "its output is longer than the limit of {MAX_STRING_BYTES} bytes"
        )));
    }
    Ok(bytes)
}

/// As a shell gives it: 128 plus the number of the signal that ended the program.
#[cfg(unix)]
fn status_code(status: ExitStatus) -> i32 {
    status.code().unwrap_or_else(|| 128 + std::os::unix::process::ExitStatusExt::signal(&status).unwrap_or(0))
}

#[cfg(not(unix))]
fn status_code(status: ExitStatus) -> i32 {
    status.code().unwrap_or(-1)
}

#[cfg(unix)]
fn is_executable(file: &std::fs::Metadata) -> bool {
    file.is_file() && std::os::unix::fs::MetadataExt::mode(file) & 0o111 != 0
}

#[cfg(not(unix))]
fn is_executable(file: &std::fs::Metadata) -> bool {
    file.is_file()
}
