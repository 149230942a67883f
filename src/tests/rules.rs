//! The matcher and the guards, on one loop at a time; the loader; the parity check.

use std::{rc::Rc, sync::Arc};

use proptest::prelude::*;

use crate::{
    base::source::SourceMap,
    front::load,
    ir::{
        mir,
        op::Operand,
        steptree::{Program, print},
    },
    middle::{
        context::Context,
        loops::{Loop, LoopReport},
        pass::Necessity,
        rules::{Features, Rule, RuleEngine, RuleSet, Selection},
    },
    pipeline::{CanonicalPasses, Ir, Monitors, Omissions, Pipeline, Verification, parity::Expectations},
    tools::{inventory, rule_check::Checker},
};

pub(super) fn passes() -> CanonicalPasses {
    Pipeline::standard(Omissions::default()).unwrap().canonical_passes()
}

fn shipped_rules() -> RuleSet {
    RuleSet::load_now(&Selection::default(), passes(), &mut SourceMap::default()).unwrap()
}

fn canonical_program(body: &str) -> Program {
    let mut sources = SourceMap::default();
    let mut program = program(body, &mut sources);
    inventory::canonicalize(&mut program, &passes(), &sources);
    program
}

fn program(body: &str, sources: &mut SourceMap) -> Program {
    let text = format!("function f(i, n, s, r, k) {{ {body} }}");
    load::load_text("test.hako", &text, sources).unwrap()
}

pub(super) fn rule(name: &str, priority: i32, fields: &str) -> String {
    format!(
        r#"Rule(name: "{name}", priority: {priority}, route: "{name}", fires: ["loop(true) {{}}"], {fields})"#
    )
}

/// `matches`, or the reason for which the rule misses the first loop of `body`.
fn verdict(fields: &str, body: &str) -> &'static str {
    let mut sources = SourceMap::default();
    let set = RuleSet::from_text(&rule("r", 1, fields), passes(), &mut sources).unwrap();
    let program = canonical_program(body);
    let verdicts = set.rules()[0].verdicts(&program.functions[0], &program.declarations);
    verdicts[0].outcome.as_ref().map_or_else(|why| why.reasons[0], |_| "matches")
}

#[track_caller]
pub(super) fn check(fields: &str, cases: &[(&str, &str)]) {
    for &(expected, body) in cases {
        assert_eq!(verdict(fields, body), expected, "{body}");
    }
}

/// The function after the rules, on one line, and its loops' reports.
pub(super) fn rewritten(rules: &[String], body: &str) -> (String, Vec<LoopReport>) {
    let mut sources = SourceMap::default();
    let set = RuleSet::from_text(&format!("[{}]", rules.join(",")), passes(), &mut sources).unwrap();
    let mut program = canonical_program(body);
    let mut engine = RuleEngine::new(Rc::new(set)).describing();
    inventory::run_rules(&mut program, &mut engine, true);
    let function = &program.functions[0];
    (
        print::Printer::new(&function.variables, &program.declarations).steps(&function.body),
        engine.reports().to_vec(),
    )
}

#[test]
fn spellings_match_alike() {
    let spellings = [
        "loop(i < n) { if !(k == 1 || k == 2) { break }; i = i + 1 }",
        "loop(n > i) { if k == 1 || k == 2 { i += 1 } else { break } }",
        "loop(i < n) { if k == 1 || 2 == k { i += 1; continue }; break }",
        "loop(i < n) { if k != 1 && k != 2 { break } else { { i += 1 }; continue } }",
        "loop(i < n && (k == 1 || k == 2)) { i += 1 }",
        "loop(1 == 1) { if !(i < n) { break }; if k == 1 || k == 2 {} else { break }; i += 1 }",
    ];
    let pattern = r#"pattern: "loop($i:var < $n) { if $k == 1 || $k == 2 { $i += 1 } else { break } }""#;
    check(pattern, &spellings.map(|spelling| ("matches", spelling)));
}

#[test]
fn some_spellings_are_alike_only_for_integers() {
    let pattern = r#"pattern: "loop($i:var < $n) { $i = $i + 1 }""#;
    let loops = ["loop(!(i >= n)) { i += 1 }", "loop(i < n) { i = 1 + i }", "loop(!(n <= i)) { i += 1 }"];
    check(pattern, &loops.map(|body| ("shape", body)));
    check(&format!(r#"{pattern}, assume: [Int("$i"), Int("$n")]"#), &loops.map(|body| ("matches", body)));
}

#[test]
fn operands_are_exchanged_only_if_their_order_cannot_matter() {
    check(
        r#"pattern: "loop($a < $b) { $$_ }""#,
        &[
            ("matches", "loop(r.end() > i) {}"),
            ("shape", "loop(r.end() > r.at()) {}"),
            ("shape", "loop((i = 2) > i) {}"),
        ],
    );
}

#[test]
fn holes_keep_to_their_kinds() {
    check(
        r#"pattern: "loop($_) { $a:var = $b:var + $k:int; print($q:char); print($x); print($x) }""#,
        &[
            ("matches", "loop(r) { i = n + -2; print('a'); print(s.f()); print(s.f()) }"),
            ("shape", "loop(r) { i = i + 2; print('a'); print(s); print(s) }"),
            ("shape", "loop(r) { i = n + k; print('a'); print(s); print(s) }"),
            ("shape", "loop(r) { i = n + 2; print('é'); print(s); print(s) }"),
            ("shape", "loop(r) { i = n + 2; print('a'); print(s); print(k) }"),
            ("shape", "local g = fn() { n }; loop(r) { i = n + 2; print('a'); print(s); print(s) }"),
        ],
    );
}

#[test]
fn a_failed_guard_resumes_the_search() {
    let fields = r#"pattern: "loop($_) { $$_; $v = $_; $$rest }", when: [Not(Mentions("$$rest", "$v"))]"#;
    check(fields, &[("matches", "loop(r) { i = 1; k = i }"), ("Mentions", "loop(r) { i = 1; print(i) }")]);
}

#[test]
fn handlers_are_opaque() {
    let pattern = r#"pattern: "loop($_) { $$_; $i = $i + 1 }""#;
    check(
        pattern,
        &[("shape", "loop(r) { fini { print(i) }; i += 1 }"), ("shape", "loop(r) { { i += 1 } cleanup {} }")],
    );
}

#[test]
fn an_undecided_guard_fails_and_so_does_its_negation() {
    let guarded = |guard: &str| format!(r#"pattern: "loop($_) {{ k = $x }}", when: [{guard}]"#);
    let (call, comparison, effect) =
        ("loop(r) { k = r.f() }", "loop(r) { k = i == n }", "loop(r) { k = print(i) }");
    check(&guarded(r#"Pure("$x")"#), &[("Pure", call), ("matches", comparison), ("Pure", effect)]);
    check(&guarded(r#"Not(Pure("$x"))"#), &[("Pure", call), ("Pure", comparison), ("matches", effect)]);
    check(&guarded(r#"Not(Any([Pure("$x")]))"#), &[("Any", call), ("matches", effect)]);
    let writes = r#"pattern: "loop($v < $_) { $$body }", when: [Not(Writes("$$body", "$v"))]"#;
    check(
        writes,
        &[("matches", "loop(i < n) { r() }"), ("Writes", "r = fn() { i = 9 }; loop(i < n) { r() }")],
    );
}

#[test]
fn a_variable_is_dead_only_if_no_handler_or_later_turn_reads_it() {
    check(
        r#"pattern: "loop($_) { $$_ }", when: [Carrier("$v"), DeadAfter("$v")]"#,
        &[
            ("matches", "print(k); loop(r) { k += 1 }; print(i)"),
            ("DeadAfter", "loop(r) { k += 1 }; return k"),
            ("DeadAfter", "fini { print(k) }; loop(r) { k += 1 }"),
            ("DeadAfter", "{ loop(r) { k += 1 } } catch { print(k) }"),
            ("DeadAfter", "s = fn() { k }; loop(r) { k += 1 }"),
        ],
    );
    let drop = [rule(
        "drop",
        1,
        r#"pattern: "loop($c) { $v:var = 1 }", when: [DeadAfter("$v")], rewrite: "loop($c) {}""#,
    )];
    let is_dropped = |body| !rewritten(&drop, body).0.contains("= 1");
    assert!(is_dropped("loop(s) { local g = 0; print(g); loop(r) { g = 1 } }"));
    assert!(!is_dropped("local g = 0; loop(s) { print(g); loop(r) { g = 1 } }"));
}

#[test]
fn steps_follow_every_path_to_the_back_edge() {
    check(
        r#"pattern: "loop($i:var < $_) { $$_ }", when: [Steps("$i", 1, 2)]"#,
        &[
            ("matches", "loop(i < n) { if r { i += 3; i -= 2; continue }; if s { i += 9; break }; i += 2 }"),
            ("Steps", "loop(i < n) { if r { continue }; i += 1 }"),
            ("Steps", "loop(i < n) { match k { 1 => continue, _ => 0 }; i += 1 }"),
            ("Steps", "loop(i < n) { i += 1; loop(r) { i += 1 } }"),
            ("Steps", "loop(i < n) { i += 1; print((i = 0)) }"),
            ("Steps", "loop(i < n) { i = 1 + i }"),
        ],
    );
}

#[test]
fn an_assumed_type_must_survive_the_loop() {
    check(
        r#"pattern: "loop($i:var < $n) { $$_ }", assume: [Int("$i"), Int("$n")], rewrite: "$i = $n""#,
        &[
            ("matches", "loop(i < s.length() - 1) { local step = i % 2; i += step }"),
            ("Int", "loop(i < n) { i = r.next() }"),
            ("Int", "loop(i < n) { local step = 1; if r { step = 0.5 }; i += step }"),
            ("Int", "loop(i < r.end()) { i += 1 }"),
            ("matches", "loop(i < n) { loop(r) { i += 1 } }"),
            ("Int", "loop(i < n) { loop(r) { i = k } }"),
        ],
    );
}

#[test]
fn a_method_that_may_fail_still_gives_its_kind() {
    check(
        r#"pattern: "loop($_) { $s:var = $_ }", assume: [Str("$s")], rewrite: "$s = ''""#,
        &[("matches", "loop(r) { s = s.replace(k, 'b') }"), ("Str", "loop(r) { s = s.split('a') }")],
    );
}

#[test]
fn an_effect_may_take_a_characters_index_from_a_local_or_a_literal() {
    let fields = r#"pattern: "loop($_) { $$body }", assume: [Str("$s"), Int("$i")], rewrite: "print($set)",
        when: [Contains("$$body", "k = $_"), Uses("$$body", "$s.charAt($i)"),
            RunOf("$$body", "$s.charAt($i)", "k = '012'.indexOf($s.charAt($i))", "$set")]"#;
    let set_of = |steps: &str| {
        let body = format!("loop(r) {{ local c = s.charAt(i); {steps} }}");
        let (text, _) = rewritten(&[rule("set", 1, fields)], &body);
        text.split_once("print(\"").map(|(_, rest)| rest[..rest.find('"').unwrap()].to_owned())
    };
    assert_eq!(set_of("local d = '01'.indexOf(c); if d < 0 { break }; k = d").as_deref(), Some("01"));
    assert_eq!(set_of("local d = '021'.indexOf(c); if d < 0 { break }; k = d"), None);
    assert_eq!(
        set_of("if c == '1' { k = 1 } else if c == '2' { k = 0 } else { break }").as_deref(),
        Some("1")
    );
}

#[test]
fn the_length_of_an_array_is_invariant_only_without_calls() {
    check(
        r#"pattern: "loop($i:var < $a.length()) { $$_ }", when: [Invariant("$a.length()")], assume: [Int("$i"), Array("$a")]"#,
        &[
            ("matches", "loop(i < s.length()) { if s.get(i) == k { break }; i += 1 }"),
            ("Invariant", "loop(i < s.length()) { r.push(i); i += 1 }"),
        ],
    );
}

#[test]
fn character_sets_are_exact_at_the_end_and_beyond_ascii() {
    let fields = r#"pattern: "loop($_) { local $c = $s.charAt($i); if $test { break } }", assume: [Str("$s"), Int("$i")],
        when: [CharTest("$test", "$c", "$set")], rewrite: "print($set)""#;
    let set_of = |test: &str| {
        let body = format!("loop(r) {{ local c = s.charAt(i); if {test} {{ break }} }}");
        let (text, _) = rewritten(&[rule("set", 1, fields)], &body);
        text.split_once("print(\"").map(|(_, rest)| rest[..rest.find('"').unwrap()].to_owned())
    };
    assert_eq!(set_of("c > '3' && c <= '5x' || 'a' == c").as_deref(), Some("45a"));
    assert_eq!(set_of("c != '' && 'ba'.indexOf(c) >= 0").as_deref(), Some("ab"));
    assert_eq!(set_of("'abc'.indexOf(c) > 0").as_deref(), Some("bc"));
    for inexact in
        ["'ab'.contains(c)", "c <= ' '", "c >= 'a'", "c == 'é'", "c == 'a' && k == 1", "c == 'a' || c < 1"]
    {
        assert_eq!(set_of(inexact), None, "{inexact}");
    }
}

#[test]
fn a_rewrite_repeats_operators_as_written_and_gets_fresh_names() {
    let unroll = r#"pattern: "loop($i:var < $n) { $$body }", when: [Not(Exits(Continue))],
        rewrite: "local k = 0; loop($i < $n) { $$body; if !($i < $n) { break }; $$body }""#;
    let (text, _) = rewritten(&[rule("unroll", 1, unroll)], "loop(n > i) { local t = k; i += t }");
    let body = "local t'2 = k; i = i + t'2; if !(n > i) { break }; local t'3 = k; i = i + t'3";
    assert_eq!(text, format!("{{ local k'2 = 0; loop(n > i) {{ {body} }} }}"));
}

#[test]
fn a_rewrite_is_refused_if_it_strands_a_variable_or_a_jump() {
    let fields = r#"pattern: "loop($c) { $_ = $_; $$a; print(0); $$b }", rewrite: "if $c { $$b }""#;
    check(
        fields,
        &[
            ("matches", "loop(r) { k = 1; local t = 1; print(0); print(k) }"),
            ("rewrite", "loop(r) { k = 1; local t = 1; print(0); print(t) }"),
            ("rewrite", "loop(r) { k = 1; print(0); if s { break } }"),
        ],
    );
}

#[test]
fn rules_that_feed_each_other_come_to_an_end() {
    let swap = |name, priority, from, to| {
        let fields =
            format!(r#"pattern: "loop($c) {{ print({from}) }}", rewrite: "loop($c) {{ print({to}) }}""#);
        rule(name, priority, &fields)
    };
    let (text, reports) = rewritten(&[swap("there", 2, 1, 2), swap("back", 1, 2, 1)], "loop(r) { print(1) }");
    assert_eq!(text, "loop(r) { print(1) }");
    assert_eq!(reports[0].decision.rewritten_by, ["there", "back"]);

    let twice = r#"pattern: "loop($c) { $$b }", rewrite: "loop($c) { $$b }; loop($c) { $$b }""#;
    let doubling: Vec<_> = (0..64).map(|priority| rule(&format!("r{priority}"), priority, twice)).collect();
    let (_, reports) = rewritten(&doubling, "loop(r) { print(1) }");
    assert!(reports[0].decision.missing_caps[0].reason.contains("growth budget"));
}

#[test]
fn many_holes_on_a_long_body_end_with_a_remark() {
    let holes =
        rule("holes", 1, r#"pattern: "loop($_) { $$a; $$b; $$c; $$d; $$e; $$f; $$g; $$h; return 7 }""#);
    let (_, reports) = rewritten(&[holes], &format!("loop(r) {{ {} }}", "k += 1; ".repeat(500)));
    assert!(reports[0].decision.missing_caps[0].reason.contains("step budget"));
}

#[test]
fn contracts_tell_the_kinds_of_update_apart() {
    let body = "local out = ''; loop(i < n) { if r { i += 1 }; i += 1; k -= 2; out += i; n = n / 2; s = r }";
    let carriers: Vec<_> =
        rewritten(&[], body).1[0].contract.carriers.iter().map(ToString::to_string).collect();
    assert_eq!(carriers, ["i +1|+2", "k -2", "out append", "n accumulate", "s other"]);
}

#[test]
fn the_rule_files_of_format_1_scan_and_promote() {
    let files = [
        include_str!("../../testdata/rules/format-1/trim.ron"),
        include_str!("../../testdata/rules/format-1/twelve.ron"),
    ];
    for text in files {
        let set = RuleSet::from_text(text, passes(), &mut SourceMap::default()).unwrap();
        let mut program = canonical_program(
            "loop(i < n) { local c = s.substring(i, i + 1); if c != ' ' { break }; i += 1 }",
        );
        let mut engine = RuleEngine::new(Rc::new(set)).describing();
        inventory::run_rules(&mut program, &mut engine, true);
        assert_eq!(engine.reports()[0].decision.rewritten_by, ["trim-scan", "trim-promote"]);
    }
}

#[test]
fn shipped_rules_load_and_cannot_tie() {
    let set = shipped_rules();
    for rule in set.rules() {
        assert_eq!(rule.validate(), Ok(()), "{}", rule.name());
    }
    assert!(!set.may_tie());
}

#[test]
fn shipped_rules_compile_without_any_one_canonical_pass() {
    let standard = Pipeline::standard(Omissions::default()).unwrap();
    for pass in standard.steptree.iter().filter(|pass| pass.necessity == Necessity::Optional) {
        let pipeline =
            Pipeline::standard(Omissions { disabled: &[pass.name.to_owned()], optimizations: true });
        let set = RuleSet::load(
            &Selection::default(),
            pipeline.unwrap().canonical_passes(),
            &mut SourceMap::default(),
        );
        for rule in set.unwrap().rules() {
            assert_eq!(rule.validate(), Ok(()), "{} without {}", rule.name(), pass.name);
        }
    }
}

/// For each loop of the program: whether the prefilter lets the rule through, and whether the rule matches.
fn filtered_and_matched(rule: &Rule, program: &Program) -> Vec<(bool, bool)> {
    let function = &program.functions[0];
    let filtered = Loop::all_in(function).into_iter().map(|(it, _)| rule.may_match(&Features::of(it.node())));
    filtered.zip(rule.verdicts(function, &program.declarations).iter().map(|it| it.outcome.is_ok())).collect()
}

#[test]
fn the_prefilter_hides_no_shipped_rule_from_any_example() {
    let set = shipped_rules();
    let (mut hidden, mut matched) = (0, 0);
    for owner in set.rules() {
        for example in owner.fires().iter().chain(owner.skips().iter().map(|(_, example)| example)) {
            let mut program = Program::default();
            program.functions.push(owner.parse(example).unwrap().function);
            inventory::canonicalize(&mut program, &passes(), &SourceMap::default());
            for rule in set.rules() {
                for (passes, matches) in filtered_and_matched(rule, &program) {
                    assert!(passes || !matches, "{} is hidden from {}", rule.name(), example.value);
                    hidden += usize::from(!passes);
                    matched += usize::from(matches);
                }
            }
        }
    }
    assert!(hidden > 1000 && matched > 100, "{hidden} hidden, {matched} matched");
}

#[test]
fn the_prefilter_asks_only_for_what_the_loop_itself_must_have() {
    let outcome = |fields: &str, body| {
        let set = RuleSet::from_text(&rule("r", 1, fields), passes(), &mut SourceMap::default()).unwrap();
        filtered_and_matched(&set.rules()[0], &canonical_program(body))[0]
    };
    let any_loop = |guards| format!(r#"pattern: "loop($c) {{ $$b }}", when: [{guards}]"#);
    let matching = [
        r#"pattern: "loop(true) { if $c { break }; $$_ }""#.to_owned(),
        r#"pattern: "loop($c) { { $$b }; continue } // $s.trim()""#.to_owned(),
        any_loop(r#"Not(Uses("$$b", "$_.trim()"))"#),
        any_loop(r#"Any([Uses("$$b", "$_.trim()"), Uses("$$b", "1")])"#),
        any_loop(r#"Uses("$c.trim()", "$_.trim()")"#),
        any_loop(r#"Uses("$c.trim()", "$x"), Uses("$x", "$_.trim()")"#),
    ];
    for fields in matching {
        assert_eq!(outcome(&fields, "loop(r) { i += 1 }"), (true, true), "{fields}");
    }
    let seeks_call = any_loop(r#"Uses("$$b", "$_.own()")"#);
    assert_eq!(outcome(&seeks_call, "loop(r) { s.own() }"), (true, true));
    assert_eq!(outcome(&seeks_call, "loop(r) { s.other() }"), (false, false));
}

#[test]
fn the_prefilter_sees_what_earlier_rewrites_brought_in() {
    let brings = rule("brings", 2, r#"pattern: "loop($c) { print(1) }", rewrite: "loop($c) { $c.trim() }""#);
    let takes = r#"pattern: "loop($c) { $$b }", when: [Uses("$$b", "$_.trim()")], rewrite: "loop($c) { $$b; break }""#;
    let (_, reports) = rewritten(&[brings, rule("takes", 1, takes)], "loop(s) { loop(r) { print(1) } }");
    assert_eq!(reports[0].decision.rewritten_by, ["takes"]);
    assert_eq!(reports[1].decision.rewritten_by, ["brings", "takes"]);
}

#[test]
fn an_error_in_a_rule_file_spans_its_token() {
    let marked = |fields: &str| {
        let (text, mut sources) = (rule("r", 1, fields), SourceMap::default());
        let span = RuleSet::from_text(&text, passes(), &mut sources).err().unwrap()[0].span;
        text[sources.locate(span).unwrap().offset..][..(span.end - span.start) as usize].to_owned()
    };
    assert_eq!(marked(r#"patern: "loop($c) {}""#), "patern");
    assert_eq!(marked(r#"pattern: "loop($c) { print(\"a\"); $$c }""#), "$$c");
    assert_eq!(marked(r#"pattern: "loop($c) {}", notes: ["see ${other}"]"#), "${other}");
}

#[test]
fn parity_fails_when_the_mir_differs_from_the_decision() {
    let lower = |body: &str| {
        let mut sources = SourceMap::default();
        let program = program(body, &mut sources);
        let mut cx = Context::new(Arc::new(program.declarations), &sources);
        (cx.facts.all_functions_are_roots, cx.rules.strict) = (true, true);
        let (mut expected, mut merged) = (None, None);
        let mut observe = |_, ir: Ir, cx: &Context| match ir {
            Ir::StepTree(function) if ir.id().index() == 0 => {
                expected = Some(Expectations::of(function, Some(&cx.rules)))
            }
            Ir::Mir(function) if ir.id().index() == 0 => _ = merged.get_or_insert_with(|| function.clone()),
            _ => {}
        };
        let pipeline = Pipeline::standard(Omissions { optimizations: true, ..Omissions::default() }).unwrap();
        pipeline
            .run(program.functions, &mut cx, Monitors { observer: Some(&mut observe), ..Monitors::default() })
            .unwrap();
        (expected.unwrap(), merged.unwrap())
    };
    let (expected, function) = lower("loop(i < n) { if i == k { break }; i += 1 }");
    let difference = |function: &mir::Function| expected.check(function).unwrap_err().message;
    assert_eq!(expected.check(&function), Ok(()));

    let mut stepped = function.clone();
    for block in &mut stepped.blocks {
        block.for_each_operand_mut(|operand| {
            *operand = if operand.as_int() == Some(1) { Operand::int(2) } else { *operand }
        });
    }
    assert!(difference(&stepped).ends_with("the contract has `i +1`, and the latches add [2]"));
    assert!(difference(&lower("loop(i < n) { i += 1 }").1).contains("1 edges leave the loop"));
    assert!(
        difference(&lower("loop(i < n) { i += 1; n -= 1 }").1).contains("PHI for `n`, which is no carrier")
    );
    assert!(
        difference(&lower("loop(i < n) { if i == k { break } }").1).contains("no PHI for the carrier `i`")
    );
}

const SAMPLES: [&str; 3] = [
    include_str!("../../rules/trim.ron"),
    include_str!("../../rules/runs.ron"),
    include_str!("../../rules/guard.ron"),
];

/// Either the file loads and its rules can be applied, or each error has a place in it.
fn load_and_apply(text: &str) {
    let mut sources = SourceMap::default();
    match RuleSet::from_text(text, passes(), &mut sources) {
        Ok(set) => {
            let body =
                "loop(i < n) { local c = s.substring(i, i + 1); if c == ' ' { i += 1 } else { break } }
                loop(i < n) { k += 1; if k > 3 { break }; i += 1 }";
            let mut program = program(body, &mut sources);
            let mut cx = Context::new(Arc::new(std::mem::take(&mut program.declarations)), &sources);
            cx.facts.all_functions_are_roots = true;
            cx.rules = RuleEngine::new(Rc::new(set)).describing();
            let monitors = Monitors { verification: Verification::AfterEachPass, ..Monitors::default() };
            let pipeline =
                Pipeline::standard(Omissions { optimizations: true, ..Omissions::default() }).unwrap();
            pipeline.run(program.functions, &mut cx, monitors).unwrap();
        }
        Err(errors) => assert!(errors.iter().all(|error| sources.locate(error.span).is_some()), "{errors:?}"),
    }
}

proptest! {
    #[test]
    fn no_text_crashes_the_loader(text in r#"(\[|\]|\(|\)|Rules?|name|pattern|format|:|,|"|r#|#|\\|\$|//|/\*|1|é|\n| ){0,30}"#) {
        load_and_apply(&text);
    }

    /// Moves words about within one shipped rule, so that much of the result gets past the RON parser.
    #[test]
    fn no_edit_of_a_rule_crashes_the_compiler(choice: prop::sample::Index, edits: [[prop::sample::Index; 2]; 2], count in 1..=2usize) {
        let rules: Vec<&str> = SAMPLES.iter().flat_map(|file| file.split("\nRule").skip(1)).collect();
        let rule = choice.get(&rules);
        let mut words: Vec<&str> = rule[..rule.find("fires:").unwrap()].split_inclusive([' ', '"', '(', ';']).collect();
        let holes: Vec<usize> = (0..words.len()).filter(|&index| words[index].contains(['$', '{', '}'])).collect();
        for [to, from] in &edits[..count] {
            words[*to.get(&holes)] = words[*from.get(&holes)];
        }
        load_and_apply(&format!(r#"Rule{} fires: ["loop(true) {{}}"])"#, words.concat()));
    }
}

#[test]
fn each_scan_agrees_with_its_reference_loop() {
    let scans = [("while", "", "<"), ("until", "!", "<"), ("back_while", "", ">"), ("back_until", "!", ">")];
    for (scan, not, order) in scans {
        let (slice, step) = if order == "<" { ("@i, @i + 1", "+") } else { ("@i - 1, @i", "-") };
        let reference = format!(
            "loop(@i {order} @n) {{ local @c = @s.substring({slice})
                if !{not}(@c != '' && @set.contains(@c)) {{ break }}; @i {step}= 1 }}"
        );
        let text = format!(
            r#"Rule(name: "scan", priority: 1, pattern: "{}", fires: ["{}"],
                when: [Invariant("$n"), Invariant("$s"), Invariant("$set")],
                assume: [Str("$s"), Str("$set"), Int("$i"), Int("$n")], rewrite: "$i = @scan_{scan}($s, $i, $n, $set)")"#,
            reference.replace('@', "$"),
            reference.replace('@', ""),
        );
        let set = Rc::new(RuleSet::from_text(&text, passes(), &mut SourceMap::default()).unwrap());
        let (_, mut findings) = Checker { set: &set, passes: &passes(), inputs: 300 }.rule(&set.rules()[0]);
        findings.retain(|finding| !finding.message.starts_with("no `skips` example"));
        assert_eq!(findings, [], "{scan}");
    }
}
