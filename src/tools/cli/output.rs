//! Writes a command's output file, and loses nothing that the user had.

use std::{
    fs::{self, Metadata},
    io::{self, Write},
    path::{Path, PathBuf},
};

use super::{Failure, Outcome, session::print_bytes};
pub use crate::base::saving::Output;
use crate::{
    base::{
        diagnostic::Diagnostic,
        saving::{self, platform},
        source::{SourceMap, Span},
        terminal::Visible,
    },
    runtime::StandardStream,
};

/// No file that `sources` has read is ever written over.
pub fn write(path: &Path, contents: &[u8], output: Output, sources: &SourceMap) -> Outcome<()> {
    let cannot_write = |error| cannot_write(path, error);
    let old = fs::metadata(path).ok();
    if let Some(old) = &old {
        spare_inputs(old, output, sources).map_err(cannot_write)?;
        if platform::is_stream(old, io::stdout()) {
            return print_bytes(contents);
        }
        if platform::is_stream(old, io::stderr()) {
            return StandardStream::Stderr.write_all(contents).map_err(cannot_write);
        }
    }
    saving::save(path, contents, output, spare_sources).map_err(cannot_write)
}

/// Replaces a source file with a new version of itself.
pub fn rewrite_source(path: &Path, contents: &[u8]) -> Outcome<()> {
    saving::save(path, contents, Output::Document, |_| Ok(())).map_err(|error| cannot_write(path, error))
}

/// Gives the refusals that [`write`] can be seen to have in store for a document, before a long job makes it.
pub fn refuse_early(path: &Path, sources: &SourceMap) -> Outcome<()> {
    let spare = |target: &Path| {
        spare_inputs(&fs::metadata(target)?, Output::Document, sources).and_then(|()| spare_sources(target))
    };
    saving::foresee_refusal(path, spare).map_err(|error| cannot_write(path, error))
}

fn cannot_write(path: &Path, error: io::Error) -> Failure {
    Diagnostic::error(Span::NONE, format!("cannot write `{}`: {error}", Visible(path.display()))).into()
}

fn spare_inputs(old: &Metadata, output: Output, sources: &SourceMap) -> io::Result<()> {
    let compiler = std::env::current_exe().ok().filter(|_| output == Output::Executable);
    let is_old = |input: &&PathBuf| fs::metadata(input).is_ok_and(|it| platform::is_same_file(&it, old));
    // A terminal or a pipe can be read and written with no loss.
    match sources.file_system.paths_read().iter().chain(&compiler).find(is_old).filter(|_| old.is_file()) {
        Some(input) => Err(io::Error::other(format!("it is the input file `{}`", Visible(input.display())))),
        None => Ok(()),
    }
}

fn spare_sources(path: &Path) -> io::Result<()> {
    // The command may not have needed the project file, or this source file, but others do.
    if path.extension().is_some_and(|it| it == "hako")
        || path.ends_with("hako.toml")
        || path.ends_with("nyash.toml")
    {
        return Err(io::Error::other("it is a source or project file"));
    }
    Ok(())
}
