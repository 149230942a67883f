//! Finds the uses of a name in the whole workspace.
//!
//! What a name in a file means can depend on the program that imports the file. So the search looks at the programs
//! that hold the declaration, each of them a file with its imports.

use std::{
    collections::BTreeSet,
    fs::File,
    io::Read,
    path::{Path, PathBuf},
    rc::Rc,
};

use rustc_hash::FxHashMap;

use crate::{
    base::{limits::MAX_FILE_BYTES, source::Span},
    front::modules::FileId,
    tools::lsp::{
        analysis::{
            Analysis,
            declarations::Kind,
            inference::Access,
            members::Targets,
            names::{Detail, Names, Occurrence},
        },
        text::find_word,
        workspace::{Source, Workspace, search::Imports},
    },
};

/// A file's real path and an offset in its text. Unlike a span, it is the same in every program.
pub type Place = (PathBuf, usize);

#[derive(Clone, Copy, PartialEq)]
pub enum Thoroughness {
    /// Enough programs to see each file that has the name.
    EachFile,
    /// Also every program that has a file with a use, since any of them may give that use another meaning.
    EachProgram,
}

/// A name, as one program sees it.
pub struct Use {
    pub source: Rc<Source>,
    pub offset: usize,
    pub kind: Option<Kind>,
    /// Shared, since each use on an unknown receiver has all the members of its name.
    pub targets: Rc<[Place]>,
    pub is_declaration: bool,
    pub is_certain: bool,
    /// Of a call or of a method's declaration.
    pub argument_count: Option<usize>,
}

impl Use {
    fn new(
        analysis: &Analysis,
        name: Occurrence,
        known: &mut FxHashMap<Targets, Rc<[Place]>>,
    ) -> Option<Use> {
        let (source, span) = analysis.place(name.span)?;
        let declared = analysis.declaration(name.span).map(|(_, it)| it).filter(|it| it.kind == Kind::Method);
        let argument_count = match name.detail {
            Detail::Member(site) if let Access::Call(count) = site.access => Some(count),
            _ => declared.map(|method| method.parameters.len()),
        };
        let places = |targets: &Targets| targets.iter().filter_map(|&it| place(analysis, it)).collect();
        Some(Use {
            source: source.clone(),
            offset: source.offsets(span).start,
            kind: name.kind,

            is_declaration: name.is_declaration(),
            is_certain: name.is_certain(),
            argument_count,
            targets: known.entry(name.targets).or_insert_with_key(places).clone(),
        })
    }

    pub fn place(&self) -> Place {
        (self.source.path.clone(), self.offset)
    }
}

pub fn place(analysis: &Analysis, span: Span) -> Option<Place> {
    let (source, span) = analysis.place(span)?;
    Some((source.path.clone(), source.offsets(span).start))
}

pub struct Uses {
    pub name: String,
    /// Those that must keep one name: the one that was asked for, its overrides, and any that shares a use with them.
    pub declarations: BTreeSet<Place>,
    /// Everything that is spelt so in the programs, whatever it means, in the order of the places.
    pub alike: Vec<Use>,
    /// An import that is not found or a file that cannot be read, of a program that has the name and was not searched.
    pub hidden_by: Option<(Rc<Source>, usize)>,
}

impl Uses {
    /// `name` is in the entry file of `start`. `inspect` is shown each program that is searched, and says
    /// whether to go on.
    pub fn find(
        workspace: &mut Workspace,
        start: &Analysis,
        name: &Occurrence,
        thoroughness: Thoroughness,
        mut inspect: impl FnMut(&Analysis) -> bool,
    ) -> Uses {
        let declarations = name.targets.iter().filter_map(|&target| place(start, target)).collect();
        let spelling = start.written(name.span).to_owned();
        let mut uses = Uses { name: spelling, declarations, alike: Vec::new(), hidden_by: None };
        let is_local = name.targets.is_empty()
            || matches!(name.kind, Some(Kind::Variable | Kind::Parameter | Kind::Alias));
        let goes_on = inspect(start);
        uses.add(start, is_local);
        if is_local || !goes_on {
            return uses;
        }
        uses.settle();
        let imports = Imports::of(workspace);
        let mut searched = BTreeSet::from([start.entry().path.clone()]);
        let mut seen = BTreeSet::from_iter(start.sources.iter().map(|source| source.path.clone()));
        loop {
            let mut homes = BTreeSet::from_iter(uses.declarations.iter().map(|(path, _)| path.clone()));
            if thoroughness == Thoroughness::EachProgram {
                homes.extend(uses.own().map(|used| used.source.path.clone()));
            }
            let entries = BTreeSet::from_iter(homes.iter().flat_map(|home| imports.programs_with(home)));
            let entries =
                Vec::from_iter(entries.into_iter().filter(|&entry| searched.insert(entry.to_owned())));
            if entries.is_empty() {
                if thoroughness == Thoroughness::EachProgram {
                    uses.hidden_by = hiding_import(workspace, &imports, &searched, &uses.name);
                }
                return uses;
            }
            for entry in entries {
                let mut is_news = |file: &Path| {
                    (seen.insert(file.to_owned()) || file == entry)
                        && has_word(&workspace.files.source(file), &uses.name)
                };
                if thoroughness == Thoroughness::EachProgram
                    || imports.program(entry).into_iter().filter(|it| is_news(it)).count() > 0
                {
                    let analysis = workspace.analysis(entry);
                    if !inspect(&analysis) {
                        return uses;
                    }
                    uses.add(&analysis, false);
                }
            }
            uses.settle();
        }
    }

    fn add(&mut self, analysis: &Analysis, only_entry: bool) {
        let (names, mut known) = (Names::new(analysis), FxHashMap::default());
        for (file, source) in analysis.sources.iter_enumerated() {
            if (file == FileId::ENTRY || !only_entry) && has_word(source, &self.name) {
                let found = names.all(file, |text| text == self.name);
                self.alike.extend(found.into_iter().filter_map(|name| Use::new(analysis, name, &mut known)));
            }
        }
    }

    fn settle(&mut self) {
        let key = |used: &Use| (used.place(), used.targets.clone(), used.is_certain);
        self.alike.sort_by_cached_key(key);
        self.alike.dedup_by_key(|used| key(used));
        loop {
            let joined = self.own().filter(|used| used.is_certain).flat_map(|used| &*used.targets);
            let joined = Vec::from_iter(joined.filter(|target| !self.declarations.contains(target)).cloned());
            if joined.is_empty() {
                return;
            }
            self.declarations.extend(joined);
        }
    }

    /// The uses that mean, or are likely to mean, one of the declarations. A built-in has none.
    pub fn own(&self) -> impl Iterator<Item = &Use> {
        self.alike.iter().filter(|used| self.is_own(used))
    }

    pub fn is_own(&self, used: &Use) -> bool {
        used.targets.iter().any(|target| self.declarations.contains(target))
            || used.targets.is_empty() && self.declarations.is_empty()
    }
}

fn hiding_import(
    workspace: &mut Workspace,
    imports: &Imports,
    searched: &BTreeSet<PathBuf>,
    name: &str,
) -> Option<(Rc<Source>, usize)> {
    let (path, offset) = imports.lost.iter().find(|(path, _)| {
        let mut unsearched = imports.programs_with(path).into_iter().filter(|&it| !searched.contains(it));
        unsearched.any(|file| may_have_word(&workspace.files.source(file), name))
    })?;
    Some((workspace.files.source(path), *offset))
}

fn may_have_word(source: &Source, word: &str) -> bool {
    let is_in_bytes = || {
        let mut bytes = Vec::new();
        File::open(&source.path).and_then(|file| file.take(MAX_FILE_BYTES).read_to_end(&mut bytes)).is_ok()
            && memchr::memmem::find(&bytes, word.as_bytes()).is_some()
    };
    has_word(source, word) || source.is_unreadable() && is_in_bytes()
}

pub fn has_word(source: &Source, word: &str) -> bool {
    find_word(&source.text.string, word).next().is_some()
}
