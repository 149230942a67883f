//! Runs under `ulimit -v`, where stacks start small and grow.

use super::{BACKENDS, Finished, SUM, Sandbox};

fn run_within(mebibytes: u32, source: &str, arguments: &str) -> Finished {
    let sandbox = Sandbox::with(&[("main.hako", source)]);
    sandbox.shell(&format!("ulimit -v {} && exec \"$HAKORUNE\" {arguments} main.hako", mebibytes << 10))
}

/// Recurses with forty values alive in each call, and collects at the bottom.
fn wide_recursion(depth: u32) -> String {
    let locals = String::from_iter((0..40).map(|index| format!("local v{index} = [n + {index}]\n")));
    let sum = String::from_iter((0..40).map(|index| format!(" + v{index}[0] - n")));
    format!(
        "function churn() {{ local i = 0  loop(i < 3000) {{ ('x' * 9000).length()  i += 1 }}  return 0 }}
         function down(n) {{\nif n == 0 {{ return churn() }}\n{locals}return down(n - 1){sum}\n}}
         print(down({depth}))"
    )
}

#[test]
fn a_small_program_runs_on_every_back_end() {
    for backend in BACKENDS {
        let run = run_within(256, SUM.1, &format!("--backend {backend}"));
        assert_eq!((run.code, run.stdout.as_str(), run.stderr.as_str()), (6, "[] 6\n", ""), "{backend}");
    }
    run_within(256, SUM.1, "check").success();
}

#[test]
fn a_deep_recursion_takes_more_stack_and_keeps_its_values() {
    // Each call adds 0 + 1 + … + 39.
    for backend in ["auto", "vm", "native"] {
        let run = run_within(256, &wide_recursion(25_000), &format!("--backend {backend}"));
        assert_eq!(run.success(), format!("{}\n", 25_000 * 780), "{backend}");
    }
    let through_the_runtime =
        "box N { n  toString() { if me.n == 0 { return 'end' }  me.n -= 1  return str(me) } }
        local x = new N()  x.n = 8000  print(x)";
    for backend in BACKENDS {
        assert_eq!(run_within(512, through_the_runtime, &format!("--backend {backend}")).success(), "end\n");
    }
}

#[test]
fn an_endless_recursion_is_an_error() {
    for backend in BACKENDS {
        let run =
            run_within(256, "function f(n) { return [f(n + 1)] }\nf(0)", &format!("--backend {backend}"));
        run.fails_with(1, &["main.hako:1:", "stack overflow"]);
    }
}

#[test]
fn a_chain_too_long_for_the_stack_is_refused() {
    let chain = |length: usize| format!("local x = env.now_ms() * 0\nprint(x{})", " + 1".repeat(length));
    assert_eq!(run_within(256, &chain(6_000), "--backend vm").success(), "6000\n");
    run_within(256, &chain(40_000), "--backend vm").fails_with(1, &["main.hako:2:", "ulimit"]);
}
