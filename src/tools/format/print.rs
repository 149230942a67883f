//! Writes the tokens and their comments, line by line.

use unicode_width::UnicodeWidthStr;

use super::{
    comments::{self, Margin},
    indentation::Indentation,
    spacing,
    tokens::{Comment, Kind, Token},
};
use crate::base::limits::MAX_FILE_BYTES;

const INDENT: usize = 2;

/// `None` once the text is larger than a file may be.
pub fn text(source: &str, tokens: &[Token]) -> Option<String> {
    let mut printer = Printer {
        source,
        text: String::with_capacity(source.len()),
        indentation: Indentation::new(),
        margin: Margin::default(),
    };
    for (index, token) in tokens.iter().enumerate() {
        let previous = tokens[..index].last();
        printer.comments(previous, token)?;
        printer.token(previous, token)?;
        printer.indentation.pass(token, tokens.get(index + 1));
    }
    Some(printer.margin.align(&printer.text)).filter(|text| text.len() as u64 <= MAX_FILE_BYTES)
}

struct Printer<'a> {
    source: &'a str,
    text: String,
    indentation: Indentation<'a>,
    margin: Margin,
}

impl Printer<'_> {
    fn token(&mut self, previous: Option<&Token>, token: &Token) -> Option<()> {
        let is_first_inside = token.comments.is_empty() && previous.is_some_and(|it| it.kind == Kind::Open);
        match previous.filter(|_| token.comments.is_empty()) {
            _ if token.kind == Kind::End => self.start_line(1, 0)?,
            Some(previous) if token.breaks == 0 || self.joins(previous, token) => {
                self.text.push_str(spacing::between(previous, token, self.indentation.opening_text()))
            }
            _ if token.breaks > 0 => {
                let breaks = if is_first_inside || token.kind == Kind::Close { 1 } else { token.breaks };
                self.start_line(breaks, self.indentation.of(token))?
            }
            _ if spacing::clings_to_previous(token) => {}
            _ => self.text.push(' '),
        }
        self.text.push_str(token.text);
        Some(())
    }

    /// Whether a token that starts a line belongs at the end of the line before.
    fn joins(&self, previous: &Token, token: &Token) -> bool {
        let is_level = || self.indentation.of(token) == self.indentation.level;
        match token.text {
            "if" => previous.text == "else" && previous.owner.is_some(),
            _ if token.owner.is_none() => false,
            // After a head of several lines, a brace on its own line shows where the body starts.
            "{" => is_level(),
            _ => previous.text == "}" && previous.breaks > 0 && is_level(),
        }
    }

    fn comments(&mut self, previous: Option<&Token>, token: &Token) -> Option<()> {
        for (index, comment) in token.comments.iter().enumerate() {
            let bracket = previous.filter(|it| index == 0 && it.kind == Kind::Open);
            let ends_line = match token.comments.get(index + 1) {
                Some(next) => next.breaks > 0,
                None => token.breaks > 0 || token.kind == Kind::End,
            };
            let is_remark = ends_line && !comment.text.contains('\n');
            if comment.breaks > 0 {
                let breaks = if bracket.is_some() { 1 } else { comment.breaks };
                self.start_line_with(comment, breaks, is_remark, self.indentation.of_comment_before(token))?;
                continue;
            }
            if is_remark {
                let width = comments::line_before(&self.text, self.text.len()).width();
                self.margin.add(self.text.len(), width, self.indentation.level, self.column_of(comment));
            } else if bracket.is_none_or(|bracket| bracket.text == "{") {
                self.text.push(' ');
            }
            comments::write(&mut self.text, comment.text, "", 0);
        }
        Some(())
    }

    fn start_line_with(
        &mut self,
        comment: &Comment,
        breaks: u8,
        is_remark: bool,
        level: usize,
    ) -> Option<()> {
        // At the very start it would make the file a script, which takes its arguments differently.
        if self.text.is_empty() && comment.start > 0 && comment.text.starts_with("#!") {
            self.text.push('\n');
        } else if is_remark
            && breaks == 1
            && self.margin.goes_on(&self.text, self.column_of(comment), level * INDENT)
        {
            self.text.push('\n');
            self.margin.add_sequel(self.text.len());
        } else {
            self.start_line(breaks, level)?;
        }
        let old_indent = comments::line_before(self.source, comment.start);
        let new_indent = level * INDENT;
        if self.text.len() + new_indent * comment.text.matches('\n').count() > MAX_FILE_BYTES as usize {
            return None;
        }
        comments::write(&mut self.text, comment.text, old_indent, new_indent);
        Some(())
    }

    fn column_of(&self, comment: &Comment) -> usize {
        comments::line_before(self.source, comment.start).width()
    }

    fn start_line(&mut self, breaks: u8, level: usize) -> Option<()> {
        if !self.text.is_empty() {
            self.text.extend(std::iter::repeat_n('\n', breaks.into()));
            self.text.extend(std::iter::repeat_n(' ', level * INDENT));
            self.indentation.level = level;
        }
        (self.text.len() as u64 <= MAX_FILE_BYTES).then_some(())
    }
}
