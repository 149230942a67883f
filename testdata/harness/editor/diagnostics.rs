//! Errors, warnings and lints, in programs, rule files and project files.

use std::fs;

use serde_json::json;

use crate::{
    MAIN, PROJECT, SHAPES,
    client::{Editor, assert_has},
};

const NONE: [&str; 0] = [];

const LINT: &str = r#"[Rule(
  name: "counts-down", priority: 1, warn: "this loop counts down",
  pattern: "loop($i > 0) { $i = $i - 1 }",
  fires: ["loop(k > 0) { k = k - 1 }"],
  skips: [("shape", "loop(k > 0) { k = k + 1 }")],
)]"#;
const RULES_IN_FORCE: (&str, &str) = ("hako.toml", "[rules]\npaths = [\"rules\"]\n");
const COUNTDOWN: &str = "function f(n) {\n  loop(n > 0) { n = n - 1 }\n}\n";

#[test]
fn errors_and_warnings_follow_the_unsaved_text() {
    let mut editor = Editor::with(&PROJECT);
    assert_eq!(editor.open("main.hako"), NONE);
    let faulty = MAIN.replace("twice(", "twise(").replace("  print", "  square.sise()\n  print");
    let found = editor.edit("main.hako", &faulty);
    let warning = "4:10 warning: nothing in this program has a method `sise`";
    assert_eq!(found, [warning, "5:9 error: unknown function `twise`"]);
    assert_eq!(editor.edit("main.hako", MAIN), NONE);
}

#[test]
fn a_syntax_error_leaves_the_other_functions_checked() {
    let text = "box A {\n  f() {\n    local a = (1 +\n  }\n  g() { return missing }\n}\n";
    let found = Editor::with(&[]).edit("a.hako", text);
    assert_eq!(found, ["3:15 error: this `(` is never closed", "5:16 error: unknown name `missing`"]);
}

#[test]
fn an_importer_follows_the_buffer_of_its_import() {
    let mut editor = Editor::with(&PROJECT);
    editor.open("main.hako");
    editor.edit("shapes.hako", &SHAPES.replace("twice", "double"));
    assert_eq!(editor.diagnostics("main.hako"), ["4:9 error: unknown function `twice`"]);
    editor.edit("shapes.hako", &SHAPES.replace("side = 1", "side = )"));
    assert_has(&editor.diagnostics("main.hako").concat(), &["1:7 error: shapes.hako:3: "]);
    editor.edit("shapes.hako", &format!("function slip() {{ \"a\".substrng(1) }}\n{SHAPES}"));
    assert_has(&editor.diagnostics("main.hako").concat(), &["1:7 warning: shapes.hako:1: "]);
    editor.close("shapes.hako");
    assert_eq!(editor.diagnostics("main.hako"), NONE);
}

#[test]
fn a_deleted_import_is_an_error_until_it_returns() {
    let mut editor = Editor::with(&PROJECT);
    editor.open("main.hako");
    fs::remove_file(editor.path("shapes.hako")).unwrap();
    let changes = json!({ "changes": [{ "uri": editor.uri("shapes.hako"), "type": 3 }] });
    editor.notify("workspace/didChangeWatchedFiles", changes);
    assert_eq!(editor.diagnostics("main.hako")[0], "1:7 error: cannot find the module `shapes.hako`");
    assert_has(&editor.hover("main.hako", "|print"), &["stdout"]);
    // Not every editor watches files.
    editor.save("shapes.hako", SHAPES);
    assert_has(&editor.hover("main.hako", "|twice"), &["function twice(n)"]);
}

#[test]
fn a_broken_project_file_is_reported_and_survived() {
    let mut editor = Editor::with(&PROJECT);
    editor.save("hako.toml", "[using]\npaths = [\n");
    assert_has(&editor.open("main.hako").concat(), &["1:1 error: hako.toml:2: "]);
    assert_eq!(editor.locations("definition", "main.hako", "|twice"), ["shapes.hako:9:10"]);
    assert_has(&editor.open("hako.toml").concat(), &["2:9 error"]);
    assert_eq!(editor.edit("hako.toml", "[using]\npaths = []\n"), NONE);
    assert_eq!(editor.diagnostics("main.hako"), NONE);
}

#[test]
fn lints_follow_the_buffer_of_their_rule_file() {
    let mut editor = Editor::with(&[RULES_IN_FORCE, ("rules/mine.ron", LINT)]);
    assert_eq!(editor.edit("a.hako", COUNTDOWN), ["2:3 warning: this loop counts down [counts-down]"]);
    assert_eq!(editor.edit("rules/mine.ron", &LINT.replace("this loop", "it")), NONE);
    assert_eq!(editor.diagnostics("a.hako"), ["2:3 warning: it counts down [counts-down]"]);
    assert_has(
        &editor.edit("rules/mine.ron", &LINT.replace("> 0)", "> )")).concat(),
        &["3:23 error: expected an expression"],
    );
    assert_has(&editor.diagnostics("a.hako").concat(), &["1:1 error: mine.ron:3: "]);
}

#[test]
fn a_rule_file_needs_no_project_and_other_ron_is_left_alone() {
    let mut editor = Editor::with(&[]);
    assert_has(&editor.edit("loose.ron", &LINT.replace("warn:", "wran:")).concat(), &["2:37 error", "wran"]);
    assert_eq!(editor.edit("settings.ron", "(volume: 3)"), NONE);
}

#[test]
fn nothing_runs_and_nothing_is_written() {
    let rewrite = LINT
        .replace("warn: \"this loop counts down\"", "rewrite: \"$i = 0\"")
        .replace("priority: 1", "priority: 999");
    let mut editor = Editor::with(&[RULES_IN_FORCE, ("rules/mine.ron", &rewrite)]);
    let writer = "local file = new FileBox()\nfile.open(\"made.txt\", \"w\")\nfile.write(\"x\")\n";
    editor.edit("a.hako", &[COUNTDOWN, writer].concat());
    assert_has(&editor.hover("a.hako", "|loop"), &["Rewritten by `counts-down`"]);
    assert_eq!(fs::read_dir(editor.folder.path()).unwrap().count(), 2);
}

#[test]
fn the_limits_are_those_of_the_compiler() {
    let deep = format!(
        "function f() {{ return {}1{} }}\nfunction g(a) {{ return a }}\n",
        "(".repeat(2_100),
        ")".repeat(2_100)
    );
    let mut editor = Editor::with(&[]);
    assert_has(&editor.edit("a.hako", &deep).concat(), &["nested too deeply"]);
    assert_eq!(editor.locations("definition", "a.hako", "return |a"), ["a.hako:2:12"]);
}
