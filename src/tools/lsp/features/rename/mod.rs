//! Renames a name everywhere, or refuses with the reason.
//!
//! `doubts` looks for uses that cannot be known. `proof` then resolves the renamed programs, and demands that every
//! name still means what it did.

mod doubts;
mod proof;

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
    rc::Rc,
};

use lsp_types::{RenameParams, TextDocumentPositionParams, TextEdit, WorkspaceEdit};

use self::{doubts::Doubts, proof::Meanings};
use super::{
    Cursor,
    uses::{Thoroughness, Uses},
};
use crate::{
    front::syntax::{Rule, mend::mend},
    tools::lsp::{
        analysis::{declarations::Kind, names::Occurrence},
        workspace::{Source, Workspace},
    },
};

/// For each file, the offsets at which the name is replaced.
type Edits = BTreeMap<PathBuf, (Rc<Source>, BTreeSet<usize>)>;

pub fn prepare(
    workspace: &mut Workspace,
    at: TextDocumentPositionParams,
) -> Result<Option<lsp_types::Range>, String> {
    let (cursor, name, _) = subject(workspace, &at)?;
    Ok(cursor.analysis.own_range(name.span))
}

fn subject(
    workspace: &mut Workspace,
    at: &TextDocumentPositionParams,
) -> Result<(Cursor, Occurrence, Kind), String> {
    let found = Cursor::new(workspace, at).and_then(|cursor| Some((cursor.name()?, cursor)));
    let (name, cursor) = found.ok_or("there is no name to rename here")?;
    match name.kind {
        Some(kind) if !name.targets.is_empty() => Ok((cursor, name, kind)),
        _ => Err(format!(
            "cannot rename `{}`: no box, function or variable of this program declares it",
            cursor.analysis.written(name.span)
        )),
    }
}

pub fn rename(workspace: &mut Workspace, parameters: RenameParams) -> Result<WorkspaceEdit, String> {
    let (cursor, name, kind) = subject(workspace, &parameters.text_document_position)?;
    let (old, new) = (cursor.analysis.written(name.span), parameters.new_name.as_str());
    let edits = plan(workspace, &cursor, &name, kind, new)
        .map_err(|reason| format!("cannot rename `{old}`: {reason}"))?;
    let changes = edits.into_iter().map(|(path, (source, offsets))| {
        let edit = |offset| TextEdit::new(source.text.range(offset..offset + old.len()), new.to_owned());
        (workspace.uri(&path), offsets.into_iter().map(edit).collect())
    });
    Ok(WorkspaceEdit::new(changes.collect()))
}

fn plan(
    workspace: &mut Workspace,
    cursor: &Cursor,
    name: &Occurrence,
    kind: Kind,
    new: &str,
) -> Result<Edits, String> {
    let old = cursor.analysis.written(name.span);
    if old == new {
        return Ok(Edits::new());
    }
    if !is_name(new) {
        return Err(format!("`{new}` cannot be a name"));
    }
    let (mut doubts, mut before) = (Doubts::new(kind, old, new), Vec::new());
    let uses = Uses::find(workspace, &cursor.analysis, name, Thoroughness::EachProgram, |analysis| {
        before.push(Meanings::of(analysis, old, new));
        doubts.inspect(analysis, name)
    });
    let mut edits = Edits::new();
    for used in doubts.settle(&uses)? {
        let (_, offsets) =
            edits.entry(used.source.path.clone()).or_insert((used.source.clone(), BTreeSet::new()));
        offsets.insert(used.offset);
    }
    proof::check(workspace, &edits, &before, old, new)?;
    Ok(edits)
}

fn is_name(text: &str) -> bool {
    let mended = mend(&format!("local {text}"));
    mended.changes.ranges().next().is_none()
        && mended.tree.find_all(Rule::name).any(|name| name.text() == text)
}

/// Such as `shapes.hako:12`.
fn line_of(source: &Source, offset: usize) -> String {
    format!(
        "{}:{}",
        source.path.file_name().unwrap_or_default().display(),
        source.text.position(offset).line + 1
    )
}
