//! Printed IR as lines of classified tokens, so that text, DOT and HTML share one printer.

use std::fmt::{Display, Write};

use rustc_hash::FxHashMap;

use crate::base::source::{SourceMap, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Class {
    Plain,
    Keyword,
    /// A value or variable. Equal text means the same one.
    Value,
    /// A block or join function. Equal text means the same one.
    Label,
    Literal,
    Type,
    Remark,
}

#[derive(Clone, Debug, Default)]
pub struct Line {
    indent: usize,
    text: String,
    /// Each token's class and the offset in `text` at which it ends.
    tokens: Vec<(Class, usize)>,
    pub span: Span,
    /// The number of the inlined call that brought the line into its function.
    pub inlined: Option<u32>,
}

impl Line {
    pub fn new(indent: usize) -> Line {
        Line { indent, ..Line::default() }
    }

    pub fn push(&mut self, class: Class, text: impl Display) -> &mut Line {
        write!(self.text, "{text}").expect("writing to a string cannot fail");
        self.tokens.push((class, self.text.len()));
        self
    }

    pub fn plain(&mut self, text: impl Display) -> &mut Line {
        self.push(Class::Plain, text)
    }

    pub fn keyword(&mut self, text: impl Display) -> &mut Line {
        self.push(Class::Keyword, text)
    }

    /// Writes the items with commas between them.
    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Line, T),
    ) -> &mut Line {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.plain(", ");
            }
            write(self, item);
        }
        self
    }

    pub fn indent(&self) -> usize {
        self.indent
    }

    /// Without the indentation and the source line.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn tokens(&self) -> impl Iterator<Item = (Class, &str)> {
        let starts = std::iter::once(0).chain(self.tokens.iter().map(|&(_, end)| end));
        self.tokens.iter().zip(starts).map(|(&(class, end), start)| (class, &self.text[start..end]))
    }
}

/// How positions become the `; line N` at the end of a line.
#[derive(Clone, Copy, Debug)]
pub enum LineNumbers<'a> {
    Hidden,
    From(&'a SourceMap),
    /// The lines that were noted in the text from which the IR was read.
    Noted(&'a FxHashMap<Span, u32>),
}

impl LineNumbers<'_> {
    pub fn of(self, span: Span) -> Option<u32> {
        match self {
            LineNumbers::Hidden => None,
            LineNumbers::From(sources) => sources.locate(span).map(|location| location.line),
            LineNumbers::Noted(lines) => lines.get(&span).copied(),
        }
    }
}

const INDENT_WIDTH: usize = 2;
const NOTE_COLUMN: usize = 64;

pub fn render(lines: &[Line], numbers: LineNumbers) -> String {
    let mut out = String::new();
    for line in lines {
        let indent = line.indent * INDENT_WIDTH;
        out.extend(std::iter::repeat_n(' ', indent));
        out.push_str(&line.text);
        if let Some(number) = numbers.of(line.span) {
            let gap = NOTE_COLUMN.saturating_sub(indent + line.text.chars().count()).max(2);
            out.push_str(&format!("{:gap$}; line {number}", ""));
            out.extend(line.inlined.map(|call| format!(" in i{call}")));
        }
        out.push('\n');
    }
    out
}
