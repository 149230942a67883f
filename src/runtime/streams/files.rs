//! Opening, reading, writing and closing the file of a FileBox.

use std::{
    fs::{File, OpenOptions},
    io::{self, ErrorKind, Read},
    path::Path,
    sync::Arc,
};

use super::{
    StandardStream, Streams,
    input::Input,
    output::{self, OutputFile},
    standard::Stdin,
    write_stderr,
};
use crate::runtime::{Outcome, Unwind, Value, errors};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Read,
    Write,
    Append,
}

impl Mode {
    pub fn named(name: &str) -> Outcome<Mode> {
        match name {
            "r" | "rb" => Ok(Mode::Read),
            "w" | "wb" => Ok(Mode::Write),
            "a" | "ab" => Ok(Mode::Append),
            _ => Err(Unwind::error(format!("`open` has no mode {:?}", errors::shortened(name)))
                .with_help(r#"the modes are "r", "w" and "a", or "rb", "wb" and "ab", which mean the same"#)),
        }
    }
}

pub enum Opening {
    Done,
    Failed,
    /// The error to report if closing other files does not help.
    OutOfDescriptors(Box<Unwind>),
}

pub(super) struct OpenFile {
    owner: Value,
    channel: Channel,
}

/// A link to a standard stream is not opened anew. That would truncate a redirected stream, and its data
/// would pass what is in the stream's buffer.
enum Channel {
    Reading(Input<File>),
    Writing(Arc<OutputFile>),
    Stdin,
    Stdout,
    Stderr,
    /// Why the last `open` failed.
    Failed(String),
}

impl Streams {
    /// Closes the file that `owner` had open.
    pub fn open(&mut self, owner: Value, path: &str, mode: Mode) -> Outcome<Opening> {
        self.close(owner)?;
        let opened = self.standard_channel(Path::new(path), mode).map_or_else(|| open_file(path, mode), Ok);
        let (channel, opening) = match opened {
            Ok(channel) => (channel, Opening::Done),
            Err(error) => {
                let message = format!("cannot open `{}`: {error}", errors::shortened(path));
                if let Some(libc::EMFILE | libc::ENFILE) = error.raw_os_error() {
                    let help = "`close()` the files that are no longer needed, or raise `ulimit -n`";
                    return Ok(Opening::OutOfDescriptors(Unwind::error(message).with_help(help)));
                }
                (Channel::Failed(message), Opening::Failed)
            }
        };
        self.files.insert(owner.bits(), OpenFile { owner, channel });
        Ok(opening)
    }

    fn channel(&self, owner: Value) -> Option<&Channel> {
        self.files.get(&owner.bits()).map(|open| &open.channel)
    }

    pub fn open_failure(&self, owner: Value) -> Option<String> {
        let Channel::Failed(message) = self.channel(owner)? else { return None };
        Some(message.clone())
    }

    fn standard_channel(&self, path: &Path, mode: Mode) -> Option<Channel> {
        match mode {
            _ if self.captured.is_some() => None,
            Mode::Read => Stdin::is_behind(path).then_some(Channel::Stdin),
            _ if StandardStream::Stdout.is_behind(path) => Some(Channel::Stdout),
            _ => StandardStream::Stderr.is_behind(path).then_some(Channel::Stderr),
        }
    }

    pub fn flush(&mut self, owner: Value) -> Outcome<()> {
        self.flush_files()?;
        if let Some(Channel::Stdout) = self.channel(owner) { self.flush_stdout() } else { Ok(()) }
    }

    pub fn close(&mut self, owner: Value) -> Outcome<()> {
        self.flush(owner)?;
        if !matches!(self.channel(owner), Some(Channel::Failed(_))) {
            self.files.remove(&owner.bits());
        }
        Ok(())
    }

    pub fn close_files_unless(&mut self, is_live: impl Fn(Value) -> bool) {
        self.files.retain(|_, open| is_live(open.owner));
    }

    /// What `owner` has open for reading.
    pub fn input(&mut self, owner: Value) -> Outcome<&mut Input<dyn Read>> {
        self.flush_files()?;
        if let Some(Channel::Stdin) = self.channel(owner) {
            return Ok(self.standard_input()?);
        }
        match self.files.get_mut(&owner.bits()).map(|open| &mut open.channel) {
            Some(Channel::Reading(input)) => Ok(input),
            other => Err(not_open(
                "reading",
                other.as_deref(),
                "`open(path)` gives 1 when it succeeds, and 0 when it does not",
            )),
        }
    }

    pub fn write(&mut self, owner: Value, bytes: &[u8]) -> Outcome<()> {
        match self.channel(owner) {
            Some(Channel::Writing(file)) => output::write_file(file, bytes),
            Some(Channel::Stdout) => output::write_stdout(bytes, None),
            Some(Channel::Stderr) => write_stderr(bytes),
            other => Err(not_open(
                "writing",
                other,
                "`open(path, \"w\")` and `open(path, \"a\")` give 1 when they succeed",
            )),
        }
    }
}

fn not_open(purpose: &str, channel: Option<&Channel>, help: &str) -> Box<Unwind> {
    let cause = if let Some(Channel::Failed(message)) = channel { &format!(": {message}") } else { "" };
    Unwind::error(format!("this FileBox is not open for {purpose}{cause}")).with_help(help)
}

fn open_file(path: &str, mode: Mode) -> io::Result<Channel> {
    let mut options = OpenOptions::new();
    match mode {
        Mode::Read => options.read(true),
        Mode::Write => options.write(true).create(true).truncate(true),
        Mode::Append => options.append(true).create(true),
    };
    let file = options.open(path)?;
    let metadata = file.metadata()?;
    if metadata.is_dir() {
        return Err(ErrorKind::IsADirectory.into());
    }
    Ok(match mode {
        Mode::Read => Channel::Reading(Input::new(format!("`{path}`"), file)),
        _ => {
            Channel::Writing(Arc::new(OutputFile { file, path: path.into(), may_fill: !metadata.is_file() }))
        }
    })
}
