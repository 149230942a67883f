//! Traces a name that nothing declares to the imports that were not found.

use super::declare::Outline;
use crate::{
    base::symbol::Symbol,
    front::modules::{FileId, LostImport, Module},
    ir::declarations::BoxId,
};

/// How many imports one message names.
const MAX_SUSPECTS: usize = 3;

/// The lost imports that are likeliest to have declared an unknown name. Those without an alias come first,
/// since their only purpose is to bring in names.
pub fn suspects<'a>(modules: impl IntoIterator<Item = &'a Module>) -> Vec<&'a LostImport> {
    let mut lost: Vec<&LostImport> =
        modules.into_iter().flat_map(|it| &it.lost_imports).map(|it| &**it).collect();
    lost.sort_by_key(|import| import.alias.is_some());
    lost.truncate(MAX_SUSPECTS);
    lost
}

impl Outline<'_> {
    /// What to say of the box's first unknown parent, if any import was lost.
    pub fn lost_parent(&self, child: BoxId) -> Option<Symbol> {
        self.lost_imports.first()?;
        let child = &self.boxes[child];
        let parent = child.parents.iter().find(|&&it| self.box_of_type(child.file, it).is_none())?.text();
        let message =
            self.blame_lost_imports(child.file, format!("the parent `{parent}` is unknown"), parent);
        Some(Symbol::new(&message))
    }

    /// Why a box with this lookup order cannot be made, if it names a parent through a lost import's alias.
    pub fn lost_ancestor(&self, lookup_order: &[BoxId]) -> Option<String> {
        self.lost_imports.first()?;
        lookup_order.iter().map(|&id| &self.boxes[id]).find_map(|child| {
            let mut unknown = child.parents.iter().filter(|&&it| self.box_of_type(child.file, it).is_none());
            unknown.find_map(|parent| self.lost_alias(child.file, parent.text()))
        })
    }

    /// What to say of `name`, which may be `Alias.B`, if it starts with the alias of a lost import.
    pub fn lost_alias(&self, file: FileId, name: &str) -> Option<String> {
        let alias = name.split('.').next().unwrap_or(name).trim_end();
        let lost = self.files.get(file)?.module.lost_aliases.get(alias)?;
        Some(format!("`{alias}` stands for {}", lost.description()))
    }

    /// `message` is about the unknown box or function `name`, which may be `Alias.B`.
    pub fn blame_lost_imports(&self, file: FileId, message: String, name: &str) -> String {
        if let Some(cause) = self.lost_alias(file, name) {
            return cause;
        }
        let Some(file) = self.files.get(file) else { return message };
        // Imports are transitive, so those of any file count.
        let is_new = |other: &&&LostImport| file.lost_imports.iter().all(|own| own.span != other.span);
        let all = file.lost_imports.iter().chain(self.lost_imports.iter().filter(is_new));
        let suspects: Vec<String> = all.take(MAX_SUSPECTS).map(|lost| lost.description()).collect();
        if suspects.is_empty() {
            return message;
        }
        format!("{message}; it may be in {}", suspects.join(", or in "))
    }
}
