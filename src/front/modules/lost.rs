//! An import of a library that names no file. It is an error only for code that runs and needs it.

use std::{path::PathBuf, rc::Rc};

use super::{project::Project, search};
use crate::base::{
    diagnostic::{Diagnostic, Severity},
    source::Span,
};

/// Every name that may need the module repeats its description.
const DESCRIPTION_BYTES: usize = 800;

pub struct LostImport {
    pub(super) project: Rc<Project>,
    pub(super) target: String,
    pub(super) tried: Vec<PathBuf>,
    pub span: Span,
    pub has_alias: bool,
}

impl LostImport {
    /// Reads folders in search of a close name, which a run should not pay for.
    pub fn warning(&self) -> Diagnostic {
        let error = search::not_found(&self.project, &self.target, self.span, &self.tried);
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
