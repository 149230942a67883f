//! Runs the grammar and copies its pairs into a [`Tree`], up to the first fault.

use pest::{Parser, Token};

use super::{
    Grammar, Rule, Tree,
    error::{self, Fault},
    tree::Entry,
    words,
};
use crate::{
    diagnostic::Diagnostic,
    limits::{MAX_ERRORS, MAX_NESTING},
    source::Pos,
};

/// Parses a program's file. After a syntax error it goes on at the next top-level declaration.
pub fn parse_file(text: &str, start: Pos) -> Result<Tree, Vec<Diagnostic>> {
    let mut reader = Reader::new(text, start);
    let mut errors: Vec<Diagnostic> = Vec::new();
    let mut offset = 0;
    while offset < text.len() && errors.len() < MAX_ERRORS {
        match reader.read(Rule::item, offset) {
            Ok(end) => offset = end,
            Err((fault, at)) => {
                let report = error::explain(&reader.tree, &reader.open, offset, fault, at);
                errors.push(report.diagnostic);
                offset = if report.can_resume { next_declaration(text, at) } else { text.len() };
            }
        }
    }
    if errors.is_empty() { Ok(reader.tree) } else { Err(errors) }
}

/// Parses the statements of a rule, in which holes and intrinsics are legal.
pub fn parse_snippet(text: &str, start: Pos) -> Result<Tree, Diagnostic> {
    let mut reader = Reader { refuses_holes: false, ..Reader::new(text, start) };
    match reader.read(Rule::snippet, 0) {
        Ok(_) => Ok(reader.tree),
        Err((fault, at)) => Err(error::explain(&reader.tree, &reader.open, 0, fault, at).diagnostic),
    }
}

fn next_declaration(text: &str, after: usize) -> usize {
    let mut line_starts = memchr::memchr_iter(b'\n', &text.as_bytes()[after..]).map(|at| after + at + 1);
    let starts_declaration = |&at: &usize| {
        ["box ", "static box ", "flow ", "function "].iter().any(|word| text[at..].starts_with(word))
    };
    line_starts.find(starts_declaration).unwrap_or(text.len())
}

struct Reader {
    tree: Tree,
    /// The entries whose end has not been seen, outermost first.
    open: Vec<usize>,
    refuses_holes: bool,
}

impl Reader {
    fn new(text: &str, start: Pos) -> Self {
        let tree = Tree { text: text.into(), start, entries: Vec::with_capacity(text.len() / 4) };
        Reader { tree, open: Vec::new(), refuses_holes: text.contains(['$', '@']) }
    }

    /// Appends what `rule` holds at `offset`, and gives its end, or a fault and its offset.
    fn read(&mut self, rule: Rule, offset: usize) -> Result<usize, (Fault, usize)> {
        let Reader { tree: Tree { text, entries, .. }, open, refuses_holes } = self;
        open.clear();
        // The grammar accepts every input, so pest fails only when it runs out of stack.
        let whole = Grammar::parse(rule, &text[offset..]).ok().and_then(|mut pairs| pairs.next());
        let whole = whole.ok_or((Fault::OutOfStack, offset))?;
        let end = offset + whole.as_span().end();
        let mut nesting = 0;
        for token in whole.into_inner().tokens() {
            match token {
                Token::Start { rule, .. } | Token::End { rule, .. } if is_trivia(rule) => {}
                Token::Start { rule, pos } => {
                    let start = offset + pos.pos();
                    if let Some(expected) = error::expectation(rule) {
                        return Err((Fault::Expected(rule, expected), start));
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
                    (entry.end, entry.next) = ((offset + pos.pos()) as u32, next);
                    if matches!(rule, Rule::name | Rule::variable | Rule::intrinsic) {
                        let start = entry.start as usize;
                        let token = &text[start..entry.end as usize];
                        check_name(rule, token, *refuses_holes).map_err(|fault| (fault, start))?;
                    }
                }
            }
        }
        Ok(end)
    }
}

fn is_trivia(rule: Rule) -> bool {
    matches!(rule, Rule::EOI | Rule::comment_line | Rule::comment_body)
}

fn nests(rule: Rule) -> bool {
    use Rule::*;
    matches!(rule, block | group | assignment | arguments | index | array | map | arms | then_value)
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
