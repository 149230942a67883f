//! What the name of a box or of a top-level function means in a file.

use super::declare::{Outline, TopLevelFunction};
use crate::{
    front::{
        modules::FileId,
        syntax::{Node, Rule},
    },
    ir::{declarations::BoxId, library::BuiltinBox},
};

impl Outline<'_> {
    pub fn find_box(&self, file: FileId, name: &str) -> Option<BoxId> {
        self.own_or_aliased_box(file, name).or_else(|| self.imported_box(file, name))
    }

    pub fn own_or_aliased_box(&self, file: FileId, name: &str) -> Option<BoxId> {
        let file = self.files.get(file)?;
        file.boxes.get(name).copied().or_else(|| {
            let boxes = &self.files[file.module.aliases.get(name)?.file].boxes;
            boxes.get(name).or_else(|| boxes.values().next()).copied()
        })
    }

    pub fn imported_box(&self, file: FileId, name: &str) -> Option<BoxId> {
        // The alias was meant for one file's box, and another's of the same name would be a wrong result.
        if self.files.get(file).is_some_and(|file| file.module.lost_aliases.contains_key(name)) {
            return None;
        }
        let nearest = self.boxes_named.get(name)?.iter().min_by_key(|(home, _)| self.distance(file, *home));
        nearest.map(|&(_, id)| id)
    }

    /// The built-in box that `new` makes, unless the name means one of the program's boxes here.
    pub fn builtin_box(&self, file: FileId, name: &str) -> Option<BuiltinBox> {
        let is_imported = || self.imported_box(file, name).is_some() || self.lost_alias(file, name).is_some();
        BuiltinBox::named(name).filter(|builtin| {
            self.own_or_aliased_box(file, name).is_none() && !(builtin.comes_last && is_imported())
        })
    }

    /// `Alias.B`
    pub fn box_under_alias(&self, file: FileId, alias: &str, name: &str) -> Option<BoxId> {
        let aliased = self.files.get(file)?.module.aliases.get(alias)?.file;
        self.files[aliased].boxes.get(name).copied()
    }

    /// The user's box that a type names, after `from` or `new`.
    pub fn box_of_type(&self, file: FileId, type_name: Node) -> Option<BoxId> {
        let mut words = type_name.children().filter(|part| part.rule == Rule::word).map(Node::text);
        match (words.next()?, words.next(), words.next()) {
            (name, None, _) => self.find_box(file, name),
            (alias, Some(name), None) => self.box_under_alias(file, alias, name),
            _ => None,
        }
    }

    /// The functions of that name: the nearest for each number of parameters.
    pub fn find_functions(&self, file: FileId, name: &str) -> Vec<TopLevelFunction> {
        let mut overloads = self.functions_named.get(name).cloned().unwrap_or_default();
        overloads.sort_by_key(|function| (function.parameter_count, self.distance(file, function.file)));
        overloads.dedup_by_key(|function| function.parameter_count);
        overloads
    }

    /// Orders the files: `from` itself, its direct imports, then the rest.
    pub(super) fn distance(&self, from: FileId, to: FileId) -> (bool, usize, FileId) {
        let direct = self.files[from].module.imports.iter().position(|&import| import == to);
        (from != to, direct.unwrap_or(usize::MAX), to)
    }

    /// The names that stand for a box in this file.
    pub fn box_names(&self, file: FileId) -> impl Iterator<Item = &str> {
        let aliases = self.files.get(file).into_iter().flat_map(|file| file.module.aliases.keys());
        self.boxes_named.keys().copied().chain(aliases.map(String::as_str))
    }
}
