//! `passes`, `--pipeline` and `--disable-pass`.

use crate::{SUM, Sandbox};

/// A format 1 file as a user stored it. Every later release must open it.
const STORED: &str = include_str!("../../pipelines/required-only.ron");

fn run_with(pipeline: &str) -> crate::Finished {
    Sandbox::with(&[SUM, ("order.ron", pipeline)]).run("sum.hako --verify --pipeline order.ron")
}

fn names(listing: &str) -> Vec<&str> {
    listing.lines().filter_map(|line| line.split(' ').next()).collect()
}

#[test]
fn a_stored_pipeline_opens_however_it_was_saved() {
    let versioned = STORED.replace("Pipeline(", "Pipeline(version: 1,");
    let from_windows = format!("\u{feff}{}", STORED.replace('\n', "\r\n").replace("    ", "\t"));
    for text in [STORED, STORED.trim_end(), &versioned, &from_windows] {
        let finished = run_with(text);
        assert_eq!((finished.code, &*finished.stdout, &*finished.stderr), (6, "[] 6\n", ""));
    }
}

#[test]
fn a_stored_pipeline_compiles_syntax_that_is_newer_than_it() {
    let program = "record P { x: i64 }
        static const T: u8[] = [4, 5]
        function f(p) ensures result > 0 {
            local sum = check { p.x > 0 }
            loop i in 0..2 { guard let Some(n) = some(T[i]) else { continue }  sum += n }
            return sum
        }
        print(f(P { x: 0 } with { x: 1 }))";
    for stored in [STORED, include_str!("../../pipelines/full-format-1.ron")] {
        let sandbox = Sandbox::with(&[("new.hako", program), ("order.ron", stored)]);
        assert_eq!(sandbox.run("new.hako --verify --pipeline order.ron").success(), "10\n");
    }
}

#[test]
fn passes_lists_the_pipeline_in_force() {
    let sandbox = Sandbox::with(&[("order.ron", STORED)]);
    let stored: Vec<&str> = STORED.split('"').skip(1).step_by(2).collect();
    let listing = sandbox.run("passes --pipeline order.ron").success();
    let implied = ["expand-range-loop", "expand-guard", "expand-check", "expand-table-read", "expand-ensure"];
    let ahead_of_time = listing.lines().filter(|line| !line.contains(" hot  "));
    assert_eq!(names(&Vec::from_iter(ahead_of_time).join("\n")), [&implied[..], &stored].concat());
    assert!(names(&sandbox.run("passes").success()).contains(&"bypass-forwarders"));
    assert!(!sandbox.run("passes --disable-pass bypass-forwarders").success().contains("bypass-forwarders"));
    assert!(sandbox.run("passes").success().contains(" optimization "));
    assert!(!sandbox.run("passes -O0").success().contains(" optimization "));
}

#[test]
fn a_pipeline_that_cannot_work_is_refused_with_its_place() {
    let edited = |old: &str, new: &str| run_with(&STORED.replacen(old, new, 1));
    edited(r#""expand-new","#, "").fails_with(1, &["order.ron:1:1", "required pass `expand-new`"]);
    edited("expand-match", "expand-mach").fails_with(1, &["order.ron:4:10", "did you mean `expand-match`"]);
    edited("expand-match", "place-phis").fails_with(1, &["order.ron:4:10", "belongs in the list `mir`"]);
    edited("expand-match", "box-captured-variables")
        .fails_with(1, &["order.ron:4:10", "needs `expand-match`"]);
    edited("expand-new", "keep-variables-alive").fails_with(1, &["must run before `box-captured-variables`"]);
    edited(r#""expand-match","#, "7,").fails_with(1, &["order.ron:4:", "bad pipeline file"]);
    edited("joinir", "join").fails_with(1, &["order.ron:11:5", "`join`"]);
    edited("Pipeline(", "Pipeline(version: 2,").fails_with(1, &["order.ron:1:", "format 1, not 2"]);
    Sandbox::with(&[]).run("passes --pipeline absent.ron").fails_with(1, &["absent.ron"]);
}

#[test]
fn only_a_known_optional_pass_can_be_disabled() {
    let sandbox = Sandbox::with(&[SUM]);
    sandbox.run("sum.hako --disable-pass place-phis").fails_with(2, &["`place-phis` cannot be disabled"]);
    sandbox.run("sum.hako --disable-pass place-fis").fails_with(2, &["did you mean `place-phis`"]);
}

#[test]
fn the_optimisations_are_sound_in_any_order() {
    let listing = Sandbox::with(&[]).run("passes").success();
    let optimisations =
        listing.lines().filter(|line| line.contains(" optimization ") && !line.contains(" hot  "));
    let passes: Vec<&str> = optimisations.filter_map(|line| line.split(' ').next()).collect();
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata/programs/optimiser");
    let files = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    for file in files.filter(|file| file.extension() == Some("hako".as_ref())) {
        let program = std::fs::read_to_string(&file).unwrap();
        // Steps of each size through the list visit the passes in a different order.
        for stride in [7, 11, 13, 17, passes.len() - 1] {
            let order =
                (0..2 * passes.len()).map(|step| format!(", {:?}", passes[step * stride % passes.len()]));
            let last_required = r#""place-phis""#;
            let pipeline =
                STORED.replace(last_required, &order.fold(last_required.to_owned(), |all, name| all + &name));
            assert_ne!(pipeline, STORED);
            let sandbox = Sandbox::with(&[("main.hako", &program), ("order.ron", &pipeline)]);
            let [expected, actual] = ["--backend eval", "--backend vm --verify --pipeline order.ron"]
                .map(|options| format!("{:?}", sandbox.run(&format!("main.hako {options}"))));
            assert_eq!(expected, actual, "{} with stride {stride}", file.display());
        }
    }
}

/// Variants of the standard pipeline: without the canonical passes, with them reversed, with `expand-new` before
/// them, with the rules before them, and then without each one in turn.
fn pipelines_with_other_canonical_forms() -> Vec<String> {
    let standard = include_str!("../../../passes/pipeline.ron");
    let (first, rules) = (r#""flatten-blocks","#, r#""apply-loop-rules","#);
    let canonical = &standard[standard.find(first).unwrap()..standard.find(rules).unwrap()];
    let passes: Vec<&str> = canonical.split_whitespace().collect();
    let without = |pass: &str| standard.replace(pass, "");
    let reversed: String = passes.iter().rev().copied().collect();
    let mut pipelines = vec![
        without(canonical),
        standard.replace(canonical, &reversed),
        standard.replace(first, &format!(r#""expand-new", {first}"#)),
        without(rules).replace(first, &format!("{rules} {first}")),
    ];
    pipelines.extend(passes.iter().map(|pass| without(pass)));
    pipelines
}

#[test]
fn the_shipped_rules_are_sound_with_any_canonical_passes() {
    let program = r#"
        function skip(s, i) { loop(i < s.length() && s.substring(i, i + 1) == " ") { i += 1 }; return i }
        function trim(s, e) {
          loop(e > 0) { local c = s.substring(e - 1, e); if c == " " { e -= 1; continue }; break }
          return e
        }
        function find(s, i) {
          loop(1 == 1) { if i >= s.length() { break }; if s.substring(i, i + 1) != "," { { i += 1 } } else { break } }
          return i
        }
        local text = "  ab,c "
        print([skip(text, 0), trim(text, 7), find(text, 0)].join(" "))"#;
    for (index, pipeline) in pipelines_with_other_canonical_forms().into_iter().enumerate() {
        let sandbox = Sandbox::with(&[("main.hako", program), ("order.ron", &pipeline)]);
        assert_eq!(sandbox.run("main.hako --verify --strict --pipeline order.ron").success(), "2 6 4\n");
        if index > 2 {
            continue;
        }
        // This is slow, so only the first variants get it. An example may no longer match, but no rewrite may be wrong.
        let checked = sandbox.run("rules check --inputs 10 --pipeline order.ron");
        assert!(checked.stdout.contains("\nchecked: ") && !checked.stderr.contains("unsound"), "{checked:?}");
    }
}

#[test]
fn a_rule_and_its_examples_go_through_the_pipeline_in_force() {
    let rule = r#"Rule(name: "both", priority: 99, route: "both_tests", pattern: "loop($a && $b) { $$_ }",
        fires: ["loop(i < n && ok) { i += 1 }"], skips: [("shape", "loop(i < n) { if !ok { break }; i += 1 }")])"#;
    let program = "local i = 0; loop(i < 3 && i != 2) { i += 1 }";
    let sandbox = Sandbox::with(&[("both.ron", rule), ("main.hako", program)]);
    let unsplit = "--disable-pass split-loop-condition";
    for options in ["", unsplit] {
        assert!(
            sandbox
                .run(&format!("loops main.hako --rules both.ron {options}"))
                .success()
                .contains("both_tests")
        );
    }
    sandbox.run(&format!("rules check both.ron {unsplit}")).success();
    assert!(sandbox.run("rules check both.ron").stderr.contains("matches this `skips` example"));
}
