//! Records, enums, patterns, range loops, brands, tables and contracts.

use serde_json::json;

use crate::{
    client::{Editor, assert_has, assert_offers, each, string},
    information::colours,
    rename::{assert_renames, rename},
};

const TYPES: &str = "\
record Parcel { grams: i64, zone: i64 }
enum Quote { Price(i64), TooHeavy { by: i64 }, NoRoute }
brand Metres: i64
static const STEPS: u16[] = [1, 2]
";

const USER: &str = "\
using \"types.hako\" as T
function quote(p: Parcel, far: Metres) ensures result != null {
  loop n in 0..STEPS.length() { print(STEPS[n]) }
  guard let Result::Ok(text) = Result::Ok(\"a\") else { return T.Quote::NoRoute }
  return Quote::TooHeavy { by: p.grams }
}
local small = Parcel { grams: 3, zone: 0 }
match quote(small with { zone: 1 }, Metres(2)) { Price(c) => c, TooHeavy { by } => by + 1, _ => 0 }
";

fn editor() -> Editor {
    let mut editor = Editor::with(&[("types.hako", TYPES)]);
    assert_eq!(editor.edit("a.hako", USER), [""; 0]);
    editor
}

#[test]
fn each_name_leads_to_its_declaration() {
    let mut editor = editor();
    let cases = [
        ("p: |Parcel", "1:8"),
        ("|Parcel {", "1:8"),
        ("|grams: 3", "1:17"),
        ("p.|grams", "1:17"),
        ("|zone: 1", "1:29"),
        ("T.|Quote", "2:6"),
        ("::|NoRoute", "2:48"),
        ("|Price(c)", "2:14"),
        ("|by: p", "2:37"),
        ("far: |Metres", "3:7"),
        ("|Metres(2)", "3:7"),
        ("|STEPS[n]", "4:14"),
    ];
    for (place, expected) in cases {
        assert_eq!(
            editor.locations("definition", "a.hako", place),
            [format!("types.hako:{expected}")],
            "{place}"
        );
    }
    let outline = editor.ask("textDocument/documentSymbol", editor.document("types.hako"));
    assert_eq!(
        Vec::from_iter(each(&outline).map(|it| string(&it["name"]))),
        ["Parcel", "Quote", "Metres", "STEPS"]
    );
    assert_eq!(outline[1]["children"][1]["children"][0]["name"], "by");
}

#[test]
fn bindings_have_types_and_a_range_loop_has_a_pattern() {
    let mut editor = editor();
    let cases = [
        ("[|n]", "n: Integer"),
        ("Ok(|text)", "text: String"),
        ("=> |by", "by: Integer"),
        ("=> |c", "c: Integer"),
        ("|small with", "small: Parcel"),
        ("|result", "result: Quote"),
        ("|Price", "Quote::Price(i64)"),
        ("|Parcel {", "record Parcel { grams: i64, zone: i64 }"),
        ("|Ok(text)", "enum Result<T, E>"),
        ("|loop", "Loop with pattern"),
    ];
    cases.into_iter().for_each(|(place, expected)| assert_has(&editor.hover("a.hako", place), &[expected]));
    let mut parameters = editor.document("a.hako");
    parameters["range"] =
        json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 9, "character": 0 } });
    assert_eq!(
        editor.ask("textDocument/inlayHint", parameters)[0]["position"],
        json!({ "line": 2, "character": 31 })
    );
    assert_has(
        &colours(&mut editor),
        &["in:keyword", "guard:keyword let:keyword Result:enum Ok:enumMember", "Parcel:struct"],
    );
}

#[test]
fn half_typed_uses_are_completed() {
    let mut editor = editor();
    let cases: [(&str, &[&str], &[&str]); 14] = [
        ("local q = Quote::|", &["Price", "NoRoute"], &["Ok", "p"]),
        ("print(Option::|", &["Some", "None"], &["Price"]),
        ("local q = Quote::Price(1, p.|", &["grams"], &["push"]),
        ("local q = Parcel { grams: p.| }", &["zone"], &["push"]),
        ("local q = Parcel { grams: 1, | }", &["zone"], &["grams", "p"]),
        ("local q = Parcel { | }", &["grams", "zone"], &["p"]),
        ("local q = p with { | }", &["grams", "zone"], &["p"]),
        ("local q = p with { zone: 1, | }", &["grams"], &["zone", "p"]),
        ("local q = new |", &["FileBox"], &["p"]),
        ("local q = new T.|", &["Parcel"], &["push"]),
        ("match p { | }", &["Price", "Some"], &["p"]),
        ("print(Metres.|", &["unwrap"], &["push"]),
        ("print(T.|", &["Parcel", "STEPS"], &[]),
        ("print(|", &["text", "p", "Parcel", "Metres"], &["n"]),
    ];
    for (line, wanted, unwanted) in cases {
        editor.edit(
            "a.hako",
            &USER.replace("  return Quote::TooHeavy { by: p.grams }", &line.replace('|', "")),
        );
        assert_offers(&editor.completions("a.hako", &format!("\n{line}\n")), wanted, unwanted);
    }
    for (line, label) in [
        ("Quote::Price(|", "Quote::Price(i64)"),
        ("new Parcel(1, |", "record Parcel { grams: i64, zone: i64 }"),
    ] {
        editor.edit("a.hako", &format!("{USER}{}\n", line.replace('|', "")));
        assert_eq!(
            editor.ask_at("signatureHelp", "a.hako", &format!("\n{line}"))["signatures"][0]["label"],
            label
        );
    }
}

#[test]
fn each_kind_of_name_is_renamed() {
    let mut editor = Editor::with(&[]);
    let texts = [
        "record OLD { a: OLD }\nmatch new OLD(OLD { a: 1 }) { OLD(r) => r }",
        "record R { OLD: i64  invariant OLD > 0 }\nfunction f(r) { return r.OLD }\nf(R { OLD: 1 } with { OLD: 2 })",
        "enum OLD { A, B }\nbox D { s: OLD = OLD::A  transition OLD::A -> OLD::B by go  go() { } }",
        "enum E { OLD(i64), B }\nenum F { old }\nmatch E::OLD(1) { OLD(x) => F::old, E::B => 0 }",
        "enum E { V { OLD: i64 } }\nmatch (E::V { OLD: 1 }) { V { OLD } if OLD > 1 => 1, V { OLD: x } => x }",
        "enum E { A }\nbox D { s: E  OLD() { }  transition E::A -> E::A by OLD }",
        "box D { OLD = []  delegate OLD exposes { push } }",
        "brand OLD: i64\nfunction f(a: OLD) { return OLD.unwrap(a) }\nf(OLD(1))",
        "type OLD = i64\nlocal a: OLD = 1",
        "static const OLD: u8[] = [1]\nprint(OLD[0] + OLD.length())",
        "loop OLD in 0..3 { if some old = some(OLD) { print(old) } }",
    ];
    texts.into_iter().for_each(|text| assert_renames(&mut editor, text));
}

#[test]
fn a_rename_that_a_pattern_or_a_delegate_obscures_is_refused() {
    let cases = [
        ("enum E { |Ok(i64) }\nfunction f(x) { match x { Ok(v) => v, _ => 0 } }", "fits something else too"),
        ("box |A { }\nenum E { A(i64) }\nfunction f(x) { match x { A(v) => v } }", "fits something else too"),
        ("enum E { V { a: i64 } }\nfunction f(x) { match x { V { a } => |a } }", "first write `a: a`"),
        ("enum Option { |None, Some(T) }\nprint(none)", "uses it without naming it"),
        ("box A { |run() { } }\nbox B { a  delegate a exposes { run } }", "the `delegate` at a.hako:2"),
    ];
    let mut editor = Editor::with(&[]);
    for (text, reason) in cases {
        editor.edit("a.hako", &text.replace('|', ""));
        assert_has(&rename(&mut editor, &["a.hako"], text, "Fresh").expect_err(text), &[reason]);
    }
}
