//! The `loops` and `rules` commands, the rule options and rule files.

use std::{fs, path::Path};

use serde_json::{Value, json};

use crate::{Finished, Sandbox, assert_has};

const TRIM: (&str, &str) = (
    "trim.hako",
    r#"function skip(s, i) {
  loop(i < s.length()) {
    local ch = s.substring(i, i + 1)
    if ch == " " { i = i + 1 } else { break }
  }
  return i
}
print(skip("  x", 0))
"#,
);

/// Counts up to the bound, and is wrong if the loop would not have run.
const COUNT: &str = r#"[Rule(name: "count", priority: 95, route: "count",
  pattern: "loop($i:var < $n:var) { $i = $i + 1 }",
  assume: [Int("$i"), Int("$n")],
  rewrite: "$i = $n",
  fires: ["loop(i < n) { i += 1 }"])]"#;

fn with_rules(text: &str, program: &str) -> Sandbox {
    let sandbox = Sandbox::with(&[("main.hako", program)]);
    write(&sandbox, "mine/rule.ron", text);
    sandbox
}

fn write(sandbox: &Sandbox, name: &str, text: &str) {
    let path = sandbox.0.path().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn copied(file: &str) -> Sandbox {
    with_rules(&fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(file)).unwrap(), TRIM.1)
}

fn loops(finished: &Finished) -> Vec<Value> {
    serde_json::from_str(&finished.stdout).unwrap()
}

#[test]
fn the_shipped_rules_pass_their_check() {
    let report = Sandbox::with(&[]).run("rules check --inputs 60").success();
    assert_has(&report, &["ok     trim-promote:", "failed: 0, overlaps: 0"]);
}

#[test]
fn a_format_1_file_still_loads_and_passes() {
    let sandbox = copied("testdata/rules/format-1/twelve.ron");
    let checked = sandbox.run("rules check --no-rules --rules mine --inputs 100");
    assert_eq!(checked.code, 0, "{}", checked.stderr);
    assert_has(&checked.stdout, &["checked: 12, failed: 0"]);
    let found = loops(&sandbox.run("loops main.hako --json --no-rules --rules mine --rule-limit 1"));
    assert_eq!(found[0]["rewritten_by"], json!(["trim-scan"]));
}

/// The file is a frozen copy of one that was built into the first release.
#[test]
fn a_released_rule_file_still_rewrites() {
    let sandbox = copied("testdata/rules/format-1/trim.ron");
    assert_eq!(sandbox.run("rules list --no-rules --rules mine").success().lines().count(), 6);
    // Each rule that rewrites is checked in full, which is slow in a debug build. A unit test applies the next one.
    let options = "main.hako --no-rules --rules mine --rule-limit 1";
    assert_has(&sandbox.run(&format!("dump --after apply-loop-rules {options}")).success(), &["@scan_while"]);
    assert_eq!(sandbox.run(options).success(), "2\n");
}

#[test]
fn patterns_of_other_kinds_need_no_rust() {
    let report =
        copied("testdata/rules/unrelated/patterns.ron").run("rules check mine --inputs 100").success();
    assert_has(&report, &["checked: 3, failed: 0"]);
}

#[test]
fn trim_is_promoted_and_traced_in_the_rules_own_words() {
    let sandbox = Sandbox::with(&[TRIM]);
    let has_carrier = |options| {
        let mir = sandbox.run(&format!("--dump-mir trim.hako {options}")).success();
        mir.lines().any(|line| line.contains("is_ch_match") && line.contains("= phi"))
    };
    assert!(has_carrier("") && has_carrier("--disable-rule trim-scan"));
    assert!(!has_carrier("--no-rules") && !has_carrier("--rule-limit 1"));
    let traced = Finished::of(sandbox.command("trim.hako").env("NYASH_JOINIR_DEBUG", "1"));
    assert_eq!(traced.stdout, "2\n");
    assert_has(
        &traced.stderr,
        &["[pattern2/promotion]", "[pattern2/promoter]", "[pattern2/trim]", "'ch'", "'is_ch_match'"],
    );
}

#[test]
fn errors_read_the_same_with_rules_and_without() {
    for call in ["skip(null, 0)", "skip(' ', null)", "skip(' ', 0.0)", "skip([1], 0)"] {
        let sandbox = Sandbox::with(&[(
            "a.hako",
            &format!("{}{call}", TRIM.1.replace("i < s.length()", "s.length() > i")),
        )]);
        let [with, without] = ["a.hako", "a.hako --no-rules"].map(|arguments| sandbox.run(arguments));
        assert_eq!((with.code, &with.stderr), (1, &without.stderr));
    }
}

#[test]
fn the_inventory_goes_on_past_a_broken_file() {
    let sandbox = Sandbox::with(&[
        ("b.hako", "loop(true) {"),
        ("c.hako", "using gone\nloop(Gone.f()) { loop(x) {} }"),
        TRIM,
    ]);
    let finished = sandbox.run("loops . --json");
    assert_eq!(finished.code, 1);
    assert_has(&finished.stderr, &["b.hako:1:"]);
    let found = loops(&finished);
    let column = |key: &str| found.iter().map(|it| it[key].clone()).collect::<Value>();
    assert_eq!(column("pattern"), json!(["nested", "simple_while", "trim"]));
    assert_eq!(column("depth"), json!([1, 2, 1]));
    assert_eq!(found[2]["carriers"], json!([{"name": "i", "update": "constant_step", "deltas": [1]}]));
    let scopes = json!([
        {"name": "i", "scope": "loop_variable"}, {"name": "s", "scope": "outer"}, {"name": "ch", "scope": "body_local"}
    ]);
    assert_eq!(found[2]["condition_scope"], scopes);
    let steps: Value = found[2]["skeleton"].as_array().unwrap().iter().map(|it| it["step"].clone()).collect();
    assert_eq!(steps, json!(["header_condition", "body", "break_check", "update"]));
}

#[test]
fn a_kept_guard_counter_says_why() {
    let program = "local i = 0; local g = 0\nloop(i < 9) { g += 1; if g > 99 { break }; i += 1 }\nprint(g)";
    let found = loops(&Sandbox::with(&[("a.hako", program)]).run("loops a.hako --json"));
    assert_eq!((&found[0]["pattern"], &found[0]["rewritten"]), (&json!("guard_bounded"), &json!(false)));
    assert_eq!(
        found[0]["missing_caps"][0],
        "guard-drop: DeadAfter($g) failed; $g = g is read after the loop"
    );
}

#[test]
fn the_check_finds_faults_that_need_odd_inputs() {
    let twelve = include_str!("../../rules/format-1/twelve.ron");
    let faults = [
        ("guard-drop", "$n < 4611686018427387904 && ", ""),
        (
            "trim-promote",
            "r#\"if $more {\n      local $ch = $s.substring($from, $to)",
            "r#\"local $ch = $s.substring($from, $to); if $more {",
        ),
        (
            "skip-ahead",
            "; if !($i < $n) { break }\n      local $ch = $s.substring($i, $i + 1); $$rest",
            "\n local $ch = $s.substring($i, $i + 1); $$rest",
        ),
    ];
    for (name, sound, unsound) in faults {
        let rule = twelve.split("\nRule").find(|rule| rule.contains(&format!("(name: \"{name}\""))).unwrap();
        assert!(rule.contains(sound));
        let checked = with_rules(&format!("[Rule{}]", rule.replace(sound, unsound)), "")
            .run("rules check mine --no-rules");
        assert_has(&checked.stderr, &[&format!("`{name}` is unsound")]);
    }
}

#[test]
fn a_hidden_rule_and_a_tie_are_named() {
    let rule = |name: &str, priority| {
        format!(
            r#"Rule(name: "{name}", priority: {priority}, route: "{name}", pattern: "loop($_) {{}}", fires: ["loop(r) {{}}"])"#
        )
    };
    let hidden = with_rules(&rule("low", 4), "").run("rules check mine");
    assert_eq!(hidden.code, 1);
    assert_has(&hidden.stderr, &["`low` never gets to fire", "hidden by `simple-while`"]);

    let sandbox = with_rules(&format!("[{}, {}]", rule("b", 99), rule("a", 99)), "loop(false) {}");
    let tied = sandbox.run("rules check mine");
    assert_eq!(tied.code, 1);
    assert_has(&tied.stderr, &["`a` and `b` both match this loop at priority 99"]);
    let run = sandbox.run("main.hako --rules mine");
    assert_eq!(run.code, 0);
    assert_has(&run.stderr, &["main.hako:1:1: warning", "the tie goes to `a`"]);
}

#[test]
fn a_broken_rule_file_gives_its_place_and_cause() {
    let faults = [
        ("priority: 95,", "priority 95,", "1:31: bad RON"),
        ("route:", "rout:", "1:36: unknown field `rout`"),
        ("$i + 1 }\"", "$i + }\"", "2:47: "),
        ("\"$i = $n\"", "\"$i = $m\"", "4:18: unbound hole `$m`"),
        ("\"$i = $n\"", r#""print(\"x\"); $i = $m""#, "4:32: unbound hole `$m`"),
        ("assume:", "when: [Invarient(\"$n\")], assume:", "3:10: unknown guard `Invarient`"),
        ("\"$i = $n\"", "\"$$n\"", "4:13: the hole `n` is used as two kinds"),
        ("Int(\"$n\")", "Int(\"$n:int\")", "3:28: the hole `$n` is used as two kinds"),
        ("$i + 1", "$i.$m()", "2:45: the name of a method cannot be a hole"),
        ("$i + 1", "$i.$n", "2:45: the hole `$n` is used as two kinds"),
        ("\"$i = $n\"", "\"$i = $n.$f\"", "4:21: unbound hole `$f`"),
        ("\"loop($i", "\"$$x; loop($i", "2:13: a `$$` hole cannot stand beside the pattern's loop"),
        ("\"loop(i < n) { i += 1 }\"", "", "1:14: rule `count` has no `fires` example"),
    ];
    for (good, bad, message) in faults {
        let sandbox = with_rules(&COUNT.replace(good, bad), "print(1)");
        sandbox.run("main.hako --rules mine").fails_with(1, &[&format!("mine/rule.ron:{message}")]);
    }
    let sandbox = with_rules(COUNT, "");
    write(&sandbox, "mine/second.ron", COUNT);
    sandbox.run("rules list --rules mine").fails_with(1, &["second.ron:1:14: duplicate rule name `count`"]);
    sandbox.run("rules list --rules gone").fails_with(1, &["cannot read rules from `gone`"]);
    let future = with_rules(&format!("Rules(format: 2, rules: {COUNT}, more: 1)"), "");
    future.run("rules list --rules mine").fails_with(1, &["rule format 2"]);
}

#[test]
fn an_intrinsic_as_a_statement_is_refused() {
    let rewrite = "$i = $n\"";
    for (good, bad, messages) in [
        (rewrite, "@fill($i); $i = $n\"", ["4:14: unknown intrinsic `@fill`", "`@scan_while`"]),
        (rewrite, "if true { @scan_whlie($i) }\"", ["4:24: unknown intrinsic", "did you mean `scan_while`?"]),
        (
            rewrite,
            "@scan_until('', $i, $n, '')\"",
            ["4:14: `@scan_until` does nothing", "`$i = @scan_until(…)`"],
        ),
        ("$i = $i + 1", "@fill($i); $i = $i + 1", ["2:38: unknown intrinsic `@fill`", "`@scan_while`"]),
    ] {
        with_rules(&COUNT.replace(good, bad), "print(1)")
            .run("main.hako --rules mine")
            .fails_with(1, &messages);
    }
}

#[test]
fn a_folder_without_a_rule_is_refused() {
    for file in [("none/rule.txt", COUNT), ("none/deeper/rule.ron", COUNT), ("none/rule.ron", "[]")] {
        let sandbox = with_rules(COUNT, "print(1)");
        write(&sandbox, file.0, file.1);
        for command in ["main.hako --rules none", "main.hako --rules mine --rules none", "rules check none"] {
            sandbox.run(command).fails_with(1, &["there are no rules in `none`"]);
        }
    }
}

#[test]
fn a_rule_file_may_have_a_version_a_byte_order_mark_crlf_and_tabs() {
    let text = format!("\u{feff}// Zählt.\nRules(format: 1, rules: {COUNT})")
        .replace('\n', "\r\n")
        .replace("  ", "\t");
    let listed = with_rules(&text, "").run("rules list --no-rules --rules mine").success();
    assert_eq!(listed, "count  95  count  rewrites  mine/rule.ron:2\n");
}
