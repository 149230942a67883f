//! Where a pattern may look through spellings, fields, helpers and neighbouring statements, and where it must not.

use std::rc::Rc;

use super::rules::{check, passes, rewritten, rule};
use crate::{
    base::source::SourceMap,
    front::load,
    middle::rules::{RuleEngine, RuleSet},
    tools::inventory,
};

#[test]
fn an_alias_matches_only_on_a_receiver_of_the_assumed_kind() {
    let pattern = r#"pattern: "loop($i:var < $s.length()) { $s.indexOf($i) }""#;
    let (size, find) = ("loop(i < s.size()) { s.indexOf(i) }", "loop(i < s.length()) { s.find(i) }");
    check(pattern, &[("shape", size), ("shape", find)]);
    check(&format!(r#"{pattern}, assume: [Str("$s")]"#), &[("matches", size), ("matches", find)]);
    check(&format!(r#"{pattern}, assume: [Array("$s")]"#), &[("matches", size), ("shape", find)]);
}

#[test]
fn a_bound_in_a_local_is_tested_and_must_stay_true() {
    let fields = r#"pattern: "loop($i:var < $s.length()) { $$_ }", assume: [Array("$s"), Int("$i")], rewrite: "$i = 0""#;
    check(
        fields,
        &[
            ("shape", "loop(i < n) { i += 1 }"),
            ("shape", "local m = s.length(); m -= 1; loop(i < m) { i += 1 }"),
            ("rewrite", "local m = s.length(); loop(i < m) { s.pop(); i += 1 }"),
        ],
    );
    let (code, _) = rewritten(&[rule("r", 1, fields)], "local m = s.size(); s.pop(); loop(i < m) { i += 1 }");
    assert!(code.contains("@is_int(m) && m == s.size() {"), "{code}");
}

#[test]
fn a_body_local_stands_for_its_value_only_while_nothing_changes() {
    check(
        r#"pattern: "loop($i:var < $n) { $$_; if $s.get($i) == $k { $$_ }; $$_ }", assume: [Array("$s"), Int("$i")]"#,
        &[("shape", "loop(i < n) { local x = s.get(i); i += 1; if x == k {} }")],
    );
    check(
        r#"pattern: "loop($i:var < $n) { if $k == $s.get($i) { return $s.get($i) } }", assume: [Array("$s"), Int("$i")]"#,
        &[
            ("matches", "loop(i < n) { local x = s.get(i); if x == k { return x } }"),
            ("shape", "loop(i < n) { local x = s.get(i); if s.pop() == x { return x } }"),
            ("shape", "loop(i < n) { local x = s.get(i); if x == s.pop() { return s.get(i) } }"),
            ("shape", "loop(i < n) { local x = s.get(i); if x == x { return x } }"),
        ],
    );
    check(
        r#"pattern: "loop($i:var < $n) { $s.push($r.next()) }", assume: [Int("$i")]"#,
        &[
            ("matches", "loop(i < n) { local x = r.next(); s.push(x) }"),
            ("shape", "loop(i < n) { local x = r.next(); s.last().push(x) }"),
        ],
    );
    check(
        r#"pattern: "loop($i:var < $n) { $k = $r.next() == $r.next() }", assume: [Int("$i")]"#,
        &[("rewrite", "loop(i < n) { local x = r.next(); k = x == x }")],
    );
}

#[test]
fn updates_change_places_only_if_nothing_can_tell() {
    check(
        r#"pattern: "loop($i:var < $n) { $s.push($x); $i = $i + 1 }", assume: [Array("$s"), Int("$i")]"#,
        &[
            ("matches", "loop(i < n) { i += 1; s.push(k) }"),
            ("rewrite", "loop(i < n) { i += 1; s.push(i) }"),
            ("rewrite", "loop(i < n) { i += 1; s.push(r.next()) }"),
        ],
    );
    check(
        r#"pattern: "loop($c) { $s.push(0); $k = $x }", assume: [Array("$s")]"#,
        &[("matches", "loop(r) { k = i; s.push(0) }"), ("rewrite", "loop(r) { k = s.length(); s.push(0) }")],
    );
}

#[test]
fn an_assumed_field_must_keep_its_kind_through_aliases_and_calls() {
    check(
        r#"pattern: "loop($o.$pos < $n) { $$_; $o.$pos = $o.$pos + 1 }", when: [Invariant("$n")],
           assume: [Int("$o.$pos"), Int("$n")]"#,
        &[
            ("matches", "loop(r.at < n) { r.at += 1 }"),
            ("matches", "loop(r.at < r.end) { s.other = k; s.at = 2; r.at += 1 }"),
            ("shape", "loop(r.at < n) { r.other += 1 }"),
            ("Invariant", "loop(r.at < r.end) { s.end = 2; r.at += 1 }"),
            ("Invariant", "loop(r.at < r.end) { s.shorten(); r.at += 1 }"),
            ("Int", "loop(r.at < n) { s.at = k; r.at += 1 }"),
            ("Int", "loop(r.at < n) { k = s.property; r.at += 1 }"),
            ("Int", "loop(r.at < n) { r = s; r.at += 1 }"),
            ("Int", "loop(r.next.at < n) { r.next.at = r.next.at + 1 }"),
        ],
    );
}

#[test]
fn a_note_can_name_a_field() {
    let fields = r#"pattern: "loop($o.$more) {}", notes: ["${o}.${more}"]"#;
    let (_, reports) = rewritten(&[rule("r", 1, fields)], "loop(r.open) {}");
    assert_eq!(reports[0].decision.notes, ["r.open"]);
}

#[test]
fn a_rewrite_evaluates_the_receiver_of_an_update_once() {
    let fields = r#"pattern: "loop($c) { print($o) }", rewrite: "$o.count += 1""#;
    let (code, _) = rewritten(&[rule("r", 1, fields)], "loop(k) { print(r.next()) }");
    assert_eq!(code.matches("r.next()").count(), 1, "{code}");
}

#[test]
fn a_variable_declared_beside_the_loop_outlives_the_rewrite() {
    let pattern = r#"pattern: "local $j = 0; loop($j < $n:var) { $j += 1 }", assume: [Int("$n")]"#;
    let program = "local j = 0; loop(j < n) { j += 1 }; return j";
    let (code, _) =
        rewritten(&[rule("r", 1, &format!(r#"{pattern}, rewrite: "local $j = max($n, 0)""#))], program);
    assert!(code.contains("local j = null; if @is_int(n) { j = "), "{code}");
    assert!(code.contains("} else { j = 0; loop(j < n)"), "{code}");
    check(
        &format!(r#"{pattern}, rewrite: "{{}}""#),
        &[
            ("rewrite", program),
            ("matches", "local j = 0; loop(j < n) { j += 1 }; j = 2"),
            ("shape", "local j = 0; print(j); loop(j < n) { j += 1 }"),
            ("shape", "loop(i < n) { i += 1 }"),
        ],
    );
}

/// Whether a guard finds that the test in `A.f` is one for digits. `others` are further declarations.
fn sees_through(test: &str, members: &str, others: &str) -> bool {
    let text = format!(
        "box A {{ digit(c) {{ return c >= '0' && c <= '9' }}  {members}
           f(s) {{ loop({test}) {{}} }} }}  {others}"
    );
    let fields = r#"pattern: "loop($test) {}", assume: [Str("$c")],
        when: [Uses("$test", "$c:var.trim()"), CharTest("$test", "$c.trim()", "$set"), Each("$set", "'0123456789'")]"#;
    let mut sources = SourceMap::default();
    let set = RuleSet::from_text(&rule("r", 1, fields), passes(), &mut sources).unwrap();
    let mut program = load::load_text("test.hako", &text, &mut sources).unwrap();
    inventory::canonicalize(&mut program, &passes(), &sources);
    let mut engine = RuleEngine::new(Rc::new(set)).describing();
    inventory::run_rules(&mut program, &mut engine, false);
    engine.reports()[0].decision.rule.is_some()
}

#[test]
fn a_helper_is_seen_through_only_if_the_call_surely_runs_it() {
    let (on_me, on_name) = ("me.digit(s.trim())", "A.digit(s.trim())");
    assert!(sees_through(on_me, "count = 0", "box B from A {}"));
    assert!(sees_through(on_name, "", "box B from A { digit(c) { return true } }"));
    assert!(!sees_through(on_me, "", "box B from A { digit(c) { return true } }"));
    assert!(!sees_through(on_me, "", "box C { digit(c) { return true } }  box B from C, A {}"));
    assert!(!sees_through(on_me, "", "box Stranger { g(s) { from A.f(s) } }"));
    assert!(!sees_through(on_name, "count = 0", ""));
    assert!(!sees_through(on_me, "close() { me.fini() }", ""));
}

#[test]
fn a_helper_must_be_pure_and_not_recursive() {
    let sees = |body: &str| sees_through("me.h(s.trim()) == 1", &format!("h(c) {{ {body} }}"), "");
    assert!(sees("if me.digit(c) { return 1 }; return 0"));
    assert!(sees("local all = '0123456789'; if c == '' { return 0 }; return all.contains(c) ? 1 : 0"));
    assert!(sees("if me.digit(c) { return 1 }"));
    assert!(!sees("if c == 'x' { return c < 1 }; return me.digit(c) ? 1 : 0"));
    assert!(!sees("print(c); return me.digit(c) ? 1 : 0"));
    assert!(!sees("if me.strict { return 0 }; return me.digit(c) ? 1 : 0"));
    assert!(!sees("if c == 'x' { return me.h('y') }; return me.digit(c) ? 1 : 0"));
}
