//! Definitions, references and symbols.

use serde_json::json;

use crate::{
    PROJECT,
    client::{Editor, each, string},
};

#[test]
fn a_definition_is_found_in_a_file_that_is_not_open() {
    let mut editor = Editor::with(&PROJECT);
    editor.open("main.hako");
    let cases = [
        ("|square.area", "main.hako:3:9"),
        ("square.area|", "shapes.hako:6:3"),
        ("new Squ|are", "shapes.hako:2:5"),
        ("|twice", "shapes.hako:9:10"),
        ("as |Shapes", "shapes.hako:2:5"),
        ("\"sha|pes.hako", "shapes.hako:1:1"),
    ];
    for (place, expected) in cases {
        assert_eq!(editor.locations("definition", "main.hako", place), [expected], "{place}");
    }
}

#[test]
fn a_variable_is_the_one_that_the_compiler_means() {
    let mut editor =
        Editor::on("local x = 1\n{\n  local x = x + 1\n  local f = fn() { x += 1 }\n}\ny = x\nprint(y)");
    assert_eq!(
        editor.locations("references", "a.hako", "|x = 1"),
        ["a.hako:1:7", "a.hako:3:13", "a.hako:6:5"]
    );
    assert_eq!(editor.locations("references", "a.hako", "|x += 1"), ["a.hako:3:9", "a.hako:4:20"]);
    assert_eq!(editor.locations("definition", "a.hako", "print(|y"), ["a.hako:6:1"]);
    assert_eq!(each(&editor.ask_at("documentHighlight", "a.hako", "|x = 1")).count(), 3);
}

#[test]
fn a_member_follows_the_type_of_its_receiver() {
    let text = "box A { run() { } }\nbox B { run() { } }\nbox C from A { go() { run() } }\n\
                function f(any) { new B().run()  any.run() }";
    let mut editor = Editor::on(text);
    assert_eq!(editor.locations("definition", "a.hako", "B().|run"), ["a.hako:2:9"]);
    assert_eq!(editor.locations("definition", "a.hako", "{ |run() }"), ["a.hako:1:9"]);
    assert_eq!(editor.locations("definition", "a.hako", "any.|run"), ["a.hako:1:9", "a.hako:2:9"]);
    assert_eq!(
        editor.locations("references", "a.hako", "|run"),
        ["a.hako:1:9", "a.hako:3:23", "a.hako:4:38"]
    );
}

#[test]
fn references_reach_importers_that_are_not_open() {
    let mut editor = Editor::with(&PROJECT);
    editor.save("sub dir/é.hako", "using \"../main.hako\"\nprint(twice(1))");
    editor.save("unrelated.hako", "function twice(n) { }\ntwice(1)");
    editor.open("shapes.hako");
    let expected = ["main.hako:4:9", "shapes.hako:9:10", "sub%20dir/%C3%A9.hako:2:7"];
    assert_eq!(editor.locations("references", "shapes.hako", "|twice"), expected);
}

#[test]
fn symbols_of_a_file_and_of_the_workspace() {
    let mut editor = Editor::with(&PROJECT);
    let outline = editor.ask("textDocument/documentSymbol", editor.document("shapes.hako"));
    let names = |list| Vec::from_iter(each(list).map(|symbol| string(&symbol["name"])));
    assert_eq!(names(&outline), ["Square", "twice"]);
    assert_eq!(names(&outline[0]["children"]), ["side", "birth", "area", "scale"]);

    editor.edit("unsaved.hako", "function search() { }");
    let found = editor.ask("workspace/symbol", json!({ "query": "SAR" }));
    let places = Vec::from_iter(each(&found).map(|symbol| editor.location(&symbol["location"])));
    assert_eq!(places, ["shapes.hako:2:5", "unsaved.hako:1:10"]);
}
