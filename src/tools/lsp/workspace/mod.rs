//! The files as the editor sees them, and what has been worked out from them.
//!
//! Each cached result lists the files that it was made from, and is used for as long as none of them has changed.

mod files;
mod loading;
pub mod projects;
pub mod search;
mod source;

use std::{
    path::{Path, PathBuf},
    rc::Rc,
};

use lsp_types::{Location, Uri};
use rustc_hash::FxHashMap;

pub use self::{files::Files, loading::Loading, source::Source};
use self::{files::Watched, projects::Projects};
use super::{analysis::Analysis, job::Client, uri::uri_of};
use crate::{middle::rules::Selection, pipeline::Pipeline};

pub struct Workspace<'p> {
    pub client: Client,
    pub pipeline: &'p Pipeline,
    pub files: Files,
    pub projects: Projects,
    /// By the real path of the entry file. Only those of open buffers are kept.
    analyses: FxHashMap<PathBuf, Watched<Rc<Analysis>>>,
}

impl<'p> Workspace<'p> {
    pub fn new(pipeline: &'p Pipeline, rules: Selection) -> Self {
        Workspace {
            client: Client::default(),
            pipeline,
            files: Files::default(),
            projects: Projects::new(rules, pipeline.canonical_passes()),
            analyses: FxHashMap::default(),
        }
    }

    pub fn update(&mut self, client: Client, buffers: Vec<(Uri, Option<String>)>, has_new_layout: bool) {
        self.client = client;
        for (uri, text) in buffers {
            self.analyses.remove(&self.files.real_path(&uri));
            self.files.set_buffer(uri, text);
        }
        if has_new_layout {
            self.analyses.clear();
            self.projects.forget();
            self.files.forget_deleted();
        }
    }

    /// The program that starts from this file. `path` is a real path.
    pub fn analysis(&mut self, path: &Path) -> Rc<Analysis> {
        if let Some(known) = self.analyses.get(path).and_then(|it| it.current(&self.files)) {
            return known.clone();
        }
        let (loaded, inputs) = Loading::new(self).load(path);
        let analysis = Rc::new(Analysis::new(loaded));
        if self.files.uri_of_buffer(path).is_some() {
            self.analyses.insert(path.to_owned(), self.files.watch(analysis.clone(), inputs));
        }
        analysis
    }

    /// Spelt as the editor spells it, so that it does not open a second buffer for a file behind a link.
    pub fn uri(&self, path: &Path) -> Uri {
        let under =
            |folder: &PathBuf| Some(folder.join(path.strip_prefix(folder.canonicalize().ok()?).ok()?));
        self.files
            .uri_of_buffer(path)
            .cloned()
            .unwrap_or_else(|| uri_of(self.client.folders.iter().find_map(under).as_deref().unwrap_or(path)))
    }

    pub fn location(&self, path: &Path, range: lsp_types::Range) -> Location {
        Location::new(self.uri(path), range)
    }
}
