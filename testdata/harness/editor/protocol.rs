//! The server's life, bad messages, and positions.

use serde_json::json;

use crate::client::{Editor, assert_has, summaries};

#[test]
fn requests_are_served_between_initialize_and_shutdown() {
    let mut editor = Editor::uninitialized();
    assert_eq!(editor.response("workspace/symbol", json!({ "query": "" }))["error"]["code"], -32002);
    editor.ask("initialize", json!({ "capabilities": {} }));
    assert_eq!(editor.ask("workspace/symbol", json!({ "query": "" })), json!([]));
    assert_eq!(editor.ask("shutdown", json!(null)), json!(null));
    assert_eq!(editor.response("workspace/symbol", json!({ "query": "" }))["error"]["code"], -32600);
    editor.notify("exit", json!(null));
    assert_eq!(editor.server.wait().unwrap().code(), Some(0));

    let mut abandoned = Editor::on("print(1)");
    drop(abandoned.server.stdin.take());
    assert_eq!(abandoned.server.wait().unwrap().code(), Some(1));
}

#[test]
fn bad_messages_get_errors_and_end_nothing() {
    let mut editor = Editor::on("local a = 1");
    assert_eq!(editor.response("no/such", json!({}))["error"]["code"], -32601);
    assert_eq!(editor.response("textDocument/hover", json!({ "position": 3 }))["error"]["code"], -32602);
    editor.send_raw("{ not json");
    assert_eq!(editor.wait_for(|message| message.get("error").is_some())["error"]["code"], -32700);
    editor.notify("no/such", json!({}));
    editor.notify("textDocument/didChange", json!([]));
    editor.notify("$/cancelRequest", json!({ "id": 12345 }));
    let mut parameters = editor.document("a.hako");
    parameters["position"] = json!({ "line": u32::MAX, "character": u32::MAX });
    assert_eq!(editor.ask("textDocument/hover", parameters.clone()), json!(null));
    parameters["textDocument"]["uri"] = json!(editor.uri("absent.hako"));
    assert_eq!(editor.ask("textDocument/definition", parameters), json!(null));
    assert_has(&editor.hover("a.hako", "|a = 1"), &["Integer"]);
}

#[test]
fn a_cancelled_request_is_answered_once() {
    let mut editor = Editor::on("local a = 1");
    let id = editor.send("textDocument/hover", editor.at("a.hako", "|a = 1"));
    editor.notify("$/cancelRequest", json!({ "id": id }));
    let answer = editor.wait_for(|message| message["id"] == id);
    assert!(answer["error"]["code"] == -32800 || answer["result"].is_object(), "{answer}");
    let next = editor.send("textDocument/hover", editor.at("a.hako", "|a = 1"));
    assert_eq!(editor.wait_for(|message| message.get("id").is_some())["id"], next);
}

#[test]
fn positions_count_utf16_units_whatever_the_line_ends() {
    let mut editor = Editor::with(&[("disk.hako", "\u{feff}function /* 😀 */ f() { }\r\n")]);
    let text = "\u{feff}using \"disk.hako\"\r\nprint(\"😀日\" + nope)\r\nf()";
    assert_eq!(editor.edit("untitled:Untitled-1", text), ["2:15 error: unknown name `nope`"]);
    assert_eq!(editor.locations("definition", "untitled:Untitled-1", "|f()"), ["disk.hako:1:19"]);

    let edit = |(line, character), end, text| json!({ "range": { "start": { "line": line, "character": character }, "end": { "line": line, "character": end } }, "text": text });
    let changes =
        [edit((1, 14), 18, "1"), edit((1, 9), 9, "HALF"), edit((1, 999), 999, " x"), edit((99, 0), 0, "\ry")];
    let document = json!({ "uri": "untitled:Untitled-1", "version": 99 });
    let parameters = json!({ "textDocument": document, "contentChanges": changes });
    let message = json!({ "method": "textDocument/didChange", "params": parameters });
    editor.send_raw(&message.to_string().replace("HALF", r"\ud83d"));
    let found = summaries(&editor.wait_for(|message| message["params"]["version"] == 99));
    assert_eq!(found, ["2:19 error: unknown name `x`", "4:1 error: unknown name `y`"]);
}

#[cfg(target_os = "linux")]
mod worker {
    use rustix::process::{Pid, Signal, kill_process};

    use super::*;

    fn worker_of(editor: &Editor) -> i32 {
        let children = std::fs::read_to_string(format!("/proc/{0}/task/{0}/children", editor.server.id()));
        children.unwrap().trim().parse().unwrap()
    }

    #[test]
    fn a_dead_worker_is_replaced() {
        let mut editor = Editor::on("local a = 1");
        kill_process(Pid::from_raw(worker_of(&editor)).unwrap(), Signal::KILL).unwrap();
        // This one may reach the server before the news of the death does.
        editor.response("textDocument/hover", editor.at("a.hako", "|a = 1"));
        assert_has(&editor.hover("a.hako", "|a = 1"), &["Integer"]);
    }

    #[test]
    fn only_new_names_and_literals_wear_a_worker_out() {
        let mut editor = Editor::on("local a = 1");
        let (first, long) = (worker_of(&editor), "x".repeat(50_000));
        for _ in 0..12 {
            editor.edit("a.hako", &format!("local a = \"{long}\""));
        }
        assert_eq!(worker_of(&editor), first);
        for round in 0..12 {
            assert_eq!(editor.edit("a.hako", &format!("local a = \"{long}{round}\"")), [""; 0]);
        }
        assert_has(&editor.hover("a.hako", "|a = "), &["String"]);
        assert_ne!(worker_of(&editor), first);
    }
}

#[test]
fn a_uri_need_not_be_escaped() {
    let mut editor = Editor::with(&[("é [1].hako", "local a = 1")]);
    let uri = format!("file://{}", editor.path("é [1].hako").display());
    let place = json!({ "textDocument": { "uri": uri }, "position": { "line": 0, "character": 6 } });
    assert_has(&editor.ask("textDocument/hover", place).to_string(), &["Integer"]);
}

#[test]
fn a_lone_carriage_return_ends_no_comment() {
    assert_eq!(Editor::with(&[]).edit("a.hako", "print(1) // a\rb\nprint(2)\n"), [""; 0]);
}
