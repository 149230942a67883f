//! Checks the formatter's result with the parser, before anyone relies on it.

use super::tokens::kind_of_token;
use crate::{
    base::source::SourceMap,
    front::syntax::{Node, Nodes, Rule, Tree, parse_file},
};

/// Whether `formatted` has the tree and the comments of `source`, and differs only in white space and separators.
pub fn is_same_program(source: &str, tree: &Tree, formatted: &str) -> bool {
    let Ok(new) = parse_file(SourceMap::default().add(String::new(), formatted.to_owned())) else {
        return false;
    };
    // Keywords have no nodes, so they are compared as text.
    without(b" \t\r\n,;", source).eq(without(b" \t\r\n,;", formatted))
        && are_same(tree.items(), new.items())
        && comment_bytes(tree).eq(comment_bytes(&new))
}

fn are_same(old: Nodes, new: Nodes) -> bool {
    let matters = |node: &Node| node.rule != Rule::separator;
    let mut new = new.filter(matters);
    old.filter(matters).all(|old| new.next().is_some_and(|new| is_same(old, new))) && new.next().is_none()
}

fn is_same(old: Node, new: Node) -> bool {
    old.rule == new.rule
        && (kind_of_token(old.rule).is_none() || old.text() == new.text())
        && are_same(old.children(), new.children())
}

/// The comments without their white space, and a line break after each.
fn comment_bytes(tree: &Tree) -> impl Iterator<Item = u8> {
    tree.comments().flat_map(|(comment, _)| without(b" \t\r\n", comment).chain([b'\n']))
}

fn without(ignored: &[u8], text: &str) -> impl Iterator<Item = u8> {
    text.bytes().filter(|byte| !ignored.contains(byte))
}
