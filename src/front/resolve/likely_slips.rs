//! Declarations that are legal, but unlikely to be what was meant. `check` shows these warnings.

use super::declare::Outline;
use crate::{
    base::{
        diagnostic::{
            Diagnostic,
            spelling::{closest, foreign_keyword},
        },
        limits::MAX_ERRORS,
    },
    front::syntax::{Node, Rule},
};

pub fn find(outline: &Outline) -> Vec<Diagnostic> {
    let items = outline.files.iter().flat_map(|file| file.module.tree.items());
    let statements = items.filter(|item| item.rule == Rule::bare_function).filter_map(misspelt_statement);
    let parents = outline.boxes.iter().flat_map(|child| child.parents.iter().map(|&it| (child.file, it)));
    let unknown = parents.filter(|&(file, parent)| outline.box_of_type(file, parent).is_none());
    // A parent that is not a user's box is allowed, so only a near miss is reported.
    let misspelt = unknown.take(MAX_ERRORS).filter_map(|(file, parent)| {
        let message = format!("no box is called `{}`, so this parent adds nothing", parent.text());
        let warning = Diagnostic::warning(parent.span(), message);
        Some(warning.with_suggestions(parent.text(), outline.box_names(file)))
            .filter(|it| !it.help.is_empty())
    });
    statements.take(MAX_ERRORS).chain(misspelt).collect()
}

/// At the top level, `elif (x) { … }` declares a function.
fn misspelt_statement(function: Node) -> Option<Diagnostic> {
    let name = function.children().required();
    let is_spaced = function.text()[name.text().len()..].starts_with(' ');
    let help = match name.text() {
        word @ ("elif" | "elsif" | "elseif" | "switch" | "unless" | "until") => foreign_keyword(word)?.into(),
        word if is_spaced => format!("did you mean `{}`?", closest(word, ["if", "loop", "while"]).first()?),
        _ => return None,
    };
    let message =
        format!("this declares a function called `{}`, so the block does not run here", name.text());
    Some(Diagnostic::warning(name.span(), message).with_help(help))
}
