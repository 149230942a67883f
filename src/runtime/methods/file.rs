//! The methods of a FileBox.

use std::{
    fs::{self, File},
    io::{self, ErrorKind},
    path::Path,
};

use super::{Call, wrong_argument};
use crate::{
    base::saving::{self, Output},
    ir::library::methods::FileMethod::{self, *},
    runtime::{
        Array, Engine, Host, Outcome, Runtime, Str, Value, check_depth,
        errors::shortened,
        streams::{Mode, Opening},
    },
};

/// What an open file counts as toward the next collection, which closes those that were forgotten.
const OPEN_FILE_COST: usize = 32 << 10;

pub(super) fn call(engine: &mut impl Engine, file: Host, method: FileMethod, call: &Call) -> Outcome<Value> {
    check_depth(engine)?;
    let (runtime, owner) = (engine.runtime(), file.value());
    match method {
        Open => {
            let (path, mode) = (call.string(runtime, 0)?, call.optional_string(runtime, 1)?);
            let mode = mode.map_or(Ok(Mode::Read), |mode| Mode::named(mode.text()))?;
            Ok(Value::int(open(engine, file, path, mode)?.into()))
        }
        Error => {
            let failure = runtime.streams.open_failure(owner);
            runtime.string_or_throw(Ok(failure))
        }
        Read => {
            let text = runtime.streams.input(owner)?.text();
            runtime.string_or_throw(text.map(Some))
        }
        ReadLine => {
            let line = runtime.streams.input(owner)?.line();
            runtime.string_or_throw(line)
        }
        ReadBytes => {
            let bytes = runtime.streams.input(owner)?.bytes().map_err(|refusal| runtime.throw(refusal))?;
            let array = runtime.new_array(&[])?;
            bytes.into_iter().try_for_each(|byte| array.push(runtime, Value::int(byte.into())))?;
            Ok(array.value())
        }
        Write => {
            let text = call.text(engine, 0)?;
            engine.runtime().streams.write(owner, text.bytes())?;
            Ok(Value::int(text.byte_length() as i64))
        }
        WriteBytes => {
            let bytes = bytes_of(runtime, call.array(runtime, 0)?)?;
            runtime.streams.write(owner, &bytes)?;
            Ok(Value::int(bytes.len() as i64))
        }
        Flush => runtime.streams.flush(owner).map(|()| Value::NULL).map_err(|error| runtime.as_throw(error)),
        Close => runtime.streams.close(owner).map(|()| Value::NULL),
        Exists => {
            let path = call.optional_string(runtime, 0)?.or(file.content().as_str());
            Ok(Value::bool(path.is_some_and(|path| Path::new(path.text()).exists())))
        }
        IsDir => Ok(Value::bool(Path::new(call.string(runtime, 0)?.text()).is_dir())),
        IsFile => Ok(Value::bool(Path::new(call.string(runtime, 0)?.text()).is_file())),
        IsLink => Ok(Value::bool(Path::new(call.string(runtime, 0)?.text()).is_symlink())),
        Size => on_path(runtime, call, "find the size of", |path| path.metadata())
            .map(|it| Value::int(it.len() as i64)),
        List => {
            let (names, array) = (on_path(runtime, call, "list", list)?, runtime.new_array(&[])?);
            for name in names {
                let name = runtime.new_string(&name)?;
                array.push(runtime, name.value())?;
            }
            Ok(array.value())
        }
        Mkdir => {
            // `create_dir_all` takes the empty path for one that exists.
            let make = |path: &Path| fs::create_dir_all(path).and_then(|()| fs::metadata(path));
            on_path(runtime, call, "make the folder", make).map(|_| Value::NULL)
        }
        Remove => on_path(runtime, call, "remove", remove).map(|()| Value::NULL),
        Rename => {
            let (from, to) = (call.string(runtime, 0)?, call.string(runtime, 1)?);
            runtime.streams.flush_files()?;
            rename(Path::new(from.text()), Path::new(to.text())).map(|()| Value::NULL).map_err(|error| {
                runtime.throw(format!(
                    "cannot move `{}` to `{}`: {error}",
                    shortened(from.text()),
                    shortened(to.text())
                ))
            })
        }
        Save => {
            let text = call.string(runtime, 1)?;
            // The path may lead to stdout.
            runtime.streams.flush_stdout()?;
            let save = |path: &Path| saving::save(path, text.bytes(), Output::Document, |_| Ok(()));
            on_path(runtime, call, "write", save).map(|()| Value::NULL)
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

fn bytes_of(runtime: &mut Runtime, array: Array) -> Outcome<Vec<u8>> {
    let byte = |(index, element): (usize, Value)| {
        let integer =
            element.as_int().ok_or_else(|| wrong_argument(runtime, "writeBytes", "Integers", element))?;
        u8::try_from(integer)
            .map_err(|_| runtime.throw(format!("{integer}, at index {index}, is not a byte from 0 to 255")))
    };
    array.elements().enumerate().map(byte).collect()
}

/// Does `work` on the path in the first argument, once all that the program wrote has reached its files.
fn on_path<T>(
    runtime: &mut Runtime,
    call: &Call,
    verb: &str,
    work: impl FnOnce(&Path) -> io::Result<T>,
) -> Outcome<T> {
    let path = call.string(runtime, 0)?;
    runtime.streams.flush_files()?;
    work(Path::new(path.text()))
        .map_err(|error| runtime.throw(format!("cannot {verb} `{}`: {error}", shortened(path.text()))))
}

fn list(folder: &Path) -> io::Result<Vec<String>> {
    let name = |entry: io::Result<fs::DirEntry>| {
        let name = entry?.file_name().into_string();
        name.map_err(|name| io::Error::other(format!("the name {name:?} is not valid UTF-8")))
    };
    let mut names = folder.read_dir()?.map(name).collect::<io::Result<Vec<_>>>()?;
    names.sort_unstable();
    Ok(names)
}

fn remove(path: &Path) -> io::Result<()> {
    if path.symlink_metadata()?.is_dir() { fs::remove_dir(path) } else { fs::remove_file(path) }
}

/// Between file systems it copies, and removes the original only once the copy is whole and in place.
fn rename(from: &Path, to: &Path) -> io::Result<()> {
    match fs::rename(from, to) {
        Err(error) if error.kind() == ErrorKind::CrossesDevices && from.symlink_metadata()?.is_file() => {
            let copy = saving::temporary_beside(&std::path::absolute(to)?, Output::Document)?;
            let (mut original, old) = (File::open(from)?, from.metadata()?);
            copy.as_file().set_permissions(old.permissions())?;
            io::copy(&mut original, &mut copy.as_file())?;
            copy.as_file().set_modified(old.modified()?)?;
            copy.as_file().sync_all()?;
            copy.persist(to)?;
            fs::remove_file(from)
        }
        result => result,
    }
}
