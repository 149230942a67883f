//! Checks a rename by resolving the renamed programs. This finds every clash and capture by the compiler's own rules.

use std::{
    collections::{BTreeMap, BTreeSet},
    mem::{Discriminant, discriminant},
    path::PathBuf,
    rc::Rc,
};

use rustc_hash::FxHashMap;

use super::{Edits, line_of};
use crate::tools::lsp::{
    analysis::{
        Analysis,
        declarations::{Declaration, Kind},
        inference::Access,
        names::{Detail, Names, Occurrence},
    },
    features::uses::{Place, has_word, place},
    workspace::{Loading, Source, Workspace},
};

/// What the old and the new name mean in one program, wherever they stand.
pub struct Meanings {
    entry: PathBuf,
    of_names: BTreeMap<Place, (Discriminant<Detail>, Vec<Place>)>,
}

impl Meanings {
    pub fn of(analysis: &Analysis, old: &str, new: &str) -> Meanings {
        let meaning = |name: &Occurrence| {
            let targets = match name.detail {
                // Its targets are only candidates. An assignment, though, would now overwrite the renamed field.
                Detail::Member(site) if !site.is_certain() && site.access != Access::Write => Vec::new(),
                Detail::LeadsTo(target) => [&name.targets[..], &[target]].concat(),
                _ => name.targets.to_vec(),
            };
            (discriminant(&name.detail), targets.into_iter().filter_map(|it| place(analysis, it)).collect())
        };
        let names = Names::new(analysis);
        let files =
            analysis.sources.iter_enumerated().filter(|(_, it)| has_word(it, old) || has_word(it, new));
        let all = files.flat_map(|(file, _)| names.all(file, |text| text == old || text == new));
        let of_names = all.filter_map(|name| Some((place(analysis, name.span)?, meaning(&name)))).collect();
        Meanings { entry: analysis.entry().path.clone(), of_names }
    }
}

pub fn check(
    workspace: &mut Workspace,
    edits: &Edits,
    before: &[Meanings],
    old: &str,
    new: &str,
) -> Result<(), String> {
    let starts: FxHashMap<_, _> =
        edits.iter().map(|(path, (_, at))| (path, Vec::from_iter(at.iter().copied()))).collect();
    let moved = |(path, offset): &Place| {
        let earlier = starts.get(path).map_or(0, |starts| starts.partition_point(|start| start < offset));
        (path.clone(), offset + earlier * new.len() - earlier * old.len())
    };
    let mut drafts = FxHashMap::default();
    for (path, (source, offsets)) in edits {
        let (mut text, mut copied) = (String::new(), 0);
        for &offset in offsets {
            text.extend([&source.text.string[copied..offset], new]);
            copied = offset + old.len();
        }
        // How a faulty text is mended can depend on the edits that led to it, so both versions start afresh.
        let afresh =
            (!source.damage().is_empty()).then(|| Source::new(path, source.text.string.clone(), None));
        let earlier = afresh.is_none().then_some(&**source);
        let draft = Source::new(path, text + &source.text.string[copied..], earlier);
        let original = afresh.as_ref().unwrap_or(source);
        if !draft.tree().nodes().map(|it| it.rule).eq(original.tree().nodes().map(|it| it.rule)) {
            return Err(format!("`{new}` would be read as a keyword"));
        }
        check_declarations(source, offsets, new)?;
        drafts.insert(path.clone(), Rc::new(draft));
    }
    for Meanings { entry, of_names } in before {
        let (loaded, _) = Loading::new(workspace).with_drafts(&drafts).load(entry);
        let after = Meanings::of(&Analysis::new(loaded), old, new).of_names;
        for (at, (detail, targets)) in of_names {
            if after.get(&moved(at)) != Some(&(*detail, targets.iter().map(moved).collect())) {
                let line = line_of(&workspace.files.source(&at.0), at.1);
                return Err(format!("the name at {line} would then mean something else"));
            }
        }
    }
    Ok(())
}

/// A later declaration silently replaces an earlier one of its name, even where nothing uses either.
fn check_declarations(source: &Source, renamed: &BTreeSet<usize>, new: &str) -> Result<(), String> {
    let start = |declaration: &Declaration| source.offsets(declaration.name).start;
    let owner = |declaration: &Declaration| declaration.owner.map(|owner| source.written(owner));
    let is_overload = |a: &Declaration, b: &Declaration| {
        a.kind == b.kind
            && matches!(a.kind, Kind::Function | Kind::Method)
            && a.parameters.len() != b.parameters.len()
    };
    let ours = Vec::from_iter(source.declarations().iter().filter(|it| renamed.contains(&start(it))));
    let mut namesakes = source.declarations().iter().filter(|it| source.written(it.name) == new);
    match namesakes
        .find(|other| ours.iter().any(|own| owner(own) == owner(other) && !is_overload(own, other)))
    {
        Some(other) => Err(format!("`{new}` is already declared at {}", line_of(source, start(other)))),
        None => Ok(()),
    }
}
