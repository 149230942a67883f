//! Warnings, JSON and the size of messages. `testdata/snapshots/views/errors` pins how errors look.

use serde_json::{Value, json};

use crate::{Sandbox, assert_has};

fn warnings(program: &str) -> Vec<String> {
    let finished = Sandbox::with(&[("a.hako", program)]).run("check a.hako");
    assert_eq!((finished.code, finished.stdout.as_str()), (0, ""), "{}", finished.stderr);
    let lines = finished.stderr.lines().map(|line| line.trim_start_matches([' ', '=']));
    lines.filter(|line| line.starts_with("a.hako") || line.starts_with("help")).map(String::from).collect()
}

#[test]
fn check_warns_of_what_nothing_can_satisfy() {
    let program = "box Tally {
  total
  birth(start) { me.total = start }
  add(n) { return me.totl + n }
}
function use(t) {
  t.add(1, 2)
  t.lenght()
  Tally.push(1)
  use()
  new Tally(1, 2)
  new Taly()
  env.exit(1)
}";
    let expected = [
        "a.hako:4:22: warning: `Tally` has no field `totl`, and nothing assigns one",
        "help: did you mean `total`?",
        "a.hako:7:5: warning: `add` takes 1 argument, but 2 were given",
        "a.hako:8:5: warning: nothing in this program has a method `lenght`",
        "help: did you mean `length`?",
        "a.hako:9:9: warning: `Tally` has no method `push`",
        "a.hako:10:3: warning: `use` takes 1 argument, but 0 were given",
        "a.hako:11:7: warning: box `Tally` has no constructor that takes 2 arguments",
        "a.hako:12:7: warning: the box `Taly` is not supported: nothing declares it and it is not built in; did you mean `Tally`?",
        "a.hako:13:7: warning: `env` has no method `exit`",
    ];
    assert_eq!(warnings(program), expected);
    assert_eq!(Sandbox::with(&[("a.hako", program)]).run("a.hako").success(), "");
}

#[test]
fn check_is_silent_where_some_receiver_fits() {
    let program = "box Base { run() { return me.step(1) + me.size + me.late } }
box Heir from Base { size: Int => 1  step(n) { return n } }
function use(o) {
  o.late = 1
  o.callback = fn(x) { x }
  o.callback(1)
  o.substring(1)
  env.console.log(o.push != null)
  return { colour: 1 }.colour
}";
    assert_eq!(warnings(program), [""; 0]);
}

#[test]
fn json_has_the_place_the_help_and_the_folded_stack() {
    let errors = |program| -> Vec<Value> {
        let stderr = Sandbox::with(&[("a.hako", program)]).run("a.hako --message-format json").stderr;
        stderr.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    };
    let misspelt = errors("local count = 1\nprint(cuont + other)");
    assert_eq!(misspelt.len(), 2);
    let expected = json!({
        "severity": "error", "message": "unknown name `cuont`", "file": "a.hako", "line": 2, "column": 7,
        "end_column": 12, "help": ["did you mean `count`?"], "stack": [], "omitted_calls": 0,
    });
    assert_eq!(misspelt[0], expected);
    let frame = |function, line, column, count| json!({ "function": function, "file": "a.hako", "line": line, "column": column, "count": count });
    let deep = errors("function f(n) {\n  return 1 / n + f(n - 1)\n}\nf(500)");
    assert_eq!(
        deep[0]["stack"],
        json!([frame("f", 2, 12, 1), frame("f", 2, 18, 500), frame("<top>", 4, 1, 1)])
    );
}

#[test]
fn no_error_fills_more_than_a_few_screens_or_is_coloured_in_a_pipe() {
    let irregular = "function f(n) {\n  if (n * n / 1000) % 3 == 0 { return 1 / (5000 - n) + f(n + 1) }\n  return 1 / (5000 - n) + f(n + 1)\n}\nf(0)";
    let cases = [
        (irregular.to_owned(), "more calls"),
        (format!("print({})", "x".repeat(100_000)), "unknown name `xxx"),
        ("throw \"line\\n\" * 100000".to_owned(), "line"),
        ("print(gone)\n".repeat(1_000), "there may be more: the limit for one run is 20"),
        ("print(*)\n".repeat(1_000), "there may be more"),
    ];
    for (program, message) in cases {
        let stderr = Sandbox::with(&[("a.hako", &program)]).run("a.hako").stderr;
        assert_has(&stderr, &[message]);
        assert!(
            stderr.len() < 8_000 && stderr.lines().count() < 150 && !stderr.contains('\u{1b}'),
            "{stderr}"
        );
    }
}

#[test]
fn what_is_out_of_scope_at_run_time_is_named() {
    let cases = [
        ("new SocketBox()", "1:5: the box `SocketBox` is not supported"),
        ("hostbridge.invoke(1)", "1:12: `hostbridge.invoke` is not supported"),
        ("env.spawn(1)", "1:5: `env.spawn` is not supported"),
        (
            "box B from MapBox { f() { from MapBox.size() } }\nB.f()",
            "1:32: `from MapBox.size()` is not supported",
        ),
    ];
    for (program, message) in cases {
        Sandbox::with(&[("a.hako", program)]).run("a.hako").fails_with(1, &[message]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_terminal_gets_colour_unless_it_is_turned_off() {
    use std::io::{BufRead, BufReader};

    use rustix::pty::{self, OpenptFlags};

    let sandbox = Sandbox::with(&[("a.hako", "print(gone)")]);
    for (terminal, no_colour, is_coloured) in
        [("xterm", "", true), ("xterm", "1", false), ("dumb", "", false)]
    {
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY;
        let screen = pty::openpt(flags).unwrap();
        pty::unlockpt(&screen).unwrap();
        let mut command = sandbox.command("a.hako");
        command.env("TERM", terminal).env("NO_COLOR", no_colour);
        let status = command.stderr(pty::ioctl_tiocgptpeer(&screen, flags).unwrap()).status().unwrap();
        assert_eq!(status.code(), Some(1));
        drop(command);
        let first_line = BufReader::new(std::fs::File::from(screen)).lines().next().unwrap().unwrap();
        assert_has(&first_line, &["a.hako:1:7", "unknown name `gone`"]);
        assert_eq!(first_line.contains('\u{1b}'), is_coloured, "{terminal} {no_colour}: {first_line:?}");
    }
}
