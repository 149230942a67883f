//! Puts in force the rules for each file that a command is given: built-in, the project's, and `--rules`.

use std::{
    path::{Path, PathBuf},
    rc::Rc,
};

use super::{Outcome, Session};
use crate::{
    base::{diagnostic::Diagnostic, files},
    front::modules::project_rules::{project_file_of, rule_folders},
    ir::declarations::OrderedMap,
    middle::rules::{RuleSet, Selection},
};

/// A source file, with the rules of its project.
pub struct Member {
    pub file: PathBuf,
    pub rules: Rc<RuleSet>,
}

impl Session {
    /// The rules for a source file or, with no file, for the working directory.
    pub fn selection(&mut self, file: Option<&Path>) -> Outcome<Selection> {
        let project_file = self.project_file(file);
        self.selection_in(project_file.as_deref())
    }

    /// Loads the rules of [`Self::selection`], and has the compiler use them.
    pub fn use_rules_for(&mut self, file: Option<&Path>) -> Outcome<Rc<RuleSet>> {
        let selection = self.selection(file)?;
        self.use_rules(&selection)
    }

    pub fn use_rules(&mut self, selection: &Selection) -> Outcome<Rc<RuleSet>> {
        let set = self.load_rules(selection)?;
        self.require_disabled(std::slice::from_ref(&set))?;
        self.compiler.rules.set = Some(set.clone());
        Ok(set)
    }

    /// The `.hako` files in and under `paths`, or why a folder cannot be read. Each project's rules are loaded once.
    pub fn members(&mut self, paths: &[PathBuf]) -> Outcome<Vec<Result<Member, Diagnostic>>> {
        let file_system = &self.compiler.sources.file_system;
        let files = Vec::from_iter(paths.iter().flat_map(|path| files::source_files(path, file_system)));
        let (mut sets, mut members) = (OrderedMap::<_, Rc<RuleSet>>::default(), Vec::new());
        for file in files {
            let project_file = self.project_file(file.as_deref().ok());
            if !sets.contains_key(&project_file) {
                let selection = self.selection_in(project_file.as_deref())?;
                sets.insert(project_file.clone(), self.load_rules(&selection)?);
            }
            members.push(file.map(|file| Member { file, rules: sets[&project_file].clone() }));
        }
        if sets.is_empty() {
            self.use_rules_for(None)?;
        } else {
            self.require_disabled(&Vec::from_iter(sets.into_values()))?;
        }
        Ok(members)
    }

    fn project_file(&self, file: Option<&Path>) -> Option<PathBuf> {
        if self.options.rules.no_rules { None } else { project_file_of(file, &self.compiler.sources) }
    }

    fn selection_in(&mut self, project_file: Option<&Path>) -> Outcome<Selection> {
        let mut selection = self.options.rules.selection();
        if let Some(path) = project_file {
            selection.project = rule_folders(path, &mut self.compiler.sources, &mut self.compiler.warnings)?;
        }
        Ok(selection)
    }

    pub fn load_rules(&mut self, selection: &Selection) -> Outcome<Rc<RuleSet>> {
        let passes = self.compiler.pipeline.canonical_passes();
        Ok(Rc::new(RuleSet::load(selection, passes, &mut self.compiler.sources)?))
    }

    /// Fails if `--disable-rule` names a rule that none of the sets had.
    pub fn require_disabled(&self, sets: &[Rc<RuleSet>]) -> Result<(), Diagnostic> {
        self.options.rules.disable_rule.iter().try_for_each(|name| RuleSet::require_disabled(name, sets))
    }
}
