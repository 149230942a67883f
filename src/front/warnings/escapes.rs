//! A backslash that starts no escape, and so stays in its string.

use crate::{
    base::{diagnostic::Diagnostic, limits::MAX_ERRORS},
    front::{
        modules::Modules,
        syntax::{Node, Rule, literal},
    },
};

pub fn find(modules: &Modules) -> Vec<Diagnostic> {
    let strings = modules.iter().flat_map(|module| module.tree.find_all(Rule::string));
    strings.filter_map(first_in).take(MAX_ERRORS).collect()
}

fn first_in(string: Node) -> Option<Diagnostic> {
    let offset = literal::unknown_escape(string.text())?;
    let escaped = string.text()[offset + 1..].chars().next()?;
    let span = string.span().part(offset..offset + 1 + escaped.len_utf8());
    let (escape, help) = match escaped {
        '\n' => ("`\\` at the end of a line".to_owned(), "to continue a string, join two with `+`"),
        letter @ ('x' | 'u' | 'U') => {
            (format!("`\\{letter}`"), "a character is written `\\u001b`, or as a surrogate pair above U+FFFF")
        }
        other => (format!("`\\{other}`"), "for a backslash, write `\\\\` or use a raw string, `r\"…\"`"),
    };
    let message = format!("unknown escape {escape}: the backslash stays in the string");
    Some(Diagnostic::warning(span, message).with_help(help))
}
