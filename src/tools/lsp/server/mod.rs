//! The process that the editor starts. It keeps the buffers and the queue, and leaves all analysis to a worker.

mod capabilities;
mod documents;
mod input;
mod supervisor;

use std::{
    collections::VecDeque,
    process::ExitCode,
    sync::mpsc::{self, Receiver},
};

use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use lsp_types::{
    Diagnostic, DiagnosticSeverity, DidChangeWatchedFilesParams, DidChangeWorkspaceFoldersParams,
    FileChangeType, InitializeParams, Uri,
};
use serde_json::from_value;

use self::{capabilities::Abilities, documents::Documents, supervisor::Supervisor};
use super::{
    frames,
    job::{Client, Health, Job, Task},
    uri::path_of,
    worker::publication,
};

enum Event {
    Message(Message),
    EditorGone,
    /// The worker's answer to its job, or `None` if it died. The number tells one worker from the next.
    Answer(u64, Option<(Vec<u8>, Health)>),
}

#[derive(PartialEq)]
enum Phase {
    Starting,
    Serving,
    ShutDown,
}

/// What the worker is busy with.
enum Running {
    Request(RequestId),
    /// A preparation, or a request that was cancelled.
    Unawaited,
    Diagnosis(Uri, i32),
}

struct Server {
    phase: Phase,
    client: Client,
    abilities: Abilities,
    documents: Documents,
    has_new_layout: bool,
    /// Edits wait here too, so that a request sees the text that it was made for.
    queue: VecDeque<Message>,
    supervisor: Supervisor,
    running: Option<Running>,
    /// The latest id of a request of our own.
    requests_made: i32,
}

/// Serves until the editor says `exit` or goes away.
pub fn serve() -> ExitCode {
    let (sender, events) = mpsc::channel();
    input::listen(sender.clone());
    let mut server = Server {
        phase: Phase::Starting,
        client: Client::default(),
        abilities: Abilities::default(),
        documents: Documents::default(),
        has_new_layout: false,
        queue: VecDeque::new(),
        supervisor: Supervisor::new(sender),
        running: None,
        requests_made: 0,
    };
    server.run(&events);
    if server.phase == Phase::ShutDown { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

impl Server {
    fn run(&mut self, events: &Receiver<Event>) {
        while let Ok(first) = events.recv() {
            // All that has arrived is taken in first, so that a burst of edits is analysed once.
            std::iter::once(first).chain(events.try_iter()).for_each(|event| self.take_in(event));
            while self.running.is_none() {
                match self.queue.pop_front() {
                    Some(Message::Request(request)) => self.request(request),
                    Some(Message::Notification(notification)) if notification.method == "exit" => return,
                    Some(Message::Notification(notification)) => _ = self.notification(notification),
                    Some(Message::Response(_)) => {}
                    None if self.phase == Phase::Serving
                        && let Some(task) = self.documents.next_task() =>
                    {
                        self.start(task)
                    }
                    None => break,
                }
            }
        }
    }

    fn take_in(&mut self, event: Event) {
        match event {
            Event::Message(Message::Notification(cancel)) if cancel.method == "$/cancelRequest" => {
                cancel
                    .params
                    .get("id")
                    .and_then(|id| from_value(id.clone()).ok())
                    .inspect(|id| self.cancel(id));
            }
            Event::Message(message) => self.queue.push_back(message),
            Event::EditorGone => self.queue.push_back(Notification::new("exit".into(), ()).into()),
            Event::Answer(worker, answer) if self.supervisor.is_current(worker) => self.finish(answer),
            Event::Answer(..) => {}
        }
    }

    fn cancel(&mut self, id: &RequestId) {
        let is_it = |message: &Message| matches!(message, Message::Request(request) if request.id == *id);
        if let Some(index) = self.queue.iter().position(is_it) {
            self.queue.remove(index);
        } else if matches!(&self.running, Some(Running::Request(running)) if running == id) {
            self.running = Some(Running::Unawaited);
        } else {
            return;
        }
        refuse(id.clone(), ErrorCode::RequestCanceled, "the request was cancelled");
    }

    fn request(&mut self, request: Request) {
        match (&self.phase, request.method.as_str()) {
            (Phase::Starting, "initialize") => self.initialize(request),
            (Phase::Starting, _) => {
                refuse(request.id, ErrorCode::ServerNotInitialized, "`initialize` comes first")
            }
            (Phase::ShutDown, _) => refuse(request.id, ErrorCode::InvalidRequest, "the server has shut down"),
            (_, "initialize") => {
                refuse(request.id, ErrorCode::InvalidRequest, "the server is running already")
            }
            (_, "shutdown") => {
                self.phase = Phase::ShutDown;
                self.supervisor.dismiss();
                send(Response::new_ok(request.id, ()));
            }
            _ => self.start(Task::Answer(request)),
        }
    }

    fn initialize(&mut self, request: Request) {
        match from_value::<InitializeParams>(request.params) {
            Ok(parameters) => {
                (self.client, self.abilities) = capabilities::of_client(parameters);
                self.phase = Phase::Serving;
                send(Response::new_ok(request.id, capabilities::of_server()));
            }
            Err(error) => refuse(request.id, ErrorCode::InvalidParams, &error.to_string()),
        }
    }

    /// A notification that is unknown or malformed is dropped, since it can get no answer.
    fn notification(&mut self, Notification { method, params }: Notification) -> serde_json::Result<()> {
        if self.phase != Phase::Serving {
            return Ok(());
        }
        match method.as_str() {
            "initialized" if self.abilities.watches_files => {
                self.ask("client/registerCapability", capabilities::file_watchers());
            }
            "textDocument/didOpen" => self.documents.open(from_value(params)?),
            "textDocument/didChange" => self.documents.change(from_value(params)?),
            "textDocument/didClose" => {
                let uri = self.documents.close(from_value(params)?);
                send(publication(uri, None, Vec::new()));
            }
            "textDocument/didSave" => self.documents.doubt_all(),
            "workspace/didChangeWatchedFiles" => {
                let DidChangeWatchedFilesParams { changes } = from_value(params)?;
                self.has_new_layout |= changes.iter().any(|change| change.typ != FileChangeType::CHANGED);
                self.documents.doubt_all();
                self.refresh_views();
            }
            "workspace/didChangeWorkspaceFolders" => {
                let DidChangeWorkspaceFoldersParams { event } = from_value(params)?;
                let folders = &mut self.client.folders;
                folders.retain(|folder| event.removed.iter().all(|removed| path_of(&removed.uri) != *folder));
                folders.extend(event.added.iter().map(|added| path_of(&added.uri)));
            }
            _ => {}
        }
        Ok(())
    }

    /// An editor asks again by itself only for the buffer that was edited.
    fn refresh_views(&mut self) {
        for method in self.abilities.refreshes.clone() {
            self.ask(method, serde_json::Value::Null);
        }
    }

    fn ask(&mut self, method: &str, parameters: serde_json::Value) {
        self.requests_made += 1;
        send(Request::new(self.requests_made.into(), method.into(), parameters));
    }

    fn start(&mut self, task: Task) {
        self.running = Some(match &task {
            Task::Answer(request) => Running::Request(request.id.clone()),
            Task::Prepare(_) => Running::Unawaited,
            Task::Diagnose { uri, version } => Running::Diagnosis(uri.clone(), *version),
        });
        if !self.supervisor.has_worker() {
            self.documents.send_all_again();
        }
        let (client, buffers) = (self.client.clone(), self.documents.take_changes());
        let job = Job { client, buffers, has_new_layout: std::mem::take(&mut self.has_new_layout), task };
        if let Err(error) = self.supervisor.give(&job) {
            self.fail(&format!("the language server cannot run its worker: {error}"));
        }
    }

    fn finish(&mut self, answer: Option<(Vec<u8>, Health)>) {
        let Some((message, health)) = answer else {
            return self.fail("internal error: the analysis crashed; the server's log may say where");
        };
        match self.running.take() {
            Some(Running::Request(_)) => send_frame(&frames::frame(&message)),
            Some(Running::Diagnosis(uri, _)) => self.publish(&uri, frames::frame(&message)),
            Some(Running::Unawaited) | None => {}
        }
        if health.is_worn {
            self.supervisor.dismiss();
            // This warms the next worker before anyone waits for it.
            self.documents.doubt_all();
        }
    }

    fn fail(&mut self, reason: &str) {
        self.supervisor.dismiss();
        match self.running.take() {
            Some(Running::Request(id)) => refuse(id, ErrorCode::InternalError, reason),
            Some(Running::Diagnosis(uri, version)) => {
                let severity = Some(DiagnosticSeverity::ERROR);
                let notice = Diagnostic { severity, message: reason.into(), ..Diagnostic::default() };
                self.publish(&uri, frames::encode(publication(uri.clone(), Some(version), vec![notice])));
            }
            Some(Running::Unawaited) | None => {}
        }
    }

    fn publish(&mut self, uri: &Uri, frame: Vec<u8>) {
        if self.documents.note_published(uri, &frame) {
            send_frame(&frame);
        }
    }
}

fn refuse(id: RequestId, code: ErrorCode, reason: &str) {
    send(Response::new_err(id, code as i32, reason.into()));
}

fn send(message: impl Into<Message>) {
    send_frame(&frames::encode(message));
}

/// If the editor has gone, the end of its input will say so.
fn send_frame(frame: &[u8]) {
    _ = frames::send(&mut std::io::stdout().lock(), frame);
}
