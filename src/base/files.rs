//! Reads input files as text, and finds the source files in a folder.

use std::{
    ffi::OsStr,
    io,
    path::{Path, PathBuf},
};

use encoding_rs::{DecoderResult, UTF_8};

use crate::base::{
    diagnostic::Diagnostic,
    file_system::{Contents, FileSystem},
    limits::MAX_FILE_BYTES,
    source::{SourceFile, SourceMap, Span},
    terminal::Visible,
};

const HOW_TO_SAVE: &str = "save it as UTF-8, or as UTF-16 with a byte-order mark";

/// Reads a file and adds it to `sources`.
pub fn read_source<'a>(path: &Path, sources: &'a mut SourceMap) -> Result<&'a SourceFile, Diagnostic> {
    let text = read_text(path, sources)?;
    Ok(sources.add(sources.file_system.name_of(path), text))
}

/// The text of a file. A file on disk is UTF-8 unless a byte-order mark says UTF-16, and its line endings
/// become LF. A buffer is text already, and is taken as it is.
///
/// The file is added to `sources` only if an error has to point into it.
pub fn read_text(path: &Path, sources: &mut SourceMap) -> Result<String, Diagnostic> {
    match read_contents(path, sources)? {
        Contents::Buffer(text) => Ok(text),
        Contents::Disk(bytes) => text_of(&sources.file_system.name_of(path), &bytes, sources),
    }
}

pub fn read_contents(path: &Path, sources: &mut SourceMap) -> Result<Contents, Diagnostic> {
    let name = sources.file_system.name_of(path);
    sources.file_system.read(path).map_err(|error| {
        let reason = match error.kind() {
            io::ErrorKind::NotFound => "there is no such file".to_owned(),
            io::ErrorKind::IsADirectory => "it is a folder, not a file".to_owned(),
            io::ErrorKind::FileTooLarge => {
                format!("it is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20)
            }
            _ => error.to_string(),
        };
        Diagnostic::error(Span::NONE, format!("cannot read `{}`: {reason}", Visible(&name)))
    })
}

/// Decodes the bytes of the file `name`, as [`read_text`] does.
pub fn text_of(name: &str, bytes: &[u8], sources: &mut SourceMap) -> Result<String, Diagnostic> {
    let (text, malformed) = decode(bytes);
    let text = normalize(text);
    // Refused even in a comment, where the zeros of a half-written file would otherwise pass unseen.
    if let Some(offset) = text.find('\0') {
        let span = sources.add(name.to_string(), text).span.part(offset..offset + 1);
        return Err(Diagnostic::error(span, "unexpected NUL character")
            .with_help(format!("this file may be UTF-32, or UTF-16 without a byte-order mark: {HOW_TO_SAVE}"))
            .with_help("or it may be damaged, or not text; in a string, write `\\0`"));
    }
    let Some(message) = malformed else { return Ok(text) };
    // The error points at a replacement character, which stands for the malformed bytes.
    let file = sources.add(name.to_string(), format!("{text}\u{fffd}"));
    let span = file.span.part(text.len()..file.text.len());
    Err(Diagnostic::error(span, message).with_help(HOW_TO_SAVE))
}

/// The text up to the first malformed sequence, and an error message if there is such a sequence.
fn decode(bytes: &[u8]) -> (String, Option<String>) {
    let mut decoder = UTF_8.new_decoder();
    let room = decoder.max_utf8_buffer_length_without_replacement(bytes.len());
    let mut text = String::with_capacity(room.expect("a file is within the size limit"));
    let (result, read) = decoder.decode_to_string_without_replacement(bytes, &mut text, true);
    let DecoderResult::Malformed(length, read_after) = result else { return (text, None) };
    let end = read.saturating_sub(read_after.into());
    let found = &bytes[end.saturating_sub(length.into())..end];
    let noun = if found.len() == 1 { "byte" } else { "bytes" };
    let spelt: String = found.iter().map(|byte| format!(" 0x{byte:02X}")).collect();
    (text, Some(format!("this file is not valid {}: found the {noun}{spelt}", decoder.encoding().name())))
}

/// Makes every line end with LF.
pub fn normalize(text: String) -> String {
    match (text.contains('\r'), text.contains('\n')) {
        (true, true) => text.replace("\r\n", "\n"),
        // With CR alone as the line ending, the first comment would swallow the file.
        (true, false) => text.replace('\r', "\n"),
        (false, _) => text,
    }
}

/// Whether a name in a folder is hidden, or that of a folder that tools fill.
pub fn is_not_the_users(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".") || name == "target" || name == "node_modules"
}

/// The `.hako` files under a folder, sorted, or the file itself. Links to folders are not followed.
pub fn source_files(path: &Path, file_system: &FileSystem) -> Vec<Result<PathBuf, Diagnostic>> {
    if !file_system.is_folder(path) {
        return vec![Ok(path.to_owned())];
    }
    let mut paths = match file_system.list(path) {
        Ok(paths) => paths,
        Err(error) => {
            return vec![Err(Diagnostic::error(
                Span::NONE,
                format!("cannot read `{}`: {error}", Visible(path.display())),
            ))];
        }
    };
    paths.retain(|path| match file_system.is_folder(path) {
        true => !file_system.is_link(path),
        false => path.extension().is_some_and(|extension| extension == "hako"),
    });
    paths.iter().flat_map(|path| source_files(path, file_system)).collect()
}
