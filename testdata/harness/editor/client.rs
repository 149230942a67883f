//! An editor, as far as the tests need one. It works in a folder of its own, and keeps its buffers by file name.

use std::{
    collections::BTreeMap,
    fs,
    io::{BufRead, BufReader, Read, Write},
    path::PathBuf,
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Receiver},
    time::Duration,
};

use serde_json::{Value, json};
use tempfile::TempDir;

/// Only there to end a test whose server has hung.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Editor {
    pub server: Child,
    pub folder: TempDir,
    pub capabilities: Value,
    messages: Receiver<Value>,
    buffers: BTreeMap<String, String>,
    /// The last of the ids and versions that were given out.
    counter: i64,
}

impl Editor {
    /// Starts a server on these files, none of which is open.
    pub fn with(files: &[(&str, &str)]) -> Editor {
        let mut editor = Editor::uninitialized();
        files.iter().for_each(|(name, text)| editor.save(name, text));
        let symbols = json!({ "documentSymbol": { "hierarchicalDocumentSymbolSupport": true } });
        let parameters = json!({ "rootUri": editor.uri(""), "capabilities": { "textDocument": symbols } });
        editor.capabilities = editor.ask("initialize", parameters)["capabilities"].take();
        editor.notify("initialized", json!({}));
        editor
    }

    /// Starts a server with one unsaved buffer, `a.hako`.
    pub fn on(text: &str) -> Editor {
        let mut editor = Editor::with(&[]);
        editor.edit("a.hako", text);
        editor
    }

    pub fn uninitialized() -> Editor {
        let folder = tempfile::tempdir().unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_hakorune"));
        command.arg("lsp").env("HOME", folder.path()).env("XDG_CACHE_HOME", folder.path());
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (sender, messages) = mpsc::channel();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        std::thread::spawn(move || {
            std::iter::from_fn(|| read_message(&mut output)).try_for_each(|message| sender.send(message))
        });
        Editor { server, folder, capabilities: Value::Null, messages, buffers: BTreeMap::new(), counter: 0 }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// A name with a colon is a URI already.
    pub fn uri(&self, name: &str) -> String {
        let escape = |byte: u8| match byte {
            _ if byte.is_ascii_alphanumeric() || b"/-._".contains(&byte) => char::from(byte).to_string(),
            _ => format!("%{byte:02X}"),
        };
        match name.contains(':') {
            true => name.to_owned(),
            false => {
                format!("file://{}", String::from_iter(self.path(name).to_str().unwrap().bytes().map(escape)))
            }
        }
    }

    pub fn save(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    pub fn text(&self, name: &str) -> String {
        self.buffers.get(name).cloned().unwrap_or_else(|| fs::read_to_string(self.path(name)).unwrap())
    }

    pub fn send_raw(&mut self, content: &str) {
        let frame = format!("Content-Length: {}\r\n\r\n{content}", content.len());
        self.server.stdin.as_mut().unwrap().write_all(frame.as_bytes()).unwrap();
    }

    pub fn notify(&mut self, method: &str, parameters: Value) {
        self.send_raw(&json!({ "jsonrpc": "2.0", "method": method, "params": parameters }).to_string());
    }

    /// Gives the request's id.
    pub fn send(&mut self, method: &str, parameters: Value) -> i64 {
        self.counter += 1;
        self.send_raw(
            &json!({ "jsonrpc": "2.0", "id": self.counter, "method": method, "params": parameters })
                .to_string(),
        );
        self.counter
    }

    /// Drops the messages before the wanted one.
    pub fn wait_for(&self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        std::iter::repeat_with(|| self.messages.recv_timeout(PATIENCE).unwrap()).find(is_wanted).unwrap()
    }

    pub fn response(&mut self, method: &str, parameters: Value) -> Value {
        let id = self.send(method, parameters);
        self.wait_for(|message| message["id"] == id && message.get("method").is_none())
    }

    pub fn ask(&mut self, method: &str, parameters: Value) -> Value {
        let mut response = self.response(method, parameters);
        assert!(response.get("error").is_none(), "{method}: {response}");
        response["result"].take()
    }

    /// Gives the buffer this text, opening it if need be, and gives its diagnostics.
    pub fn edit(&mut self, name: &str, text: &str) -> Vec<String> {
        self.counter += 1;
        let (uri, version) = (self.uri(name), self.counter);
        if self.buffers.insert(name.to_owned(), text.to_owned()).is_some() {
            let document = json!({ "uri": uri, "version": version });
            self.notify(
                "textDocument/didChange",
                json!({ "textDocument": document, "contentChanges": [{ "text": text }] }),
            );
        } else {
            let document = json!({ "uri": uri, "version": version, "languageId": "hakorune", "text": text });
            self.notify("textDocument/didOpen", json!({ "textDocument": document }));
        }
        summaries(&self.wait_for(|message| message["params"]["version"] == version))
    }

    pub fn open(&mut self, name: &str) -> Vec<String> {
        self.edit(name, &self.text(name))
    }

    pub fn close(&mut self, name: &str) {
        self.buffers.remove(name);
        self.notify("textDocument/didClose", self.document(name));
    }

    /// The next diagnostics that are published for a file.
    pub fn diagnostics(&self, name: &str) -> Vec<String> {
        summaries(&self.wait_for(|message| message["params"]["uri"] == self.uri(name)))
    }

    pub fn document(&self, name: &str) -> Value {
        json!({ "textDocument": { "uri": self.uri(name) } })
    }

    /// The parameters for the first place in the file that reads as `place` does. A `|` in it marks the cursor.
    pub fn at(&self, name: &str, place: &str) -> Value {
        let text = self.text(name);
        let start =
            text.find(&place.replacen('|', "", 1)).unwrap_or_else(|| panic!("{name} lacks {place:?}"));
        let before = &text[..start + place.find('|').unwrap()];
        let line = before.rsplit('\n').next().unwrap();
        let position =
            json!({ "line": before.matches('\n').count(), "character": line.encode_utf16().count() });
        json!({ "textDocument": { "uri": self.uri(name) }, "position": position })
    }

    pub fn ask_at(&mut self, feature: &str, name: &str, place: &str) -> Value {
        let mut parameters = self.at(name, place);
        parameters["context"] = json!({ "includeDeclaration": true, "triggerKind": 1, "isRetrigger": false });
        self.ask(&format!("textDocument/{feature}"), parameters)
    }

    pub fn hover(&mut self, name: &str, place: &str) -> String {
        self.ask_at("hover", name, place)["contents"]["value"].as_str().unwrap_or_default().to_owned()
    }

    pub fn completions(&mut self, name: &str, place: &str) -> Vec<String> {
        each(&self.ask_at("completion", name, place)["items"]).map(|item| string(&item["label"])).collect()
    }

    /// Each as `file:line:column`, counted from 1.
    pub fn locations(&mut self, feature: &str, name: &str, place: &str) -> Vec<String> {
        let found = self.ask_at(feature, name, place);
        each(&found).map(|location| self.location(location)).collect()
    }

    pub fn location(&self, location: &Value) -> String {
        format!("{}:{}", string(&location["uri"]).replace(&self.uri(""), ""), start(&location["range"]))
    }

    /// The file's text after these edits.
    pub fn edited(&self, name: &str, edits: &Value) -> String {
        let mut units = Vec::from_iter(self.text(name).encode_utf16());
        let line_ends = units.iter().enumerate().filter(|&(_, &unit)| unit == u16::from(b'\n'));
        let line_starts = Vec::from_iter([0].into_iter().chain(line_ends.map(|(at, _)| at + 1)));
        let offset = |at: &Value| line_starts[number(&at["line"])] + number(&at["character"]);
        for edit in each(edits).rev() {
            let range = offset(&edit["range"]["start"])..offset(&edit["range"]["end"]);
            units.splice(range, string(&edit["newText"]).encode_utf16());
        }
        String::from_utf16(&units).unwrap()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

fn read_message(output: &mut impl BufRead) -> Option<Value> {
    let mut header = String::new();
    (0..2).try_for_each(|_| output.read_line(&mut header).ok().map(drop))?;
    let length = header.strip_prefix("Content-Length: ")?.trim().parse().ok()?;
    serde_json::from_reader(output.take(length)).ok()
}

/// Each as `line:column severity: first line of the message`.
pub fn summaries(publication: &Value) -> Vec<String> {
    let summary = |diagnostic: &Value| {
        let severity = ["", "error", "warning"][number(&diagnostic["severity"])];
        let message = string(&diagnostic["message"]);
        format!("{} {severity}: {}", start(&diagnostic["range"]), message.lines().next().unwrap())
    };
    each(&publication["params"]["diagnostics"]).map(summary).collect()
}

fn start(range: &Value) -> String {
    format!("{}:{}", number(&range["start"]["line"]) + 1, number(&range["start"]["character"]) + 1)
}

pub fn each(list: &Value) -> impl DoubleEndedIterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

pub fn string(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is no string")).to_owned()
}

pub fn number(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "{text:?} lacks some of {parts:?}");
}

#[track_caller]
pub fn assert_offers(labels: &[String], wanted: &[&str], unwanted: &[&str]) {
    let has = |label: &&str| labels.iter().any(|it| it == label);
    assert!(
        wanted.iter().all(has) && !unwanted.iter().any(has),
        "{labels:?}: wanted {wanted:?}, not {unwanted:?}"
    );
}
