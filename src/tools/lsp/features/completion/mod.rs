//! What can be written at the cursor: after a `.` the receiver's members, and elsewhere the names in scope.

mod data;
mod members;
mod names;

use lsp_types::{
    CompletionItem, CompletionItemKind, CompletionList, CompletionParams, CompletionTriggerKind,
};
use rustc_hash::FxHashSet;

use super::{Cursor, describe::Entry, documentation, symbols::is_abbreviation};
use crate::{
    base::source::Span,
    front::{modules::FileId, syntax::Rule},
    tools::lsp::{
        analysis::{Analysis, declarations::Kind, names::Names},
        text::is_word_part,
        workspace::Workspace,
    },
};

/// With more, the list is marked as incomplete, and the editor asks again at the next letter.
const MAX_ITEMS: usize = 200;

pub fn complete(workspace: &mut Workspace, parameters: CompletionParams) -> Option<CompletionList> {
    let cursor = Cursor::new(workspace, &parameters.text_document_position)?;
    let (analysis, position) = (&*cursor.analysis, cursor.position());
    let before = &analysis.entry().text.string[..cursor.offset];
    let (_, typed) = split_last_word(before);
    let start = analysis.position(FileId::ENTRY, cursor.offset - typed.len());
    let mut offers =
        Offers { analysis, typed, items: Vec::new(), labels: FxHashSet::default(), is_cut: false };
    let names = Names::new(analysis);
    let is_triggered =
        parameters.context.is_some_and(|it| it.trigger_kind == CompletionTriggerKind::TRIGGER_CHARACTER);
    if !is_in_text(analysis, position) && !typed.starts_with(|first: char| first.is_ascii_digit()) {
        let lead = before[..before.len() - typed.len()].trim_end();
        let is_same_line = !before[lead.len()..].contains('\n');
        if let Some((rest, alias)) = lead.strip_suffix('.').map(split_last_word)
            && split_last_word(rest.trim_end()).1 == "new"
        {
            members::offer_module(&mut offers, &names, alias);
        } else if lead.ends_with('.')
            && !lead.ends_with("..")
            && !is_in_text(analysis, analysis.position(FileId::ENTRY, lead.len()))
        {
            members::offer(&mut offers, &names, start);
        } else if let Some(path) = lead.strip_suffix("::") {
            data::offer_variants(&mut offers, &names, path);
        } else if !is_triggered && data::offer_first_field(&mut offers, &names, lead).is_none() {
            names::offer(&mut offers, &names, start, if is_same_line { split_last_word(lead).1 } else { "" });
        }
    }
    Some(CompletionList { is_incomplete: offers.is_cut, items: offers.items })
}

fn split_last_word(text: &str) -> (&str, &str) {
    text.split_at(text.trim_end_matches(is_word_part).len())
}

/// Whether a position is in a string or a comment.
fn is_in_text(analysis: &Analysis, position: u32) -> bool {
    let tree = analysis.tree(FileId::ENTRY);
    let is_inside = |span: Span| span.start < position && position < span.end;
    let in_comment =
        |(text, span): (&str, Span)| is_inside(span) || span.end == position && !text.starts_with("/*");
    let innermost = tree.path_to(position).last().copied();
    innermost.is_some_and(|it| matches!(it.rule, Rule::string | Rule::raw_string) && is_inside(it.span()))
        || tree.comments().any(in_comment)
}

/// The items so far, the likeliest first. Of those with one label, the first hides the others.
struct Offers<'a> {
    analysis: &'a Analysis,
    /// The part of the word that stands before the cursor.
    typed: &'a str,
    items: Vec<CompletionItem>,
    labels: FxHashSet<String>,
    is_cut: bool,
}

impl Offers<'_> {
    fn add(&mut self, label: &str, kind: CompletionItemKind, entry: impl FnOnce() -> Option<Entry>) {
        // Hidden members have names that no program can spell.
        if label.starts_with('<')
            || label == "_"
            || !is_abbreviation(self.typed, label)
            || self.labels.contains(label)
        {
            return;
        }
        if self.items.len() == MAX_ITEMS {
            self.is_cut = true;
            return;
        }
        self.labels.insert(label.to_owned());
        let entry = entry();
        self.items.push(CompletionItem {
            label: label.to_owned(),
            kind: Some(kind),
            sort_text: Some(format!("{:03}", self.items.len())),
            documentation: entry.as_ref().and_then(|entry| documentation(&entry.doc)),
            detail: entry.map(|entry| entry.label),
            ..CompletionItem::default()
        });
    }

    /// `name` is the span of the name in its declaration.
    fn add_declared(&mut self, label: &str, kind: Kind, name: Span) {
        let analysis = self.analysis;
        self.add(label, item_kind(kind), || Entry::declared(analysis, name));
    }
}

fn item_kind(kind: Kind) -> CompletionItemKind {
    match kind {
        Kind::Box => CompletionItemKind::CLASS,
        Kind::Interface => CompletionItemKind::INTERFACE,
        Kind::Record => CompletionItemKind::STRUCT,
        Kind::Enum => CompletionItemKind::ENUM,
        Kind::Variant => CompletionItemKind::ENUM_MEMBER,
        Kind::Type => CompletionItemKind::TYPE_PARAMETER,
        Kind::Table => CompletionItemKind::CONSTANT,
        Kind::Function => CompletionItemKind::FUNCTION,
        Kind::Method => CompletionItemKind::METHOD,
        Kind::Field | Kind::Payload => CompletionItemKind::FIELD,
        Kind::Property => CompletionItemKind::PROPERTY,
        Kind::Alias | Kind::Module => CompletionItemKind::MODULE,
        Kind::Variable | Kind::Parameter => CompletionItemKind::VARIABLE,
    }
}
