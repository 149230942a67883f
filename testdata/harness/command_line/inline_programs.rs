//! Programs that are in no file: `-e CODE`, and `-` for stdin.

use crate::{SUM, Sandbox, assert_has};

#[test]
fn code_runs_with_options_and_arguments() {
    let sandbox = Sandbox::with(&[]);
    let run = |words: &str| {
        let words = words.replace("CODE", "'static box Main { main(args) { print(args) } }'");
        sandbox.shell(&format!("$HAKORUNE {words}"))
    };
    for (words, printed) in [
        ("-e CODE", "[]\n"),
        ("-e CODE check -v", "[check, -v]\n"),
        ("-O0 -eCODE --backend vm a - -e", "[a, -, -e]\n"),
        ("run -e CODE -- -v a", "[-v, a]\n"),
        ("-e CODE run", "[run]\n"),
        ("-e '-1 // a' -e 'print(2)'", "2\n"),
        ("-e ''", ""),
    ] {
        assert_eq!(run(words).success(), printed, "{words}");
    }
    assert_eq!(run("-e 'return 7'").code, 7);
    run("-e CODE -v").fails_with(2, &["-e CODE -- ARGS"]);
    run("-e").fails_with(2, &["a value is required"]);
    run("tool.hako -e CODE").fails_with(2, &["cannot be used with"]);
}

#[test]
fn code_leaves_stdin_to_the_program() {
    let script = "echo line | $HAKORUNE -e 'print(new ConsoleBox().readLine())'";
    assert_eq!(Sandbox::with(&[]).shell(script).success(), "line\n");
}

#[test]
fn errors_name_their_place() {
    let sandbox = Sandbox::with(&[]);
    for (script, parts) in [
        ("$HAKORUNE -e 'x = 1' -e 'y = )'", ["<command line>:2:5", "y = )"]),
        ("$HAKORUNE -e 'print(1 / 0)'", ["<command line>:1:9", "zero"]),
        ("$HAKORUNE -e \"$(printf 'x = \\377')\"", ["<command line>:1:5", "0xFF"]),
        ("printf 'x = 1\\nprint(y)' | $HAKORUNE -", ["<stdin>:2:7", "`y`"]),
        ("printf 'x = \\377' | $HAKORUNE check -", ["<stdin>:1:5", "0xFF"]),
        ("$HAKORUNE - < /dev/zero", ["`<stdin>`", "larger than the limit"]),
    ] {
        sandbox.shell(script).fails_with(1, &parts);
    }
}

#[test]
fn imports_start_from_the_working_directory_and_its_project() {
    let sandbox = Sandbox::with(&[
        ("hako.toml", "[modules]\nfar = \"lib/far.hako\"\n"),
        ("lib/far.hako", "function far() { return 1 }"),
        ("app/near.hako", "function near() { return 2 }"),
    ]);
    let code = "'using far; using near; print(far() + near())'";
    let script = format!("cd app && $HAKORUNE -e {code} && echo {code} | $HAKORUNE -");
    assert_eq!(sandbox.shell(&script).success(), "3\n3\n");
}

#[test]
fn every_command_that_takes_a_file_takes_stdin() {
    // `-` is stdin even beside a file of that name.
    let sandbox = Sandbox::with(&[SUM, ("-", "#!/bin/x\nprint(\"file\")")]);
    let piped = |words: &str| sandbox.shell(&format!("cat sum.hako | $HAKORUNE {words}"));
    assert_eq!(piped("- --backend vm a -v").stdout, "[a, -v] 6\n");
    assert_eq!(piped("./-").success(), "file\n");
    assert_eq!(piped("check -").success(), "");
    assert_has(&piped("loops -").success(), &["<stdin>:5"]);
    assert_has(&piped("report - -o page.html && cat page.html").success(), &["Main.main"]);
    assert_has(&piped("dump - | $HAKORUNE opt -").success(), &["Main.main"]);
    assert_has(&piped("dot -").success(), &["digraph"]);
}

#[test]
fn a_line_of_stdin_can_be_named() {
    let drawn = Sandbox::with(&[]).shell("echo 'loop(true) { break }' | $HAKORUNE dot -:1 -O0");
    assert!(drawn.stdout.starts_with("digraph"), "{}", drawn.stderr);
}
