//! Going to a definition, and finding a name's uses.

use lsp_types::{
    DocumentHighlight, DocumentHighlightKind, DocumentHighlightParams, GotoDefinitionParams, Location,
    ReferenceParams,
};

use super::{
    Cursor,
    uses::{Thoroughness, Use, Uses},
};
use crate::{
    front::modules::FileId,
    tools::lsp::{
        analysis::names::{Detail, Names, Occurrence},
        workspace::Workspace,
    },
};

/// Where the receiver's type is unknown, a member has one for each box that declares it.
pub fn definition(workspace: &mut Workspace, parameters: GotoDefinitionParams) -> Option<Vec<Location>> {
    let cursor = Cursor::new(workspace, &parameters.text_document_position_params)?;
    let name = cursor.name()?;
    let targets =
        if let Detail::LeadsTo(target) = name.detail { vec![target] } else { name.targets.to_vec() };
    let places = targets.into_iter().filter_map(|target| cursor.analysis.place(target));
    Some(places.map(|(source, span)| workspace.location(&source.path, source.range(span))).collect())
}

pub fn references(workspace: &mut Workspace, parameters: ReferenceParams) -> Option<Vec<Location>> {
    let cursor = Cursor::new(workspace, &parameters.text_document_position)?;
    let uses = Uses::find(workspace, &cursor.analysis, &cursor.name()?, Thoroughness::EachFile, |_| true);
    let wanted = uses.own().filter(|used| parameters.context.include_declaration || !used.is_declaration);
    let range = |used: &Use| used.source.text.range(used.offset..used.offset + uses.name.len());
    let mut locations = Vec::from_iter(wanted.map(|used| workspace.location(&used.source.path, range(used))));
    locations.dedup();
    Some(locations)
}

/// The uses in the same file.
pub fn highlights(
    workspace: &mut Workspace,
    parameters: DocumentHighlightParams,
) -> Option<Vec<DocumentHighlight>> {
    let cursor = Cursor::new(workspace, &parameters.text_document_position_params)?;
    let (analysis, name) = (&cursor.analysis, cursor.name()?);
    let is_same = |other: &Occurrence| {
        other.targets.iter().any(|it| name.targets.contains(it))
            || other.targets == name.targets && other.kind == name.kind
    };
    let text = analysis.written(name.span);
    let alike = Names::new(analysis).all(FileId::ENTRY, |other| other == text);
    let ranges = alike.into_iter().filter(is_same).filter_map(|other| analysis.own_range(other.span));
    Some(ranges.map(|range| DocumentHighlight { range, kind: Some(DocumentHighlightKind::TEXT) }).collect())
}
