//! How deep each line is indented.
//!
//! A bracket's contents stand one level deeper than the line that opens it, however many brackets that line
//! opens. A line that goes on with an item stands one level deeper than the item's first line. In a head both
//! take two levels, which sets them apart from the body below.

use super::tokens::{Kind, Token};
use crate::front::syntax::Rule;

pub struct Indentation<'a> {
    /// The level of the line being printed.
    pub level: usize,
    /// The whole file, and then the brackets that are open.
    open: Vec<Bracket<'a>>,
    /// The source offset of each token so far at which the level changed, with the new level.
    changes: Vec<(u32, usize)>,
}

struct Bracket<'a> {
    text: &'a str,
    /// The level of its closing token.
    outer: usize,
    /// The level of its items.
    inner: usize,
    /// The level of the line on which its latest item starts.
    item: usize,
    /// A group holds one expression, whose lines all stand at one level.
    is_group: bool,
}

impl<'a> Indentation<'a> {
    pub fn new() -> Self {
        let file = Bracket { text: "", outer: 0, inner: 0, item: 0, is_group: false };
        Indentation { level: 0, open: vec![file], changes: Vec::new() }
    }

    fn bracket(&self) -> &Bracket<'a> {
        self.open.last().expect("the file is never closed")
    }

    pub fn opening_text(&self) -> &'a str {
        self.bracket().text
    }

    /// The level that a line would have if it started with `token`.
    pub fn of(&self, token: &Token) -> usize {
        let bracket = self.bracket();
        match token.kind {
            Kind::Close | Kind::End => bracket.outer,
            _ if let Some(owner) = token.owner => self.level_at(owner),
            _ if token.starts_item || token.kind == Kind::Separator || bracket.is_group => bracket.inner,
            _ => {
                let is_in_head = token.is_in_head && matches!(bracket.text, "{" | "");
                bracket.inner.max(bracket.item + 1 + usize::from(is_in_head))
            }
        }
    }

    /// The level of a comment on a line before `token`.
    pub fn of_comment_before(&self, token: &Token) -> usize {
        if token.kind == Kind::Close && token.breaks > 0 { self.bracket().inner } else { self.of(token) }
    }

    fn level_at(&self, offset: u32) -> usize {
        let changes_so_far = self.changes.partition_point(|&(start, _)| start <= offset);
        self.changes[..changes_so_far].last().map_or(0, |&(_, level)| level)
    }

    /// Takes note of a token that has been printed.
    pub fn pass(&mut self, token: &Token<'a>, next: Option<&Token>) {
        if self.changes.last().is_none_or(|&(_, level)| level != self.level) {
            self.changes.push((token.start, self.level));
        }
        if let Some(bracket) = self.open.last_mut().filter(|_| token.starts_item) {
            bracket.item = self.level;
        }
        match token.kind {
            Kind::Open => {
                let outer = token.owner.map_or(self.level, |owner| self.level_at(owner));
                let hangs = token.is_in_head && next.is_some_and(|next| !next.is_on_new_line());
                let inner = outer + 1 + usize::from(hangs);
                let is_group = matches!(token.rule, Rule::group | Rule::loop_while | Rule::range);
                self.open.push(Bracket { text: token.text, outer, inner, item: outer, is_group });
            }
            Kind::Close => drop(self.open.pop()),
            _ => {}
        }
    }
}
