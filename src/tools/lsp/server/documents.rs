//! The open buffers, and what is still to be done about each.

use lsp_types::{DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams, Uri};

use crate::tools::lsp::{job::Task, text::Text};

struct Document {
    uri: Uri,
    version: i32,
    text: String,
    is_sent: bool,
    progress: Progress,
    /// The latest message with its diagnostics.
    published: Vec<u8>,
}

/// On the way to diagnostics that are up to date.
#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Doubted,
    Prepared,
    Diagnosed,
}

#[derive(Default)]
pub struct Documents {
    /// The one that was edited last comes last.
    open: Vec<Document>,
    /// Those that the worker still takes to be open.
    closed: Vec<Uri>,
}

impl Documents {
    pub fn open(&mut self, DidOpenTextDocumentParams { text_document: item }: DidOpenTextDocumentParams) {
        self.take(&item.uri);
        self.put(item.uri, item.version, item.text);
    }

    pub fn change(&mut self, parameters: DidChangeTextDocumentParams) {
        let Some(Document { uri, mut text, .. }) = self.take(&parameters.text_document.uri) else { return };
        for change in parameters.content_changes {
            text = match change.range {
                None => change.text,
                Some(range) => {
                    let old = Text::new(text);
                    let (offsets, mut text) = (old.offsets(range), old.string);
                    text.replace_range(offsets, &change.text);
                    text
                }
            };
        }
        self.put(uri, parameters.text_document.version, text);
    }

    pub fn close(&mut self, DidCloseTextDocumentParams { text_document }: DidCloseTextDocumentParams) -> Uri {
        let closed = self.take(&text_document.uri);
        self.closed.extend(closed.map(|document| document.uri));
        self.doubt_all();
        text_document.uri
    }

    fn take(&mut self, uri: &Uri) -> Option<Document> {
        let index = self.open.iter().position(|document| document.uri == *uri)?;
        Some(self.open.remove(index))
    }

    fn put(&mut self, uri: Uri, version: i32, text: String) {
        self.open.push(Document {
            uri,
            version,
            text,
            is_sent: false,
            progress: Progress::Doubted,
            published: Vec::new(),
        });
        self.doubt_all();
    }

    /// Any buffer may import the file that changed. The worker tells quickly which do not.
    pub fn doubt_all(&mut self) {
        self.open.iter_mut().for_each(|document| document.progress = Progress::Doubted);
    }

    /// The next step towards diagnostics that are up to date.
    pub fn next_task(&mut self) -> Option<Task> {
        let Document { uri, version, progress, .. } =
            self.open.iter_mut().rfind(|it| it.progress != Progress::Diagnosed)?;
        if *progress == Progress::Doubted {
            *progress = Progress::Prepared;
            return Some(Task::Prepare(uri.clone()));
        }
        *progress = Progress::Diagnosed;
        Some(Task::Diagnose { uri: uri.clone(), version: *version })
    }

    /// Gives whether the message is news to the editor.
    pub fn note_published(&mut self, uri: &Uri, message: &[u8]) -> bool {
        let document = self.open.iter_mut().find(|it| it.uri == *uri && it.published != message);
        document.map(|document| document.published = message.to_vec()).is_some()
    }

    /// For a new worker.
    pub fn send_all_again(&mut self) {
        self.open.iter_mut().for_each(|document| document.is_sent = false);
    }

    /// What the worker has not yet been told.
    pub fn take_changes(&mut self) -> Vec<(Uri, Option<String>)> {
        let mut changes = Vec::from_iter(self.closed.drain(..).map(|uri| (uri, None)));
        for document in self.open.iter_mut().filter(|document| !document.is_sent) {
            document.is_sent = true;
            changes.push((document.uri.clone(), Some(document.text.clone())));
        }
        changes
    }
}
