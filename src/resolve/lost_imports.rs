//! Traces a name that nothing declares to the imports that were not found.

use super::declare::Outline;
use crate::{
    declarations::BoxId,
    modules::{FileId, LostImport, Module},
    symbol::Symbol,
};

/// How many imports one message names.
const MAX_SUSPECTS: usize = 3;

/// The likeliest to have declared a name that is no alias. Those without an alias have no other use.
pub fn suspects(modules: &[Module]) -> Vec<&LostImport> {
    let mut lost: Vec<&LostImport> = modules.iter().flat_map(|it| &it.lost_imports).map(|it| &**it).collect();
    lost.sort_by_key(|import| import.has_alias);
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

    /// `message` is about the unknown box or function `name`, which may be `Alias.B`.
    pub fn blame_lost_imports(&self, file: FileId, message: String, name: &str) -> String {
        let Some(file) = self.files.get(file.index()) else { return message };
        let alias = name.split('.').next().unwrap_or(name).trim_end();
        if let Some(lost) = file.module.lost_aliases.get(alias) {
            return format!("`{alias}` stands for {}", lost.description());
        }
        // Imports are transitive, so those of any file count.
        let is_new = |other: &&&LostImport| file.lost_imports.iter().all(|own| own.pos != other.pos);
        let all = file.lost_imports.iter().chain(self.lost_imports.iter().filter(is_new));
        let suspects: Vec<String> = all.take(MAX_SUSPECTS).map(|lost| lost.description()).collect();
        if suspects.is_empty() {
            return message;
        }
        format!("{message}; it may be in {}", suspects.join(", or in "))
    }
}
