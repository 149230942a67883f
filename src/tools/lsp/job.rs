//! What the server and its worker say to each other.
//!
//! The server sends one frame with a [`Job`]. The worker answers with two: a message for the editor, and a [`Health`].

use std::path::PathBuf;

use lsp_server::Request;
use lsp_types::Uri;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Job {
    pub client: Client,
    /// The buffers that have changed since the last job. A closed one has no text.
    pub buffers: Vec<(Uri, Option<String>)>,
    /// Whether files were created or deleted since the last job.
    pub has_new_layout: bool,
    pub task: Task,
}

#[derive(Serialize, Deserialize)]
pub enum Task {
    Answer(Request),
    /// Does the work that requests share with the diagnostics. A request that comes meanwhile then waits for no more.
    Prepare(Uri),
    Diagnose {
        uri: Uri,
        version: i32,
    },
}

/// What the editor has said of itself.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Client {
    pub folders: Vec<PathBuf>,
    pub nests_symbols: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Health {
    /// Whether it keeps so much from earlier versions of the code that it should be replaced.
    pub is_worn: bool,
}
