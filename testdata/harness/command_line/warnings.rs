//! The slips that `check` warns of, and the like forms that it leaves alone.

use crate::Sandbox;

/// The first line of each warning about `a.hako` and what it imports.
fn warnings_in(files: &[(&str, &str)]) -> Vec<String> {
    let finished = Sandbox::with(files).run("check a.hako");
    assert_eq!((finished.code, finished.stdout.as_str()), (0, ""), "{}", finished.stderr);
    let lines = finished.stderr.lines().filter_map(|line| line.split_once(": warning"));
    lines.map(|(place, message)| format!("{}{message}", place.trim_start_matches("a.hako:"))).collect()
}

fn warnings(program: &str) -> Vec<String> {
    warnings_in(&[("a.hako", program)])
}

#[test]
fn a_value_that_is_not_returned() {
    let program = "function square(x) { x * x }
function sign(x) { if x < 0 { return -1 } else { 1 } }
function name(x) { match x { 1 => { 'one' }, _ => { 'many' } } }
function shout(s) { s.toUpper() }
function one() { return 1 }
function relay() { one() }
box B { n  count() { me.n } }
print(relay())";
    let expected =
        [("1:24", "square"), ("2:50", "sign"), ("3:37", "name"), ("4:23", "shout"), ("6:20", "relay")]
            .into_iter()
            .chain([("7:25", "B.count")])
            .map(|(place, name)| {
                format!("{place}: `{name}` ends in a value that it does not return, so it gives null")
            });
    assert_eq!(warnings(program), Vec::from_iter(expected));
}

#[test]
fn a_misspelt_pattern_or_field_of_a_record() {
    let program = "enum Shape { Circle(i64) }  record P { x: i64 }
print(match some(1) { some(n) => n, Circel(r) => r, P(p) => p with { z: 1, x: 2 }, Int(n) => n, Circle(r) => r })";
    let never = |name| format!("no variant or type is called `{name}`, so this pattern never matches");
    let expected = [
        format!("2:23: {}", never("some")),
        format!("2:37: {}", never("Circel")),
        "2:70: no record has a field `z`".into(),
    ];
    assert_eq!(warnings(program), expected);
}

#[test]
fn a_last_statement_that_is_there_for_its_effect() {
    let program = "function status() { return 1 }
function run() { status() }
function say(x) { print(x) }
function add(a) { a.push(1) }
function drop(a) { a.pop() }
function maybe(x) { x || say(x) }
function choose(x) { match x { 1 => say(1), 2 => { x = 0 }, _ => { } } }
box B { n = 1  twice: Int { me.n * 2 }  set() { me.n = 2 } }
run()
print(fn(x) { x * x })
1 + 1";
    assert_eq!(warnings(program), [""; 0]);
}

#[test]
fn a_replaced_declaration() {
    let program = "function f() { }
function f(x) { }
function f() { }
box A { m() { }  m(x) { }  p() { }  p: Int => 1 }
function A.m() { }
box B { m() { } }
box B { m() { } }
using l";
    let expected = [
        "3:10: this replaces the function `f` that is declared on line 1",
        "5:12: this replaces the method `A.m` that is declared on line 4",
        "7:5: this replaces the box `B` that is declared on line 6",
    ];
    assert_eq!(warnings_in(&[("a.hako", program), ("l.hako", "function f() { }\nbox A { }")]), expected);
}

#[test]
fn a_birth_that_is_skipped() {
    let program = "box P { birth(x) { } }
box Heir from P { }
box Both { birth() { }  birth(x) { } }
box Late { init(x) { } }
print([new P(), new Heir(), new P(1), new Both(), new Late()])";
    let expected = [
        "5:12: `new P()` runs no constructor: `birth` takes 1 argument, but 0 were given",
        "5:21: `new Heir()` runs no constructor: `birth` takes 1 argument, but 0 were given",
    ];
    assert_eq!(warnings(program), expected);
}

#[test]
fn an_unknown_escape() {
    let program = r#"print("\x1b")
print('é\n\d\w')
print("\ud83d")
print("\\d \u00e9 \ud83d\ude42 \/ \0" + r"\d") // \d"#;
    let expected = [("1:8", 'x'), ("2:11", 'd'), ("3:8", 'u')]
        .map(|(place, it)| format!("{place}: unknown escape `\\{it}`: the backslash stays in the string"));
    assert_eq!(warnings(program), expected);
}

#[test]
fn statements_of_an_imported_file() {
    let files = [
        ("a.hako", "using l\nusing quiet\nprint(1)"),
        ("l.hako", "box L { }\nLIMIT = 1\nprint(LIMIT)"),
        ("quiet.hako", "using a\n@hint(inline)\nfunction main() { }"),
    ];
    assert_eq!(warnings_in(&files), ["l.hako:2:1: the top-level statements of an imported file never run"]);
}

#[test]
fn the_result_of_open_compared_with_a_bool() {
    let program = "function use(f) {
  print(f.open('a') == false)
  print(true == f.open('a', 'w'))
  local ok = f.open('a')
  print(ok != false)
  print(f.open('a') == 0)
  local either = f.open('a')
  either = false
  print(either == false)
}";
    let expected = [
        "2:21: `open` gives 1 or 0, so `== false` is never true",
        "3:14: `open` gives 1 or 0, so `== true` is never true",
        "5:12: `open` gives 1 or 0, so `!= false` is always true",
    ];
    assert_eq!(warnings(program), expected);
    let with_own_open = "box Door { open(key) { return false } }
local door = new Door(), file = new FileBox()
print(door.open(1) == false)
print(file.open('a') == false)";
    assert_eq!(warnings(with_own_open), ["4:22: `open` gives 1 or 0, so `== false` is never true"]);
}

#[test]
fn statements_beside_a_main_get_no_warning() {
    assert_eq!(warnings("box Base { main() { } }\nbox Main from Base { }\nprint(1)"), [""; 0]);
}
