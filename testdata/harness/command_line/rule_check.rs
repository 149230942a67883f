//! What `rules check` finds, and that no rewrite runs unchecked.

use std::{fs, path::Path};

use crate::{Finished, Sandbox, assert_has};

/// Is wrong if the loop would not have run.
const COUNT: &str = r#"Rule(name: "count", priority: 95, pattern: "loop($i:var < $n:var) { $i = $i + 1 }",
  assume: [Int("$i"), Int("$n")], rewrite: "$i = $n", fires: ["loop(i < n) { i += 1 }"])"#;
const PROGRAM: &str = "local i = 5; local n = 2; loop(i < n) { i += 1 }; print(i)";

fn with_rule(rule: &str) -> Sandbox {
    Sandbox::with(&[("rule.ron", rule), ("main.hako", PROGRAM)])
}

fn checked(rule: &str, effort: usize) -> Finished {
    with_rule(rule).run(&format!("rules check rule.ron --no-rules --inputs {effort} --message-format json"))
}

#[track_caller]
fn check_fails(rule: &str, effort: usize, message: &str) {
    let checked = checked(rule, effort);
    assert_eq!(checked.code, 1, "{}", checked.stdout);
    assert_has(&checked.stderr, &[message]);
}

/// Runs `testdata/rules/unsound/NAME.hako` with the rule beside it.
fn is_refused(name: &str, messages: &[&str]) {
    let case = Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata/rules/unsound").join(name);
    let [rule, program] = ["ron", "hako"].map(|it| fs::read_to_string(case.with_extension(it)).unwrap());
    let run =
        Sandbox::with(&[("rule.ron", &rule), ("main.hako", &program)]).run("main.hako --rules rule.ron");
    run.fails_with(1, &[&format!("`{name}` is unsound"), "counterexample:"]);
    assert_has(&run.stderr, messages);
    assert_eq!(run.stdout, "");
}

#[test]
fn a_missing_guard_is_named() {
    is_refused("alias-holes", &[r#"`Invariant("$step")`"#]);
    is_refused("body-break", &["`Not(Exits(Break))`"]);
    is_refused("body-writes-counter", &[r#"`Not(Writes("$$body", "$i"))`"#]);
    is_refused("side-effect", &["changes what a program does"]);
}

#[test]
fn inputs_include_special_case_mappings_and_large_powers() {
    ["upper-whole", "lower-slice", "digit-count"].into_iter().for_each(|name| is_refused(name, &[]));
}

#[test]
fn inputs_are_shared_long_and_taken_from_the_rule() {
    is_refused("alias-rebind", &["print(b)"]);
    is_refused("large-bound", &["example(65, \"\")"]);
    is_refused("never-entered", &["\"0123456789\""]);
    is_refused("map-values", &[]);
    is_refused("off-by-one", &["example(0, 0, 0)"]);
}

#[test]
fn the_counterexample_is_a_program_that_runs() {
    let report: serde_json::Value = serde_json::from_str(&checked(COUNT, 100).stderr).unwrap();
    let help = |index: usize| report["help"][index].as_str().unwrap();
    let program = help(0).strip_prefix("counterexample:\n").unwrap();
    let printed = Sandbox::with(&[("main.hako", program)]).run("main.hako").success();
    assert_eq!(help(1), format!("without the rule: prints \"{}\", ends", printed.trim_end()));
    assert!(!help(2).contains(printed.trim_end()), "{}", help(2));
}

#[test]
fn a_rewrite_must_keep_errors_and_termination_and_be_entered() {
    let holds = |test: &str| COUNT.replace(r#"Int("$n")]"#, &format!(r#"Int("$n"), Holds("{test}")]"#));
    let moved = COUNT
        .replace(r#"assume: [Int("$i"), Int("$n")],"#, "")
        .replace("$i = $n", "local bound = $n; loop($i < bound) { $i = $i + 1 }");
    check_fails(&moved, 100, "reports an error at another place");
    check_fails(&COUNT.replace('<', "!="), 100, "without the rule: does not end");
    check_fails(&COUNT.replace("$i = $n", "loop($i != $n) { $i += 1 }"), 100, "does not end");
    check_fails(&holds("$i < $i"), 100, "was never entered");
    let sound = checked(&holds("$i <= $n"), 100).success();
    assert_has(&sound, &["ok     count:", "all Integers from -2 to", "runs of up to 1100 rounds"]);
}

#[test]
fn a_fault_that_needs_a_long_run_is_found() {
    let rule = COUNT
        .replace("$i = $n", "if $i < $n { $i = $i + ($n - $i) % 5000 }")
        .replace(r#"Int("$n")]"#, r#"Int("$n"), Holds("$i == 0")]"#);
    check_fails(&rule, 200, "example(0, 5000)");
}

#[test]
fn holes_are_varied_even_if_the_rewrite_is_only_for_long_runs() {
    let rule = include_str!("../../rules/unsound/alias-holes.ron")
        .replace(r#"("$i < $n")"#, r#"("$i == 0 && $n > 100")"#);
    check_fails(&rule, 600, "changes what a program does");
}

/// A shipped rule, as a file of its own, with one piece of its text left out.
fn shipped_without(file: &str, name: &str, piece: &str) -> String {
    let rule = file.split("\nRule").find(|rule| rule.starts_with(&format!("(name: \"{name}\""))).unwrap();
    let rule = format!("Rule{})", &rule[..rule.find("skips:").unwrap()]);
    assert!(rule.contains(piece), "{rule}");
    rule.replacen(piece, "", 1)
}

#[test]
fn a_value_that_no_guard_holds_still_is_made_to_move() {
    let (search, cursors) =
        (include_str!("../../../rules/search.ron"), include_str!("../../../rules/cursors.ron"));
    check_fails(
        &shipped_without(search, "find-given-character", r#"Invariant("$wanted"), "#),
        1000,
        "is unsound",
    );
    check_fails(&shipped_without(cursors, "cursor-to", r#", Invariant("$n")"#), 300, "is unsound");
}

#[test]
fn a_rewrite_must_finish_a_job_that_is_too_large_for_its_intrinsic() {
    let rest = "; loop($i < $n) { $xs.push($value); $i = $i + 1 }";
    let rule = shipped_without(include_str!("../../../rules/arrays.ron"), "array-fill", rest);
    check_fails(&rule, 200, "too large for the rewrite's intrinsic");
    assert_eq!(checked(&rule.replace("$i + 8 <= $n", "0 <= $i && $n < 500"), 200).code, 0);
}

#[test]
fn a_counterexample_has_plain_characters() {
    let rule = r#"Rule(name: "once", priority: 1, pattern: "loop($s:var.contains($a:var)) { $s = $s.replace($a, $b:var) }",
      assume: [Str("$s"), Str("$a"), Str("$b"), Holds("$a.length() == 2 && $b.length() == 1")],
      rewrite: "$s = $s.replace($a, $b)", fires: ["loop(s.contains(a)) { s = s.replace(a, b) }"])"#;
    check_fails(rule, 600, r#"example(\"aaa\", \"aa\", \"a\")"#);
}

#[test]
fn a_rule_that_misses_its_example_is_told_why_and_no_more() {
    let checked = checked(
        &COUNT.replace("{ $i = $i + 1 }", "{ $i = $i.next() }").replace("i += 1", "i = i.next()"),
        100,
    );
    assert_has(&checked.stderr, &["does not match this `fires` example"]);
    assert!(!checked.stderr.contains("never entered"), "{}", checked.stderr);
}

#[test]
fn only_commands_that_run_or_build_refuse_a_failing_rule() {
    let sandbox = with_rule(COUNT);
    for command in ["main.hako", "build main.hako -o out"] {
        sandbox
            .run(&format!("{command} --rules rule.ron"))
            .fails_with(1, &["rule.ron:1:13: rule `count` is unsound"]);
    }
    assert!(!sandbox.0.path().join("out").exists());
    for command in ["dump main.hako", "loops main.hako", "--dump-mir main.hako"] {
        let shown = sandbox.run(&format!("{command} --rules rule.ron"));
        assert_eq!(shown.code, 0);
        assert_has(&shown.stderr, &["warning: rule `count` is unsound"]);
    }
    for option in ["--disable-rule count", "--rule-limit 0", "--backend eval"] {
        assert_eq!(sandbox.run(&format!("main.hako --rules rule.ron {option}")).success(), "5\n");
    }
    sandbox.run("main.hako --rules rule.ron --disable-rule cuont").fails_with(1, &["did you mean `count`"]);
}

#[test]
fn a_verdict_is_remembered_by_the_rules_content() {
    let sandbox = with_rule(COUNT);
    let run = |cache: &str| {
        let mut command = sandbox.command("main.hako --rules rule.ron");
        Finished::of(command.env("XDG_CACHE_HOME", sandbox.0.path().join(cache)))
    };
    run("cache").fails_with(1, &["is unsound"]);
    let record =
        fs::read_dir(sandbox.0.path().join("cache/hakorune/verdicts")).unwrap().next().unwrap().unwrap();
    let marked = fs::read_to_string(record.path()).unwrap().replace("is unsound", "is remembered");
    fs::write(record.path(), &marked).unwrap();
    fs::write(sandbox.0.path().join("rule.ron"), format!("// moved down\n{COUNT}")).unwrap();
    run("cache").fails_with(1, &["rule.ron:2:13: rule `count` is remembered"]);

    fs::write(record.path(), &marked[..marked.len() / 2]).unwrap();
    run("cache").fails_with(1, &["is unsound"]);
    // A file stands where the folder should be made.
    run("main.hako").fails_with(1, &["is unsound"]);

    fs::write(record.path(), &marked).unwrap();
    fs::write(sandbox.0.path().join("rule.ron"), COUNT.replace("$i = $n", "$i = $n + 0")).unwrap();
    run("cache").fails_with(1, &["is unsound"]);
}

#[test]
fn a_built_in_rule_that_a_users_rule_hides_is_named() {
    let rule = r#"Rule(name: "all", priority: 99, route: "all", pattern: "loop($_) { $$_ }", fires: ["loop(r) {}"])"#;
    let checked = with_rule(rule).run("rules check rule.ron");
    assert_eq!(checked.code, 0);
    assert_has(
        &checked.stderr,
        &["`simple-while` never gets to fire on its own examples: it is hidden by `all`"],
    );
}
