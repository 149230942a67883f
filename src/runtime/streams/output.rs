//! The buffers of stdout and of files. They belong to the process, so that a signal handler can empty them.
//!
//! A handler never waits for the lock. If it is taken, the code that holds it does the handler's work on
//! letting go. So a handler sees only whole writes, and nothing is written twice.

use std::{
    fs::File,
    io::{self, ErrorKind, IsTerminal, Write},
    sync::{Arc, Mutex, PoisonError},
};

use super::{BUFFER_SIZE, READER_GONE_STATUS, StandardStream, signals};
use crate::runtime::{Outcome, Unwind};

/// A pipe takes a write of up to this many bytes whole or not at all.
const PIPE_BUF: usize = 4096;

static OUTPUT: Mutex<Output> = Mutex::new(Output {
    setup: None,
    is_timer_running: false,
    stdout: Buffer::EMPTY,
    file_data: Buffer::EMPTY,
    file: None,
});

pub(super) struct OutputFile {
    pub file: File,
    pub path: String,
    /// It may be a pipe or the like, with a reader that falls behind.
    pub may_fill: bool,
}

struct Output {
    /// Left until the first write.
    setup: Option<Setup>,
    is_timer_running: bool,
    stdout: Buffer,
    /// One buffer serves all files and is emptied before any other file operation. So what a program
    /// reads back does not depend on when the collector closes a forgotten file.
    file_data: Buffer,
    /// Where `file_data` goes.
    file: Option<Arc<OutputFile>>,
}

#[derive(Clone, Copy, Default)]
struct Setup {
    /// Without them, nothing is left in a buffer.
    has_handlers: bool,
    is_stdout_terminal: bool,
    is_stdout_pipe: bool,
}

/// It never grows, so running out of memory does not find the lock taken.
struct Buffer {
    bytes: Vec<u8>,
    /// What a handler's write met. The next use of the buffer reports it.
    failure: Option<io::Error>,
}

/// Made into a message once the lock is free.
enum Failure {
    Stdout(io::Error),
    File(Arc<OutputFile>, io::Error),
}

#[inline]
pub(super) fn write_stdout(text: &[u8], ending: Option<u8>) -> Outcome<()> {
    with_output(|output| {
        let setup = output.setup();
        output.stdout.append(text, ending, |bytes| setup.send(bytes)).map_err(Failure::Stdout)?;
        if setup.is_stdout_terminal || !setup.has_handlers {
            return output.flush_stdout();
        }
        output.flush_soon();
        Ok(())
    })
}

pub(super) fn write_file(file: &Arc<OutputFile>, text: &[u8]) -> Outcome<()> {
    with_output(|output| {
        let setup = output.setup();
        if !output.file.as_ref().is_some_and(|buffered| Arc::ptr_eq(buffered, file)) {
            output.flush_file()?;
            output.file = Some(file.clone());
        }
        let appended = output.file_data.append(text, None, |bytes| file.send(bytes));
        appended.map_err(|error| Failure::File(file.clone(), error))?;
        if !setup.has_handlers {
            return output.flush_file();
        }
        output.flush_soon();
        Ok(())
    })
}

pub(super) fn flush_stdout() -> Outcome<()> {
    with_output(Output::flush_stdout)
}

pub(super) fn flush_file() -> Outcome<()> {
    with_output(Output::flush_file)
}

/// Writes out what is buffered, without allocating. The process is already failing for another reason.
pub fn flush_before_dying() {
    if let Ok(mut output) = OUTPUT.try_lock() {
        output.flush_quietly();
    }
}

#[inline]
fn with_output(body: impl FnOnce(&mut Output) -> Result<(), Failure>) -> Outcome<()> {
    let result = body(&mut OUTPUT.lock().unwrap_or_else(PoisonError::into_inner));
    if signals::is_pending() {
        serve_signals();
    }
    result.map_err(Failure::into_unwind)
}

/// Runs in signal handlers, so it must not allocate, free or wait for a lock.
#[cold]
pub(super) fn serve_signals() {
    while signals::is_pending()
        && let Ok(mut output) = OUTPUT.try_lock()
    {
        signals::acknowledge_timer();
        output.is_timer_running = false;
        output.flush_quietly();
        signals::die_if_asked();
    }
}

impl Output {
    #[inline]
    fn setup(&mut self) -> Setup {
        self.setup.unwrap_or_else(|| self.set_up())
    }

    #[cold]
    fn set_up(&mut self) -> Setup {
        self.stdout.bytes.reserve_exact(BUFFER_SIZE);
        self.file_data.bytes.reserve_exact(BUFFER_SIZE);
        let is_stdout_pipe = StandardStream::Stdout.is_pipe();
        let is_stdout_terminal = !is_stdout_pipe && io::stdout().is_terminal();
        *self.setup.insert(Setup { has_handlers: signals::install(), is_stdout_terminal, is_stdout_pipe })
    }

    #[inline]
    fn flush_soon(&mut self) {
        if !std::mem::replace(&mut self.is_timer_running, true) {
            signals::start_timer();
        }
    }

    fn flush_stdout(&mut self) -> Result<(), Failure> {
        let setup = self.setup.unwrap_or_default();
        self.stdout.flush(|bytes| setup.send(bytes)).map_err(Failure::Stdout)
    }

    /// Also lets go of the file, so that it can be closed.
    fn flush_file(&mut self) -> Result<(), Failure> {
        let Some(file) = self.file.take() else { return Ok(()) };
        self.file_data.flush(|bytes| file.send(bytes)).map_err(|error| Failure::File(file, error))
    }

    /// The file goes first, since stdout is the more likely to block.
    fn flush_quietly(&mut self) {
        if let Some(file) = &self.file {
            self.file_data.failure = self.file_data.flush(|bytes| file.send(bytes)).err();
        }
        let setup = self.setup.unwrap_or_default();
        self.stdout.failure = self.stdout.flush(|bytes| setup.send(bytes)).err();
    }
}

impl Buffer {
    const EMPTY: Buffer = Buffer { bytes: Vec::new(), failure: None };

    #[inline]
    fn append(
        &mut self,
        text: &[u8],
        ending: Option<u8>,
        send: impl Fn(&[u8]) -> io::Result<()>,
    ) -> io::Result<()> {
        if self.bytes.len() + text.len() >= BUFFER_SIZE || self.failure.is_some() {
            self.flush(&send)?;
        }
        if text.len() >= BUFFER_SIZE {
            send(text)?;
        } else {
            self.bytes.extend_from_slice(text);
        }
        self.bytes.extend(ending);
        Ok(())
    }

    fn flush(&mut self, send: impl Fn(&[u8]) -> io::Result<()>) -> io::Result<()> {
        let sent = self.failure.take().map_or_else(|| send(&self.bytes), Err);
        self.bytes.clear();
        sent
    }
}

impl Setup {
    /// To stdout.
    fn send(self, bytes: &[u8]) -> io::Result<()> {
        send(StandardStream::Stdout, bytes, self.is_stdout_pipe)
    }
}

impl OutputFile {
    fn send(&self, bytes: &[u8]) -> io::Result<()> {
        send(&self.file, bytes, self.may_fill)
    }
}

/// As `write_all`, but a dying process gives up on a reader that keeps it waiting. A pipe gets whole lines
/// in pieces that it cannot split, so that giving up leaves no half line there.
fn send(mut writer: impl Write, mut bytes: &[u8], is_pipe: bool) -> io::Result<()> {
    while !bytes.is_empty() {
        let piece = if is_pipe { first_lines(bytes) } else { bytes };
        let count = match writer.write(piece) {
            Ok(0) => return Err(ErrorKind::WriteZero.into()),
            Ok(count) => count,
            Err(error) if error.kind() == ErrorKind::Interrupted => 0,
            Err(error) => return Err(error),
        };
        if count < piece.len() && signals::is_overdue() {
            return Err(ErrorKind::TimedOut.into());
        }
        bytes = &bytes[count..];
    }
    Ok(())
}

/// As many lines as fit in [`PIPE_BUF`], and at least one.
fn first_lines(bytes: &[u8]) -> &[u8] {
    let Some(window) = bytes.get(..PIPE_BUF) else { return bytes };
    let end = memchr::memrchr(b'\n', window).or_else(|| memchr::memchr(b'\n', bytes));
    end.map_or(bytes, |end| &bytes[..=end])
}

impl Failure {
    #[cold]
    fn into_unwind(self) -> Box<Unwind> {
        match self {
            // A reader that has seen enough, as `head` does, calls for no message.
            Failure::Stdout(error) if error.kind() == ErrorKind::BrokenPipe => {
                Box::new(Unwind::Exit(READER_GONE_STATUS))
            }
            Failure::Stdout(error) => Unwind::error(format!("cannot write to standard output: {error}")),
            Failure::File(file, error) => Unwind::error(format!("cannot write `{}`: {error}", file.path)),
        }
    }
}
