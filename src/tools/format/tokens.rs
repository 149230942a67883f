//! Flattens a syntax tree into its tokens, each with what the tree says about it.

use std::{iter::Peekable, ops::Range, vec};

use crate::{
    base::source::{SourceFile, Span},
    front::syntax::{Node, Nodes, Rule, Tree},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A name, a keyword or a literal.
    Word,
    /// Something must follow it.
    Operator,
    Open,
    Close,
    /// `,` or `;`.
    Separator,
    /// The end of the file, which holds the last comments.
    End,
}

pub struct Token<'a> {
    pub text: &'a str,
    pub kind: Kind,
    /// The innermost node that holds it.
    pub rule: Rule,
    /// Those between the token before and this one.
    pub comments: Vec<Comment<'a>>,
    /// The line breaks directly before it, after any comments. Two leave a blank line, and more are not counted.
    pub breaks: u8,
    /// Whether it starts a statement, a member, an arm or an element of a list.
    pub starts_item: bool,
    /// Whether it is in a condition or a parameter list, which a body follows.
    pub is_in_head: bool,
    /// Its offset in the source.
    pub start: u32,
    /// For `else`, `catch`, `cleanup` and a body's `{`: where the construct that they go on with starts.
    pub owner: Option<u32>,
}

pub struct Comment<'a> {
    pub text: &'a str,
    pub start: usize,
    /// As for a token.
    pub breaks: u8,
}

impl Token<'_> {
    /// Whether it is on a later line than the token before it.
    pub fn is_on_new_line(&self) -> bool {
        self.breaks > 0 || self.comments.iter().any(|comment| comment.breaks > 0)
    }

    /// The line breaks directly after the token before it.
    pub fn first_breaks(&mut self) -> &mut u8 {
        self.comments.first_mut().map_or(&mut self.breaks, |comment| &mut comment.breaks)
    }

    /// Whether it is a brace round statements, members or arms, rather than round a list.
    pub fn is_brace_of_body(&self) -> bool {
        matches!(self.text, "{" | "}") && is_body(self.rule)
    }
}

/// The last token is [`Kind::End`].
pub fn of<'a>(file: &'a SourceFile, tree: &Tree) -> Vec<Token<'a>> {
    let range = |span: Span| (span.start - file.span.start) as usize..(span.end - file.span.start) as usize;
    let comments = Vec::from_iter(tree.comments().map(|(_, span)| range(span))).into_iter().peekable();
    let mut reader = Reader {
        text: &file.text,
        base: file.span.start,
        offset: 0,
        comments,
        tokens: Vec::new(),
        next: Token { breaks: 1, ..blank_token() },
    };
    let top = Parent { rule: Rule::item, start: 0, is_in_head: false };
    reader.contents(top, tree.items(), file.text.len());
    reader.skip_to_token();
    reader.tokens.push(reader.next);
    reader.tokens
}

fn blank_token<'a>() -> Token<'a> {
    Token {
        text: "",
        kind: Kind::End,
        rule: Rule::item,
        comments: Vec::new(),
        breaks: 0,
        starts_item: false,
        is_in_head: false,
        start: 0,
        owner: None,
    }
}

#[derive(Clone, Copy)]
struct Parent {
    rule: Rule,
    start: u32,
    is_in_head: bool,
}

struct Reader<'a> {
    text: &'a str,
    /// Where the spans of `text` start.
    base: u32,
    offset: usize,
    comments: Peekable<vec::IntoIter<Range<usize>>>,
    tokens: Vec<Token<'a>>,
    /// What is known so far of the token to come.
    next: Token<'a>,
}

impl Reader<'_> {
    /// Reads a node's children, and its own keywords and punctuation, which have no nodes.
    fn contents(&mut self, parent: Parent, children: Nodes, end: usize) {
        // The first byte of the parent's own bracket, while that is open.
        let mut bracket = (parent.rule == Rule::item).then_some(b'{');
        let mut previous = None;
        for child in children.filter(|child| child.rule != Rule::separator) {
            self.own_tokens(parent, (child.span().start - self.base) as usize, &mut bracket);
            self.next.starts_item |=
                bracket.is_some_and(|bracket| self.starts_item(child, previous, bracket));
            self.node(child, parent);
            previous = Some(child.rule);
        }
        self.own_tokens(parent, end, &mut bracket);
    }

    fn node(&mut self, node: Node, parent: Parent) {
        self.skip_to_token();
        if self.goes_on_with_parent(node) {
            self.next.owner = Some(parent.start);
        }
        let is_in_head =
            has_head(node.rule) || node.rule == Rule::parameters || parent.is_in_head && !is_body(node.rule);
        let inner = Parent { rule: node.rule, start: self.offset as u32, is_in_head };
        let (first, end) = (self.tokens.len(), (node.span().end - self.base) as usize);
        match kind_of_token(node.rule) {
            Some(kind) => self.push(kind, end - self.offset, inner),
            None => self.contents(inner, node.children(), end),
        }
        if has_head(node.rule) {
            // The head starts after the keyword.
            self.tokens[first].is_in_head = parent.is_in_head;
        }
        // The parentheses of `loop(c)` are a group to the parser, and part of the loop to a reader.
        if node.rule == Rule::loop_while
            && self.tokens[first].text == "loop"
            && node.children().map(|child| child.rule).eq([Rule::group, Rule::block])
        {
            self.tokens[first + 1].rule = Rule::loop_while;
        }
    }

    fn starts_item(&self, child: Node, previous: Option<Rule>, bracket: u8) -> bool {
        let Some(last) = self.tokens.last() else { return true };
        match last.kind {
            Kind::Open | Kind::Separator => true,
            Kind::Operator => false,
            _ => match (previous, child.rule) {
                // On one line, these read as one item.
                (Some(Rule::attribute | Rule::modifier), _) | (Some(Rule::local), Rule::fini) => {
                    self.next.is_on_new_line()
                }
                // Only between braces can an item start without a separator.
                _ => bracket == b'{' && !is_suffix(child.rule),
            },
        }
    }

    /// Not true of a block that is a statement or an operand.
    fn goes_on_with_parent(&self, node: Node) -> bool {
        (is_body(node.rule) || matches!(node.rule, Rule::catch | Rule::cleanup))
            && !self.next.starts_item
            && self.tokens.last().is_some_and(|last| matches!(last.kind, Kind::Word | Kind::Close))
    }

    fn own_tokens(&mut self, parent: Parent, end: usize, bracket: &mut Option<u8>) {
        while self.offset < end {
            self.skip_to_token();
            if self.offset >= end {
                break;
            }
            let rest = &self.text[self.offset..end];
            let (kind, length) = keyword_or_symbol(rest, parent.rule);
            match kind {
                Kind::Open => *bracket = Some(rest.as_bytes()[0]),
                Kind::Close => *bracket = None,
                _ => {}
            }
            if matches!(&rest[..length], "else" | "{") && self.offset as u32 != parent.start {
                self.next.owner = Some(parent.start);
            }
            self.push(kind, length, parent);
        }
    }

    fn push(&mut self, kind: Kind, length: usize, parent: Parent) {
        let (text, start) = (&self.text[self.offset..self.offset + length], self.offset as u32);
        let known = std::mem::replace(&mut self.next, blank_token());
        self.tokens.push(Token {
            text,
            kind,
            rule: parent.rule,
            is_in_head: parent.is_in_head,
            start,
            ..known
        });
        self.offset += length;
    }

    fn skip_to_token(&mut self) {
        loop {
            match self.text.as_bytes().get(self.offset) {
                Some(b'\n') => self.next.breaks = 2.min(self.next.breaks + 1),
                Some(b' ' | b'\t' | b'\r') => {}
                _ => {
                    let Some(range) = self.comments.next_if(|it| it.start == self.offset) else { return };
                    let (start, breaks) = (range.start, std::mem::take(&mut self.next.breaks));
                    self.offset = range.end;
                    self.next.comments.push(Comment { text: &self.text[range], start, breaks });
                    continue;
                }
            }
            self.offset += 1;
        }
    }
}

/// `None` unless such a node is one token.
pub fn kind_of_token(rule: Rule) -> Option<Kind> {
    use Rule::*;
    match rule {
        word | name | variable | field | optional_field | module | number | string | raw_string => {
            Some(Kind::Word)
        }
        prefix | infix | assign => Some(Kind::Operator),
        _ => None,
    }
}

/// Whether such a node is a pair of braces round statements or the like.
fn is_body(rule: Rule) -> bool {
    use Rule::*;
    matches!(rule, block | members | signatures | arms | variants | record_members | check_items)
}

/// Whether such a node is a keyword and an expression, which a body follows.
fn has_head(rule: Rule) -> bool {
    use Rule::*;
    matches!(rule, if_else | if_some | loop_while | match_value | guard_else | context | requires | ensures)
}

/// Whether such a node adds to what stands before it.
fn is_suffix(rule: Rule) -> bool {
    use Rule::*;
    matches!(
        rule,
        infix | then_value | arguments | index | annotation | parameters | variant_name | inits | with
    )
}

/// The kind and length of the token that `text` starts with.
fn keyword_or_symbol(text: &str, parent: Rule) -> (Kind, usize) {
    match text.as_bytes() {
        [b'%', b'{', ..] => (Kind::Open, 2),
        [b'=' | b'-', b'>', ..] | [b'?' | b'.', b'.', ..] | [b':', b':', ..] => (Kind::Operator, 2),
        [b'(' | b'[' | b'{', ..] => (Kind::Open, 1),
        [b')' | b']' | b'}', ..] => (Kind::Close, 1),
        [b'<', ..] if parent == Rule::type_arguments => (Kind::Open, 1),
        [b'>', ..] if parent == Rule::type_arguments => (Kind::Close, 1),
        [b',' | b';', ..] => (Kind::Separator, 1),
        [first, ..] if is_symbol(*first) => (Kind::Operator, 1),
        bytes => {
            let ends_word = |&byte: &u8| is_symbol(byte) || byte.is_ascii_whitespace();
            (Kind::Word, bytes.iter().position(ends_word).unwrap_or(bytes.len()))
        }
    }
}

fn is_symbol(byte: u8) -> bool {
    byte.is_ascii_punctuation() && byte != b'_'
}
