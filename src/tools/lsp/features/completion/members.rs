//! What may follow a `.`.

use lsp_types::CompletionItemKind;

use super::{Offers, data};
use crate::{
    base::source::Span,
    front::{
        modules::FileId,
        syntax::{Node, Rule},
    },
    ir::{
        declarations::BoxId,
        library::{Method, Receiver},
    },
    tools::lsp::{
        analysis::{declarations::Kind, names::Names},
        features::describe::Entry,
    },
};

/// For a receiver of which nothing is known.
const COMMON_RECEIVERS: [Receiver; 4] = [Receiver::String, Receiver::Array, Receiver::Map, Receiver::Number];

/// `start` is where the member's name starts, or would start.
pub fn offer(offers: &mut Offers, names: &Names, start: u32) -> Option<()> {
    let analysis = offers.analysis;
    // With no name typed, the parser has taken the next word for it, or mending has supplied one.
    let leaves = analysis.tree(FileId::ENTRY).nodes().filter(|node| node.children().is_empty());
    let (mut previous, mut member) = (None, None);
    for leaf in leaves {
        if leaf.span().end > start {
            member = Some(leaf);
            break;
        }
        previous = Some(leaf);
    }
    let member = member.filter(|it| matches!(it.rule, Rule::field | Rule::optional_field | Rule::word))?;
    let qualifier = previous.filter(|it| matches!(it.rule, Rule::variable | Rule::name | Rule::word));
    let is_bare = |name: &Node| {
        name.rule == Rule::variable
            && !analysis.types().variables.keys().any(|&it| analysis.written(it) == name.text())
    };
    let named_data =
        qualifier.and_then(|it| names.outline().find_data(FileId::ENTRY, it.text()).filter(|_| is_bare(&it)));
    match analysis.types().site(member.span()) {
        _ if let Some(named) = named_data => data::offer_method(offers, named),
        Some(site) => {
            for id in site.boxes().unwrap_or_else(|| analysis.declared().boxes.indices().collect()) {
                offer_box(offers, id, member.span());
            }
            let receivers = site.receiver.likely_receivers();
            for &receiver in if receivers.is_empty() { &COMMON_RECEIVERS[..] } else { &receivers } {
                offer_built_in(offers, receiver);
            }
        }
        // `from Parent.` and `function Box.`
        None if qualifier?.rule != Rule::word => {
            names
                .outline()
                .find_box(FileId::ENTRY, qualifier?.text())
                .inspect(|&id| offer_box(offers, id, member.span()));
        }
        None => {}
    }
    offer_module(offers, names, qualifier?.text())
}

/// The boxes and types of the file that an alias stands for.
pub fn offer_module(offers: &mut Offers, names: &Names, alias: &str) -> Option<()> {
    let analysis = offers.analysis;
    let alias = analysis.loaded.modules[FileId::ENTRY].aliases.get(alias)?;
    data::offer_types(offers, names, Some(alias.file));
    for (name, &id) in &names.outline().files[alias.file].boxes {
        offers.add_declared(name, Kind::Box, analysis.declared().boxes[id].span);
    }
    Some(())
}

/// `typed` is the span of the name that is being typed, which may itself have made a field.
fn offer_box(offers: &mut Offers, id: BoxId, typed: Span) {
    let declared = offers.analysis.declared();
    let owner = &declared.boxes[id];
    for (name, field) in owner.fields.iter().filter(|(_, field)| field.span != typed) {
        offers.add_declared(name.as_str(), Kind::Field, field.span);
    }
    for (name, &getter) in &owner.properties {
        offers.add_declared(name.as_str(), Kind::Property, declared.functions[getter].span);
    }
    for ((name, _), &method) in &owner.methods {
        offers.add_declared(name.as_str(), Kind::Method, declared.functions[method].span);
    }
}

fn offer_built_in(offers: &mut Offers, receiver: Receiver) {
    for name in receiver.method_names() {
        let entry = || Some(Entry::of_row(Some(receiver), receiver.rows(Method::named(name)).next()?));
        offers.add(name, CompletionItemKind::METHOD, entry);
    }
    if let Receiver::System(system) = receiver {
        for name in system.row().fields.iter().filter_map(|field| field.row().predefined) {
            offers.add(name, CompletionItemKind::FIELD, || None);
        }
    }
}
