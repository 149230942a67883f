//! Reading input files.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
};

use encoding_rs::{DecoderResult, UTF_8};

use crate::base::{
    diagnostic::Diagnostic,
    limits::MAX_FILE_BYTES,
    source::{SourceMap, Span},
    terminal::Visible,
};

const HOW_TO_SAVE: &str = "save it as UTF-8, or as UTF-16 with a byte-order mark";

/// The text of a file, with LF line endings. It is UTF-8 unless a byte-order mark says UTF-16.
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
        Diagnostic::error(Span::NONE, format!("cannot read `{}`: {reason}", Visible(&name)))
    })?;
    let (text, malformed) = decode(&bytes);
    let text = normalize(text);
    // Refused even in a comment, where the zeros of a half-written file would otherwise pass unseen.
    if let Some(offset) = text.find('\0') {
        let span = sources.add(name.to_string(), text).start.offset_by(offset);
        return Err(Diagnostic::error(span, "unexpected NUL character")
            .with_help(format!("this file may be UTF-32, or UTF-16 without a byte-order mark: {HOW_TO_SAVE}"))
            .with_help("or it may be damaged, or not text; in a string, write `\\0`"));
    }
    let Some(message) = malformed else { return Ok(text) };
    let span = sources.add(name.to_string(), format!("{text}\u{fffd}")).start.offset_by(text.len());
    Err(Diagnostic::error(span, message).with_help(HOW_TO_SAVE))
}

/// The text up to the first malformed sequence, and what to say of that.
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

fn normalize(text: String) -> String {
    match (text.contains('\r'), text.contains('\n')) {
        (true, true) => text.replace("\r\n", "\n"),
        // With CR alone as the line ending, the first comment would swallow the file.
        (true, false) => text.replace('\r', "\n"),
        (false, _) => text,
    }
}

/// The `.hako` files under a folder, sorted, or the file itself. Links to folders are not followed.
pub fn source_files(path: &Path) -> Vec<Result<PathBuf, Diagnostic>> {
    if !path.is_dir() {
        return vec![Ok(path.to_owned())];
    }
    let entries = fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = match entries {
        Ok(paths) => paths,
        Err(error) => {
            return vec![Err(Diagnostic::error(
                Span::NONE,
                format!("cannot read `{}`: {error}", Visible(path.display())),
            ))];
        }
    };
    paths.retain(|path| match path.is_dir() {
        true => !path.is_symlink(),
        false => path.extension().is_some_and(|extension| extension == "hako"),
    });
    paths.sort();
    paths.iter().flat_map(|path| source_files(path)).collect()
}
