//! The rows of text in a node, wrapped to the width of a picture.

use crate::{
    base::{
        listing::{Class, Line},
        source::Span,
    },
    tools::views::markup::clip,
};

/// A line wraps at the last comma within this many characters.
const WIDTH: usize = 80;
/// A longer string is cut.
const MAX_LITERAL: usize = 100;
/// The rows that one instruction may take, such as an array literal of a thousand elements.
const MAX_CODE_ROWS: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum RowKind {
    /// A loop's pattern and line, where no frame shows them.
    Caption,
    Label,
    /// A PHI, or the boundary of a JoinIR loop.
    Merge,
    Code,
    /// Names the function and the file of the inlined rows below it.
    Origin,
    Inlined,
    /// In an outline, a condition that chooses among the node's edges.
    Test,
    /// In an outline, a `return` or a `throw`.
    Exit,
    /// Stands for what is left out.
    Remark,
}

#[derive(Clone, Debug)]
pub struct Row {
    pub kind: RowKind,
    pub line: Line,
    /// Whether it goes on with the row above.
    pub continues: bool,
}

impl Row {
    pub fn new(kind: RowKind, text: &str, span: Span) -> Row {
        let mut line = Line::new(0);
        line.plain(text).span = span;
        Row { kind, line, continues: false }
    }

    pub fn wrapped(kind: RowKind, line: &Line) -> Vec<Row> {
        let start = |continues| {
            let mut part = Line::new(line.indent());
            (part.span, part.inlined) = (line.span, line.inlined);
            if continues {
                part.plain("    ");
            }
            Row { kind, line: part, continues }
        };
        let shown = |(class, text): (Class, &str)| match class {
            Class::Literal => (class, clip(text, MAX_LITERAL)),
            _ => (class, text.to_owned()),
        };
        let tokens = Vec::from_iter(line.tokens().map(shown));
        let (mut rows, mut row) = (Vec::new(), start(false));
        for (index, item) in tokens.split_inclusive(|(_, text)| text == ", ").enumerate() {
            let length: usize = item.iter().map(|(_, text)| text.chars().count()).sum();
            if index > 0 && row.line.text().chars().count() + length > WIDTH {
                if matches!(kind, RowKind::Code | RowKind::Inlined) && rows.len() + 1 == MAX_CODE_ROWS {
                    row.line.plain("…");
                    break;
                }
                rows.push(std::mem::replace(&mut row, start(true)));
            }
            item.iter().for_each(|(class, text)| _ = row.line.push(*class, text));
        }
        rows.push(row);
        rows
    }
}
