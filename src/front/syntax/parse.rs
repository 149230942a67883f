//! Runs the grammar and copies its pairs into a [`Tree`], up to the first fault.

use std::ops::Range;

use pest::{Parser, Token, error::InputLocation};

use super::{
    Grammar, Rule, Tree,
    error::{self, Fault},
    recovery,
    tree::Entry,
    words,
};
use crate::base::{
    diagnostic::Diagnostic,
    limits::{MAX_ERRORS, MAX_ITEM_BYTES, MAX_NESTING},
    source::{SourceFile, Span},
};

/// How much text may be parsed a second time in the search for further errors.
const RECOVERY_BYTES: usize = 4 << 20;

/// Parses a program's file. After a syntax error it blanks out the faulty statement and tries again.
pub fn parse_file(file: &SourceFile) -> Result<Tree, Vec<Diagnostic>> {
    let text = &*file.text;
    let mut reader = Reader::new(text, file.span);
    let mut errors: Vec<Diagnostic> = Vec::new();
    let (mut offset, mut repeated) = (0, 0);
    while offset < text.len() && errors.len() < MAX_ERRORS && repeated < RECOVERY_BYTES {
        let (entry_count, comment_count) = (reader.tree.entries.len(), reader.tree.comments.len());
        let (fault, at) = match reader.read(Rule::item, offset) {
            Ok(end) => {
                offset = end;
                continue;
            }
            Err(fault) => fault,
        };
        let report = error::explain(&reader.tree, &reader.open, offset, fault, at);
        errors.push(report.diagnostic);
        let lines = report.can_resume.then(|| recovery::faulty_lines(&reader.tree, &reader.open, at));
        let Some(lines) = lines.flatten() else { break };
        repeated += at - offset;
        reader.tree.entries.truncate(entry_count);
        reader.tree.comments.truncate(comment_count);
        let blank = text[lines.clone()].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' });
        reader.tree.text.replace_range(lines, &String::from_iter(blank));
    }
    if errors.is_empty() { Ok(reader.tree) } else { Err(errors) }
}

/// Parses the statements of a rule, in which holes and intrinsics are legal. Its spans count from `start`.
pub fn parse_snippet(text: &str, start: u32) -> Result<Tree, Diagnostic> {
    let mut reader = Reader { refuses_holes: false, ..Reader::new(text, Span::new(start, text.len())) };
    match reader.read(Rule::snippet, 0) {
        Ok(_) => Ok(reader.tree),
        Err((fault, at)) => Err(error::explain(&reader.tree, &reader.open, 0, fault, at).diagnostic),
    }
}

pub(super) struct Reader {
    pub tree: Tree,
    /// The entries whose end has not been seen, outermost first.
    pub open: Vec<usize>,
    refuses_holes: bool,
}

impl Reader {
    pub fn new(text: &str, span: Span) -> Self {
        let entries = Vec::with_capacity(text.len() / 4);
        let tree = Tree { text: text.into(), span, entries, comments: Vec::new() };
        Reader { tree, open: Vec::new(), refuses_holes: text.contains(['$', '@']) }
    }

    /// Parses one `rule` at `offset` and appends its children to the tree.
    /// Gives the offset of its end, or a fault and the offset of that.
    pub fn read(&mut self, rule: Rule, offset: usize) -> Result<usize, (Fault, usize)> {
        let Reader { tree: Tree { text, entries, comments, .. }, open, refuses_holes } = self;
        open.clear();
        let window = &text[offset..text.floor_char_boundary(offset + MAX_ITEM_BYTES)];
        // The grammar accepts every input, so pest fails only when it runs out of stack.
        let mut pairs = Grammar::parse(rule, window).map_err(|error| match error.location {
            InputLocation::Pos(at) | InputLocation::Span((at, _)) => (Fault::TooDeep, offset + at),
        })?;
        let whole = pairs.next().expect("the rule makes a pair");
        let end = offset + whole.as_span().end();
        let is_cut = end == offset + window.len() && end < text.len();
        let too_large = || (Fault::TooLarge, offset + window.len() - window.trim_start().len());
        let (mut nesting, mut comment_start) = (0, 0);
        // Nested nodes often end together, so the last end is kept with its trimmed value.
        let (mut last_end, mut trimmed_end) = (0, 0);
        for token in whole.into_inner().tokens() {
            match token {
                Token::Start { rule: Rule::EOI, .. } | Token::End { rule: Rule::EOI, .. } => {}
                Token::Start { rule, pos } if is_comment_text(rule) => {
                    let inside = offset + pos.pos();
                    let opening = if text.as_bytes()[inside - 1] == b'#' { "#".len() } else { "//".len() };
                    comment_start = inside - opening;
                }
                Token::End { rule, pos } if is_comment_text(rule) => {
                    let closing = if rule == Rule::comment_line { 0 } else { "*/".len() };
                    comments.push(comment_start as u32..(offset + pos.pos() + closing) as u32);
                }
                Token::Start { rule, pos } => {
                    let start = offset + pos.pos();
                    if let Some(expected) = error::expectation(rule) {
                        // Cutting the item off at the size limit causes an error of its own. That lies
                        // near the cut, or at the start of a string or comment that was cut.
                        let is_caused =
                            is_cut && (end - start < 64 || text[start..].starts_with(['"', '\'', '/']));
                        return Err(if is_caused {
                            too_large()
                        } else {
                            (Fault::Expected(rule, expected), start)
                        });
                    }
                    nesting += usize::from(nests(rule));
                    if nesting > MAX_NESTING || open.len() > MAX_NESTING * 8 {
                        return Err((Fault::TooDeep, start));
                    }
                    open.push(entries.len());
                    entries.push(Entry { rule, start: start as u32, end: 0, next: 0 });
                }
                Token::End { rule, pos } => {
                    nesting -= usize::from(nests(rule));
                    let next = entries.len() as u32;
                    let entry = &mut entries[open.pop().expect("pest pairs its tokens")];
                    if last_end != offset + pos.pos() {
                        last_end = offset + pos.pos();
                        trimmed_end = end_of_last_token(text, comments, last_end as u32);
                    }
                    (entry.end, entry.next) = (trimmed_end, next);
                    if matches!(rule, Rule::name | Rule::variable | Rule::intrinsic | Rule::field) {
                        let start = entry.start as usize;
                        let token = &text[start..entry.end as usize];
                        check_name(rule, token, *refuses_holes).map_err(|fault| (fault, start))?;
                    }
                }
            }
        }
        if is_cut { Err(too_large()) } else { Ok(end) }
    }
}

fn is_comment_text(rule: Rule) -> bool {
    matches!(rule, Rule::comment_line | Rule::comment_body | Rule::comment_in_line)
}

/// Moves `end` back over white space and comments, which the grammar includes in the node before them.
#[inline]
fn end_of_last_token(text: &str, mut comments: &[Range<u32>], mut end: u32) -> u32 {
    loop {
        match comments {
            [earlier @ .., last] if last.end == end => (comments, end) = (earlier, last.start),
            _ if text.as_bytes()[end as usize - 1].is_ascii_whitespace() => end -= 1,
            _ => return end,
        }
    }
}

fn nests(rule: Rule) -> bool {
    use Rule::*;
    matches!(rule, block | group | arguments | index | array | map | arms | then_value | inits | check_items)
}

fn check_name(rule: Rule, token: &str, refuses_holes: bool) -> Result<(), Fault> {
    match rule {
        Rule::intrinsic if refuses_holes => Err(Fault::Intrinsic),
        _ if refuses_holes && token.contains('$') => Err(Fault::Hole),
        Rule::name if words::is_reserved(token) => Err(Fault::ReservedName),
        Rule::variable if words::is_reserved(token) && !words::is_value(token) => {
            Err(Fault::Expected(Rule::expected_expression, "an expression"))
        }
        _ => Ok(()),
    }
}
