//! Misspellings that still compile: a keyword that declares a function, or a parent or a pattern that names nothing.

use crate::{
    base::{
        diagnostic::{
            Diagnostic,
            spelling::{closest, foreign_keyword},
        },
        limits::MAX_ERRORS,
    },
    front::{
        modules::Modules,
        resolve,
        syntax::{Node, Rule},
    },
};

pub fn keywords(modules: &Modules) -> Vec<Diagnostic> {
    let items = modules.iter().flat_map(|module| module.tree.items());
    let functions = items.filter(|item| item.rule == Rule::bare_function);
    functions.filter_map(misspelt_statement).take(MAX_ERRORS).collect()
}

pub fn parents(modules: &Modules) -> Vec<Diagnostic> {
    let mut items = modules.iter().flat_map(|module| module.tree.items());
    if !items.any(|item| item.child(Rule::parents).is_some()) {
        return Vec::new();
    }
    let outline = resolve::outline(modules);
    let parents = outline.boxes.iter().flat_map(|child| child.parents.iter().map(|&it| (child.file, it)));
    let unknown = parents.filter(|&(file, parent)| outline.box_of_type(file, parent).is_none());
    // A parent that is not a user's box is allowed, so only a near miss is reported.
    let misspelt = unknown.take(MAX_ERRORS).filter_map(|(file, parent)| {
        let message = format!("no box is called `{}`, so this parent adds nothing", parent.text());
        let warning = Diagnostic::warning(parent.span(), message);
        Some(warning.with_suggestions(parent.text(), outline.box_names(file)))
            .filter(|it| !it.help.is_empty())
    });
    misspelt.collect()
}

/// `N(v)` is legal whatever `N` is, since it may be a test for a type.
pub fn patterns(modules: &Modules) -> Vec<Diagnostic> {
    let patterns = modules.iter().flat_map(|module| module.tree.find_all(Rule::variant_pattern));
    let mut names = patterns
        .filter(|it| it.child(Rule::variant_name).is_none())
        .map(|it| it.children().required())
        .peekable();
    let Some(outline) = names.peek().map(|_| resolve::outline(modules)) else { return Vec::new() };
    let unknown = names
        .filter(|it| !outline.enums_with_variant.contains_key(it.text()) && !outline.is_type_name(it.text()));
    let warning = |name: Node| {
        let message =
            format!("no variant or type is called `{}`, so this pattern never matches", name.text());
        let known = outline
            .enums_with_variant
            .keys()
            .chain(outline.boxes_named.keys())
            .chain(outline.data_named.keys());
        Diagnostic::warning(name.span(), message).with_suggestions(name.text(), known.copied())
    };
    unknown.take(MAX_ERRORS).map(warning).collect()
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
