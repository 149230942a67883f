//! Opening, reading, writing and closing the file of a FileBox.

use std::{
    fs::{File, OpenOptions},
    io::Read,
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
}

impl Streams {
    /// Closes the file that `owner` had open.
    pub fn open(&mut self, owner: Value, path: &str, mode: Mode) -> Outcome<Opening> {
        self.close(owner)?;
        let channel = match self.standard_channel(Path::new(path), mode) {
            Some(channel) => channel,
            None => match open_file(path, mode) {
                Ok(channel) => channel,
                Err(failure) => return Ok(failure),
            },
        };
        self.files.insert(owner.bits(), OpenFile { owner, channel });
        Ok(Opening::Done)
    }

    fn standard_channel(&self, path: &Path, mode: Mode) -> Option<Channel> {
        match mode {
            _ if self.captured.is_some() => None,
            Mode::Read => Stdin::is_behind(path).then_some(Channel::Stdin),
            _ if StandardStream::Stdout.is_behind(path) => Some(Channel::Stdout),
            _ => StandardStream::Stderr.is_behind(path).then_some(Channel::Stderr),
        }
    }

    pub fn close(&mut self, owner: Value) -> Outcome<()> {
        self.flush_files()?;
        match self.files.remove(&owner.bits()) {
            Some(OpenFile { channel: Channel::Stdout, .. }) => self.flush_stdout(),
            _ => Ok(()),
        }
    }

    pub fn close_files_unless(&mut self, is_live: impl Fn(Value) -> bool) {
        self.files.retain(|_, open| is_live(open.owner));
    }

    /// What `owner` has open for reading.
    pub fn input(&mut self, owner: Value) -> Outcome<&mut Input<dyn Read>> {
        self.flush_files()?;
        match self.files.get_mut(&owner.bits()).map(|open| &mut open.channel) {
            Some(Channel::Reading(input)) => Ok(input),
            Some(Channel::Stdin) => output::flush_stdout().and(Ok(&mut self.stdin)),
            _ => Err(Unwind::error("this FileBox is not open for reading")
                .with_help("`open(path)` gives 1 when it succeeds, and 0 when it does not")),
        }
    }

    pub fn write(&mut self, owner: Value, bytes: &[u8]) -> Outcome<()> {
        match self.files.get(&owner.bits()).map(|open| &open.channel) {
            Some(Channel::Writing(file)) => output::write_file(file, bytes),
            Some(Channel::Stdout) => output::write_stdout(bytes, None),
            Some(Channel::Stderr) => write_stderr(bytes),
            _ => Err(Unwind::error("this FileBox is not open for writing")
                .with_help("`open(path, \"w\")` and `open(path, \"a\")` give 1 when they succeed")),
        }
    }
}

fn open_file(path: &str, mode: Mode) -> Result<Channel, Opening> {
    let mut options = OpenOptions::new();
    match mode {
        Mode::Read => options.read(true),
        Mode::Write => options.write(true).create(true).truncate(true),
        Mode::Append => options.append(true).create(true),
    };
    let file = options.open(path).map_err(|error| match error.raw_os_error() {
        Some(libc::EMFILE | libc::ENFILE) => Opening::OutOfDescriptors(
            Unwind::error(format!("cannot open `{path}`: {error}"))
                .with_help("`close()` the files that are no longer needed, or raise `ulimit -n`"),
        ),
        _ => Opening::Failed,
    })?;
    let metadata = file.metadata().ok().filter(|metadata| !metadata.is_dir()).ok_or(Opening::Failed)?;
    Ok(match mode {
        Mode::Read => Channel::Reading(Input::new(format!("`{path}`"), file)),
        _ => {
            Channel::Writing(Arc::new(OutputFile { file, path: path.into(), may_fill: !metadata.is_file() }))
        }
    })
}
