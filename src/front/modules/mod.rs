//! Loads a file and all that it imports.

mod lost;
mod paths;
mod project;
pub mod project_rules;
mod search;
mod settings;
#[cfg(test)]
mod tests;

use std::{
    path::{Path, PathBuf},
    rc::Rc,
};

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use self::paths::{identity, real_directory_of};
pub use self::{
    lost::LostImport,
    project::{PROJECT_FILE, Project},
};
use crate::{
    base::{
        diagnostic::Diagnostic,
        files::read_source,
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

/// The files of a program.
pub type Modules = IndexVec<FileId, Module>;

/// The name after `as` in a `using` line.
#[derive(Clone, Copy)]
pub struct Alias {
    pub file: FileId,
    pub span: Span,
}

/// A parsed file, and what its `using` lines name.
pub struct Module {
    pub tree: Tree,
    /// In the order of the `using` lines.
    pub imports: Vec<FileId>,
    /// The span of the target of each of `imports`.
    pub import_spans: Vec<Span>,
    pub aliases: OrderedMap<String, Alias>,
    /// The imports that name no file. In the entry file they are errors.
    pub lost_imports: Vec<Rc<LostImport>>,
    pub lost_aliases: FxHashMap<String, Rc<LostImport>>,
}

impl Module {
    /// Reads and parses a file, but does not follow its imports.
    pub fn read(path: &Path, sources: &mut SourceMap) -> Result<Module, Vec<Diagnostic>> {
        syntax::parse_file(read_source(path, sources).map_err(|error| vec![error])?).map(Module::new)
    }

    pub fn new(tree: Tree) -> Module {
        Module {
            tree,
            imports: Vec::new(),
            import_spans: Vec::new(),
            aliases: OrderedMap::default(),
            lost_imports: Vec::new(),
            lost_aliases: FxHashMap::default(),
        }
    }
}

/// Where the loader gets its files. A tool that loads many programs can keep them from one to the next.
pub trait Supply {
    /// It is asked once for each file, in the order of the files' numbers.
    fn module(&mut self, path: &Path, sources: &mut SourceMap) -> Result<Module, Vec<Diagnostic>>;
    fn project(&mut self, path: &Path, sources: &mut SourceMap) -> Result<Rc<Project>, Diagnostic>;
}

struct ReadAfresh;

impl Supply for ReadAfresh {
    fn module(&mut self, path: &Path, sources: &mut SourceMap) -> Result<Module, Vec<Diagnostic>> {
        Module::read(path, sources)
    }

    fn project(&mut self, path: &Path, sources: &mut SourceMap) -> Result<Rc<Project>, Diagnostic> {
        Project::read(path, sources).map(Rc::new)
    }
}

/// Loads the entry file, and then every file that it reaches.
pub fn load(entry: &Path, sources: &mut SourceMap) -> Result<Modules, Vec<Diagnostic>> {
    let (modules, errors) = load_from(&mut ReadAfresh, entry, sources)?;
    if errors.is_empty() { Ok(modules) } else { Err(errors) }
}

/// As [`load`], but gives the files together with the errors. They can be resolved if `supply` never failed.
pub fn load_from(
    supply: &mut dyn Supply,
    entry: &Path,
    sources: &mut SourceMap,
) -> Result<(Modules, Vec<Diagnostic>), Vec<Diagnostic>> {
    let module = supply.module(entry, sources)?;
    let pending = usings(&module, FileId::ENTRY);
    if pending.is_empty() {
        return Ok((index_vec![module], Vec::new()));
    }
    let project = Project::file_for(entry, sources).map(|path| supply.project(&path, sources));
    let mut loader = Loader {
        project: project.transpose().map_err(|error| vec![error])?.unwrap_or_default(),
        supply,
        files: index_vec![File {
            directory: real_directory_of(entry, &sources.file_system),
            module: Some(module)
        }],
        ids: FxHashMap::from_iter([(identity(entry, &sources.file_system), FileId::ENTRY)]),
        sources,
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
    Ok((loader.files.into_iter().filter_map(|file| file.module).collect(), loader.errors))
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
    supply: &'a mut dyn Supply,
    sources: &'a mut SourceMap,
    project: Rc<Project>,
    files: IndexVec<FileId, File>,
    /// Each file by its real path, and also by every other path that has led to it.
    ids: FxHashMap<PathBuf, FileId>,
    /// The `using` lines still to follow. It is a stack, so that files are loaded depth first.
    pending: Vec<Using>,
    errors: Vec<Diagnostic>,
}

impl Loader<'_> {
    fn import(&mut self, using: Using) -> Result<(), Diagnostic> {
        let directory = &self.files[using.file].directory;
        let target = self.project.expand_aliases(&using.target, using.span)?;
        let candidates = search::candidates(&self.project, target, directory);
        let file_system = &self.sources.file_system;
        let exists = |path: &&PathBuf| self.ids.contains_key(*path) || file_system.is_file(path);
        let Some(path) = candidates.iter().find(exists) else {
            if using.file == FileId::ENTRY {
                self.errors.push(search::not_found(
                    &self.project,
                    target,
                    using.span,
                    &candidates,
                    file_system,
                ));
            }
            self.lose(target.to_owned(), candidates, using);
            return Ok(());
        };
        let imported = self.file_id(path, using.span);
        let Some(module) = &mut self.files[using.file].module else { return Ok(()) };
        module.imports.push(imported);
        module.import_spans.push(using.span);
        let Some((name, span)) = using.alias else { return Ok(()) };
        if module.aliases.entry(name.clone()).or_insert(Alias { file: imported, span }).file != imported {
            return Err(Diagnostic::error(span, format!("the alias `{name}` already names another file")));
        }
        Ok(())
    }

    fn lose(&mut self, target: String, tried: Vec<PathBuf>, using: Using) {
        let Some(module) = &mut self.files[using.file].module else { return };
        let (project, alias) = (self.project.clone(), using.alias.as_ref().map(|&(_, span)| span));
        let lost = Rc::new(LostImport { project, target, tried, span: using.span, alias });
        module.lost_aliases.extend(using.alias.map(|(alias, _)| (alias, lost.clone())));
        module.lost_imports.push(lost);
    }

    /// Loads the file unless that has begun already.
    fn file_id(&mut self, path: &Path, using: Span) -> FileId {
        if let Some(&known) = self.ids.get(path) {
            return known;
        }
        let fresh = self.files.next_idx();
        let id = *self.ids.entry(identity(path, &self.sources.file_system)).or_insert(fresh);
        self.ids.insert(path.to_owned(), id);
        if id == fresh {
            let module = self
                .supply
                .module(path, self.sources)
                .map_err(|errors| self.errors.extend(errors.into_iter().map(|error| error.or_at(using))))
                .ok();
            self.pending.extend(module.iter().flat_map(|module| usings(module, id)));
            self.files.push(File { directory: real_directory_of(path, &self.sources.file_system), module });
        }
        id
    }
}
