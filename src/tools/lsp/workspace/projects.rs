//! The project files and the rules that they put in force, each loaded once.

use std::{
    path::{Path, PathBuf},
    rc::Rc,
};

use rustc_hash::FxHashMap;

use super::{Files, files::Watched};
use crate::{
    base::{diagnostic::Diagnostic, file_system::buffer_key, source::SourceMap},
    front::modules::{
        Project,
        project_rules::{project_file_of, rule_folders},
    },
    middle::rules::{RuleSet, Selection},
    pipeline::CanonicalPasses,
    tools::lsp::text::Text,
};

/// A diagnostic in a project file or a rule file, which outlives the source map that it came from.
#[derive(Clone)]
pub struct Problem {
    pub diagnostic: Diagnostic,
    /// With a real path.
    pub place: Option<(PathBuf, lsp_types::Range)>,
}

impl Problem {
    fn new(diagnostic: Diagnostic, sources: &SourceMap) -> Problem {
        let place = sources.locate(diagnostic.span).map(|at| {
            let range = Text::new(at.file.text.clone()).range(at.offset..at.offset + at.text.len());
            (buffer_key(Path::new(&at.file.name)), range)
        });
        Problem { diagnostic, place }
    }
}

pub struct Rules {
    /// Only the built-in ones, if the others do not load.
    pub set: Rc<RuleSet>,
    pub problems: Vec<Problem>,
    /// The real paths of the folders that the user's rules come from.
    pub folders: Vec<PathBuf>,
}

type ProjectOrProblem = Result<Rc<Project>, Problem>;

pub struct Projects {
    /// What the command line chose.
    selection: Selection,
    pub passes: CanonicalPasses,
    /// By project file.
    projects: FxHashMap<PathBuf, Watched<ProjectOrProblem>>,
    rules: FxHashMap<Option<PathBuf>, Watched<Rc<Rules>>>,
}

impl Projects {
    pub fn new(selection: Selection, passes: CanonicalPasses) -> Self {
        Projects { selection, passes, projects: FxHashMap::default(), rules: FxHashMap::default() }
    }

    pub fn forget(&mut self) {
        self.projects.clear();
        self.rules.clear();
    }

    /// The settings for imports, and the files that they come from. `sources` is on loan from `files`.
    pub fn project(
        &mut self,
        path: &Path,
        files: &Files,
        sources: &mut SourceMap,
    ) -> (ProjectOrProblem, Vec<PathBuf>) {
        if let Some(known) = self.projects.get(path)
            && let Some(project) = known.current(files)
        {
            return (project.clone(), known.inputs().collect());
        }
        let project = Project::read(path, sources).map(Rc::new).map_err(|error| Problem::new(error, sources));
        let inputs = Vec::from_iter(sources.file_system.take_paths_read().iter().map(|it| buffer_key(it)));
        self.projects.insert(path.to_owned(), files.watch(project.clone(), inputs.clone()));
        (project, inputs)
    }

    /// The rules in force for a file.
    pub fn rules(&mut self, file: &Path, files: &mut Files) -> Rc<Rules> {
        let mut sources = files.lend();
        let project_file = project_file_of(Some(file), &sources).filter(|_| !self.selection.without_shipped);
        let known = self.rules.get(&project_file).and_then(|it| it.current(files)).cloned();
        let rules =
            known.clone().unwrap_or_else(|| Rc::new(self.load_rules(project_file.as_deref(), &mut sources)));
        let mut inputs = files.take_back(&mut sources);
        if known.is_none() {
            inputs.extend(rules.folders.iter().cloned());
            self.rules.insert(project_file, files.watch(rules.clone(), inputs));
        }
        rules
    }

    fn load_rules(&self, project_file: Option<&Path>, sources: &mut SourceMap) -> Rules {
        let (mut selection, mut problems) = (self.selection.clone(), Vec::new());
        match project_file.map(|path| rule_folders(path, sources, &mut problems)) {
            Some(Ok(folders)) => selection.project = folders,
            Some(Err(error)) => problems.push(error),
            None => {}
        }
        let set = RuleSet::load(&selection, self.passes.clone(), sources).unwrap_or_else(|errors| {
            problems.extend(errors);
            let shipped = RuleSet::load(&Selection::default(), self.passes.clone(), sources);
            shipped.expect("the built-in rules are not read until they are used")
        });
        let folders = selection.project.iter().map(|(folder, _)| folder).chain(&selection.directories);
        Rules {
            set: Rc::new(set),
            problems: problems.into_iter().map(|it| Problem::new(it, sources)).collect(),
            folders: folders.map(|folder| buffer_key(folder)).collect(),
        }
    }

    /// The errors in one rule file, whether or not a project uses it.
    pub fn check_rule_file(&self, path: &Path, files: &mut Files) -> Vec<Problem> {
        let directories = vec![path.to_owned()];
        let selection = Selection {
            without_shipped: true,
            directories,
            allows_empty_folders: true,
            ..Selection::default()
        };
        let mut sources = files.lend();
        let errors = RuleSet::load_now(&selection, self.passes.clone(), &mut sources).err();
        files.take_back(&mut sources);
        errors.into_iter().flatten().map(|error| Problem::new(error, &sources)).collect()
    }

    pub fn check_project_file(&mut self, path: &Path, files: &mut Files) -> Option<Problem> {
        let mut sources = files.lend();
        let (project, _) = self.project(path, files, &mut sources);
        files.take_back(&mut sources);
        project.err()
    }
}
