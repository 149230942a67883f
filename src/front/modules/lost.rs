//! A lost import: a `using` line in an imported file that names no file.
//! It is an error only when code that needs the missing module runs.

use std::{path::PathBuf, rc::Rc};

use super::{project::Project, search};
use crate::base::{
    diagnostic::{Diagnostic, Severity},
    file_system::FileSystem,
    source::Span,
};

/// The limit on a description. It is repeated in the error for every name that may come from the module.
const DESCRIPTION_BYTES: usize = 800;

pub struct LostImport {
    pub(super) project: Rc<Project>,
    pub(super) target: String,
    pub tried: Vec<PathBuf>,
    pub span: Span,
    /// The span of the name after `as`.
    pub alias: Option<Span>,
}

impl LostImport {
    /// Made on request, because it lists folders in search of a close name.
    pub fn warning(&self, file_system: &FileSystem) -> Diagnostic {
        let error = search::not_found(&self.project, &self.target, self.span, &self.tried, file_system);
        Diagnostic { severity: Severity::Warning, ..error }
    }

    /// "the module `a`, which was not found (tried lib/a.hako, a.hako)"
    pub fn description(&self) -> String {
        let places = self.tried.iter().flat_map(|path| [", ".into(), path.to_string_lossy()]).skip(1);
        let parts =
            ["the module `".into(), self.target.as_str().into(), "`, which was not found (tried ".into()];
        let mut text = String::new();
        for part in parts.into_iter().chain(places) {
            let fitting = part.floor_char_boundary(DESCRIPTION_BYTES - text.len());
            text += &part[..fitting];
            if fitting < part.len() {
                return text + "…";
            }
        }
        text + ")"
    }
}
