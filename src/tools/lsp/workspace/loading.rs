//! Runs the compiler's loader on the workspace's parsed files.

use std::{
    path::{Path, PathBuf},
    rc::Rc,
};

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::{
    Files, Source, Workspace,
    projects::{Problem, Projects},
};
use crate::{
    base::{
        diagnostic::Diagnostic,
        file_system::buffer_key,
        source::{SourceMap, Span},
    },
    front::{
        modules::{self, FileId, Module, Modules, PROJECT_FILE, Project, Supply},
        syntax::mend::mend,
    },
    tools::lsp::analysis::Loaded,
};

pub struct Loading<'w> {
    files: &'w mut Files,
    projects: &'w mut Projects,
    /// These stand in for the files at their paths.
    drafts: Option<&'w FxHashMap<PathBuf, Rc<Source>>>,
    /// With this set, the imports are only listed in `inputs`, and not read.
    lists_imports: bool,
    sources: IndexVec<FileId, Rc<Source>>,
    inputs: Vec<PathBuf>,
    problems: Vec<Problem>,
}

impl<'w> Loading<'w> {
    pub fn new(Workspace { files, projects, .. }: &'w mut Workspace) -> Self {
        let (sources, inputs, problems) = Default::default();
        Loading { files, projects, drafts: None, lists_imports: false, sources, inputs, problems }
    }

    pub fn with_drafts(self, drafts: &'w FxHashMap<PathBuf, Rc<Source>>) -> Self {
        Loading { drafts: Some(drafts), ..self }
    }

    /// The program, and the paths of all files whose change or creation may change it.
    pub fn load(mut self, entry: &Path) -> (Loaded, Vec<PathBuf>) {
        let (modules, errors, source_map) = self.run(entry);
        let Loading { sources, mut inputs, problems, .. } = self;
        let lost = modules.iter().flat_map(|module| &module.lost_imports).flat_map(|lost| &lost.tried);
        inputs.extend(lost.map(|path| buffer_key(path)));
        inputs.extend(entry.ancestors().skip(1).map(|folder| folder.join(PROJECT_FILE)));
        (Loaded { sources, modules, source_map, errors, problems }, inputs)
    }

    /// The real paths of the files that this one imports directly, and where its imports first fail to load.
    pub fn imports_of(mut self, entry: &Path) -> (Vec<PathBuf>, Option<usize>) {
        self.lists_imports = true;
        let module = &self.run(entry).0[FileId::ENTRY];
        let base = module.tree.source().1.start;
        let own = |span: Span| Span { start: span.start - base, end: span.end - base };
        let lost =
            module.lost_imports.first().map(|it| self.sources[FileId::ENTRY].offsets(own(it.span)).start);
        let lost = lost.or(self.sources[FileId::ENTRY].is_unreadable().then_some(0));
        (self.inputs, lost)
    }

    fn run(&mut self, entry: &Path) -> (Modules, Vec<Diagnostic>, SourceMap) {
        let mut source_map = self.files.lend();
        let loaded = modules::load_from(self, entry, &mut source_map);
        self.files.take_back(&mut source_map);
        let (modules, errors) = loaded.unwrap_or_else(|_| unreachable!("this supply never fails"));
        (modules, errors, source_map)
    }
}

impl Supply for Loading<'_> {
    fn module(&mut self, path: &Path, sources: &mut SourceMap) -> Result<Module, Vec<Diagnostic>> {
        let real = if self.sources.is_empty() { path.to_owned() } else { buffer_key(path) };
        self.inputs.push(real.clone());
        if self.lists_imports && !self.sources.is_empty() {
            return Ok(Module::new(mend("").tree));
        }
        let draft = self.drafts.and_then(|drafts| drafts.get(&real)).cloned();
        let source = draft.unwrap_or_else(|| self.files.source(&real));
        let span = sources.add(path.display().to_string(), source.tree().source().0.to_owned()).span;
        let module = Module::new(source.tree().moved_to(span));
        self.sources.push(source);
        Ok(module)
    }

    /// With a broken project file, the imports that need none are still found.
    fn project(&mut self, path: &Path, sources: &mut SourceMap) -> Result<Rc<Project>, Diagnostic> {
        let (project, inputs) = self.projects.project(path, self.files, sources);
        if !self.lists_imports {
            self.inputs.extend(inputs);
        }
        Ok(project.unwrap_or_else(|problem| {
            self.problems.push(problem);
            Rc::default()
        }))
    }
}
