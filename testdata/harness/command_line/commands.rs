//! Running, checking, help and exit codes.

use crate::{BACKENDS, Finished, SUM, Sandbox, assert_has};

#[test]
fn options_stand_before_or_after_the_file() {
    let sandbox = Sandbox::with(&[SUM]);
    for line in [
        "sum.hako",
        "run sum.hako",
        "--backend eval sum.hako",
        "sum.hako --backend=native --verify",
        "--verify run -O0 sum.hako --backend vm --gc-stress",
    ] {
        let Finished { code, stdout, stderr } = sandbox.run(&format!("{line} -- a --help check"));
        assert_eq!((code, &*stdout, &*stderr), (6, "[a, --help, check] 6\n", ""), "{line}");
    }
}

#[test]
fn a_wrong_command_line_exits_with_2() {
    let sandbox = Sandbox::with(&[SUM]);
    for line in ["", "--verify", "run", "check", "passes extra", "-O3 sum.hako"] {
        sandbox.run(line).fails_with(2, &["--help"]);
    }
    sandbox.run("--verfy sum.hako").fails_with(2, &["--verify"]);
    sandbox.run("--backend jit sum.hako").fails_with(2, &["native"]);
    sandbox.run("chek sum.hako").fails_with(2, &["check"]);
}

#[test]
fn check_compiles_unreached_code_runs_nothing_and_goes_on_after_an_error() {
    let sandbox = Sandbox::with(&[SUM, ("bad.hako", "print(1)\nfunction unused() { return missing }")]);
    assert_eq!(sandbox.run("check sum.hako").success(), "");
    sandbox.run("check bad.hako absent.hako sum.hako").fails_with(1, &["bad.hako:2:28", "absent.hako"]);
}

#[test]
fn errors_can_be_json() {
    let finished = Sandbox::with(&[("zero.hako", "print(1 / 0)")]).run("zero.hako --message-format json");
    let error: serde_json::Value = serde_json::from_str(&finished.stderr).unwrap();
    assert_eq!((finished.code, &error["line"], &error["column"]), (1, &1.into(), &9.into()));
}

#[test]
fn dump_mir_shows_named_phis_and_runs_nothing() {
    let mir = Sandbox::with(&[SUM]).run("--dump-mir sum.hako").success();
    let phis: Vec<&str> = mir.lines().filter(|line| line.contains("= phi")).collect();
    assert!(matches!(phis[..], [i, sum] if i.contains("%i.") && sum.contains("%sum.")), "{mir}");
    assert!(!mir.contains("[] 6"));
}

#[test]
fn the_trace_and_the_timings_go_to_stderr() {
    let sandbox = Sandbox::with(&[SUM]);
    let traced = Finished::of(sandbox.command("sum.hako --time-passes").env("NYASH_JOINIR_DEBUG", "1"));
    assert_eq!(traced.stdout, "[] 6\n");
    assert_has(&traced.stderr, &["[cf_loop/joinir] loop at sum.hako:5:5", "header PHI %i.", "(LoopParam)"]);
    assert_has(&traced.stderr, &["latch input", "exit to", "expr_result %sum.", "place-phis\n", "total\n"]);
    let quiet = Finished::of(sandbox.command("check sum.hako").env("NYASH_JOINIR_DEBUG", "0"));
    assert_eq!(quiet.success(), "");
}

#[test]
fn every_command_has_an_example() {
    fn visit(sandbox: &Sandbox, command: &str) -> usize {
        let help = sandbox.run(&format!("{command} --help")).success();
        let examples = help.split_once("\nExample").unwrap_or_else(|| panic!("`{command}` has no example")).1;
        assert_has(examples, &[&format!("hakorune{command}")]);
        let listed = help.lines().skip_while(|&line| line != "Commands:").skip(1);
        let names = listed.map_while(|line| line.split_whitespace().next()).filter(|&name| name != "help");
        1 + names.map(|name| visit(sandbox, &format!("{command} {name}"))).sum::<usize>()
    }
    assert!(visit(&Sandbox::with(&[]), "") > 4);
}

#[test]
fn there_are_a_version_and_completions() {
    let sandbox = Sandbox::with(&[]);
    assert_eq!(sandbox.run("--version").success(), concat!("hakorune ", env!("CARGO_PKG_VERSION"), "\n"));
    for shell in ["bash", "zsh", "fish"] {
        assert_has(&sandbox.run(&format!("completions {shell}")).success(), &["backend", "passes"]);
    }
}

#[test]
fn a_closed_stdout_ends_every_command_quietly() {
    let sandbox = Sandbox::with(&[SUM, ("endless.hako", "loop { print(1) }")]);
    let runs = BACKENDS.map(|backend| format!("endless.hako --backend {backend}"));
    let others = ["passes", "--dump-mir sum.hako", "completions bash"];
    for line in runs.iter().map(String::as_str).chain(others) {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        Finished::of(sandbox.command(line).stdout(writer)).fails_with(141, &[]);
    }
}
