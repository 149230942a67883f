//! The process that runs the compiler for the server, one job at a time.

use std::io;

use lsp_server::Notification;
use lsp_types::{Diagnostic, PublishDiagnosticsParams, Uri};

use super::{
    features, frames,
    job::{Health, Job, Task},
    workspace::Workspace,
};
use crate::{base::symbol::Symbol, middle::rules::Selection, pipeline::Pipeline};

/// How much memory the names of code that is gone may hold.
const SPARE_SYMBOL_BYTES: usize = 256 << 10;

/// Works until the server goes away.
pub fn work(pipeline: &Pipeline, rules: Selection) {
    let mut workspace = Workspace::new(pipeline, rules);
    let (mut input, mut output) = (io::stdin().lock(), io::stdout().lock());
    // About what a new worker would soon need again: all up to the first edit, or the most that one job has added.
    let (mut needed, mut buffer_updates) = (0, 0);
    while let Some(job) = frames::read(&mut input).and_then(|it| serde_json::from_slice::<Job>(&it).ok()) {
        let before = Symbol::bytes_kept();
        buffer_updates += usize::from(!job.buffers.is_empty());
        workspace.update(job.client, job.buffers, job.has_new_layout);
        let message = match job.task {
            Task::Answer(request) => frames::encode(features::answer(&mut workspace, request)),
            Task::Prepare(uri) => {
                features::prepare(&mut workspace, &uri);
                frames::frame(b"")
            }
            Task::Diagnose { uri, version } => {
                let diagnostics = features::diagnostics::of(&mut workspace, &uri);
                frames::encode(publication(uri, Some(version), diagnostics))
            }
        };
        needed = needed.max(Symbol::bytes_kept() - if buffer_updates > 1 { before } else { 0 });
        let health = Health { is_worn: Symbol::bytes_kept() > 2 * needed + SPARE_SYMBOL_BYTES };
        let health = frames::frame(&serde_json::to_vec(&health).expect("it is plain data"));
        if frames::send(&mut output, &[message, health].concat()).is_err() {
            return;
        }
    }
}

pub fn publication(uri: Uri, version: Option<i32>, diagnostics: Vec<Diagnostic>) -> Notification {
    let parameters = PublishDiagnosticsParams { uri, diagnostics, version };
    Notification::new("textDocument/publishDiagnostics".into(), parameters)
}
