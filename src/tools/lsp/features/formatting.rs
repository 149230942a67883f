//! Runs the formatter on a buffer.

use std::time::Duration;

use lsp_types::{DocumentFormattingParams, Position, Range, TextEdit};
use similar::{DiffTag, TextDiff};

use crate::tools::{
    format,
    lsp::{
        text::Text,
        workspace::{Workspace, search::Language},
    },
};

/// After this long the edits get coarser, and stay right.
const DIFF_TIME: Duration = Duration::from_millis(200);

/// Only the lines that change are replaced, so that the cursor and marks stay where they are. A file that does not
/// parse gets no edits, and no error either: an editor may format at every save, and the diagnostics say why.
pub fn format(workspace: &mut Workspace, parameters: DocumentFormattingParams) -> Option<Vec<TextEdit>> {
    let path = workspace.files.real_path(&parameters.text_document.uri);
    let old = workspace.files.text_of_buffer(&path).filter(|_| Language::of(&path) == Language::Program)?;
    let code = old.trim_start_matches('\u{feff}');
    let new = old[..old.len() - code.len()].to_owned() + &format::format(code).ok()?;
    let end = Text::new(old.to_owned()).position(old.len());
    let line_start = |line: usize| Position::new(line as u32, 0).min(end);
    let diff = TextDiff::configure().timeout(DIFF_TIME).diff_lines(old, &*new);
    let lines = Vec::from_iter(diff.iter_new_slices());
    let edits = diff.ops().iter().filter(|op| op.tag() != DiffTag::Equal).map(|op| {
        let range = Range::new(line_start(op.old_range().start), line_start(op.old_range().end));
        TextEdit::new(range, lines[op.new_range()].concat())
    });
    Some(edits.collect())
}
