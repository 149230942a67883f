//! A project's own rules, lints, and `check` on folders.

use serde_json::{Value, json};

use crate::{Sandbox, assert_has};

const PROJECT: (&str, &str) = ("hako.toml", "[rules]\npaths = [\"lints\"]\n");

const LINT: (&str, &str) = (
    "lints/stuck.ron",
    r#"Rule(name: "stuck", priority: 99, warn: "`continue` skips the step of ${i}",
  pattern: "loop($i:var < $_) { $$before; if $_ { continue }; $$_; $i = $i + 1 }",
  when: [Not(Writes("$$before", "$i"))],
  fires: ["loop(i < n) { if i == 2 { continue }; i += 1 }"],
  skips: [("Writes", "loop(i < n) { i += 1; if i == 2 { continue }; i += 1 }")])"#,
);

const ODD: &str = "function odd(n) { local i = 0
  loop(i < n) { if i == 100 { continue }  print(i)  i += 1 } }
";

fn program() -> String {
    format!("{ODD}odd(2)\n")
}

fn naming(route: &str) -> String {
    format!(
        r#"Rule(name: "any", priority: 99, route: "{route}", pattern: "loop($_) {{ $$_ }}", fires: ["loop(r) {{}}"])"#
    )
}

fn patterns(sandbox: &Sandbox, arguments: &str) -> Value {
    let loops: Vec<Value> =
        serde_json::from_str(&sandbox.run(&format!("loops --json {arguments}")).success()).unwrap();
    loops.iter().map(|it| it["pattern"].clone()).collect()
}

#[test]
fn each_file_gets_the_rules_of_its_own_project() {
    let sandbox = Sandbox::with(&[
        ("a/hako.toml", "rules.paths = ['own']"),
        ("a/own/any.ron", &naming("from_a")),
        ("a/src/main.hako", ODD),
        ("b/hako.toml", "[rules]\npaths = ['../team']"),
        ("b/main.hako", ODD),
        ("c/main.hako", ODD),
        ("team/any.ron", &naming("team")),
    ]);
    assert_eq!(patterns(&sandbox, "."), json!(["from_a", "team", "continue"]));
    assert_eq!(patterns(&sandbox, ". --disable-rule any"), json!(["continue", "continue", "continue"]));
    assert_eq!(patterns(&sandbox, "a --rules team"), json!(["team"]));
    assert_eq!(patterns(&sandbox, "a --no-rules"), json!([null]));
    sandbox.run("loops c --disable-rule any").fails_with(1, &["there is no rule `any`"]);
    assert_has(&sandbox.run("rules explain any a/src/main.hako").success(), &["names it `from_a`"]);
    assert_has(&sandbox.run("report a/src/main.hako").success(), &["from_a"]);
    assert_has(&sandbox.shell("cd a/src && $HAKORUNE rules list").success(), &["from_a"]);
    assert!(!sandbox.run("rules list").success().contains("from_a"));
}

#[test]
fn a_bad_entry_is_an_error_at_its_place() {
    for (project, message) in [
        ("[rules]\npaths = ['lints', 'gone']", "hako.toml:2:19: cannot read rules from `gone`"),
        ("[rules]\npaths = ['empty']", "hako.toml:2:10: there are no rules in `empty`"),
        ("[rules]\npaths = 'lints'", "hako.toml:2:9: `rules.paths` must be an array of strings"),
        ("[rules]\npath = ['lints']", "hako.toml:2:8: unknown setting `rules.path`"),
        ("[rules]\npaths = ['lints'", "hako.toml:2:9: this `[` is never closed"),
    ] {
        let sandbox =
            Sandbox::with(&[("hako.toml", project), LINT, ("empty/a.txt", ""), ("a.hako", "print(1)")]);
        for command in ["a.hako", "check .", "loops a.hako", "dump a.hako", "rules list", "rules check"] {
            sandbox.run(command).fails_with(1, &[message]);
        }
        assert_eq!(sandbox.run("a.hako --no-rules").success(), "1\n");
    }
}

#[test]
fn a_script_runs_below_a_broken_project_file_that_has_no_rules() {
    let sandbox = Sandbox::with(&[("hako.toml", "# no rules\n[modules\n"), ("bin/a.hako", "print(1)")]);
    assert_eq!(sandbox.run("bin/a.hako").success(), "1\n");
    std::fs::write(sandbox.0.path().join("hako.toml"), b"# caf\xe9\n").unwrap();
    let finished = sandbox.run("bin/a.hako");
    assert_eq!((finished.code, finished.stdout.as_str()), (0, "1\n"));
    assert_has(&finished.stderr, &["warning: this file is not valid UTF-8"]);
}

#[test]
fn a_rule_file_of_the_project_is_not_written_over() {
    let sandbox = Sandbox::with(&[PROJECT, LINT, ("a.hako", "print(1)")]);
    sandbox.run("report a.hako -o lints/stuck.ron").fails_with(1, &["it is the input file"]);
    assert_eq!(sandbox.read(LINT.0), LINT.1);
}

#[test]
fn check_shows_a_lint_at_its_loop_and_a_run_does_not() {
    let sandbox = Sandbox::with(&[PROJECT, LINT, ("a.hako", &program())]);
    let message = "`continue` skips the step of i [stuck]";
    sandbox
        .run("check a.hako")
        .fails_with(0, &[&format!("a.hako:2:3: warning: {message}"), "lints/stuck.ron:1"]);
    let denied = sandbox.run("check a.hako --deny-warnings --message-format json");
    let warning: Value = serde_json::from_str(&denied.stderr).unwrap();
    assert_eq!((denied.code, &warning["message"], &warning["line"]), (1, &json!(message), &json!(2)));
    assert_eq!(sandbox.run("check a.hako --deny-warnings --disable-rule stuck").success(), "");
    assert_eq!(sandbox.run("a.hako").success(), "0\n1\n");
    assert_eq!(patterns(&sandbox, "a.hako"), json!(["continue"]));
    assert_has(&sandbox.run("rules check lints").success(), &["ok     stuck"]);
}

#[test]
fn a_lint_may_quote_only_holes_that_are_bound() {
    let sandbox = Sandbox::with(&[PROJECT, (LINT.0, &LINT.1.replace("${i}", "${k}"))]);
    sandbox.run("rules list").fails_with(1, &["stuck.ron:1:71: unbound hole `$k`"]);
}

#[test]
fn a_folder_gives_every_lint_once() {
    let library: String = (0..30).map(|index| ODD.replace("odd", &format!("odd{index}"))).collect();
    let sandbox = Sandbox::with(&[
        PROJECT,
        LINT,
        ("src/a.hako", "using \"lib/odd.hako\"\nodd0(1)"),
        ("src/bin/b.hako", "using \"../lib/odd.hako\"\nodd1(1)"),
        ("src/broken.hako", "loop("),
        ("src/lib/odd.hako", &format!("{library}function square(x) {{ x * x }}")),
        ("src/z.hako", &program()),
    ]);
    let finished = sandbox.run("check src --message-format json");
    let count = |text| finished.stderr.lines().filter(|line| line.contains(text)).count();
    assert_eq!((finished.code, count("[stuck]"), count("z.hako"), count("broken.hako")), (1, 31, 1, 1));
    assert_eq!(finished.stderr.lines().count(), 33, "{}", finished.stderr);
    sandbox.run("check lints").fails_with(1, &["there are no `.hako` files in `lints`"]);
}
