//! The features in a file that does not parse.

use serde_json::json;

use crate::{
    SHAPES,
    client::{Editor, assert_has, assert_offers, each, string},
};

/// Each stands in a method between two others.
const SLIPS: [&str; 12] = [
    "local a = ",
    "print(\"unfinished",
    "if n > 1 {",
    "loop(n < ",
    "}",
    "f(g(1, [2, ",
    "local local local ) ] = ?",
    "n.",
    "/* unfinished",
    "match n { 1 =>",
    "local text = 'it",
    "“curly” ☃ €",
];

fn with_line(line: &str) -> String {
    format!(
        "{SHAPES}box B {{\n  first(s) {{ return s }}\n  typed(n) {{\n    local square = new Square(1)\n    {line}\n  }}\n  \
         last(text) {{\n    local i = 0\n    loop(i < 3) {{ i = i + 1 }}\n    return me.first(\"it's\")\n  }}\n}}\n"
    )
}

#[test]
fn the_other_functions_keep_working() {
    let mut editor = Editor::with(&[]);
    for slip in SLIPS {
        let found = editor.edit("a.hako", &with_line(slip));
        assert!(found.iter().any(|it| it.contains("error")), "{slip}");
        assert_eq!(editor.locations("definition", "a.hako", "me.|first"), ["a.hako:11:3"], "{slip}");
        assert_has(&editor.hover("a.hako", "|i + 1"), &["local i: Integer"]);
        assert_has(&editor.hover("a.hako", "|loop(i"), &["`i +1`"]);
        assert_offers(&editor.completions("a.hako", "me.|first"), &["first", "typed", "last"], &[]);
        let mut parameters = editor.at("a.hako", "|first(s)");
        parameters["newName"] = json!("initial");
        let edits = &editor.ask("textDocument/rename", parameters)["changes"][editor.uri("a.hako")];
        assert_eq!(editor.edited("a.hako", edits), with_line(slip).replace("first", "initial"));
    }
}

#[test]
fn members_are_offered_after_a_dot() {
    let mut editor = Editor::with(&[]);
    let lines = [
        "square.|",
        "square.|\n    local b = 2",
        "square.|\n    if n { } else { }",
        "print(square.|",
        "print(square.|)",
        "if square.|",
        "if n {\n      square.scale(2, 0).|",
        "return square?.|",
        "local all = [square]\n    all[0].|",
    ];
    for line in lines {
        editor.edit("a.hako", &with_line(&line.replace('|', "")));
        assert_offers(
            &editor.completions("a.hako", &format!("    {line}\n")),
            &["side", "area"],
            &["first", "push", "_"],
        );
    }
}

#[test]
fn names_are_offered_in_an_unfinished_statement() {
    let mut editor = Editor::with(&[]);
    for line in ["local b = |", "print(1 + |", "if n {\n      |", "loop(|"] {
        editor.edit("a.hako", &with_line(&line.replace('|', "")));
        assert_offers(
            &editor.completions("a.hako", &format!("    {line}\n")),
            &["square", "n", "twice"],
            &["b", "i", "s"],
        );
    }
    editor.edit("a.hako", &with_line("print(\"square."));
    assert_eq!(editor.completions("a.hako", "\"square.|"), [""; 0]);
}

#[test]
fn an_unclosed_call_has_its_signature() {
    let mut editor = Editor::with(&[]);
    let scale = "Square.scale(by, origin)";
    let cases = [
        ("square.scale(|", scale, 0),
        ("square.scale(twice(1), |", scale, 1),
        ("square.scale(\"a, b\", |\n    return 1", scale, 1),
        ("square.scale([1, 2], \"unfinished|", scale, 1),
        ("square.scale(1, twice(|", "function twice(n)", 0),
        ("if n {\n      new Square(|", "Square.birth(side)", 0),
        ("first(|)", "B.first(s)", 0),
        ("local f = fn(x, y) { x }\n    f(1, |", "f(x, y)", 1),
    ];
    for (line, label, active) in cases {
        editor.edit("a.hako", &with_line(&line.replace('|', "")));
        let help = editor.ask_at("signatureHelp", "a.hako", &format!("    {line}\n"));
        let labels = Vec::from_iter(each(&help["signatures"]).map(|it| string(&it["label"])));
        assert_eq!((labels, &help["activeParameter"]), (vec![label.to_owned()], &json!(active)), "{line}");
    }
}

/// The answers are not known, but none may be an error.
#[test]
fn every_beginning_of_a_program_is_survived() {
    let (text, mut editor) =
        (with_line("print(%{\"é\" => fn(a) { a?.b }} ?? r#\"😀\"#) // done"), Editor::with(&[]));
    for (end, _) in text.char_indices().skip(SHAPES.len()) {
        let found = editor.edit("a.hako", &format!("{}\n", &text[..end]));
        assert!(!found.concat().contains("internal error"), "{}", &text[..end]);
        for feature in ["completion", "signatureHelp", "hover", "semanticTokens/full", "documentSymbol"] {
            editor.ask_at(feature, "a.hako", &format!("{}|", &text[..end]));
        }
    }
}
