//! Loads a file and all that it imports.

mod lost;
mod paths;
mod project;
mod search;

use std::{
    path::{Path, PathBuf},
    rc::Rc,
};

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

pub use self::lost::LostImport;
use self::{
    paths::{identity, real_directory_of},
    project::Project,
};
use crate::{
    base::{
        diagnostic::Diagnostic,
        files::read_text,
        index::index_type,
        limits::MAX_ERRORS,
        source::{SourceMap, Span},
    },
    front::syntax::{self, Rule, Tree, literal},
    ir::declarations::OrderedMap,
};

index_type!(
    /// Files are numbered in the order in which their loading began.
    FileId
);

impl FileId {
    pub const ENTRY: FileId = FileId(0);
}

pub struct Module {
    pub tree: Tree,
    /// In the order of the `using` lines.
    pub imports: Vec<FileId>,
    pub aliases: OrderedMap<String, FileId>,
    /// Empty for the entry file, in which each would be an error.
    pub lost_imports: Vec<Rc<LostImport>>,
    pub lost_aliases: FxHashMap<String, Rc<LostImport>>,
}

impl Module {
    /// A file whose imports are not followed.
    pub fn parse(name: String, text: String, sources: &mut SourceMap) -> Result<Module, Vec<Diagnostic>> {
        let file = sources.add(name, text);
        let tree = syntax::parse_file(&file.text, file.start)?;
        Ok(Module {
            tree,
            imports: Vec::new(),
            aliases: OrderedMap::default(),
            lost_imports: Vec::new(),
            lost_aliases: FxHashMap::default(),
        })
    }
}

/// The entry file, whose text is given, and then every file that it reaches.
pub fn load(entry: &Path, text: String, sources: &mut SourceMap) -> Result<Vec<Module>, Vec<Diagnostic>> {
    let module = Module::parse(entry.display().to_string(), text, sources)?;
    let pending = usings(&module, FileId::ENTRY);
    if pending.is_empty() {
        return Ok(vec![module]);
    }
    let project = Project::find(entry, sources).map_err(|error| vec![error])?;
    let mut loader = Loader {
        sources,
        project: Rc::new(project),
        files: index_vec![File { directory: real_directory_of(entry), module: Some(module) }],
        ids: FxHashMap::from_iter([(identity(entry), FileId::ENTRY)]),
        pending,
        errors: Vec::new(),
    };
    while let Some(using) = loader.pending.pop()
        && loader.errors.len() < MAX_ERRORS
    {
        if let Err(error) = loader.import(using) {
            loader.errors.push(error);
        }
    }
    if !loader.errors.is_empty() {
        return Err(loader.errors);
    }
    Ok(loader.files.into_iter().filter_map(|file| file.module).collect())
}

struct Using {
    file: FileId,
    target: String,
    span: Span,
    alias: Option<(String, Span)>,
}

/// The `using` lines of a file, last first.
fn usings(module: &Module, file: FileId) -> Vec<Using> {
    let read = |node: syntax::Node| {
        let mut parts = node.children();
        let target = parts.required();
        let alias = parts.next().map(|alias| (alias.text().to_owned(), alias.span()));
        Using { file, target: literal::string(target).into_owned(), span: target.span(), alias }
    };
    let mut usings: Vec<Using> = module.tree.find_all(Rule::using).map(read).collect();
    usings.reverse();
    usings
}

struct File {
    /// Where its imports are looked for.
    directory: PathBuf,
    /// Absent if the file has errors.
    module: Option<Module>,
}

struct Loader<'a> {
    sources: &'a mut SourceMap,
    project: Rc<Project>,
    files: IndexVec<FileId, File>,
    /// By canonical path, and by each spelling seen so far.
    ids: FxHashMap<PathBuf, FileId>,
    /// A stack, which makes the order depth first.
    pending: Vec<Using>,
    errors: Vec<Diagnostic>,
}

impl Loader<'_> {
    fn import(&mut self, using: Using) -> Result<(), Diagnostic> {
        let directory = &self.files[using.file].directory;
        let target = self.project.expand_aliases(&using.target, using.span)?;
        let candidates = search::candidates(&self.project, target, directory);
        let Some(path) = candidates.iter().find(|path| self.ids.contains_key(*path) || path.is_file()) else {
            if using.file == FileId::ENTRY {
                return Err(search::not_found(&self.project, target, using.span, &candidates));
            }
            self.lose(target.to_owned(), candidates, using);
            return Ok(());
        };
        let imported = self.file_id(path, using.span);
        let Some(module) = &mut self.files[using.file].module else { return Ok(()) };
        module.imports.push(imported);
        match using.alias {
            Some((alias, span)) if *module.aliases.entry(alias.clone()).or_insert(imported) != imported => {
                Err(Diagnostic::error(span, format!("the alias `{alias}` already names another file")))
            }
            _ => Ok(()),
        }
    }

    fn lose(&mut self, target: String, tried: Vec<PathBuf>, using: Using) {
        let Some(module) = &mut self.files[using.file].module else { return };
        let (project, has_alias) = (self.project.clone(), using.alias.is_some());
        let lost = Rc::new(LostImport { project, target, tried, span: using.span, has_alias });
        module.lost_aliases.extend(using.alias.map(|(alias, _)| (alias, lost.clone())));
        module.lost_imports.push(lost);
    }

    /// Loads the file unless that has begun already.
    fn file_id(&mut self, path: &Path, using: Span) -> FileId {
        if let Some(&known) = self.ids.get(path) {
            return known;
        }
        let fresh = FileId::new(self.files.len());
        let id = *self.ids.entry(identity(path)).or_insert(fresh);
        self.ids.insert(path.to_owned(), id);
        if id == fresh {
            let module = read_text(path, self.sources)
                .map_err(|error| vec![error.or_at(using)])
                .and_then(|text| Module::parse(path.display().to_string(), text, self.sources))
                .map_err(|errors| self.errors.extend(errors))
                .ok();
            self.pending.extend(module.iter().flat_map(|module| usings(module, id)));
            self.files.push(File { directory: real_directory_of(path), module });
        }
        id
    }
}
