//! The formatter. `docs/formatting.md` describes the style.
//!
//! It lists the tokens of the syntax tree, settles the line breaks and separators between them, and prints them.
//! What a token does is read from the node that it stands in, so most new syntax needs no code here.

mod breaks;
mod comments;
pub mod encoding;
mod indentation;
mod print;
mod separators;
mod spacing;
#[cfg(test)]
mod tests;
mod tokens;
mod verify;

use self::encoding::LineEnding;
use crate::{
    base::{
        diagnostic::Diagnostic,
        files,
        limits::MAX_FILE_BYTES,
        source::{SourceFile, SourceMap},
    },
    front::syntax::{Tree, parse_file},
};

/// Formats an editor's text, and keeps its line endings. The errors' spans lie in no caller's `SourceMap`.
pub fn format(text: &str) -> Result<String, Vec<Diagnostic>> {
    let mut sources = SourceMap::default();
    let formatted = format_file(sources.add(String::new(), files::normalize(text.to_owned())))?;
    Ok(LineEnding::of(text).apply(&formatted))
}

/// Formats a file as the compiler has read it, with LF line endings. The result parses to the same tree.
pub fn format_file(file: &SourceFile) -> Result<String, Vec<Diagnostic>> {
    let tree = parse_file(file)?;
    let refusal = |reason: &str| {
        vec![Diagnostic::error(file.span.part(0..0), format!("cannot format this file: {reason}"))]
    };
    // A separator that looks redundant can decide the parse, as in `x = { ; }`, which is a block and not a map.
    // Only the parser can tell. Such a file keeps all its separators.
    for drops_separators in [true, false] {
        let Some(formatted) = lay_out(file, &tree, drops_separators) else {
            return Err(refusal(&format!("it would grow past the limit of {} MiB", MAX_FILE_BYTES >> 20)));
        };
        if formatted == file.text || verify::is_same_program(&file.text, &tree, &formatted) {
            return Ok(formatted);
        }
    }
    Err(refusal("the result would not parse to the same program"))
}

/// `None` if the result is too large to be read again.
fn lay_out(file: &SourceFile, tree: &Tree, drops_separators: bool) -> Option<String> {
    let mut tokens = tokens::of(file, tree);
    separators::move_to_line_ends(&mut tokens);
    breaks::open_up_bodies(&mut tokens);
    if drops_separators {
        separators::drop_redundant(&mut tokens);
    }
    print::text(&file.text, &tokens)
}
