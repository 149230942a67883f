//! `hakorune test`, on folders such as a user has.

use std::fs;

use crate::{Finished, Sandbox, assert_has};

const ONE: &str = "print(1)";
const ENDLESS: &str = "local i = 0\nloop(i >= 0) { i = (i + 1) & 255 }";

const COUNT_RULE: &str = r#"Rule(name: "count", priority: 95, route: "count",
  pattern: "loop($i:var < $n:var) { $i = $i + 1 }",
  assume: [Int("$i"), Int("$n"), Holds("$i <= $n")],
  rewrite: "$i = $n",
  fires: ["loop(i < n) { i += 1 }"])"#;
const COUNTING: &str = "function up(i, n) { loop(i < n) { i += 1 }  return i }\nprint(up(0, 3))";
const PROJECT: (&str, &str) = ("hako.toml", "[rules]\npaths = [\"mine\"]");

impl Finished {
    /// The paths that are reported as failed, and the start of the closing count.
    #[track_caller]
    fn has_failures(&self, paths: &[&str], count: &str) -> &str {
        let failed = Vec::from_iter(self.stdout.lines().filter_map(|line| line.strip_prefix("FAILED ")));
        assert_eq!((self.code, &failed[..], self.stderr.as_str()), (1, paths, ""), "{}", self.stdout);
        assert!(self.stdout.lines().last().unwrap().starts_with(count), "{}", self.stdout);
        &self.stdout
    }
}

#[test]
fn a_program_gets_its_arguments_and_input_and_helpers_are_not_cases() {
    let echo = "using \"helper.hako\"\nfunction main(args) {\n  print(twice(args) + console.readLine())\n  \
                console.error('first, second')\n  print(new FileBox().open(env.get('SCRATCH') + '/log', 'w'))\n  \
                return 3\n}";
    let sandbox = Sandbox::with(&[
        ("testdata/deep/echo.hako", echo),
        ("testdata/deep/echo.args", "-v\r\ntwo words\r\n"),
        ("testdata/deep/echo.stdin", "input\n"),
        ("testdata/deep/echo.stdout", "\u{feff}[-v, two words][-v, two words]input\r\n1\r\n"),
        ("testdata/deep/echo.stderr", "first\r\nsecond\r\n"),
        ("testdata/deep/echo.exit", "3\r\n"),
        ("testdata/deep/helper.hako", "function twice(x) { return str(x) + str(x) }"),
        ("testdata/lib/only_imported.hako", "?"),
        ("testdata/.hidden/stale.snap", ""),
        ("testdata/-cr.hako", r#"print("a\r")"#),
        ("testdata/-cr.stdout", "a\r\n"),
    ]);
    for options in ["", "--all-engines", "testdata testdata/deep -j 1"] {
        let count = sandbox.run(&format!("test {options}")).success();
        assert_eq!(count, "2 passed, 0 failed; 1 source file has no expectations\n");
    }
    for one in ["testdata/deep/echo.hako", "testdata/deep/echo.stdout", "--filter ech"] {
        assert_eq!(sandbox.run(&format!("test {one}")).success(), "1 passed, 0 failed\n");
    }
}

#[test]
fn each_broken_expectation_is_shown_and_never_updated() {
    let sandbox = Sandbox::with(&[
        ("code.hako", "return 4"),
        ("code.stdout", ""),
        ("garbled.hako", ""),
        ("garbled.exit", "three"),
        ("good.hako", ONE),
        ("good.stdout", "1\n"),
        ("order.hako", "console.error('a b')"),
        ("order.stderr", "b\na\n"),
        ("output.hako", "print('same')\nprint(\"new\\u001b[2J\")"),
        ("output.stdout", "same\nold\n"),
        ("syntax.hako", "print("),
        ("syntax.stdout", ""),
        ("unstated.hako", ONE),
        ("unstated.args", ""),
    ]);
    let failed =
        ["code", "garbled", "order", "output", "syntax", "unstated"].map(|it| format!("./{it}.hako"));
    assert_has(
        sandbox
            .run("test . --update")
            .has_failures(&failed.each_ref().map(String::as_str), "1 passed, 6 failed"),
        &[
            "expected exit code 0, but got exit code 4",
            "garbled.exit:1:1: expected an exit code",
            "order.stderr:2: stderr lacks `a`",
            "   same\n  -old\n  +new\\u{1b}[2J\n",
            "syntax.hako:1:6:",
            "there is no `./unstated.stdout`",
        ],
    );
    assert_eq!(sandbox.read("output.stdout"), "same\nold\n");
    assert!(!sandbox.0.path().join("unstated.stdout").exists());
}

#[test]
fn a_snapshot_is_written_only_on_request() {
    let sandbox = Sandbox::with(&[
        ("t/command", "hakorune dump --stage steptree\r\n"),
        ("t/a.hako", "// flags: --function f\nfunction f() { return 7 }\nfunction g() { return 8 }"),
        ("t/refused.hako", "print("),
    ]);
    let missing = sandbox.run("test t");
    assert_has(missing.has_failures(&["t/a.hako", "t/refused.hako"], "0 passed"), &["`t/a.snap` is missing"]);
    assert_has(
        &sandbox.run("test t --update").success(),
        &[
            "updated t/a.snap\n",
            "updated t/refused.snap, which records a failure: exit code 1",
            "2 snapshots updated",
        ],
    );
    let snapshot = sandbox.read("t/a.snap");
    assert!(snapshot.contains("return 7") && !snapshot.contains("return 8"), "{snapshot}");
    assert_has(&sandbox.read("t/refused.snap"), &["refused.hako:1:6:", "-- exit code 1"]);

    let write = |text: String| fs::write(sandbox.0.path().join("t/a.snap"), text).unwrap();
    write(snapshot.replace('\n', "\r\n"));
    assert_eq!(sandbox.run("test t --update").success(), "2 passed, 0 failed\n");
    write(snapshot.replace('7', "6"));
    assert_has(
        sandbox.run("test t").has_failures(&["t/a.hako"], "1 passed"),
        &["-  return 6", "+  return 7"],
    );
}

#[test]
fn orphans_and_finding_nothing_fail() {
    let sandbox = Sandbox::with(&[
        ("t/a.hako", ONE),
        ("t/a.stdout", "1\n"),
        ("t/a.snap", ""),
        ("t/gone.snap", "kept"),
        ("t/renamed.stdout", ""),
        ("none/helper.hako", ONE),
    ]);
    sandbox.run("test t --update").has_failures(&["t/a.snap", "t/gone.snap", "t/renamed.stdout"], "1 passed");
    assert_eq!(sandbox.read("t/gone.snap"), "kept");
    for path in ["none", "none/helper.hako"] {
        assert_has(
            sandbox.run(&format!("test {path}")).has_failures(&[path], "0 passed"),
            &["found no case"],
        );
    }
    assert_has(sandbox.run("test").has_failures(&["testdata"], "0 passed"), &["cannot read `testdata`"]);
    sandbox.run("test t --filter zebra").fails_with(1, &["no case matches the filter `zebra`"]);
    sandbox.run("test t --timeout 0").fails_with(2, &["a positive number"]);
}

#[test]
fn a_broken_command_file_fails_alone_and_writes_no_snapshot() {
    for (command, reason) in [
        (" \n", "it is empty"),
        ("touch made", "`touch` is not a command"),
        ("dump && touch made", "unexpected argument"),
        ("dump --stage nowhere", "invalid value 'nowhere'"),
        ("dump --help", "only asks for help"),
        ("test", "would run itself"),
        ("dump --function 'f", "a quote that is never closed"),
    ] {
        let sandbox =
            Sandbox::with(&[("t/command", command), ("t/a.hako", ONE), ("b.hako", ONE), ("b.stdout", "1\n")]);
        let finished = sandbox.run("test . --update");
        assert_has(finished.has_failures(&["./t/a.hako"], "1 passed"), &["./t/command:1:1: ", reason]);
        assert_eq!(fs::read_dir(sandbox.0.path().join("t")).unwrap().count(), 2);
    }
}

#[test]
fn commands_and_flags_are_quoted_as_for_a_shell() {
    let sandbox = Sandbox::with(&[
        (
            "t/command",
            "# Only the statements.\ndump --stage steptree \\\n  --function '<top>' --rules \"../my rules\"\n",
        ),
        (
            "t/a.hako",
            "// flags: --function \"up\"\nfunction up(i, n) { loop(i < n) { i += 1 } }\nfunction g() {}\nprint(7)",
        ),
        ("my rules/count.ron", COUNT_RULE),
    ]);
    assert_has(&sandbox.run("test t --update").success(), &["updated t/a.snap\n"]);
    let snapshot = sandbox.read("t/a.snap");
    assert_has(&snapshot, &["function <top>", "function up", "i = n"]);
    assert!(!snapshot.contains("function g"), "{snapshot}");
}

#[test]
fn a_long_difference_shows_both_sides() {
    let expected = "old\n".repeat(500);
    let program = "local i = 0\nloop(i < 500) { print('new')  i += 1 }";
    let finished = Sandbox::with(&[("a.hako", program), ("a.stdout", &expected)]).run("test a.hako");
    assert_has(finished.has_failures(&["a.hako"], "0 passed"), &["  -old\n  …\n  +new\n"]);
}

#[test]
fn a_case_that_hangs_or_floods_fails_alone() {
    let sandbox = Sandbox::with(&[
        ("flood/a.hako", "local line = 'x' * 1000000\nloop { print(line) }"),
        ("flood/a.stdout", ""),
        ("hang/command", "run"),
        ("hang/a.hako", ENDLESS),
        ("reads.hako", "print(console.readLine() == null)"),
        ("reads.stdout", "true\n"),
    ]);
    let flooded = sandbox.run("test flood reads.hako --timeout 100");
    assert_has(flooded.has_failures(&["flood/a.hako"], "1 passed"), &["wrote more than the limit"]);
    let hung = sandbox.run("test hang --timeout 0.2 --update");
    assert_has(hung.has_failures(&["hang/a.hako"], "0 passed, 1 failed"), &["timed out after 0.2 s"]);
    assert!(!sandbox.0.path().join("hang/a.snap").exists());
}

#[test]
fn the_projects_rules_apply_and_are_checked_even_if_no_case_uses_them() {
    let case = "tests/snapshots/rules/count/up";
    let (source, stdout) = (format!("{case}.hako"), format!("{case}.stdout"));
    let sandbox =
        Sandbox::with(&[PROJECT, ("mine/count.ron", COUNT_RULE), (&source, COUNTING), (&stdout, "3\n")]);
    assert_has(&sandbox.run("test tests --update --all-engines").success(), &["1 folder of rules checked"]);
    assert_has(&sandbox.read(&format!("{case}.snap")), &[r#"rewritten_by: ["count"]"#, "+    i = n"]);
    sandbox.run("test tests --no-rules").has_failures(&[&source], "0 passed");
    fs::remove_file(sandbox.0.path().join(PROJECT.0)).unwrap();
    assert_has(&sandbox.run("test tests --rules mine --all-engines").success(), &["1 passed"]);

    let unsound = COUNT_RULE.replace(r#", Holds("$i <= $n")"#, "");
    let sandbox =
        Sandbox::with(&[PROJECT, ("mine/count.ron", &unsound), ("t/a.hako", ONE), ("t/a.stdout", "1\n")]);
    assert_has(sandbox.run("test t").has_failures(&["mine"], "1 passed, 1 failed"), &["`count` is unsound"]);
}

#[test]
fn a_snapshot_holds_warnings_and_no_path_of_its_checkout() {
    let lint = r#"Rule(name: "slow", priority: 0, warn: "counts", pattern: "loop($i < $_) { $i = $i + 1 }",
  fires: ["loop(i < n) { i += 1 }"])"#;
    let sandbox =
        Sandbox::with(&[PROJECT, ("mine/a.ron", lint), ("t/command", "check"), ("t/a.hako", COUNTING)]);
    sandbox.run("test t --update").success();
    assert_has(&sandbox.read("t/a.snap"), &["warning: counts [slow]", "is at ../mine/a.ron:1"]);
    assert_eq!(sandbox.run("test t --update --disable-rule slow").code, 0);

    fs::write(sandbox.0.path().join("mine/a.ron"), "Rule(").unwrap();
    assert_has(
        sandbox.run("test t").has_failures(&["hako.toml", "t/a.hako"], "0 passed"),
        &["mine/a.ron:1:"],
    );
}

#[test]
fn engines_that_disagree_fail_the_case() {
    // Each run has another scratch folder.
    let sandbox = Sandbox::with(&[("a.hako", "console.error(env.get('SCRATCH'))"), ("a.stdout", "")]);
    sandbox.run("test a.hako").success();
    let finished = sandbox.run("test a.hako --all-engines --backend native");
    assert_has(finished.has_failures(&["a.hako"], "0 passed"), &["--- --backend eval\n  +++ --backend vm\n"]);
}

#[cfg(target_os = "linux")]
mod linux {
    use std::{
        io::Read,
        os::unix::{
            fs::symlink,
            process::{CommandExt, ExitStatusExt},
        },
        process::Stdio,
    };

    use rustix::{
        process::{Pid, Signal, kill_process, kill_process_group},
        pty,
    };

    use super::*;

    #[test]
    fn links_and_pipes_neither_hang_the_search_nor_get_written_through() {
        let sandbox = Sandbox::with(&[
            ("t/command", "dump"),
            ("t/linked.hako", ONE),
            ("t/linked.stdout", "1\n"),
            ("t/more/piped.hako", ONE),
        ]);
        let link = |target, name| symlink(target, sandbox.0.path().join(name)).unwrap();
        link("..", "t/more/cycle");
        link("linked.stdout", "t/linked.snap");
        link("itself.hako", "t/itself.hako");
        sandbox.shell("mkfifo t/more/piped.stdout").success();
        let finished = sandbox.run("test t --update");
        let report =
            finished.has_failures(&["t/itself.hako", "t/linked.hako", "t/more/piped.hako"], "0 passed");
        assert_has(
            report,
            &["cannot read `t/itself.hako`", "the snapshot is a link", "it is not a plain file"],
        );
        assert_eq!(sandbox.read("t/linked.stdout"), "1\n");
    }

    #[test]
    fn a_case_that_crashes_fails_alone() {
        let sandbox =
            Sandbox::with(&[("a.hako", ENDLESS), ("a.stdout", ""), ("b.hako", ONE), ("b.stdout", "1\n")]);
        let finished = sandbox.shell("ulimit -c 0; ulimit -t 1; \"$HAKORUNE\" test . --timeout 100");
        assert_has(finished.has_failures(&["./a.hako"], "1 passed"), &["crashed with signal"]);
    }

    /// The case holds a pipe open, so the end of that pipe shows that it has gone.
    #[test]
    fn no_case_outlives_its_time_limit_or_an_interrupted_test_run() {
        let source = format!("local file = new FileBox()\nfile.open('pipe', 'w')\n{ENDLESS}\nfile.close()");
        let sandbox = Sandbox::with(&[("command", "profile"), ("a.hako", &source)]);
        sandbox.shell("mkfifo pipe").success();
        for (timeout, interrupts) in [(3, false), (100, true)] {
            let mut command = sandbox.interruptible(&format!("test a.hako --timeout {timeout}"));
            let mut tests = command
                .env("TMPDIR", sandbox.0.path())
                .process_group(0)
                .stdout(Stdio::null())
                .spawn()
                .unwrap();
            let mut pipe = fs::File::open(sandbox.0.path().join("pipe")).unwrap();
            if interrupts {
                kill_process_group(Pid::from_child(&tests), Signal::INT).unwrap();
            }
            assert_eq!(pipe.read(&mut [0]).unwrap(), 0);
            assert!(!tests.wait().unwrap().success());
        }
    }

    #[test]
    fn no_scratch_folder_is_left_however_the_tests_end() {
        let busy =
            "new FileBox().open(env.get('SCRATCH') + '/log', 'w')\nnew FileBox().open('begun', 'w')\nloop {}";
        let sandbox = Sandbox::with(&[("a.hako", busy), ("a.stdout", ""), ("tmp/kept", "")]);
        let [temporary, begun] = ["tmp", "begun"].map(|name| sandbox.0.path().join(name));
        let start = |options: &str| {
            let mut command = sandbox.interruptible(&format!("test a.hako {options}"));
            command.env("TMPDIR", &temporary).stdout(Stdio::null()).process_group(0).spawn().unwrap()
        };
        let entries = || fs::read_dir(&temporary).unwrap().count();
        for (signal, is_for_group) in [(Signal::INT, true), (Signal::TERM, false)] {
            let mut child = start("");
            while !begun.exists() {
                assert_eq!(child.try_wait().unwrap(), None);
                std::thread::sleep(std::time::Duration::from_millis(5));
            }
            assert_eq!(entries(), 2);
            let send = if is_for_group { kill_process_group } else { kill_process };
            send(Pid::from_child(&child), signal).unwrap();
            assert_eq!((child.wait().unwrap().signal(), entries()), (Some(signal.as_raw()), 1));
            fs::remove_file(&begun).unwrap();
        }
        assert_eq!((start("--timeout 0.1").wait().unwrap().code(), entries()), (Some(1), 1));
    }

    #[test]
    fn progress_is_shown_on_a_terminal() {
        let sandbox = Sandbox::with(&[("a.hako", ONE), ("a.stdout", "1\n")]);
        let terminal =
            pty::openpt(pty::OpenptFlags::RDWR | pty::OpenptFlags::NOCTTY | pty::OpenptFlags::CLOEXEC)
                .unwrap();
        pty::unlockpt(&terminal).unwrap();
        let name = pty::ptsname(&terminal, []).unwrap();
        let screen = fs::File::options().write(true).open(name.to_str().unwrap()).unwrap();
        Finished::of(sandbox.command("test .").env("TERM", "xterm").stderr(screen)).success();
        let mut shown = Vec::new();
        // Once its other side is closed, a terminal gives an error for its end.
        _ = fs::File::from(terminal).read_to_end(&mut shown);
        assert_has(&String::from_utf8(shown).unwrap(), &["0/1 cases", "1/1 cases, 0 failed\r\x1b[K"]);
    }
}
