//! What the editor and the server tell each other at the start.

use lsp_types::InitializeParams;
use serde_json::{Value, json};

use crate::tools::lsp::{features::semantic_tokens, job::Client, uri::path_of};

/// The requests that the editor takes from the server.
#[derive(Default)]
pub struct Abilities {
    pub watches_files: bool,
    pub refreshes: Vec<&'static str>,
}

pub fn of_client(parameters: InitializeParams) -> (Client, Abilities) {
    #[expect(deprecated, reason = "older editors name their folder only so")]
    let root = parameters.root_uri;
    let folders = parameters.workspace_folders.into_iter().flatten().map(|folder| folder.uri).chain(root);
    let mut folders = Vec::from_iter(folders.map(|uri| path_of(&uri)).filter(|path| path.to_str().is_some()));
    folders.dedup();
    let capabilities = json!(parameters.capabilities);
    let has = |pointer: &str| capabilities.pointer(pointer) == Some(&Value::Bool(true));
    let refreshes = [
        ("/workspace/inlayHint/refreshSupport", "workspace/inlayHint/refresh"),
        ("/workspace/semanticTokens/refreshSupport", "workspace/semanticTokens/refresh"),
    ];
    let abilities = Abilities {
        watches_files: has("/workspace/didChangeWatchedFiles/dynamicRegistration"),
        refreshes: refreshes
            .into_iter()
            .filter(|(pointer, _)| has(pointer))
            .map(|(_, method)| method)
            .collect(),
    };
    let nests_symbols = has("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport");
    (Client { folders, nests_symbols }, abilities)
}

pub fn of_server() -> Value {
    json!({
        "serverInfo": { "name": "hakorune", "version": env!("CARGO_PKG_VERSION") },
        "capabilities": {
            "positionEncoding": "utf-16",
            "textDocumentSync": {
                "openClose": true,
                "change": lsp_types::TextDocumentSyncKind::INCREMENTAL,
                "save": true,
            },
            "completionProvider": { "triggerCharacters": [".", ":"] },
            "definitionProvider": true,
            "documentFormattingProvider": true,
            "documentHighlightProvider": true,
            "documentSymbolProvider": true,
            "hoverProvider": true,
            "inlayHintProvider": true,
            "referencesProvider": true,
            "renameProvider": { "prepareProvider": true },
            "semanticTokensProvider": { "legend": semantic_tokens::legend(), "full": true, "range": true },
            "signatureHelpProvider": { "triggerCharacters": ["(", ","] },
            "workspaceSymbolProvider": true,
            "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
        },
    })
}

pub fn file_watchers() -> Value {
    let watchers = ["**/*.hako", "**/*.ron", "**/*.toml"].map(|pattern| json!({ "globPattern": pattern }));
    json!({
        "registrations": [{
            "id": "files",
            "method": "workspace/didChangeWatchedFiles",
            "registerOptions": { "watchers": watchers },
        }],
    })
}
