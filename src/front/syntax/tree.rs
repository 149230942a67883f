//! The syntax tree: the grammar's pairs in one vector, parents first.

use super::Rule;
use crate::base::source::Span;

#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub rule: Rule,
    pub start: u32,
    pub end: u32,
    /// The index of the first entry that is not below this one.
    pub next: u32,
}

#[derive(Debug)]
pub struct Tree {
    pub(super) text: String,
    pub(super) start: Span,
    pub(super) entries: Vec<Entry>,
}

impl Tree {
    /// The top-level declarations and statements.
    pub fn items(&self) -> Nodes<'_> {
        Nodes { tree: self, index: 0, end: self.entries.len() as u32 }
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

    #[inline]
    pub fn span(self) -> Span {
        self.tree.start.offset_by(self.entry().start as usize)
    }

    #[inline]
    pub fn children(self) -> Nodes<'a> {
        Nodes { tree: self.tree, index: self.index + 1, end: self.entry().next }
    }

    /// For one of [`Tree::items`]: whether it runs, rather than declares.
    pub fn is_top_level_statement(self) -> bool {
        use Rule::*;
        !matches!(self.rule, box_declaration | interface | function | bare_function | using | attribute)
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

    /// Where the next node starts.
    #[inline]
    pub fn span(&self) -> Span {
        self.peek().map_or(Span::NONE, Node::span)
    }
}

impl<'a> Iterator for Nodes<'a> {
    type Item = Node<'a>;

    #[inline]
    fn next(&mut self) -> Option<Node<'a>> {
        self.peek().inspect(|node| self.index = node.entry().next)
    }
}
