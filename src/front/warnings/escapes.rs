//! A backslash that starts no escape, and so stays in its string.

use crate::{
    base::{diagnostic::Diagnostic, limits::MAX_ERRORS},
    front::{
        modules::Module,
        syntax::{Node, Rule, literal},
    },
};

pub fn find(modules: &[Module]) -> Vec<Diagnostic> {
    let strings = modules.iter().flat_map(|module| module.tree.find_all(Rule::string));
    strings.filter_map(first_in).take(MAX_ERRORS).collect()
}

fn first_in(string: Node) -> Option<Diagnostic> {
    let offset = literal::unknown_escape(string.text())?;
    let (escape, help) = match string.text()[offset + 1..].chars().next()? {
        '\n' => ("`\\` at the end of a line".to_owned(), "to continue a string, join two with `+`"),
        letter @ ('x' | 'u' | 'U') => {
            (format!("`\\{letter}`"), "a character is written `\\u001b`, or as a surrogate pair above U+FFFF")
        }
        other => (format!("`\\{other}`"), "for a backslash, write `\\\\` or use a raw string, `r\"…\"`"),
    };
    let message = format!("unknown escape {escape}: the backslash stays in the string");
    Some(Diagnostic::warning(string.span().offset_by(offset), message).with_help(help))
}
