//! The answer to each request, one kind to a file.

mod completion;
mod describe;
pub mod diagnostics;
mod formatting;
mod hover;
mod inlay_hints;
mod navigation;
mod rename;
pub mod semantic_tokens;
mod signature_help;
mod symbols;
mod uses;

use std::rc::Rc;

use lsp_server::{ErrorCode, Request, Response};
use lsp_types::{Documentation, MarkupContent, MarkupKind, TextDocumentPositionParams, Uri};
use serde::{Serialize, de::DeserializeOwned};

use super::{
    analysis::{
        Analysis,
        names::{Names, Occurrence},
    },
    workspace::{Workspace, search::Language},
};
use crate::front::modules::FileId;

pub fn answer(workspace: &mut Workspace, request: Request) -> Response {
    match request.method.as_str() {
        "textDocument/completion" => respond(workspace, request, completion::complete),
        "textDocument/definition" => respond(workspace, request, navigation::definition),
        "textDocument/documentHighlight" => respond(workspace, request, navigation::highlights),
        "textDocument/documentSymbol" => respond(workspace, request, symbols::in_document),
        "textDocument/formatting" => respond(workspace, request, formatting::format),
        "textDocument/hover" => respond(workspace, request, hover::hover),
        "textDocument/inlayHint" => respond(workspace, request, inlay_hints::hints),
        "textDocument/prepareRename" => respond_or_refuse(workspace, request, rename::prepare),
        "textDocument/references" => respond(workspace, request, navigation::references),
        "textDocument/rename" => respond_or_refuse(workspace, request, rename::rename),
        "textDocument/semanticTokens/full" => respond(workspace, request, semantic_tokens::full),
        "textDocument/semanticTokens/range" => respond(workspace, request, semantic_tokens::in_range),
        "textDocument/signatureHelp" => respond(workspace, request, signature_help::help),
        "workspace/symbol" => respond(workspace, request, symbols::in_workspace),
        other => Response::new_err(
            request.id,
            ErrorCode::MethodNotFound as i32,
            format!("unknown request `{other}`"),
        ),
    }
}

pub fn prepare(workspace: &mut Workspace, uri: &Uri) {
    program(workspace, uri).inspect(|analysis| _ = analysis.types());
}

fn respond<P: DeserializeOwned, R: Serialize>(
    workspace: &mut Workspace,
    request: Request,
    feature: fn(&mut Workspace, P) -> R,
) -> Response {
    respond_or_refuse(workspace, request, |workspace, parameters| Ok(feature(workspace, parameters)))
}

/// The feature's error is its reason, for the user to read.
fn respond_or_refuse<P: DeserializeOwned, R: Serialize>(
    workspace: &mut Workspace,
    Request { id, params, .. }: Request,
    feature: impl FnOnce(&mut Workspace, P) -> Result<R, String>,
) -> Response {
    match serde_json::from_value(params).map(|parameters| feature(workspace, parameters)) {
        Ok(Ok(result)) => Response::new_ok(id, result),
        Ok(Err(reason)) => Response::new_err(id, ErrorCode::RequestFailed as i32, reason),
        Err(error) => Response::new_err(id, ErrorCode::InvalidParams as i32, error.to_string()),
    }
}

/// `None` for a rule file or a project file.
fn program(workspace: &mut Workspace, uri: &Uri) -> Option<Rc<Analysis>> {
    let path = workspace.files.real_path(uri);
    let exists = workspace.files.uri_of_buffer(&path).is_some() || path.is_file();
    (exists && Language::of(&path) == Language::Program).then(|| workspace.analysis(&path))
}

/// A place in a file, which is the entry file of `analysis`.
struct Cursor {
    analysis: Rc<Analysis>,
    /// In the text as written.
    offset: usize,
}

impl Cursor {
    fn new(workspace: &mut Workspace, at: &TextDocumentPositionParams) -> Option<Cursor> {
        let analysis = program(workspace, &at.text_document.uri)?;
        Some(Cursor { offset: analysis.entry().text.offset(at.position), analysis })
    }

    /// Where it is among the spans.
    fn position(&self) -> u32 {
        self.analysis.position(FileId::ENTRY, self.offset)
    }

    fn name(&self) -> Option<Occurrence> {
        Names::new(&self.analysis).at(FileId::ENTRY, self.offset)
    }
}

fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}

fn documentation(text: &str) -> Option<Documentation> {
    (!text.is_empty()).then(|| Documentation::MarkupContent(markdown(text.to_owned())))
}
