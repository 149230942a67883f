//! The names that enums, records, brands and tables bring.

use lsp_types::CompletionItemKind;

use super::Offers;
use crate::{
    base::source::Span,
    front::{modules::FileId, resolve::Data, syntax::Node},
    tools::lsp::{
        analysis::{declarations::Kind, names::Names},
        text::is_word_part,
    },
};

/// With an alias's file, only those of that file.
pub fn offer_types(offers: &mut Offers, names: &Names, file: Option<FileId>) {
    for (name, declarations) in &names.outline().data_named {
        for declared in declarations.iter().filter(|it| file.is_none_or(|file| it.file == file)) {
            let kind = offers.analysis.declaration(declared.span).map_or(Kind::Type, |(_, it)| it.kind);
            offers.add_declared(name, kind, declared.span);
        }
    }
    for built_in in names.outline().enums.iter().filter(|it| it.is_built_in && file.is_none()) {
        offers.add_declared(built_in.name, Kind::Enum, Span::NONE);
    }
}

/// `before` is the text up to a `::`.
pub fn offer_variants(offers: &mut Offers, names: &Names, before: &str) -> Option<()> {
    let path = &before[before.trim_end_matches(|it| is_word_part(it) || it == '.').len()..];
    let (alias, name) = path.rsplit_once('.').map_or((None, path), |(alias, name)| (Some(alias), name));
    let outline = names.outline();
    for (name, variant) in &outline.enums[outline.enum_named(FileId::ENTRY, alias, name)?].variants {
        offers.add_declared(name, Kind::Variant, variant.span);
    }
    Some(())
}

/// A pattern need not name its enum.
pub fn offer_patterns(offers: &mut Offers, names: &Names) {
    for (name, variant) in names.outline().enums.iter().flat_map(|it| &it.variants) {
        offers.add_declared(name, Kind::Variant, variant.span);
    }
}

/// The fields that a literal of a record or a variant has yet to give. `path` leads to its `inits`.
pub fn offer_fields(offers: &mut Offers, names: &Names, path: &[Node], start: u32) -> Option<()> {
    let [.., parent, inits] = *path else { return None };
    let analysis = offers.analysis;
    let made = parent.children().take_while(|it| it.span().end <= inits.span().start).last()?;
    let made = names.of_path(FileId::ENTRY, &analysis.tree(FileId::ENTRY).path_to(made.span().end - 1))?;
    let (source, declaration) = analysis.declaration(*made.targets.first()?)?;
    let given = Vec::from_iter(
        inits.children().filter(|it| it.span().start != start).map(|it| it.children().required().text()),
    );
    for field in source.declarations().iter().filter(|it| it.owner == Some(declaration.name)) {
        if !given.contains(&source.written(field.name)) {
            offers.add(source.written(field.name), CompletionItemKind::FIELD, || None);
        }
    }
    Some(())
}

/// What follows the name of a brand or a table, and a `.`.
pub fn offer_method(offers: &mut Offers, data: Data) {
    match data {
        Data::Brand => offers.add("unwrap", CompletionItemKind::METHOD, || None),
        Data::Table(..) => offers.add("length", CompletionItemKind::METHOD, || None),
        Data::Enum(_) | Data::Record(_) => {}
    }
}
