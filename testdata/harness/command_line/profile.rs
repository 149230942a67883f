//! `hakorune profile`, and the names for `perf`.

use std::{
    io::{BufRead, BufReader},
    os::unix::process::{CommandExt, ExitStatusExt},
    process::Stdio,
};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use serde_json::{Value, json};

use crate::{Finished, SUM, Sandbox, assert_has};

/// Each back end, with a number of simple rounds that takes it some tens of milliseconds.
const ROUNDS: [(&str, u32); 3] = [("vm", 60_000), ("native", 3_000_000), ("auto", 3_000_000)];

fn report(sandbox: &Sandbox, arguments: &str) -> Value {
    sandbox.run(&format!("profile --json -o out.json {arguments}")).success();
    serde_json::from_str(&sandbox.read("out.json")).unwrap()
}

fn shares(entries: &Value) -> Vec<f64> {
    entries.as_array().unwrap().iter().map(|entry| entry["share"].as_f64().unwrap()).collect()
}

#[track_caller]
fn assert_hottest(report: &Value, list: &str, key: &str, expected: Value) {
    let (hottest, shares) = (&report[list][0], shares(&report[list]));
    assert!(hottest[key] == expected && shares[0] > 0.5 && shares.is_sorted_by(|a, b| a >= b), "{report:#}");
}

#[test]
fn time_goes_to_the_innermost_loop_in_its_own_file() {
    let library = "function mix(n) {
  local x = 1
  local round = 0
  loop(round < 3) {
    local i = 0
    loop(i < n) { x = (x * 31 + i) % 1000003  i += 1 }
    round += 1
  }
  return x
}
function unused() { loop(true) {} }";
    let main = "using \"mix.hako\"\nlocal i = 0\nloop(i < 1) { print(mix(ROUNDS) >= 0)  i += 1 }";
    for (backend, rounds) in ROUNDS {
        let main = main.replace("ROUNDS", &rounds.to_string());
        let sandbox = Sandbox::with(&[("mix.hako", library), ("main.hako", &main)]);
        let report = report(&sandbox, &format!("main.hako --backend {backend}"));
        assert_hottest(&report, "functions", "name", json!("mix"));
        assert_hottest(&report, "loops", "line", json!(6));
        let (function, hottest) = (&report["functions"][0], &report["loops"][0]);
        assert!(
            function["line"] == 1 && hottest["file"].as_str().unwrap().ends_with("mix.hako"),
            "{report:#}"
        );
        assert!(hottest["rewritten"] == false && hottest["nearest"]["rule"].is_string(), "{report:#}");
        assert_eq!(shares(&report["loops"]).len(), 3);
        assert!((shares(&report["functions"]).iter().sum::<f64>() - 1.0).abs() < 1e-9);
    }
}

#[test]
fn an_inlined_function_keeps_its_time() {
    let source =
        "function scramble(x) { return ((x * 48271 % 2147483647) * 16807 % 1000003) * 69621 % 999983 + 1 }
local x = 1
local i = 0
loop(i < ROUNDS) { x = scramble(x)  i += 1 }
print(x)";
    for (backend, rounds) in ROUNDS {
        let sandbox = Sandbox::with(&[("main.hako", &source.replace("ROUNDS", &rounds.to_string()))]);
        assert!(!sandbox.run("dump --as-run main.hako").success().contains("call @scramble"));
        let report = report(&sandbox, &format!("main.hako --backend {backend}"));
        assert_hottest(&report, "functions", "name", json!("scramble"));
        assert!(shares(&report["loops"])[0] < 0.5, "{report:#}");
    }
}

#[test]
fn time_in_built_ins_and_the_collector_goes_to_the_caller() {
    let source = "function width(depth) { return depth > 0 ? width(depth - 1) : 4000 }
function pieces(n) {
  local count = 0
  loop(n > 0) { count += (\"a,\" * width(1)).split(\",\").length()  n -= 1 }
  return count
}
print(pieces(30))";
    let sandbox = Sandbox::with(&[("main.hako", source)]);
    for (backend, _) in ROUNDS {
        let report = report(&sandbox, &format!("main.hako --backend {backend}"));
        assert_hottest(&report, "functions", "name", json!("pieces"));
        assert_hottest(&report, "loops", "line", json!(4));
    }
}

#[test]
fn failed_assumptions_are_counted_exactly() {
    let rules = r#"[Rule(name: "count", priority: 95, route: "count",
  pattern: "loop($i:var < $n:var) { $i = $i + 1 }",
  assume: [Int("$i"), Int("$n"), Holds("$i <= $n")],
  rewrite: "$i = $n",
  fires: ["loop(i < n) { i += 1 }"])]"#;
    let source = "function up(i, n) {
  loop(i < n) { i += 1 }
  return i
}
local k = 0
local total = 0
loop(k < 100) { total += up(k, 69)  k += 1 }
print(total)";
    let sandbox = Sandbox::with(&[("mine/count.ron", rules), ("main.hako", source)]);
    for options in ["--backend vm --verify --strict", "--backend native", "--tier-stress", "-O0"] {
        let report = report(&sandbox, &format!("main.hako --rules mine {options}"));
        let counted = report["loops"].as_array().unwrap().iter().find(|it| it["line"] == 2).unwrap();
        let facts =
            ["pattern", "rewritten", "rewritten_by", "assumption_failures"].map(|key| counted[key].clone());
        assert_eq!(facts, [json!("count"), json!(true), json!(["count"]), json!(30)]);
    }
    let Finished { stdout, stderr, .. } = sandbox.run("profile main.hako --rules mine");
    let row = stderr.lines().find(|line| line.contains("main.hako:2 ")).unwrap();
    assert_eq!(Vec::from_iter(row.split_whitespace().skip(2)), ["up", "count", "count", "30"]);
    assert_eq!(stdout, "7365\n");
}

#[test]
fn only_a_hot_loop_gets_a_nearest_rule_and_a_distant_one_is_not_explained() {
    let source =
        "function 合計(i, n) { local xs = []  loop(i < 0) { i += 3 }  loop(i < n) { xs.push(0)  i += 2 } }
function steps(n) {
  loop(n != 1) { if n % 2 == 0 { n /= 2 } else { n = 3 * n + 1 } }
}
function main(args) {
  local k = 1
  if args[0] == 'near' { 合計(0, 400000) }
  if args[0] == 'far' { loop(k < 3000) { steps(k)  k += 1 } }
}";
    let sandbox = Sandbox::with(&[("a b.hako", source), ("main.hako", source)]);
    let near = report(&sandbox, "main.hako --backend vm near");
    let nearest = Value::from_iter(near["loops"].as_array().unwrap().iter().map(|it| it["nearest"].clone()));
    let reason = "the pattern has `1` (in `$i = $i + 1`) where the loop has `2` (in `i = i + 2`)";
    assert_eq!(nearest, json!([{"rule": "array-fill", "reason": reason, "close": true}, null, null, null]));

    let table = sandbox.shell("$HAKORUNE profile 'a b.hako' --backend vm far").stderr;
    assert_has(&table, &["no rule came close", "`hakorune rules new NAME 'a b.hako:3'` drafts one"]);
    // The two loops of line 1 differ by column, and each of the name's characters is two columns wide.
    let table = sandbox.run("profile main.hako --backend vm near").stderr;
    assert_has(
        &table,
        &[
            "loop            function  pattern",
            "main.hako:1:36  合計      simple",
            "main.hako:1:60  合計      simple",
        ],
    );
}

#[test]
fn the_program_keeps_its_arguments_output_and_exit_code() {
    let script = ("script", "#!/usr/bin/env hakorune\nfunction main(args) { print(args)  exit(7) }");
    let sandbox = Sandbox::with(&[SUM, script, ("zero.hako", "print(1)\nprint(1 / 0)"), ("empty.hako", "")]);
    for (arguments, code, stdout, stderr) in [
        ("sum.hako -- a --json", 6, "[a, --json] 6\n", "sum.hako:5"),
        ("sum.hako -o /dev/stderr a -v", 6, "[a, -v] 6\n", "Main.main"),
        ("script --json b", 7, "[b]\n", r#""name":"main""#),
        ("zero.hako", 1, "1\n", "zero.hako:2:9"),
        ("zero.hako", 1, "1\n", "<top>"),
        ("empty.hako", 0, "", "The run was short"),
    ] {
        let finished = sandbox.run(&format!("profile {arguments}"));
        assert_eq!(
            (finished.code, finished.stdout.as_str()),
            (code, stdout),
            "{arguments}: {}",
            finished.stderr
        );
        assert_has(&finished.stderr, &[stderr]);
    }
}

#[test]
fn what_cannot_be_profiled_or_written_is_refused_before_the_run() {
    let sandbox = Sandbox::with(&[SUM, ("bad.hako", "print(")]);
    sandbox.run("profile sum.hako -o sum.hako").fails_with(1, &["it is the input file"]);
    sandbox.run("profile sum.hako -o bad.hako").fails_with(1, &["it is a source or project file"]);
    sandbox.run("profile sum.hako -o absent/out").fails_with(1, &["cannot write `absent/out`"]);
    sandbox.run("profile bad.hako").fails_with(1, &["bad.hako:1:"]);
    sandbox.run("profile sum.hako --backend eval").fails_with(2, &["--backend eval"]);
    assert_eq!(sandbox.read("sum.hako"), SUM.1);
}

#[test]
fn a_report_that_cannot_be_written_goes_to_stderr() {
    let sandbox = Sandbox::with(&[("main.hako", "local x = 1")]);
    sandbox.run("profile main.hako -o /dev/full").fails_with(1, &["profile: ", "cannot write `/dev/full`"]);
}

#[test]
fn a_signal_ends_the_program_and_then_the_report_is_made() {
    let source = "print('begun')\nlocal i = 0\nloop(i >= 0) { i = (i + 1) & 255 }";
    let sandbox = Sandbox::with(&[("main.hako", source)]);
    for (signal, is_for_group) in [(Signal::INT, true), (Signal::INT, false), (Signal::TERM, false)] {
        let mut command = sandbox.interruptible("profile main.hako --backend vm --json");
        let mut child =
            command.process_group(0).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let send = if is_for_group { kill_process_group } else { kill_process };
        send(Pid::from_child(&child), signal).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((line.as_str(), output.status.signal()), ("begun\n", Some(signal.as_raw())));
        assert_hottest(&serde_json::from_slice(&output.stderr).unwrap(), "loops", "line", json!(3));
    }
}

#[test]
fn the_map_for_perf_is_written_only_on_request() {
    let sandbox =
        Sandbox::with(&[("main.hako", "function f(n) { return n < 2 ? n : f(n - 1) + f(n - 2) }\nf(9)")]);
    let map_after = |option: &str| {
        let mut child = sandbox.command(&format!("main.hako --backend native -O0 {option}")).spawn().unwrap();
        let path = format!("/tmp/perf-{}.map", child.id());
        child.wait().unwrap();
        std::fs::read_to_string(&path).ok().inspect(|_| std::fs::remove_file(&path).unwrap())
    };
    let map = map_after("--perf-map").unwrap();
    let fields = Vec::from_iter(map.lines().find(|line| line.ends_with(" f")).unwrap().split(' '));
    assert!(fields[..2].iter().all(|number| usize::from_str_radix(number, 16).unwrap() > 0), "{map}");
    assert_eq!(map_after(""), None);
}
