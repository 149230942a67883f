//! `rules new`, and the nearest rule that `loops` names.

use serde_json::{Value, json};

use crate::{Sandbox, assert_has};

const AWKWARD: &str = r####"using "gone.hako" as Gone
box Base { step(i) { return i + 1 } }
box Reader from Base {
  pos
  more() { return me.pos < 9 }
  read(s, i) {
    loop(more()) { me.pos += 1 }
    loop(i < 9) { i = from Base.step(i) }
    loop(i < 9) {
      s += "\"#" + r##"a"#b"## + '\\$x' # it's "odd"
      s += "two
      lines"
      i += 1
    }
    loop(i < 9) { local f = fn(x) { return x + i }; i = f(1) }
    loop(s) { s = match s { "a" | "b" => 1.5, Base(b) => b, _ => null } ?? -1 }
    loop(s) { fini { print(1) }; try { throw s } catch (e) { break } cleanup { s = null } }
    while s.length() > 0 {
      loop { local _ = new Base(); if Gone.Deep.f(_, env.get("A")) { break } }
      s[0] += twice(%{"k" => [1]})
    }
  }
}
function twice(x) { return x * 2 }
loop(true) { function g() { return 1 }; if g()==1 { break } }
"####;

fn loops(sandbox: &Sandbox, arguments: &str) -> Vec<Value> {
    serde_json::from_str(&sandbox.run(&format!("loops --json {arguments}")).success()).unwrap()
}

#[test]
fn a_draft_passes_its_check_and_names_its_loop() {
    let sandbox = Sandbox::with(&[("a.hako", AWKWARD)]);
    for (line, start, spelt_out) in [
        (7, 7, "me.pos + 1"),
        (8, 8, "< 9"),
        (12, 9, "two\\n      lines"),
        (15, 15, "$f(1)"),
        (16, 16, "loop($s:var)"),
        (17, 17, "$$steps"),
        (19, 19, ".get(\"A\")"),
        (20, 18, "$s:var.length() > 0"),
    ] {
        let draft = sandbox.run(&format!("rules new mine a.hako:{line}")).success();
        let pattern = draft.split("pattern:").nth(1).unwrap().split("// What").next().unwrap();
        assert_has(pattern, &[spelt_out]);
        std::fs::write(sandbox.0.path().join("mine.ron"), &draft).unwrap();
        let checked = sandbox.run("rules check mine.ron");
        assert_eq!(checked.code, 0, "{draft}{}", checked.stderr);
        let found = loops(&sandbox, "a.hako --rules mine.ron");
        assert_eq!(found.iter().find(|it| it["line"] == start).unwrap()["pattern"], "mine", "{draft}");
    }
}

#[test]
fn the_example_is_the_loop_as_it_was_written() {
    let sandbox = Sandbox::with(&[("a.hako", AWKWARD)]);
    for (line, example) in [
        (8, "loop(i < 9) { i = inherited() }"),
        (9, "# it's \"odd\""),
        (15, "loop(i < 9) { local f = lambda; i = f(1) }"),
        (25, "g = lambda; if g()==1 { break }"),
        (16, "Base(b) => b, _ => null } ?? -1 }"),
        (17, "fini { print(1) }; try { throw s }"),
        (18, "while s.length() > 0 {\n      loop {"),
    ] {
        let draft = sandbox.run(&format!("rules new mine a.hako:{line}")).success();
        assert_has(draft.split("fires:").nth(1).unwrap(), &[example]);
    }
}

#[test]
fn drafts_go_straight_into_the_project_and_do_not_tie() {
    let sandbox = Sandbox::with(&[
        ("hako.toml", "rules.paths = ['own']"),
        ("own/.keep", ""),
        ("a.hako", "local i = 0\nloop(i < 3) { print(i); i += 1 }"),
    ]);
    sandbox
        .shell("$HAKORUNE rules new a a.hako:2 > own/a.ron && $HAKORUNE rules new b a.hako:2 > own/b.ron")
        .success();
    assert_eq!(loops(&sandbox, "a.hako")[0]["pattern"], "b");
    assert_eq!(sandbox.run("a.hako").success(), "0\n1\n2\n");
    assert_has(&sandbox.run("rules new a a.hako:2").stderr, &["there is a rule `a` already, at own/a.ron:1"]);
}

#[test]
fn a_line_with_no_loop_lists_the_loops() {
    let sandbox = Sandbox::with(&[("a.hako", AWKWARD), ("b.hako", "print(1)")]);
    let listed = ["a.hako:7: loop(more())", "a.hako:18: while s.length() > 0 {"];
    sandbox
        .run("rules new x a.hako:2")
        .fails_with(1, &[&["there is no loop at a.hako:2"][..], &listed].concat());
    sandbox.run("rules new x a.hako").fails_with(1, &listed);
    sandbox.run("rules new x b.hako:1").fails_with(1, &["`b.hako` has no loops"]);
}

#[test]
fn the_nearest_rule_is_the_one_most_like_the_loop() {
    let rules = r#"[
Rule(name: "sum", priority: 2, pattern: "loop($i:var < $n) { $t:var = $t + $a.get($i); $i = $i + 1 }",
  rewrite: "loop($i < $n) { $t = $t + $a.get($i); $i = $i + 1 }", fires: ["loop(i < n) { t += a.get(i); i += 1 }"]),
Rule(name: "show", priority: 1, pattern: "loop($i:var < $n) { print($i); $i = $i + 1 }",
  rewrite: "loop($i < $n) { print($i); $i = $i + 1 }", fires: ["loop(i < n) { print(i); i += 1 }"])]"#;
    let program = "function f(a, t, i, n) {
  loop(i < n) { t += a.get(i); i += 2 }
  loop(i != n) { print(i); i += 1 }
  loop(i < n) { print(i); i += 1; t = 0 }
}";
    let sandbox = Sandbox::with(&[("own.ron", rules), ("a.hako", program)]);
    let found = loops(&sandbox, "a.hako --no-rules --rules own.ron");
    let nearest = json!([
        "sum: the pattern has `1` (in `$i = $i + 1`) where the loop has `2` (in `i = i + 2`)",
        "show: the pattern has `$i < $n` where the loop has `i != n`",
        "show: the pattern has no statement where the loop has `t = 0`",
    ]);
    assert_eq!(found.iter().map(|it| it["missing_caps"][0].clone()).collect::<Value>(), nearest);
    assert_has(
        &sandbox.run("loops a.hako --no-rules --rules own.ron").success(),
        &["    nearest sum: the pattern"],
    );
}
