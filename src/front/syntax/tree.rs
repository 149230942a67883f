//! The syntax tree: the grammar's pairs in one vector, parents first, and the comments in another.

use std::ops::Range;

use super::Rule;
use crate::base::source::Span;

#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub rule: Rule,
    /// Offsets in the tree's text.
    pub start: u32,
    pub end: u32,
    /// The index of the first entry that is not below this one.
    pub next: u32,
}

#[derive(Clone, Debug)]
pub struct Tree {
    pub(super) text: String,
    /// The span of `text`.
    pub(super) span: Span,
    pub(super) entries: Vec<Entry>,
    /// Ranges of `text`, in source order.
    pub(super) comments: Vec<Range<u32>>,
}

impl Tree {
    /// The text and span of every comment, in source order. A comment includes its delimiters, but not the
    /// line break that ends a line comment.
    pub fn comments(&self) -> impl Iterator<Item = (&str, Span)> {
        let ranges = self.comments.iter().map(|comment| comment.start as usize..comment.end as usize);
        ranges.map(|range| (&self.text[range.clone()], self.span.part(range)))
    }

    /// The top-level declarations and statements.
    pub fn items(&self) -> Nodes<'_> {
        Nodes { tree: self, index: 0, end: self.entries.len() as u32 }
    }

    /// The same tree, for a copy of its text that has this span.
    pub fn moved_to(&self, span: Span) -> Tree {
        Tree { span, ..self.clone() }
    }

    pub fn source(&self) -> (&str, Span) {
        (&self.text, self.span)
    }

    /// The nodes that hold a position or end at it, outermost first. Of two that touch there, the later counts.
    pub fn path_to(&self, position: u32) -> Vec<Node<'_>> {
        let holder = |nodes: Nodes<'_>| {
            let last = nodes.take_while(|node| node.span().start <= position).last()?;
            (position <= last.span().end).then_some(Node { tree: self, index: last.index, rule: last.rule })
        };
        std::iter::successors(holder(self.items()), |node| holder(node.children())).collect()
    }

    /// Every node, parents first.
    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        self.entries.iter().zip(0..).map(|(entry, index)| Node { tree: self, index, rule: entry.rule })
    }

    /// The nodes of one kind at any depth, in source order.
    pub fn find_all(&self, rule: Rule) -> impl Iterator<Item = Node<'_>> {
        let found = self.entries.iter().enumerate().filter(move |(_, entry)| entry.rule == rule);
        found.map(move |(index, _)| Node { tree: self, index: index as u32, rule })
    }
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    tree: &'a Tree,
    index: u32,
    pub rule: Rule,
}

impl<'a> Node<'a> {
    #[inline]
    fn entry(self) -> &'a Entry {
        &self.tree.entries[self.index as usize]
    }

    #[inline]
    pub fn text(self) -> &'a str {
        &self.tree.text[self.entry().start as usize..self.entry().end as usize]
    }

    /// From the node's first token to its last, without the white space and comments that follow.
    #[inline]
    pub fn span(self) -> Span {
        let (entry, base) = (self.entry(), self.tree.span.start);
        Span { start: base + entry.start, end: base + entry.end }
    }

    /// The span of the node's first token, which is what a diagnostic about the node marks.
    pub fn first_token(self) -> Span {
        use Rule::*;
        let length = match self.rule {
            name | variable | word | field | optional_field | module | number | string | raw_string
            | prefix | infix | assign => return self.span(),
            _ if let Some(first) = self.children().peek()
                && first.entry().start == self.entry().start =>
            {
                return first.first_token();
            }
            // Keywords and punctuation have no nodes of their own.
            variant_name => 2,
            map if self.text().starts_with("%{") => 2,
            _ => self.text().bytes().take_while(|&it| it.is_ascii_lowercase() || it == b'_').count().max(1),
        };
        Span::new(self.span().start, length)
    }

    #[inline]
    pub fn children(self) -> Nodes<'a> {
        Nodes { tree: self.tree, index: self.index + 1, end: self.entry().next }
    }

    /// Whether this node, one of [`Tree::items`], is a statement rather than a declaration.
    pub fn is_top_level_statement(self) -> bool {
        use Rule::*;
        !matches!(self.rule, box_declaration | interface | function | bare_function | using | attribute)
            && !matches!(self.rule, enum_declaration | record_declaration | brand | type_alias | table)
    }

    /// A run of just this node.
    pub fn alone(self) -> Nodes<'a> {
        Nodes { tree: self.tree, index: self.index, end: self.entry().next }
    }

    /// How many expressions a list of arguments or elements has.
    pub fn expression_count(self) -> usize {
        use Rule::*;
        let continues = |rule| {
            matches!(
                rule,
                infix | then_value | field | optional_field | arguments | index | variant_name | inits | with
            )
        };
        let mut awaits_operand = false;
        let starts = self.children().filter(|part| {
            let is_operand =
                std::mem::replace(&mut awaits_operand, matches!(part.rule, prefix | infix | then_value));
            !is_operand && !continues(part.rule)
        });
        starts.count()
    }

    /// The node that starts next after this one. It may belong to another parent.
    pub fn following(self) -> Option<Node<'a>> {
        Nodes { tree: self.tree, index: self.entry().next, end: self.tree.entries.len() as u32 }.peek()
    }

    /// The first child of that kind.
    pub fn child(self, rule: Rule) -> Option<Node<'a>> {
        self.children().find(|child| child.rule == rule)
    }
}

/// A run of siblings, read from the front.
#[derive(Clone)]
pub struct Nodes<'a> {
    tree: &'a Tree,
    index: u32,
    end: u32,
}

impl<'a> Nodes<'a> {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.index >= self.end
    }

    #[inline]
    pub fn peek(&self) -> Option<Node<'a>> {
        let Nodes { tree, index, .. } = *self;
        (!self.is_empty()).then(|| Node { tree, index, rule: tree.entries[index as usize].rule })
    }

    /// Takes the next node if it is of that kind.
    #[inline]
    pub fn accept(&mut self, rule: Rule) -> Option<Node<'a>> {
        self.peek().filter(|node| node.rule == rule).inspect(|node| self.index = node.entry().next)
    }

    /// Takes a node that the grammar guarantees.
    #[inline]
    pub fn required(&mut self) -> Node<'a> {
        self.next().expect("the grammar requires another node")
    }

    /// The first token of the next node.
    #[inline]
    pub fn next_token(&self) -> Span {
        self.peek().map_or(Span::NONE, Node::first_token)
    }
}

impl<'a> Iterator for Nodes<'a> {
    type Item = Node<'a>;

    #[inline]
    fn next(&mut self) -> Option<Node<'a>> {
        self.peek().inspect(|node| self.index = node.entry().next)
    }
}
