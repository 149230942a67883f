//! The outline of a file, and the search for a declaration in the workspace.

use lsp_types::{DocumentSymbolParams, SymbolKind, WorkspaceSymbolParams};
use serde_json::{Value, json};

use super::{describe::label, program};
use crate::tools::lsp::{
    analysis::declarations::{Declaration, Kind},
    workspace::{Source, Workspace, search::source_files},
};

/// The editor asks again as the query grows.
const MAX_FOUND: usize = 500;

// These build JSON, since the types for symbols have a field that is both deprecated and required.

pub fn in_document(workspace: &mut Workspace, parameters: DocumentSymbolParams) -> Option<Vec<Value>> {
    let analysis = program(workspace, &parameters.text_document.uri)?;
    let source = analysis.entry();
    let written = source.declarations().iter().filter(|it| !source.written(it.name).is_empty());
    if !workspace.client.nests_symbols {
        return Some(written.map(|it| flat(workspace, source, it)).collect());
    }
    let written = Vec::from_iter(written);
    let mut rest = &written[..];
    Some(std::iter::from_fn(|| nested(source, &mut rest)).collect())
}

/// Takes a declaration, and those inside it, from the front of `rest`.
fn nested(source: &Source, rest: &mut &[&Declaration]) -> Option<Value> {
    let first = *rest.split_off_first()?;
    let mut inner = rest.split_off(..rest.iter().take_while(|it| it.whole.end <= first.whole.end).count())?;
    Some(json!({
        "name": source.written(first.name),
        "detail": label(source, first),
        "kind": symbol_kind(source, first),
        "range": source.range(first.whole),
        "selectionRange": source.range(first.name),
        "children": Vec::from_iter(std::iter::from_fn(|| nested(source, &mut inner))),
    }))
}

fn flat(workspace: &Workspace, source: &Source, declaration: &Declaration) -> Value {
    json!({
        "name": source.written(declaration.name),
        "kind": symbol_kind(source, declaration),
        "containerName": declaration.owner.map_or("", |owner| source.written(owner)),
        "location": workspace.location(&source.path, source.range(declaration.name)),
    })
}

/// The query's letters must stand in the name in their order. With a `.` it is matched against `Box.member`.
pub fn in_workspace(
    workspace: &mut Workspace,
    WorkspaceSymbolParams { query, .. }: WorkspaceSymbolParams,
) -> Vec<Value> {
    let sources = Vec::from_iter(source_files(workspace).iter().map(|path| workspace.files.source(path)));
    let (query, mut found) = (query.trim().to_lowercase(), Vec::new());
    for source in &sources {
        for declaration in source.declarations() {
            let name = source.written(declaration.name);
            let full_name = match declaration.owner.filter(|_| query.contains('.')) {
                Some(owner) => format!("{}.{name}", source.written(owner)).to_lowercase(),
                None => name.to_lowercase(),
            };
            if !name.is_empty() && is_abbreviation(&query, &full_name) {
                let rank = (!full_name.starts_with(&query), !full_name.contains(&query), full_name.len());
                found.push((rank, source, declaration));
            }
        }
    }
    found.sort_by_key(|&(rank, ..)| rank);
    found
        .into_iter()
        .take(MAX_FOUND)
        .map(|(_, source, declaration)| flat(workspace, source, declaration))
        .collect()
}

/// Whether the letters of `short` stand in `name` in their order, in either case.
pub fn is_abbreviation(short: &str, name: &str) -> bool {
    let mut letters = name.chars();
    short.chars().all(|wanted| letters.any(|letter| letter.eq_ignore_ascii_case(&wanted)))
}

fn symbol_kind(source: &Source, declaration: &Declaration) -> SymbolKind {
    match declaration.kind {
        Kind::Box => SymbolKind::CLASS,
        Kind::Interface => SymbolKind::INTERFACE,
        Kind::Record => SymbolKind::STRUCT,
        Kind::Enum => SymbolKind::ENUM,
        Kind::Variant => SymbolKind::ENUM_MEMBER,
        Kind::Type => SymbolKind::TYPE_PARAMETER,
        Kind::Table => SymbolKind::CONSTANT,
        Kind::Function => SymbolKind::FUNCTION,
        Kind::Method if source.written(declaration.name) == "birth" => SymbolKind::CONSTRUCTOR,
        Kind::Method => SymbolKind::METHOD,
        Kind::Field | Kind::Payload => SymbolKind::FIELD,
        Kind::Property => SymbolKind::PROPERTY,
        Kind::Alias | Kind::Module => SymbolKind::MODULE,
        Kind::Variable | Kind::Parameter => SymbolKind::VARIABLE,
    }
}
