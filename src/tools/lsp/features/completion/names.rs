//! The names and keywords that may stand on their own.

use lsp_types::CompletionItemKind;
use strum::VariantArray;

use super::{Offers, data};
use crate::{
    base::diagnostic::spelling::KEYWORDS,
    front::{
        modules::FileId,
        syntax::{Node, Nodes, Rule},
    },
    ir::{
        declarations::FunctionKind,
        library::{Builtin, BuiltinBox, SystemBox},
    },
    tools::lsp::{
        analysis::{declarations::Kind, names::Names},
        features::describe::Entry,
    },
};

const MORE_KEYWORDS: &[&str] = &[
    "guard", "check", "with", "enum", "record", "brand", "type", "const", "some", "none", "me", "true",
    "false", "null", "fn", "try", "from", "fini", "weak", "await", "nowait",
];
const MEMBER_KEYWORDS: &[&str] = &[
    "invariant",
    "delegate",
    "transition",
    "get",
    "requires",
    "ensures",
    "birth",
    "override",
    "init",
    "once",
    "birth_once",
    "weak",
];

/// `start` is where the word starts. `last_word` is the one directly before it on its line, or empty.
pub fn offer(offers: &mut Offers, names: &Names, start: u32, last_word: &str) {
    let path = offers.analysis.tree(FileId::ENTRY).path_to(start);
    let rules = Vec::from_iter(path.iter().rev().map(|node| node.rule));
    match rules[..] {
        _ if matches!(last_word, "local" | "function" | "box" | "as" | "using") => {}
        _ if rules.contains(&Rule::type_name) || matches!(last_word, "new" | "from") => {
            offer_boxes(offers, names);
            for builtin in BuiltinBox::all() {
                offers.add(builtin.name, CompletionItemKind::CLASS, || Some(Entry::of_type(builtin.name)));
            }
        }
        [Rule::inits, ..] => _ = data::offer_fields(offers, names, &path, start),
        [Rule::word, Rule::init, ..] => _ = data::offer_fields(offers, names, &path[..path.len() - 2], start),
        [Rule::arms, ..] | [Rule::name, Rule::variant_pattern, ..] => {
            data::offer_patterns(offers, names);
            offer_boxes(offers, names);
        }
        [Rule::members, ..] | [Rule::word, Rule::named_member, ..] => offer_keywords(offers, MEMBER_KEYWORDS),
        [Rule::name, Rule::parameters | Rule::local, ..] | [Rule::parameters, ..] => {}
        _ => offer_values(offers, names, &path, start),
    }
}

fn offer_values(offers: &mut Offers, names: &Names, path: &[Node], start: u32) {
    let analysis = offers.analysis;
    let (declared, types) = (analysis.declared(), analysis.types());
    for name in visible_declarations(analysis.tree(FileId::ENTRY).items(), path, start).into_iter().rev() {
        if let Some(known) = types.variables.get(&name.span()) {
            let entry = |label| Entry { label, parameters: Vec::new(), doc: String::new() };
            offers
                .add(name.text(), CompletionItemKind::VARIABLE, || known.guess.describe(declared).map(entry));
        }
    }
    let around = path
        .iter()
        .rev()
        .find(|it| matches!(it.rule, Rule::named_member | Rule::block_property | Rule::function));
    let name = around.and_then(|it| it.child(Rule::word).or(it.child(Rule::name)));
    let method = name.and_then(|name| declared.functions.iter().find(|it| it.span == name.span()));
    if let Some(FunctionKind::Method(owner)) = method.map(|it| it.kind) {
        for ((name, _), &method) in &declared.boxes[owner].methods {
            offers.add_declared(name.as_str(), Kind::Method, declared.functions[method].span);
        }
    }
    for name in names.outline().functions_named.keys() {
        for function in names.outline().find_functions(FileId::ENTRY, name) {
            offers.add_declared(name, Kind::Function, declared.functions[function.id].span);
        }
    }
    offer_boxes(offers, names);
    for name in Builtin::names() {
        offers.add(name, CompletionItemKind::FUNCTION, || {
            Some(Entry::of_row(None, Builtin::named(name)?.row()))
        });
    }
    for system in SystemBox::VARIANTS.iter().filter(|system| !system.row().methods.is_empty()) {
        if let Some(name) = system.row().predefined {
            offers.add(name, CompletionItemKind::VARIABLE, || Some(Entry::of_type(system.into())));
        }
    }
    offer_keywords(offers, &KEYWORDS);
    offer_keywords(offers, MORE_KEYWORDS);
}

fn offer_boxes(offers: &mut Offers, names: &Names) {
    let (outline, declared) = (names.outline(), offers.analysis.declared());
    for name in outline.box_names(FileId::ENTRY) {
        if let Some(id) = outline.find_box(FileId::ENTRY, name) {
            offers.add_declared(name, Kind::Box, declared.boxes[id].span);
        }
    }
    data::offer_types(offers, names, None);
}

fn offer_keywords(offers: &mut Offers, keywords: &[&str]) {
    keywords.iter().for_each(|keyword| offers.add(keyword, CompletionItemKind::KEYWORD, || None));
}

/// The names before `start` in the scopes that hold it, outermost first. Those that declare a variable are among them.
fn visible_declarations<'a>(items: Nodes<'a>, path: &[Node<'a>], start: u32) -> Vec<Node<'a>> {
    let sees_top_level = path.first().is_none_or(|item| item.is_top_level_statement());
    let top_level = items.filter(|item| sees_top_level && item.is_top_level_statement());
    let mut found = Vec::new();
    top_level.take_while(|item| item.span().end <= start).for_each(|item| collect(item, &mut found));
    for ancestor in path {
        let mut earlier = Vec::from_iter(ancestor.children().take_while(|child| child.span().end <= start));
        let is_in_first_block =
            ancestor.child(Rule::block).is_some_and(|it| (it.span().start..it.span().end).contains(&start));
        let is_outside_scope =
            matches!(ancestor.rule, Rule::if_some | Rule::context | Rule::range) && !is_in_first_block;
        if is_outside_scope || ancestor.rule == Rule::guard_else {
            continue;
        }
        if matches!(ancestor.rule, Rule::local | Rule::nowait) {
            // A variable is not visible in its own initialiser.
            earlier.truncate(earlier.iter().rposition(|it| it.rule == Rule::name).unwrap_or(0));
        }
        earlier.into_iter().for_each(|child| collect(child, &mut found));
    }
    found
}

fn collect<'a>(node: Node<'a>, found: &mut Vec<Node<'a>>) {
    match node.rule {
        Rule::name | Rule::variable => found.push(node),
        Rule::local_function => found.push(node.children().required()),
        Rule::block | Rule::lambda | Rule::catch | Rule::arm | Rule::arms | Rule::named_member => {}
        // What their heads declare is seen only in their own blocks.
        Rule::loop_while | Rule::if_some | Rule::context => {}
        _ => node.children().for_each(|child| collect(child, found)),
    }
}
