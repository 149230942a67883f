//! From files to a StepTree program.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use crate::{
    diagnostic::{Diagnostic, limited},
    limits::MAX_FILE_BYTES,
    modules::{self, Module},
    resolve::{self, NameErrors},
    source::{Pos, SourceMap},
    steptree::Program,
};

pub fn load_program(entry: &Path, sources: &mut SourceMap) -> Result<Program, Vec<Diagnostic>> {
    let text = read_text(entry, sources).map_err(|error| vec![error])?;
    resolve_modules(modules::load(entry, text, sources), NameErrors::Reported)
}

/// As [`load_program`], for an entry file that is in memory.
pub fn load_text(name: &str, text: &str, sources: &mut SourceMap) -> Result<Program, Vec<Diagnostic>> {
    resolve_modules(modules::load(Path::new(name), text.to_owned(), sources), NameErrors::Reported)
}

/// One file's own syntax: imports are not followed, and an unknown name is an error only when it runs.
pub fn load_alone(path: &Path, sources: &mut SourceMap) -> Result<Program, Vec<Diagnostic>> {
    let text = read_text(path, sources).map_err(|error| vec![error])?;
    let module = Module::parse(path.display().to_string(), text, sources);
    resolve_modules(module.map(|module| vec![module]), NameErrors::Deferred)
}

fn resolve_modules(
    modules: Result<Vec<Module>, Vec<Diagnostic>>,
    name_errors: NameErrors,
) -> Result<Program, Vec<Diagnostic>> {
    modules.and_then(|modules| resolve::program(&modules, name_errors)).map_err(limited)
}

/// The text of a file, without a byte-order mark and with LF line endings.
/// The file is added to `sources` only if an error has to point into it.
pub fn read_text(path: &Path, sources: &mut SourceMap) -> Result<String, Diagnostic> {
    sources.note_read(path);
    let name = path.display();
    let bytes = read_bytes(path).map_err(|error| {
        let reason = match error.kind() {
            io::ErrorKind::NotFound => "there is no such file".to_owned(),
            io::ErrorKind::IsADirectory => "it is a folder, not a file".to_owned(),
            io::ErrorKind::FileTooLarge => {
                format!("it is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20)
            }
            _ => error.to_string(),
        };
        Diagnostic::error(Pos::NONE, format!("cannot read `{name}`: {reason}"))
    })?;
    if matches!(
        bytes[..],
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [1..=255, 0, 1..=255, 0, ..] | [0, 1..=255, 0, 1..=255, ..]
    ) {
        let pos = sources.add(name.to_string(), String::new()).start;
        return Err(Diagnostic::error(pos, "this file is UTF-16, not UTF-8").with_help("save it as UTF-8"));
    }
    let text = String::from_utf8(bytes).map(normalize).map_err(|error| {
        let (valid, invalid) = error.as_bytes().split_at(error.utf8_error().valid_up_to());
        let before = normalize(String::from_utf8_lossy(valid).into_owned());
        let rest_of_line = String::from_utf8_lossy(&invalid[..invalid.len().min(200)]);
        let file = sources.add(name.to_string(), before.clone() + &rest_of_line);
        let message = format!("this file is not valid UTF-8: found the byte 0x{:02X}", invalid[0]);
        Diagnostic::error(file.start.offset_by(before.len()), message).with_help("save it as UTF-8")
    })?;
    // Refused even in a comment, where the zeros of a half-written file would otherwise pass unseen.
    match text.find('\0') {
        None => Ok(text),
        Some(offset) => {
            let pos = sources.add(name.to_string(), text).start.offset_by(offset);
            Err(Diagnostic::error(pos, "unexpected NUL character")
                .with_help("this file may be damaged, or not text; in a string, write `\\0`"))
        }
    }
}

fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    let mut bytes = Vec::new();
    if size <= MAX_FILE_BYTES {
        bytes.reserve_exact(size as usize + 1);
        // A pipe or a device does not tell its size.
        file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    }
    if size.max(bytes.len() as u64) > MAX_FILE_BYTES {
        Err(io::ErrorKind::FileTooLarge.into())
    } else {
        Ok(bytes)
    }
}

fn normalize(mut text: String) -> String {
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    match (text.contains('\r'), text.contains('\n')) {
        (true, true) => text.replace("\r\n", "\n"),
        // With CR alone as the line ending, the first comment would swallow the file.
        (true, false) => text.replace('\r', "\n"),
        (false, _) => text,
    }
}
