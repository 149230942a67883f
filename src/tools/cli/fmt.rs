//! `hakorune fmt PATH… [--check]`

use std::{
    fs,
    path::{Path, PathBuf},
    process::ExitCode,
};

use clap::Args;
use rustc_hash::FxHashSet;
use similar::TextDiff;

use super::{Failure, Outcome, Session, check::empty_folder, output, print, session::print_bytes};
use crate::{
    base::{
        diagnostic::Diagnostic,
        file_system::{Contents, is_stdin},
        files,
        source::{SourceMap, Span},
        terminal::{Visible, visible_lines},
    },
    tools::format::{encoding::encode_like, format_file},
};

#[derive(Args)]
pub struct Fmt {
    /// Files, and folders to search for `.hako` files. `-` formats stdin to stdout
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Change nothing; print a diff, and exit with 1 if there is one
    #[arg(long)]
    check: bool,
}

impl Fmt {
    pub fn run(self, session: &mut Session) -> Outcome {
        let file_system = &session.compiler.sources.file_system;
        let own_files = |path: &PathBuf| {
            let is_foreign = |file: &PathBuf| {
                file.strip_prefix(path).is_ok_and(|inner| inner.iter().any(files::is_not_the_users))
            };
            let mut found = files::source_files(path, file_system);
            found.retain(|file| !file.as_ref().is_ok_and(is_foreign));
            found
        };
        let mut found = Vec::from_iter(self.paths.iter().flat_map(own_files));
        found.extend(self.paths.iter().filter_map(|path| empty_folder(path, session)).map(Err));
        let mut seen = FxHashSet::default();
        found.retain(|file| {
            file.as_ref().ok().and_then(|it| file_system.real_path(it)).is_none_or(|real| seen.insert(real))
        });

        let mut code = ExitCode::SUCCESS;
        for file in found {
            match file.map_err(Into::into).and_then(|file| self.format(&file, &mut session.compiler.sources))
            {
                Ok(has_changes) if has_changes && self.check => code = ExitCode::FAILURE,
                Ok(_) => {}
                Err(failure @ Failure::StdoutClosed) => return Err(failure),
                Err(failure) => code = session.report(failure),
            }
            session.compiler.sources.truncate(0);
        }
        Ok(code)
    }

    /// Says whether formatting changes the file.
    fn format(&self, path: &Path, sources: &mut SourceMap) -> Outcome<bool> {
        let name = sources.file_system.name_of(path);
        if !self.check && !is_stdin(path) && fs::metadata(path).is_ok_and(|it| !it.is_file()) {
            let message = format!("cannot rewrite `{}`: it is not a regular file", Visible(&name));
            return Err(Diagnostic::error(Span::NONE, message).with_help("`fmt -` formats stdin").into());
        }
        let bytes = match files::read_contents(path, sources)? {
            Contents::Disk(bytes) => bytes,
            Contents::Buffer(text) => text.into_bytes(),
        };
        let text = files::text_of(&name, &bytes, sources)?;
        let file = sources.add(name, text);
        let formatted = format_file(file)?;
        let has_changes = formatted != file.text;
        match (self.check, is_stdin(path), has_changes) {
            (true, _, true) => print(&diff(&file.name, &file.text, &formatted))?,
            (false, true, true) => print_bytes(&encode_like(&bytes, &formatted))?,
            (false, true, false) => print_bytes(&bytes)?,
            (false, false, true) => output::rewrite_source(path, &encode_like(&bytes, &formatted))?,
            (true, _, false) | (false, false, false) => {}
        }
        Ok(has_changes)
    }
}

fn diff(name: &str, old: &str, new: &str) -> String {
    let name = Visible(name).to_string();
    visible_lines(&TextDiff::from_lines(old, new).unified_diff().header(&name, &name).to_string())
}
