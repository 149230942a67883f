//! A rename changes every use, or nothing.

use serde_json::json;

use crate::{
    MAIN, PROJECT, SHAPES,
    client::{Editor, assert_has, string},
};

/// The new text of each of `files`, or the reason for refusing.
pub fn rename(editor: &mut Editor, files: &[&str], place: &str, new: &str) -> Result<Vec<String>, String> {
    let mut parameters = editor.at(files[0], place);
    parameters["newName"] = json!(new);
    let response = editor.response("textDocument/rename", parameters);
    if let Some(error) = response.get("error") {
        return Err(string(&error["message"]));
    }
    Ok(files
        .iter()
        .map(|name| editor.edited(name, &response["result"]["changes"][editor.uri(name)]))
        .collect())
}

/// In each text, `OLD` marks what must change from `old`, and the first is where the cursor stands.
pub fn assert_renames(editor: &mut Editor, marked: &str) {
    editor.edit("a.hako", &marked.replace("OLD", "old"));
    let place = marked[..marked.find("OLD").unwrap()].to_owned() + "|";
    assert_eq!(rename(editor, &["a.hako"], &place, "fresh"), Ok(vec![marked.replace("OLD", "fresh")]));
}

#[test]
fn each_kind_of_name_is_renamed() {
    let mut editor = Editor::with(&[]);
    let texts = [
        "function f(OLD) { local g = fn() { \"😀\" + OLD }  { local old = 1  print(old) }  OLD += 1 }",
        "function OLD(a) { return OLD(a) }\nfunction old() { }\nOLD(1)  old()",
        "box OLD { }\nbox B from OLD { f(x: OLD) { { from OLD.f() } catch (OLD e) { } } }\nfunction OLD.f() { new OLD() }",
        "box A { OLD() { } }\nbox B from A { OLD() { from A.OLD() } g() { OLD() } }\nbox C { old() { } }\nnew C().old()",
        "box A { birth() { me.OLD = 1 } }\nbox B from A { f() { me.OLD += 1 } }\nprint(new B().OLD + %{\"old\" => 1}.old)",
        "box A { OLD() { } }\nfunction f(any) { any.OLD() }",
        "interface box I { OLD() }\nbox A implements I { OLD() { } }",
        "interface box I { OLD() }",
        "box A { OLD: Int => 1  f() { return me.OLD } }",
    ];
    texts.into_iter().for_each(|text| assert_renames(&mut editor, text));
}

#[test]
fn files_that_are_not_open_are_renamed_too() {
    let mut editor = Editor::with(&PROJECT);
    let aliased = "using \"shapes.hako\" as Square\nSquare.area()\n";
    editor.save("aliased.hako", aliased);
    editor.open("shapes.hako");
    for (old, new) in [("Square", "Tile"), ("area", "surface")] {
        let renamed =
            rename(&mut editor, &["shapes.hako", "main.hako", "aliased.hako"], &format!("|{old}"), new);
        assert_eq!(renamed.unwrap(), [SHAPES, MAIN, aliased].map(|text| text.replace(old, new)));
    }
}

#[test]
fn a_rename_that_is_not_sure_is_refused_with_the_reason() {
    let cases = [
        (
            "box A { |run() { } }\nbox B { run() { } }\nfunction f(x) { x.run() }",
            "go",
            "receiver at a.hako:3 is not certain",
        ),
        ("box A { |trim() { } }\nfunction f(x) { x.trim() }", "go", "the built-in method"),
        ("box A { |n }\nfunction f(x) { return x.n }\nf(%{\"n\" => 1})", "m", "an entry of a map"),
        ("box A { |n }\nnew A().getField(\"n\")", "m", "`getField` at a.hako:2"),
        ("box A { |n  f(key) { me.setField(key, 1) } }", "m", "`setField` at a.hako:1"),
        ("box |A { }\nprint(new A().is(\"A\"))", "B", "the String \"A\" at a.hako:2"),
        ("box A { |get(i) { } }\nnew A()[0]", "at", "a.hako:2 may use `get` without naming it"),
        ("box A { |birth() { } }", "make", "a meaning of its own"),
        ("box A { |show() { } }", "toString", "a meaning of its own"),
        ("local a = 1\n{ local |b = 2\nprint(a + b) }", "a", "a.hako:3 would then mean something else"),
        ("function f(|a) {\nprint(a) }", "print", "a.hako:2 would then mean something else"),
        ("function |f() { }\nfunction g() { }", "g", "already declared at a.hako:2"),
        ("box A { f() { } }\nbox B from A { |g() { } }", "f", "would then mean something else"),
        ("function |f() { }\nfunction g() { f( }", "h", "a.hako:2, in code with a syntax error"),
        ("box |A { }\nmatch \"s\" { A(x) => 1, _ => 2 }", "String", "a meaning of its own"),
        ("box A { |n }\nfunction f(x) { return x.m ?? 0 }", "m", "a.hako:2 may then be read from this box"),
        ("local |a = 1", "loop", "cannot be a name"),
        ("local |a = 1", "b c", "cannot be a name"),
        ("local |a = 1\na(2)\n{ }", "fn", "would be read as a keyword"),
        ("|print(1)", "say", "no box, function or variable of this program declares it"),
    ];
    let mut editor = Editor::with(&[]);
    for (text, new, reason) in cases {
        editor.edit("a.hako", &text.replace('|', ""));
        assert_has(&rename(&mut editor, &["a.hako"], text, new).expect_err(text), &[reason]);
    }
}

#[test]
fn an_importer_that_is_not_open_can_forbid_a_rename() {
    let mut editor = Editor::with(&PROJECT);
    editor.open("shapes.hako");
    editor.save("other.hako", "using \"shapes.hako\"\nfunction double(n) { }\ntwice(1)\n");
    assert_has(&rename(&mut editor, &["shapes.hako"], "|twice", "double").unwrap_err(), &["other.hako:3"]);
    editor.save("other.hako", "using \"shapes.hako\"\nfunction f() { ) twice }\n");
    assert_has(
        &rename(&mut editor, &["shapes.hako"], "|twice", "double").unwrap_err(),
        &["other.hako:2", "syntax error"],
    );
}

#[test]
fn a_program_whose_import_is_not_found_forbids_a_rename() {
    let mut editor = Editor::with(&PROJECT);
    editor.open("shapes.hako");
    editor.save("other.hako", "// One\nusing \"shaps.hako\"\ntwice(1)\n");
    let reason = rename(&mut editor, &["shapes.hako"], "|twice", "double").unwrap_err();
    assert_has(&reason, &["does not load past other.hako:2"]);
    assert!(rename(&mut editor, &["shapes.hako"], "|area", "surface").is_ok());
    std::fs::write(editor.path("other.hako"), b"using \"shapes.hako\"\ntwice(1) // caf\xe9\n").unwrap();
    assert_has(&rename(&mut editor, &["shapes.hako"], "|twice", "double").unwrap_err(), &["other.hako:1"]);
}

#[test]
fn a_script_without_an_extension_is_renamed_too() {
    let mut editor = Editor::with(&PROJECT);
    let script = "#!/usr/bin/env hakorune\nusing \"shapes.hako\"\ntwice(1)\n";
    editor.save("tool", script);
    editor.open("shapes.hako");
    let renamed = rename(&mut editor, &["shapes.hako", "tool"], "|twice", "double");
    assert_eq!(renamed.unwrap(), [SHAPES, script].map(|text| text.replace("twice", "double")));
}
