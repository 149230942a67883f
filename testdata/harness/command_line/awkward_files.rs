//! Files as people and other systems save them, and files that are no program.

use std::fs;

use crate::{Finished, SUM, Sandbox, assert_has};

const LIBRARY: &str =
    "// Texts.\nstatic box Texts {\n  two_lines() {\n    return \"a\nb\" # spans lines\n  }\n}\n";
const PROGRAM: &str =
    "using texts as T\n// Prints.\nif true {\n  print(T.two_lines().length())\n  return\n}\n";
const PROJECT: &str = "# Modules.\n[modules]\n  texts = \"library.hako\"\n";

#[test]
fn programs_and_project_files_read_the_same_however_they_were_saved() {
    let savings: [fn(&str) -> String; 7] = [
        str::to_owned,
        |text| text.replace('\n', "\r\n"),
        |text| text.replace('\n', "\r"),
        |text| format!("\u{feff}{text}"),
        |text| text.replace("  ", "\t"),
        |text| text.trim_end().to_owned(),
        |text| format!("#!/usr/bin/env hakorune\n# 日本語 é 🙂\n{text}"),
    ];
    for save in savings {
        let [program, library, project] = [PROGRAM, LIBRARY, PROJECT].map(save);
        let sandbox =
            Sandbox::with(&[("a.hako", &program), ("library.hako", &library), ("hako.toml", &project)]);
        assert_eq!(sandbox.run("a.hako").success(), "3\n", "{program:?}");
    }
}

#[test]
fn paths_names_and_strings_may_hold_spaces_and_any_script() {
    let sandbox = Sandbox::with(&[
        ("my programs/主 é.hako", "using \"部品 1.hako\" as 部品\nlocal größe = 部品.名前()\nprint(größe)"),
        ("my programs/部品 1.hako", "static box Part { 名前() { return \"箱 🙂\" } }"),
    ]);
    assert_eq!(Finished::of(sandbox.command("").arg("my programs/主 é.hako")).success(), "箱 🙂\n");
}

#[test]
fn a_place_counts_code_points_and_ignores_the_line_ending_and_the_byte_order_mark() {
    let sandbox = Sandbox::with(&[("a.hako", "\u{feff}print(nope)\r\n\tprint(\"é🙂\" + gone)\r\n")]);
    sandbox
        .run("a.hako")
        .fails_with(1, &["a.hako:1:7: unknown name `nope`", "a.hako:2:15: unknown name `gone`"]);
}

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}

#[test]
fn every_kind_of_input_may_be_utf16_with_a_byte_order_mark() {
    let rule =
        r#"Rule(name: "zähl", priority: 95, route: "r", pattern: "loop($_) {}", fires: ["loop(r) {}"])"#;
    let program = format!("print(\"é🙂\")\n{PROGRAM}");
    let plain = Sandbox::with(&[("a.hako", "print(\"é🙂\")")]).run("--dump-mir a.hako").success();
    let files = [
        ("a.hako", program.as_str()),
        ("library.hako", LIBRARY),
        ("hako.toml", PROJECT),
        ("mine/a.ron", rule),
        ("order.ron", include_str!("../../../passes/pipeline.ron")),
        ("a.mir", &plain),
        ("bad.hako", "// 🙂\nprint(\"🙂\" + gone)"),
    ];
    for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let sandbox = Sandbox::with(&files);
        for (name, text) in files {
            let saved = format!("\u{feff}{}", text.replace('\n', "\r\n"));
            fs::write(sandbox.0.path().join(name), utf16(&saved, to_bytes)).unwrap();
        }
        assert_eq!(sandbox.run("a.hako --pipeline order.ron").success(), "é🙂\n3\n");
        assert_has(&sandbox.run("rules list --rules mine").success(), &["zähl"]);
        assert_eq!(sandbox.run("opt a.mir --run").success(), "é🙂\n");
        sandbox.run("bad.hako").fails_with(1, &["bad.hako:2:13: unknown name `gone`"]);
    }
}

#[test]
fn utf16_without_a_byte_order_mark_is_named_as_the_likely_cause() {
    let sandbox = Sandbox::with(&[]);
    for text in ["print(1)", "print(\"é\")", "é = 1"] {
        for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
            fs::write(sandbox.0.path().join("a.hako"), utf16(text, to_bytes)).unwrap();
            sandbox.run("a.hako").fails_with(1, &["a.hako:1:", "UTF-16 with a byte-order mark"]);
        }
    }
}

#[test]
fn text_that_is_not_source_is_refused_with_its_place() {
    let start = |to_bytes| utf16("\u{feff}print(1)\r\n// \u{fffd}", to_bytes);
    let cases: [(Vec<u8>, &str); 11] = [
        (
            [start(u16::to_le_bytes), vec![0x00, 0xD8, b'a', 0]].concat(),
            "2:5: this file is not valid UTF-16LE: found the bytes 0x00 0xD8",
        ),
        (
            [start(u16::to_be_bytes), vec![0x41]].concat(),
            "2:5: this file is not valid UTF-16BE: found the byte 0x41",
        ),
        (b"\xEF\xBB".into(), "1:1: this file is not valid UTF-8"),
        (b"\xEF\xBB\xBF// \xEF\xBF\xBD\xFF".into(), "1:5: this file is not valid UTF-8: found the byte 0xFF"),
        (b"print(1)\r\nprint(\"caf\xe9\")".into(), "2:11: this file is not valid UTF-8: found the byte 0xE9"),
        ("print(1)\nprint(“a”)".into(), "2:7: unexpected curly quote `“`"),
        ("print(1)\nprint(\u{a0}1)".into(), "2:7: unexpected invisible character U+00A0"),
        ("print(1)\n  \0print(2)".into(), "2:3: unexpected NUL character"),
        ("print(1)\nprint('a\0')".into(), "2:9: unexpected NUL character"),
        ("print(1) // cut\0\0\0".into(), "1:16: unexpected NUL character"),
        ("print(1)\nprint(9223372036854775808)".into(), "2:7: this integer is too large"),
    ];
    let sandbox = Sandbox::with(&[]);
    for (bytes, message) in cases {
        fs::write(sandbox.0.path().join("a.hako"), bytes).unwrap();
        sandbox.run("a.hako").fails_with(1, &[&format!("a.hako:{message}")]);
    }
}

#[test]
fn a_missing_file_a_folder_and_a_huge_file_are_named() {
    let sandbox = Sandbox::with(&[("folder/a.hako", "")]);
    sandbox.run("gone.hako").fails_with(1, &["cannot read `gone.hako`: there is no such file"]);
    sandbox.run("folder").fails_with(1, &["cannot read `folder`: it is a folder"]);
    fs::File::create(sandbox.0.path().join("huge.hako")).unwrap().set_len((64 << 20) + 1).unwrap();
    sandbox
        .run("huge.hako")
        .fails_with(1, &["cannot read `huge.hako`: it is larger than the limit of 64 MiB"]);
}

#[test]
fn an_empty_file_does_nothing() {
    assert_eq!(Sandbox::with(&[("a.hako", "")]).run("a.hako").success(), "");
}

#[test]
fn a_box_cut_at_any_byte_is_an_error_with_a_place() {
    let cuts: Vec<(String, &str)> =
        (1..SUM.1.len()).map(|end| (format!("{end}.hako"), &SUM.1[..end])).collect();
    let sandbox = Sandbox::with(&Vec::from_iter(cuts.iter().map(|(name, text)| (name.as_str(), *text))));
    let finished = Finished::of(sandbox.command("check").args(cuts.iter().map(|(name, _)| name)));
    assert_eq!(finished.code, 1);
    for (name, _) in &cuts {
        assert!(finished.stderr.lines().any(|line| line.starts_with(&format!("{name}:"))), "{name} passed");
    }
}

#[test]
fn nesting_and_chains_past_the_limits_are_refused_briefly() {
    let nesting = "nested too deeply: the limit is 2000 levels";
    let chain = "too long: the limit is 50000";
    let cases = [
        ("(", ")", nesting),
        ("[", "]", nesting),
        ("{", "}", nesting),
        ("(", "", nesting),
        ("-", "", chain),
        ("!", "", chain),
        ("", ".f", chain),
        ("", "+x", chain),
    ];
    for (before, after, message) in cases {
        let program = format!("x = 1\nx = {}x{}", before.repeat(100_000), after.repeat(100_000));
        let finished = Sandbox::with(&[("a.hako", &program)]).run("a.hako");
        finished.fails_with(1, &["a.hako:2:", message]);
        assert!(finished.stderr.len() < 1_000, "{}", finished.stderr);
    }
}

#[test]
fn nesting_and_chains_at_the_limits_run() {
    let nested = format!("{}x{}", "(1 + ".repeat(1_990), ")".repeat(1_990));
    let program = format!("x = 1\nprint({nested})\nprint({}x)", "~".repeat(49_990));
    let sandbox = Sandbox::with(&[("a.hako", &program)]);
    for backend in ["vm", "eval"] {
        assert_eq!(sandbox.run(&format!("a.hako --backend {backend}")).success(), "1991\n1\n");
    }
}

#[test]
fn one_statement_past_its_size_limit_is_refused() {
    let program = format!("print(1)\nprint(\"{}\")", "a".repeat(16 << 20));
    let finished = Sandbox::with(&[("a.hako", &program)]).run("a.hako");
    assert_has(
        &finished.stderr,
        &["a.hako:2:1: this declaration or statement is too large: the limit is 16 MiB"],
    );
}

#[test]
fn project_rule_and_pipeline_files_get_plain_syntax_errors_too() {
    let deep_toml = format!("a = {}", "[".repeat(100_000));
    let deep_ron = format!("[Rule(when: [{}", "Not(".repeat(100_000));
    for (name, text, option, message) in [
        ("hako.toml", "[using]\npaths = [\"a\"\n\n[modules]\n", "", "2:9: this `[` is never closed"),
        ("hako.toml", "[modules]\na = “b”\n", "", "2:5: unexpected curly quote"),
        ("hako.toml", &deep_toml, "", "nested too deeply: the limit is 80 levels"),
        ("mine/a.ron", "[\nRule(name: \"a\"\n]", "--rules mine", "2:5: this `(` is never closed"),
        ("mine/a.ron", "[Rule(name: “a”)]", "--rules mine", "1:13: unexpected curly quote"),
        ("mine/a.ron", &deep_ron, "--rules mine", "nested too deeply: the limit is 64 levels"),
        ("order.ron", "(mir: [“a”])", "--pipeline order.ron", "1:8: unexpected curly quote"),
    ] {
        let sandbox = Sandbox::with(&[(name, text), ("a.hako", "using \"b.hako\""), ("b.hako", "")]);
        sandbox.run(&format!("a.hako {option}")).fails_with(1, &[name, message]);
    }
}
