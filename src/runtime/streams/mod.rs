//! A program's standard input and output, and the files that its FileBoxes have open.

mod files;
mod input;
mod output;
#[cfg_attr(not(target_os = "linux"), path = "no_signals.rs")]
mod signals;
mod standard;

use std::io::{self, Write};

use rustc_hash::FxHashMap;

use self::{files::OpenFile, input::Input, standard::Stdin};
pub use self::{
    files::{Mode, Opening},
    input::{Reading, not_utf8},
    output::flush_before_dying,
    signals::report_oversized_files,
    standard::{READER_GONE_STATUS, StandardStream},
};
use super::{Outcome, Unwind};

const BUFFER_SIZE: usize = 32 << 10;

#[derive(Default)]
struct Captured {
    stdout: Vec<u8>,
    stderr: Vec<u8>,
}

pub struct Streams {
    /// Present if output stays in memory.
    captured: Option<Captured>,
    stdin: Input<Stdin>,
    /// By the address of the FileBox.
    files: FxHashMap<u64, OpenFile>,
}

impl Streams {
    pub fn new(captures: bool) -> Box<Streams> {
        Box::new(Streams {
            captured: captures.then(Captured::default),
            stdin: Input::new("standard input".into(), Stdin),
            files: FxHashMap::default(),
        })
    }

    /// What was captured of stdout and of stderr since the last call.
    pub fn take_captured(&mut self) -> (String, String) {
        let Captured { stdout, stderr } = self.captured.as_mut().map(std::mem::take).unwrap_or_default();
        (String::from_utf8_lossy(&stdout).into_owned(), String::from_utf8_lossy(&stderr).into_owned())
    }

    #[inline]
    pub fn print_line(&mut self, line: &[u8]) -> Outcome<()> {
        let Some(captured) = &mut self.captured else { return output::write_stdout(line, Some(b'\n')) };
        captured.stdout.extend_from_slice(line);
        captured.stdout.push(b'\n');
        Ok(())
    }

    pub fn print(&mut self, text: &[u8]) -> Outcome<()> {
        let Some(captured) = &mut self.captured else { return output::write_stdout(text, None) };
        captured.stdout.extend_from_slice(text);
        Ok(())
    }

    pub fn print_error_line(&mut self, prefix: &str, line: &str) -> Outcome<()> {
        let line = [prefix, line, "\n"].concat();
        match &mut self.captured {
            Some(captured) => captured.stderr.extend_from_slice(line.as_bytes()),
            None => write_stderr(line.as_bytes())?,
        }
        Ok(())
    }

    pub fn flush_stdout(&mut self) -> Outcome<()> {
        if self.captured.is_some() { Ok(()) } else { output::flush_stdout() }
    }

    pub fn flush_files(&mut self) -> Outcome<()> {
        output::flush_file()
    }

    /// Without its ending. A captured program has no input.
    pub fn read_line(&mut self) -> Outcome<Reading<Option<String>>> {
        if self.captured.is_some() {
            return Ok(Ok(None));
        }
        Ok(self.standard_input()?.line())
    }

    pub fn read_all(&mut self) -> Outcome<Reading<String>> {
        if self.captured.is_some() {
            return Ok(Ok(String::new()));
        }
        Ok(self.standard_input()?.text())
    }

    fn standard_input(&mut self) -> Outcome<&mut Input<Stdin>> {
        // Whoever is to send the input may be waiting for a prompt.
        if !self.stdin.has_line_ready() {
            self.flush_files()?;
            self.flush_stdout()?;
        }
        Ok(&mut self.stdin)
    }
}

/// Stdout goes first, as the two often lead to one place.
fn write_stderr(bytes: &[u8]) -> Outcome<()> {
    output::flush_stdout()?;
    StandardStream::Stderr.write_all(bytes).map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Box::new(Unwind::Exit(READER_GONE_STATUS)),
        _ => Unwind::error(format!("cannot write to standard error: {error}")),
    })
}
