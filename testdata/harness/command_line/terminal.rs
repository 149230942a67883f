//! Users' text reaches the terminal as text.

use super::{Finished, Sandbox, assert_has};

const NAME: &str = "a\x1b[2J\n\u{9b}b.hako";
const SHOWN: &str = r"a\u{1b}[2J\n\u{9b}b.hako";

#[track_caller]
fn assert_shown(run: &Finished, parts: &[&str]) {
    let text = format!("{}{}", run.stdout, run.stderr);
    assert!(text.chars().all(|character| character == '\n' || !character.is_control()), "{text:?}");
    assert_has(&text, parts);
}

#[test]
fn control_characters_in_a_files_name_are_shown_as_escapes() {
    let sandbox = Sandbox::with(&[(NAME, "function f(n) { loop(n > 0) { n -= 1 }  return 1 / n }\nf(2)")]);
    for command in ["run", "loops"] {
        assert_shown(&Finished::of(sandbox.command(command).arg(NAME)), &[&format!("{SHOWN}:1")]);
        assert_shown(&Finished::of(sandbox.command(command).arg(format!("no{NAME}"))), &[SHOWN]);
    }
    assert_shown(&Finished::of(sandbox.command("rules explain trim-scan").arg(NAME)), &[SHOWN]);
    assert_shown(&Finished::of(sandbox.command("").arg(NAME).arg("--x")), &[SHOWN]);
    assert_shown(&Finished::of(sandbox.command("passes").arg(NAME)), &[SHOWN]);
    assert_shown(&Finished::of(sandbox.command("report").args([NAME, "-o", NAME])), &[SHOWN]);
}

#[test]
fn control_characters_in_a_program_are_shown_as_escapes() {
    let sandbox = Sandbox::with(&[
        ("import.hako", r#"using "x\u001b[2J\ny.hako""#),
        ("throw.hako", "throw \"\u{9b}2J\x1b[2J\" // \u{85}"),
    ]);
    assert_shown(&sandbox.run("import.hako"), &[r"x\u{1b}[2J\ny.hako"]);
    assert_shown(&sandbox.run("throw.hako"), &[r"uncaught throw: \u{9b}2J\u{1b}[2J"]);
}
