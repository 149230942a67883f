//! The project file, `hako.toml`, and its workspace members.

use std::path::{Path, PathBuf};

use super::{
    paths::{directory_of, shortened},
    settings::{Setting, settings},
};
use crate::{
    base::{
        diagnostic::Diagnostic,
        files::read_source,
        source::{SourceMap, Span},
    },
    ir::declarations::OrderedMap,
};

pub const PROJECT_FILE: &str = "hako.toml";

/// Its paths are relative to the working directory, or absolute.
#[derive(Default)]
pub struct Project {
    pub root: PathBuf,
    pub search_paths: Vec<PathBuf>,
    /// `[modules]`, and then the exports of the workspace members.
    pub modules: OrderedMap<String, PathBuf>,
    pub module_roots: OrderedMap<String, PathBuf>,
    aliases: OrderedMap<String, String>,
    /// The settings under `[using.NAME]`, as `NAME.setting`.
    packages: OrderedMap<String, String>,
}

impl Project {
    /// Looks for a project file in the folders above the entry file, and then in the working directory.
    pub fn file_for(entry: &Path, sources: &SourceMap) -> Option<PathBuf> {
        let entry = sources.file_system.real_path(entry).unwrap_or_default();
        let folder = entry.parent().unwrap_or(&entry);
        [PROJECT_FILE, "nyash.toml"].into_iter().find_map(|name| nearest(name, folder, sources))
    }

    pub fn read(path: &Path, sources: &mut SourceMap) -> Result<Project, Diagnostic> {
        let mut project = Project { root: directory_of(path), ..Project::default() };
        let mut members = Vec::new();
        let tables = ["using", "aliases", "modules", "module_roots"];
        for setting in settings(read_source(path, sources)?, &tables)? {
            let paths = |setting: Setting| {
                let paths = setting.strings()?.into_iter().map(|(path, _)| project.root.join(path));
                Ok::<Vec<PathBuf>, Diagnostic>(paths.collect())
            };
            if setting.key == "using.paths" {
                project.search_paths = paths(setting)?;
            } else if setting.key == "modules.workspace.members" {
                members = paths(setting)?;
            } else if let Some(name) = setting.under("using.aliases.").or_else(|| setting.under("aliases.")) {
                project.aliases.entry(name).or_insert(setting.string()?);
            } else if let Some(name) = setting.under("modules.") {
                project.modules.insert(name, project.root.join(setting.string()?));
            } else if let Some(name) = setting.under("module_roots.") {
                project.module_roots.insert(name, project.root.join(setting.string()?));
            } else if let Some(name) = setting.under("using.")
                && matches!(name.rsplit_once('.'), Some((_, "path" | "main" | "kind")))
            {
                project.packages.insert(name, setting.string()?);
            }
        }
        // A member that is absent only leaves its modules undefined.
        members.retain(|member| sources.file_system.is_file(member));
        for member in &members {
            project.add_member(member, sources)?;
        }
        Ok(project)
    }

    fn add_member(&mut self, path: &Path, sources: &mut SourceMap) -> Result<(), Diagnostic> {
        let mut module = None;
        let mut exports = Vec::new();
        for setting in settings(read_source(path, sources)?, &["module", "exports", "aliases"])? {
            if setting.key == "module.name" {
                module = Some(setting.string()?);
            } else if let Some(name) = setting.under("exports.") {
                // Manifests also list files for other tools here, in arrays.
                exports.extend(setting.string().ok().map(|file| (name, file)));
            } else if let Some(name) = setting.under("aliases.") {
                self.aliases.entry(name).or_insert(setting.string()?);
            }
        }
        let Some(module) = module else { return Ok(()) };
        let directory = directory_of(path);
        for (name, file) in exports {
            self.modules.entry(format!("{module}.{name}")).or_insert_with(|| directory.join(file));
        }
        Ok(())
    }

    pub fn expand_aliases<'a>(&'a self, written: &'a str, span: Span) -> Result<&'a str, Diagnostic> {
        let mut target = written;
        for _ in 0..=self.aliases.len() {
            match self.aliases.get(target) {
                Some(next) => target = next,
                None => return Ok(target),
            }
        }
        Err(Diagnostic::error(span, format!("the project's aliases for `{written}` form a cycle"))
            .with_help(format!("`{target}` leads back to itself")))
    }

    pub fn package_setting(&self, package: &str, setting: &str) -> Option<&str> {
        self.packages.get(&format!("{package}.{setting}")).map(String::as_str)
    }

    /// Every target that the project defines by name.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let packages = self.packages.keys().filter_map(|key| key.strip_suffix(".path"));
        self.modules.keys().chain(self.aliases.keys()).map(String::as_str).chain(packages)
    }
}

/// The file of this name in `folder` or the closest folder above it, or else in the working directory.
pub fn nearest(name: &str, folder: &Path, sources: &SourceMap) -> Option<PathBuf> {
    let mut places = folder.ancestors().chain([Path::new("")]).map(|folder| folder.join(name));
    places.find(|path| sources.file_system.is_file(path)).map(|path| shortened(&path))
}
