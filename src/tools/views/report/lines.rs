//! Lines of source and of IR as HTML. Those with the same `data-line` light up together.

use std::fmt::{self, Display, Formatter};

use rustc_hash::FxHashSet;
use similar::{ChangeTag, capture_diff_slices};

use crate::{
    base::{
        listing::{Class, Line},
        source::{SourceFile, SourceMap, Span},
    },
    ir::op::print::is_word_character,
    tools::views::{diff, markup::Escaped},
};

/// The attribute that ties an element to a source line, if it has one.
pub struct SourceKey(Option<(Span, u32)>);

impl SourceKey {
    pub fn of(span: Span, sources: &SourceMap) -> SourceKey {
        SourceKey(sources.locate(span).map(|location| (location.file.span, location.line)))
    }
}

impl Display for SourceKey {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.0.map_or(Ok(()), |(file, line)| write!(f, r#" data-line="{}:{line}""#, file.start))
    }
}

/// A function's IR after a pass, with the lines that the pass added and removed.
pub struct Changes<'a> {
    pub before: &'a [Line],
    pub after: &'a [Line],
    pub sources: &'a SourceMap,
}

impl Display for Changes<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        // Moving into or out of a block is not a change to the line itself.
        let [before, after] =
            [self.before, self.after].map(|lines| lines.iter().map(Line::text).collect::<Vec<_>>());
        for operation in capture_diff_slices(diff::ALGORITHM, &before, &after) {
            for change in operation.iter_changes(&before, &after) {
                let (style, line) = match (change.tag(), change.old_index(), change.new_index()) {
                    (ChangeTag::Delete, Some(index), _) => (r#" class="removed""#, &self.before[index]),
                    (ChangeTag::Insert, _, Some(index)) => (r#" class="added""#, &self.after[index]),
                    (_, _, index) => ("", &self.after[index.unwrap_or_default()]),
                };
                self.line(f, style, line)?;
            }
        }
        Ok(())
    }
}

impl Changes<'_> {
    fn line(&self, f: &mut Formatter, style: &str, line: &Line) -> fmt::Result {
        let key = SourceKey::of(line.span, self.sources);
        write!(f, "<p{style}{key}><i>")?;
        key.0.iter().try_for_each(|(_, number)| write!(f, "{number}"))?;
        write!(f, "</i>{}", "  ".repeat(line.indent()))?;
        for (class, text) in line.tokens() {
            match class {
                Class::Plain => write!(f, "{}", Escaped(text))?,
                _ => write!(f, r#"<b class="{}">{}</b>"#, <&str>::from(class), Escaped(text))?,
            }
        }
        writeln!(f, "</p>")
    }
}

/// A whole file, in which the words that name variables can be selected.
pub struct Source<'a> {
    pub file: &'a SourceFile,
    pub variables: &'a FxHashSet<&'a str>,
}

impl Display for Source<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        for (number, mut rest) in (1..).zip(self.file.text.lines()) {
            write!(f, "<p{}><i>{number}</i>", SourceKey(Some((self.file.span, number))))?;
            while !rest.is_empty() {
                let (token, after) = rest.split_at(token_length(rest));
                if self.variables.contains(token) {
                    write!(f, r#"<b class="value">{}</b>"#, Escaped(token))?;
                } else {
                    write!(f, "{}", Escaped(token))?;
                }
                rest = after;
            }
            writeln!(f, "</p>")?;
        }
        Ok(())
    }
}

/// The length of the first token. It knows just enough syntax not to mistake words in comments, strings and
/// `.members` for variables.
fn token_length(text: &str) -> usize {
    let mut characters = text.char_indices();
    let end = match characters.next().map(|(_, first)| first) {
        _ if text.starts_with("//") || text.starts_with('#') => None,
        Some(quote @ ('"' | '\'')) => {
            let mut is_escaped = false;
            characters.find(|&(_, next)| {
                let closes = next == quote && !is_escaped;
                is_escaped = next == '\\' && !is_escaped;
                closes
            });
            characters.next()
        }
        Some(first) if first == '.' || is_word_character(first) => {
            characters.find(|&(_, next)| !is_word_character(next))
        }
        _ => characters.next(),
    };
    end.map_or(text.len(), |(offset, _)| offset)
}
