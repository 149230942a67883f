//! The names that enums, records, brands and tables bring.

use lsp_types::CompletionItemKind;

use super::{Offers, split_last_word};
use crate::{
    base::source::Span,
    front::{
        modules::FileId,
        resolve::Data,
        syntax::{Node, Rule},
    },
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

/// The fields that a literal of a record or a variant, or a `with`, has yet to give. `path` leads to its `inits`.
pub fn offer_fields(offers: &mut Offers, names: &Names, path: &[Node], start: u32) -> Option<()> {
    let [.., parent, inits] = *path else { return None };
    let given = Vec::from_iter(
        inits.children().filter(|it| it.span().start != start).map(|it| it.children().required().text()),
    );
    let made = parent.children().take_while(|it| it.span().end <= inits.span().start).last();
    match made {
        Some(made) => offer_fields_of(offers, names, made.span().end, &given),
        None => offer_fields_of_records(offers, names, &given),
    }
}

/// Braces without a field are read as a block. `lead` is the text up to the name that is being typed.
pub fn offer_first_field(offers: &mut Offers, names: &Names, lead: &str) -> Option<()> {
    let before = lead.strip_suffix('{')?.trim_end();
    if split_last_word(before).1 == "with" {
        return offer_fields_of_records(offers, names, &[]);
    }
    let end = offers.analysis.position(FileId::ENTRY, before.len());
    let path = offers.analysis.tree(FileId::ENTRY).path_to(end.checked_sub(1)?);
    let name = path.last().filter(|it| it.rule == Rule::variable)?;
    matches!(names.outline().find_data(FileId::ENTRY, name.text())?, Data::Record(_)).then_some(())?;
    offer_fields_of(offers, names, end, &[])
}

/// Of the record or variant whose name ends at `end`.
fn offer_fields_of(offers: &mut Offers, names: &Names, end: u32, given: &[&str]) -> Option<()> {
    let made = names.of_path(FileId::ENTRY, &offers.analysis.tree(FileId::ENTRY).path_to(end - 1))?;
    offer_declared_fields(offers, *made.targets.first()?, given)
}

/// Of every record that has the `given` fields.
fn offer_fields_of_records(offers: &mut Offers, names: &Names, given: &[&str]) -> Option<()> {
    for declared in names.outline().data_named.values().flatten() {
        if matches!(declared.data, Data::Record(_)) {
            offer_declared_fields(offers, declared.span, given);
        }
    }
    Some(())
}

fn offer_declared_fields(offers: &mut Offers, owner: Span, given: &[&str]) -> Option<()> {
    let (source, declaration) = offers.analysis.declaration(owner)?;
    let fields = source.declarations().iter().filter(|it| it.owner == Some(declaration.name));
    let fields = Vec::from_iter(fields.map(|it| source.written(it.name)));
    given.iter().all(|it| fields.contains(it)).then_some(())?;
    for field in fields.into_iter().filter(|it| !given.contains(it)) {
        offers.add(field, CompletionItemKind::FIELD, || None);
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
