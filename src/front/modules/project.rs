//! The project file, `hako.toml`, and its workspace members.

use std::path::{Path, PathBuf};

use toml::de::{DeTable, DeValue};

use super::paths::{directory_of, shortened};
use crate::{
    base::{
        diagnostic::Diagnostic,
        files::read_source,
        source::{SourceMap, Span},
    },
    front::syntax::data_files::toml_error,
    ir::declarations::OrderedMap,
};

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
    pub fn find(entry: &Path, sources: &mut SourceMap) -> Result<Project, Diagnostic> {
        let entry = sources.file_system.real_path(entry).unwrap_or_default();
        let directories = || entry.ancestors().skip(1).chain([Path::new("")]);
        let mut places = ["hako.toml", "nyash.toml"]
            .into_iter()
            .flat_map(|name| directories().map(move |directory| directory.join(name)));
        let Some(path) = places.find(|path| sources.file_system.is_file(path)) else {
            return Ok(Project::default());
        };
        Project::read(&shortened(&path), sources)
    }

    fn read(path: &Path, sources: &mut SourceMap) -> Result<Project, Diagnostic> {
        let mut project = Project { root: directory_of(path), ..Project::default() };
        let mut members = Vec::new();
        for setting in read_settings(path, &["using", "aliases", "modules", "module_roots"], sources)? {
            let paths = |setting: Setting| {
                let paths = setting.strings()?.into_iter().map(|path| project.root.join(path));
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
        for setting in read_settings(path, &["module", "exports", "aliases"], sources)? {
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

/// A value, under the dotted path of the tables that hold it.
struct Setting {
    key: String,
    value: Value,
    span: Span,
}

enum Value {
    String(String),
    Strings(Vec<String>),
    Other,
}

impl Setting {
    fn under(&self, table: &str) -> Option<String> {
        self.key.strip_prefix(table).map(str::to_owned)
    }

    fn string(self) -> Result<String, Diagnostic> {
        match self.value {
            Value::String(text) => Ok(text),
            _ => Err(Diagnostic::error(self.span, format!("`{}` must be a string", self.key))),
        }
    }

    fn strings(self) -> Result<Vec<String>, Diagnostic> {
        match self.value {
            Value::Strings(texts) => Ok(texts),
            _ => Err(Diagnostic::error(self.span, format!("`{}` must be an array of strings", self.key))),
        }
    }
}

/// The settings in the top-level `tables` of a TOML file.
fn read_settings(path: &Path, tables: &[&str], sources: &mut SourceMap) -> Result<Vec<Setting>, Diagnostic> {
    let file = read_source(path, sources)?;
    let document = DeTable::parse(&file.text).map_err(|error| toml_error(&file.text, file.span, &error))?;
    let mut settings = Vec::new();
    for (key, value) in document.get_ref() {
        if key.get_ref().split('.').next().is_some_and(|table| tables.contains(&table)) {
            flatten(key.get_ref().to_string(), value, file.span, &mut settings);
        }
    }
    Ok(settings)
}

fn flatten(key: String, value: &toml::Spanned<DeValue>, file: Span, settings: &mut Vec<Setting>) {
    let span = file.part(value.span());
    let value = match value.get_ref() {
        DeValue::Table(table) => {
            return table.iter().for_each(|(inner, value)| {
                flatten(format!("{key}.{}", inner.get_ref()), value, file, settings)
            });
        }
        DeValue::String(text) => Value::String(text.to_string()),
        DeValue::Array(items) => {
            let texts = items.iter().map(|item| item.get_ref().as_str().map(str::to_owned));
            texts.collect::<Option<_>>().map_or(Value::Other, Value::Strings)
        }
        _ => Value::Other,
    };
    settings.push(Setting { key, value, span });
}
