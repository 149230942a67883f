//! Reads the editor's messages, on a thread of its own.

use std::{borrow::Cow, sync::mpsc::Sender};

use lsp_server::{ErrorCode, Message};
use lsp_types::Uri;
use serde_json::{Value, json};

use super::{Event, frames, send_frame};
use crate::tools::lsp::uri::escaped;

pub fn listen(events: Sender<Event>) {
    std::thread::spawn(move || {
        let mut input = std::io::stdin().lock();
        while let Some(content) = frames::read(&mut input) {
            match decode(&String::from_utf8_lossy(&content)) {
                Ok(message) => _ = events.send(Event::Message(message)),
                Err(refusal) => send_frame(&frames::frame(refusal.to_string().as_bytes())),
            }
        }
        _ = events.send(Event::EditorGone);
    });
}

/// The message, or the response that says why it is none.
fn decode(content: &str) -> Result<Message, Value> {
    let refusal = |id: &Value, code: ErrorCode, error: serde_json::Error| json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code as i32, "message": error.to_string() } });
    let mut value: Value = serde_json::from_str(content)
        .or_else(|_| serde_json::from_str(&without_lone_surrogates(content)))
        .map_err(|error| refusal(&Value::Null, ErrorCode::ParseError, error))?;
    escape_uris(&mut value);
    let id = value.get("id").cloned().unwrap_or_default();
    let message = match value.get("method") {
        Some(_) if !id.is_null() => serde_json::from_value(value).map(Message::Request),
        _ => serde_json::from_value(value),
    };
    message.map_err(|error| refusal(&id, ErrorCode::InvalidRequest, error))
}

/// Some editors leave brackets, spaces or wide characters in a path as they are.
fn escape_uris(value: &mut Value) {
    match value {
        Value::Array(elements) => elements.iter_mut().for_each(escape_uris),
        Value::Object(fields) => fields.iter_mut().for_each(|(key, field)| match field {
            Value::String(uri) if matches!(&**key, "uri" | "rootUri") && uri.parse::<Uri>().is_err() => {
                *uri = escaped(uri.as_bytes(), b"/:%");
            }
            _ => escape_uris(field),
        }),
        _ => {}
    }
}

/// An editor's buffer may hold half of a surrogate pair. To drop that edit would put every later one in the wrong
/// place, so the half becomes a replacement character, which is as wide.
fn without_lone_surrogates(json: &str) -> Cow<'_, str> {
    let escapes = regex::Regex::new(r"\\u(?i:d[89ab]..)\\u(?i:d[c-f]..)|(\\u(?i:d[89a-f]..))|\\.");
    escapes.expect("the pattern is valid").replace_all(json, |escape: &regex::Captures| match escape.get(1) {
        Some(_) => "\u{fffd}".to_owned(),
        None => escape[0].to_owned(),
    })
}
