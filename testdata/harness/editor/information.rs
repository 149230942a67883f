//! Hover, completion, signature help, inlay hints, colours and formatting, in code that parses.

use serde_json::json;

use crate::{
    PROJECT,
    client::{Editor, assert_has, assert_offers, each, number, string},
};

const LOOPS: &str = "\
function skip(s, i) {
  loop(i < s.length()) {
    local ch = s.substring(i, i + 1)
    if ch == \" \" || ch == \"\\t\" { i = i + 1 } else { break }
  }
  loop(i < 9) {
    print(i)
    i = i + 2
  }
}
";

#[test]
fn hover_gives_a_variable_its_type() {
    let mut editor = Editor::on(
        "box Pen { ink = 1.5  name() { return \"pen\" } }\n\
         function f(given, typed: Pen, unused) {\n  local words = \"a b\".split(\" \")\n  local found = null\n  \
         found = new Pen()\n  local ink = found.ink\n  local name = typed.name()\n  local size = unused.length()\n}\n\
         f(1, null, g)\nfunction g() { }",
    );
    let mut first_line = |place| editor.hover("a.hako", place).lines().nth(1).unwrap().to_owned();
    assert_eq!(first_line("|words"), "local words: ArrayBox<String>");
    assert_eq!(first_line("|found.ink"), "local found: Pen | null");
    assert_eq!(first_line("|ink = found"), "local ink: Float");
    assert_eq!(first_line("|name = "), "local name: String");
    assert_eq!(first_line("|size"), "local size: Integer");
    assert_eq!(first_line("|given"), "given: Integer");
    assert_eq!(first_line("found.|ink"), "Pen.ink: Float");
    assert_has(&editor.hover("a.hako", "|given"), &["may hold other types"]);
    assert!(!editor.hover("a.hako", "|words").contains("other types"));
}

#[test]
fn hover_gives_declarations_and_built_ins() {
    let mut editor = Editor::with(&PROJECT);
    assert_has(&editor.hover("main.hako", "square.|area"), &["Square.area()", "The room that it takes."]);
    assert_has(&editor.hover("main.hako", "new |Square"), &["box Square", "four equal sides"]);
    assert_has(&editor.hover("main.hako", "print|("), &["print(x)", "Writes `x` and a newline to stdout."]);
    editor.edit("a.hako", "// ![x](http://example.com/x.png) <b>\nfunction f(a) { return [a].pop() }");
    assert_has(&editor.hover("a.hako", "|pop"), &["pop()"]);
    assert_has(&editor.hover("a.hako", "|f(a)"), &[r"!\[x\](http://example.com/x.png) \<b\>"]);
}

#[test]
fn a_loop_tells_its_pattern_and_its_rule_or_the_nearest_miss() {
    let mut editor = Editor::on(LOOPS);
    assert_has(
        &editor.hover("a.hako", "lo|op(i < s"),
        &["pattern **", "`i +1`", "Exits: `break`", "Rewritten by `"],
    );
    assert_has(&editor.hover("a.hako", "|loop(i < 9"), &["`i +2`", "Exits: none", "The nearest miss is `"]);

    editor.save("a.hako", LOOPS);
    let listed = std::process::Command::new(env!("CARGO_BIN_EXE_hakorune"))
        .args(["loops", "--json"])
        .arg(editor.path("a.hako"))
        .output();
    let listed: serde_json::Value = serde_json::from_slice(&listed.unwrap().stdout).unwrap();
    let mut parameters = editor.document("a.hako");
    parameters["range"] =
        json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 99, "character": 0 } });
    let hints = editor.ask("textDocument/inlayHint", parameters);
    assert_eq!(
        Vec::from_iter(each(&hints).map(|it| &it["position"])),
        [&json!({ "line": 1, "character": 24 }), &json!({ "line": 5, "character": 15 })]
    );
    for (hint, entry) in each(&hints).zip(each(&listed)) {
        assert!(string(&hint["label"]).starts_with(&string(&entry["pattern"])), "{hint} {entry}");
    }
}

#[test]
fn completion_follows_scopes_and_types() {
    let mut editor = Editor::with(&PROJECT);
    let text = "using \"shapes.hako\" as Shapes\nlocal top = 1\nfunction f(p) {\n  if p { local inner = 1 }\n  \
                local text = \"a\"\n  print(0)\n  text.trim()\n  p.area()\n  Shapes.area()\n  new Square(1)\n  local later\n}\n// f";
    editor.edit("a.hako", text);
    let names = editor.completions("a.hako", "|print");
    assert_offers(
        &names,
        &["text", "p", "f", "twice", "Square", "Shapes", "print", "loop"],
        &["top", "inner", "later"],
    );
    assert_eq!(names[..2], ["text", "p"]);
    assert_offers(
        &editor.completions("a.hako", "text.|"),
        &["substring", "toString"],
        &["push", "area", "loop"],
    );
    assert_offers(&editor.completions("a.hako", "text.tr|im"), &["trim"], &["split"]);
    assert_offers(&editor.completions("a.hako", "p.|area"), &["area", "push", "substring"], &["loop"]);
    assert_offers(&editor.completions("a.hako", "Shapes.|"), &["area", "Square"], &["push"]);
    assert_offers(&editor.completions("a.hako", "new |"), &["Square", "ArrayBox"], &["text"]);
    assert_eq!(editor.completions("a.hako", "// f|"), [""; 0]);
}

#[test]
fn signature_help_chooses_the_overload_and_marks_the_parameter() {
    let mut editor = Editor::on("function f(f) { }\nfunction f(f, é: Int) { }\nf(1, /* , */ 2)");
    let help = editor.ask_at("signatureHelp", "a.hako", "*/ |2");
    assert_eq!((&help["activeSignature"], &help["activeParameter"]), (&json!(1), &json!(1)));
    assert_eq!(help["signatures"][1]["parameters"], json!([{ "label": [11, 12] }, { "label": [14, 20] }]));
    assert_eq!(editor.ask_at("signatureHelp", "a.hako", "2)|"), json!(null));
}

/// Each token as `text:type`.
pub fn colours(editor: &mut Editor) -> String {
    let tokens = editor.ask("textDocument/semanticTokens/full", editor.document("a.hako"));
    let (text, numbers) = (editor.text("a.hako"), Vec::from_iter(each(&tokens["data"]).map(number)));
    let (mut line, mut column) = (0, 0);
    let token = |token: &[usize]| {
        (line, column) = (line + token[0], if token[0] == 0 { column } else { 0 } + token[1]);
        let units = Vec::from_iter(text.lines().nth(line).unwrap().encode_utf16());
        let kind = &editor.capabilities["semanticTokensProvider"]["legend"]["tokenTypes"][token[3]];
        format!("{}:{}", String::from_utf16(&units[column..column + token[2]]).unwrap(), string(kind))
    };
    Vec::from_iter(numbers.chunks(5).map(token)).join(" ")
}

#[test]
fn every_token_has_its_colour() {
    let text =
        "static box A { /* 😀\r\n */ n = 1\r\n  f(p) { local type = \"é\" + me.n; return not p.trim() } }";
    assert_eq!(
        colours(&mut Editor::on(text)),
        "static:keyword box:keyword A:class /* 😀:comment  */:comment n:property 1:number f:method p:parameter \
         local:keyword type:variable \"é\":string +:operator me:keyword n:property return:keyword not:keyword \
         p:parameter trim:method"
    );
}

#[test]
fn formatting_changes_only_the_lines_that_need_it() {
    let mut editor = Editor::on("// 😀\r\nfunction f(a) {\r\nreturn a+1\r\n}");
    let mut parameters = editor.document("a.hako");
    parameters["options"] = json!({ "tabSize": 8, "insertSpaces": false });
    let edits = editor.ask("textDocument/formatting", parameters.clone());
    assert_eq!(editor.edited("a.hako", &edits), "// 😀\r\nfunction f(a) {\r\n  return a + 1\r\n}\r\n");
    assert_eq!(edits[0]["range"]["start"]["line"], 2);
    editor.edit("a.hako", "function f( {");
    assert_eq!(editor.ask("textDocument/formatting", parameters), json!(null));
}
