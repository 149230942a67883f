//! Standard input and output, and the files that FileBoxes have open.

use std::{
    cell::Cell,
    fs::{File, OpenOptions},
    io::{self, BufRead, ErrorKind, IsTerminal, Read, Write},
};

use rustc_hash::FxHashMap;

use super::{Outcome, Unwind, Value};

const BUFFER_SIZE: usize = 32 << 10;

thread_local! {
    /// The streams of the program that this thread is running.
    static RUNNING: Cell<*mut Streams> = const { Cell::new(std::ptr::null_mut()) };
}

/// Writes out what is buffered, without allocating. The caller must not return.
pub(super) fn flush_before_dying() {
    // SAFETY: streams unregister when dropped, and whoever was using them never runs again.
    if let Some(streams) = unsafe { RUNNING.take().as_mut() } {
        // The process is already failing for another reason.
        let _ = streams.write_stdout();
        let _ = streams.write_file_buffer();
    }
}

struct OpenFile {
    owner: Value,
    file: File,
    path: String,
    is_for_writing: bool,
}

#[derive(Default)]
pub struct Streams {
    stdout: Vec<u8>,
    /// Present if output stays in memory.
    captured_stderr: Option<Vec<u8>>,
    /// `stdout` is written out when it is this long.
    flush_at: usize,
    /// By the address of the FileBox.
    files: FxHashMap<u64, OpenFile>,
    /// One buffer serves all files and is emptied before any other file operation. So what a program
    /// reads back does not depend on when the collector closes a forgotten file.
    file_buffer: Vec<u8>,
    buffered_file: u64,
}

impl Streams {
    pub fn new(captures: bool) -> Box<Streams> {
        let mut streams = Box::<Streams>::default();
        if captures {
            streams.captured_stderr = Some(Vec::new());
            streams.flush_at = usize::MAX;
        } else {
            streams.flush_at = if io::stdout().is_terminal() { 0 } else { BUFFER_SIZE };
            RUNNING.set(&raw mut *streams);
        }
        streams
    }

    /// What was captured of stdout and of stderr since the last call.
    pub fn take_captured(&mut self) -> (String, String) {
        let take = |bytes: &mut Vec<u8>| String::from_utf8_lossy(&std::mem::take(bytes)).into_owned();
        (take(&mut self.stdout), self.captured_stderr.as_mut().map(take).unwrap_or_default())
    }

    #[inline]
    pub fn print_line(&mut self, line: &[u8]) -> Outcome<()> {
        if line.len() > BUFFER_SIZE && self.captured_stderr.is_none() {
            self.flush_stdout()?;
            io::stdout().write_all(line).map_err(stdout_failure)?;
        } else {
            self.stdout.extend_from_slice(line);
        }
        self.stdout.push(b'\n');
        if self.stdout.len() >= self.flush_at { self.flush_stdout() } else { Ok(()) }
    }

    pub fn print_error_line(&mut self, prefix: &str, line: &str) -> Outcome<()> {
        self.flush_stdout()?;
        let line = [prefix, line, "\n"].concat();
        match &mut self.captured_stderr {
            Some(captured) => captured.extend_from_slice(line.as_bytes()),
            // There is nowhere to report a failure of stderr.
            None => drop(io::stderr().write_all(line.as_bytes())),
        }
        Ok(())
    }

    fn write_stdout(&mut self) -> io::Result<()> {
        if self.stdout.is_empty() || self.captured_stderr.is_some() {
            return Ok(());
        }
        let written = io::stdout().write_all(&self.stdout).and_then(|()| io::stdout().flush());
        self.stdout.clear();
        written
    }

    pub fn flush_stdout(&mut self) -> Outcome<()> {
        self.write_stdout().map_err(stdout_failure)
    }

    /// Without its ending. A captured program has no input.
    pub fn read_line(&mut self) -> Outcome<Option<String>> {
        if self.captured_stderr.is_some() {
            return Ok(None);
        }
        self.flush_stdout()?;
        let mut line = Vec::new();
        match io::stdin().lock().read_until(b'\n', &mut line) {
            Ok(0) => Ok(None),
            Ok(_) => {
                let text = line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n")).unwrap_or(&line);
                Ok(Some(String::from_utf8_lossy(text).into_owned()))
            }
            Err(error) => Err(Unwind::error(format!("cannot read standard input: {error}"))),
        }
    }

    /// Whether the file could be opened.
    pub fn open(&mut self, owner: Value, path: &str, mode: &str) -> Outcome<bool> {
        self.close(owner)?;
        let mut options = OpenOptions::new();
        match mode {
            "r" => options.read(true),
            "w" => options.write(true).create(true).truncate(true),
            "a" => options.append(true).create(true),
            _ => return Ok(false),
        };
        let is_file = |file: &File| file.metadata().is_ok_and(|metadata| !metadata.is_dir());
        let Some(file) = options.open(path).ok().filter(is_file) else { return Ok(false) };
        self.files
            .insert(owner.bits, OpenFile { owner, file, path: path.into(), is_for_writing: mode != "r" });
        Ok(true)
    }

    pub fn close(&mut self, owner: Value) -> Outcome<()> {
        self.flush_files()?;
        self.files.remove(&owner.bits);
        Ok(())
    }

    pub fn close_files_unless(&mut self, is_live: impl Fn(Value) -> bool) {
        self.files.retain(|_, open| is_live(open.owner));
    }

    /// The FileBox that has data in the buffer. It is a root, so that a failed write can be reported.
    pub fn writer(&self) -> Option<&Value> {
        self.files.get(&self.buffered_file).filter(|_| !self.file_buffer.is_empty()).map(|open| &open.owner)
    }

    /// `None` if the file is not open for reading.
    pub fn read_rest(&mut self, owner: Value) -> Outcome<Option<Vec<u8>>> {
        self.flush_files()?;
        let Some(open) = self.files.get_mut(&owner.bits).filter(|open| !open.is_for_writing) else {
            return Ok(None);
        };
        let mut bytes = Vec::new();
        match open.file.read_to_end(&mut bytes) {
            Ok(_) => Ok(Some(bytes)),
            Err(error) => Err(Unwind::error(format!("cannot read `{}`: {error}", open.path))),
        }
    }

    pub fn write(&mut self, owner: Value, bytes: &[u8]) -> Outcome<()> {
        if !self.files.get(&owner.bits).is_some_and(|open| open.is_for_writing) {
            return Err(Unwind::error("this FileBox is not open for writing")
                .with_help("`open(path, \"w\")` and `open(path, \"a\")` give 1 when they succeed"));
        }
        if self.buffered_file != owner.bits {
            self.flush_files()?;
            self.buffered_file = owner.bits;
        }
        self.file_buffer.extend_from_slice(bytes);
        if self.file_buffer.len() >= BUFFER_SIZE { self.flush_files() } else { Ok(()) }
    }

    fn write_file_buffer(&mut self) -> Result<(), (&str, io::Error)> {
        let Some(open) = self.files.get_mut(&self.buffered_file) else { return Ok(()) };
        let written = open.file.write_all(&self.file_buffer);
        self.file_buffer.clear();
        written.map_err(|error| (open.path.as_str(), error))
    }

    pub fn flush_files(&mut self) -> Outcome<()> {
        self.write_file_buffer()
            .map_err(|(path, error)| Unwind::error(format!("cannot write `{path}`: {error}")))
    }
}

/// A reader that has seen enough, as `head` does, is no error.
fn stdout_failure(error: io::Error) -> Box<Unwind> {
    match error.kind() {
        ErrorKind::BrokenPipe => Box::new(Unwind::Exit(0)),
        _ => Unwind::error(format!("cannot write to standard output: {error}")),
    }
}

impl Drop for Streams {
    fn drop(&mut self) {
        if RUNNING.get() == &raw mut *self {
            RUNNING.take();
        }
    }
}
