//! What `-o` may and may not do to the file that it names.

use super::{Sandbox, assert_has};

const PROJECT: [(&str, &str); 6] = [
    ("main.hako", "using lib as Lib\nprint(Lib.answer())"),
    ("lib.txt", "static box Lib { answer() { return 42 } }"),
    ("other.hako", "print(1)"),
    ("hako.toml", "[modules]\nlib = \"lib.txt\""),
    ("order.ron", include_str!("../../../passes/pipeline.ron")),
    ("mine/basic.ron", include_str!("../../../rules/basic.ron")),
];

#[test]
fn no_input_is_written_over_by_any_name() {
    let sandbox = Sandbox::with(&PROJECT);
    sandbox.shell("ln -s lib.txt soft && ln lib.txt hard && ln -s . here").success();
    let inputs = ["main.hako", "lib.txt", "hako.toml", "order.ron", "mine/basic.ron"];
    for output in inputs.into_iter().chain(["soft", "hard", "here/mine/../lib.txt"]) {
        for command in ["build", "report"] {
            let line = format!("{command} main.hako --pipeline order.ron --rules mine -o {output}");
            sandbox.run(&line).fails_with(1, &["it is the input file"]);
        }
    }
    sandbox.run("dot main.hako -o soft").fails_with(1, &["it is the input file `lib.txt`"]);
    sandbox.shell("\"$HAKORUNE\" dot main.hako -o /dev/stdout >> lib.txt").fails_with(1, &["input file"]);
    sandbox.run("build main.hako -o other.hako").fails_with(1, &["a source or project file"]);
    sandbox.run("build other.hako --no-rules -o hako.toml").fails_with(1, &["a source or project file"]);
    PROJECT.iter().for_each(|&(name, text)| assert_eq!(sandbox.read(name), text));
}

#[test]
fn an_open_stream_keeps_what_it_held() {
    let sandbox = Sandbox::with(&PROJECT);
    let graph = sandbox.run("dot other.hako").success();
    for script in [
        "{ echo before; \"$HAKORUNE\" dot other.hako -o /dev/stdout; echo after; } > log",
        "ln -sf /dev/stderr out; { echo before >&2; \"$HAKORUNE\" dot other.hako -o out; echo after >&2; } 2> log",
        "echo before > log; \"$HAKORUNE\" dot other.hako -o /dev/fd/3 3>> log; echo after >> log",
    ] {
        sandbox.shell(script).success();
        assert_eq!(sandbox.read("log"), format!("before\n{graph}after\n"), "{script}");
    }
}

#[test]
fn links_are_written_through() {
    let sandbox = Sandbox::with(&PROJECT);
    let graph = sandbox.run("dot other.hako").success();
    sandbox.shell("ln -s ../absent mine/dangling; echo old > one; ln one two; ln -s cycle cycle").success();
    sandbox.run("dot other.hako -o mine/dangling").success();
    sandbox.run("dot other.hako -o one").success();
    assert_eq!([sandbox.read("absent"), sandbox.read("two")], [graph.as_str(); 2]);
    assert_eq!(sandbox.shell("readlink mine/dangling").success(), "../absent\n");
    sandbox.run("dot other.hako -o cycle").fails_with(1, &["cycle"]);
}

#[test]
fn a_file_keeps_its_mode_and_a_read_only_one_its_text() {
    let sandbox = Sandbox::with(&PROJECT);
    for (command, before, after) in
        [("report", "640", "640"), ("build", "710", "710"), ("build", "640", "750")]
    {
        let script = format!("echo old > out; chmod {before} out; \"$HAKORUNE\" {command} other.hako -o out");
        assert_eq!(sandbox.shell(&format!("{script}; stat -c %a out")).success(), format!("{after}\n"));
        assert_has(&sandbox.read("out"), &["print"]);
    }
    sandbox.shell("echo old > locked; chmod 444 locked").success();
    sandbox.run("build other.hako -o locked").fails_with(1, &["read-only"]);
    assert_eq!(sandbox.read("locked"), "old\n");
}

#[test]
fn a_write_past_the_size_limit_is_an_error_that_loses_nothing_else() {
    let source = "local f = new FileBox()\nf.open('big', 'w')\nprint('kept')\nf.write('x' * 100000)";
    let sandbox = Sandbox::with(&[("main.hako", source)]);
    let run = sandbox.shell("ulimit -f 8; \"$HAKORUNE\" main.hako");
    assert_eq!((run.code, run.stdout.as_str()), (1, "kept\n"));
    assert_has(&run.stderr, &["cannot write `big`"]);
    sandbox
        .shell("ulimit -f 8; \"$HAKORUNE\" build main.hako -o tool")
        .fails_with(1, &["cannot write `tool`"]);
    assert_eq!(sandbox.shell("ls -A").success(), "big\nmain.hako\n");
}

#[test]
fn stderr_and_a_redirected_stdin_behave_as_the_other_streams_do() {
    let reader = "print(console.readLine())\nlocal f = new FileBox()\nf.open('/dev/stdin')\nprint(f.read())";
    let sandbox = Sandbox::with(&[
        ("noisy.hako", "loop { console.error(1) }"),
        ("reader.hako", reader),
        ("in", "a\nb"),
    ]);
    assert_eq!(sandbox.shell("\"$HAKORUNE\" reader.hako < in").success(), "a\nb\n");
    sandbox.shell("{ \"$HAKORUNE\" noisy.hako 2>&1; echo $? > status; } | head -1").success();
    assert_eq!(sandbox.read("status"), "141\n");
    assert_eq!(sandbox.shell("\"$HAKORUNE\" noisy.hako 2> /dev/full").code, 1);
}
