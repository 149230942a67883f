//! Programs that are long or deep in one way, on every back end.

use crate::{BACKENDS, Sandbox};

/// `zero` is 0, but not a constant.
fn assert_prints(body: &str, expected: usize) {
    assert_prints_with("", body, expected);
}

fn assert_prints_with(declarations: &str, body: &str, expected: usize) {
    let program = format!("{declarations}\nfunction main(args) {{\nlocal zero = args.length()\n{body}\n}}");
    let sandbox = Sandbox::with(&[("large.hako", &program)]);
    for backend in BACKENDS {
        let printed = sandbox.run(&format!("large.hako --backend {backend}")).success();
        assert_eq!(printed, format!("{expected}\n"), "{backend}");
    }
}

fn each(count: usize, separator: &str, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect::<Vec<_>>().join(separator)
}

#[test]
fn two_hundred_nested_blocks() {
    let opening = "{ local inner = 1  sum = sum + inner\n".repeat(200);
    assert_prints(&format!("local sum = zero\n{opening}{}\nprint(sum)", "}".repeat(200)), 200);
}

#[test]
fn a_match_on_five_hundred_variants() {
    let declarations = format!("enum E {{ {} }}", each(500, ", ", |n| format!("V{n}(i64)")));
    let arms = each(500, "\n", |n| format!("V{n}(x) => x + {n}"));
    let values = "[E::V0(1), E::V499(zero), E::V250(2)]";
    assert_prints_with(
        &declarations,
        &format!("local sum = 0\nloop i in 0..3 {{ sum += match {values}[i] {{ {arms} }} }}\nprint(sum)"),
        752,
    );
}

/// Each of these may start a new form, which the parser must rule out without reading the rest twice.
#[test]
fn forty_nested_calls_of_functions_named_like_new_forms() {
    for name in ["guard", "check", "context"] {
        let opening = format!("{name}(fn() {{ ").repeat(40);
        let declaration = format!("function {name}(f) {{ return f() }}");
        assert_prints_with(&declaration, &format!("{opening}print(7){}", " })".repeat(40)), 7);
    }
}

/// Such a program starts before it is compiled, and must not show when that happens.
#[test]
fn a_large_program_fails_alike_before_and_after_it_is_compiled() {
    let library = each(700, "\n", |n| {
        format!("function f{n}(x) {{ if x > {n} {{ return x - 1 }}  return f{}(x + 1) }}", n + 1)
    });
    let program = format!(
        "{library}\nfunction f700(x) {{ return x }}\nfunction share(n) {{ return 100 / n }}
        function main(args) {{
            local rounds = args[0].toInteger(), sum = 0
            loop i in 0..rounds {{ sum += f690(i % 5) + f0(1) }}
            print(sum)
            share(sum - sum)
        }}"
    );
    let sandbox = Sandbox::with(&[("large.hako", &program)]);
    for (rounds, sum) in [(5, 60), (20_000, 240_000)] {
        let [quick, reference] =
            ["auto", "eval"].map(|it| sandbox.run(&format!("large.hako --backend {it} {rounds}")));
        assert_eq!((quick.code, &quick.stdout, &quick.stderr), (1, &format!("{sum}\n"), &reference.stderr));
        crate::assert_has(&quick.stderr, &["division by zero", "share", "main"]);
    }
}

#[test]
fn fifty_nested_loops() {
    let turns = |depth| if depth % 10 == 0 { 2 } else { 1 };
    let opening = each(50, "\n", |n| format!("local i{n} = zero\nloop(i{n} < {}) {{ i{n} += 1", turns(n)));
    assert_prints(&format!("local count = 0\n{opening}\ncount += 1{}\nprint(count)", "}".repeat(50)), 32);
}

#[test]
fn five_thousand_else_ifs() {
    let chain = each(5_000, " else ", |n| format!("if key == {n} {{ found = {} }}", 2 * n));
    assert_prints(&format!("local key = zero + 4990, found\n{chain}\nprint(found)"), 9_980);
}

#[test]
fn five_thousand_else_ifs_that_each_assign_another_variable() {
    let declarations = each(5_000, "\n", |n| format!("local v{n} = 1"));
    let chain = each(5_000, " else ", |n| format!("if key == {n} {{ v{n} = {n} }}"));
    let sum = each(5_000, " + ", |n| format!("v{n}"));
    assert_prints(&format!("local key = zero + 4990\n{declarations}\n{chain}\nprint({sum})"), 4_999 + 4_990);
}

#[test]
fn two_thousand_carriers_and_as_many_exits() {
    let declarations = each(2_000, "\n", |n| format!("local c{n} = zero"));
    let updates = each(2_000, "\n", |n| format!("c{n} += 1  if i == {} {{ break }}", n + 2));
    let sum = each(2_000, " + ", |n| format!("c{n}"));
    assert_prints(
        &format!("{declarations}\nlocal i = zero\nloop {{\n{updates}\ni += 1 }}\nprint({sum})"),
        4_001,
    );
}

#[test]
fn a_sum_of_twenty_thousand_terms() {
    assert_prints(&format!("local one = zero + 1\nprint({})", ["one"; 20_000].join(" + ")), 20_000);
}

#[test]
fn two_thousand_carriers() {
    let declarations = each(2_000, "\n", |n| format!("local c{n} = {n}"));
    let updates = each(2_000, "\n", |n| format!("c{n} = c{n} + i"));
    let sum = each(2_000, " + ", |n| format!("c{n}"));
    let body = format!("{declarations}\nlocal i = zero\nloop(i < 4) {{\n{updates}\ni += 1 }}\nprint({sum})");
    assert_prints(&body, (0..2_000).map(|n| n + 6).sum());
}

#[test]
fn two_thousand_carriers_of_unknown_type() {
    let declarations = each(2_000, "\n", |n| format!("local c{n} = mixed[zero]"));
    let updates = each(2_000, "\n", |n| format!("c{n} = c{n} + mixed[zero]"));
    let sum = each(2_000, " + ", |n| format!("c{n}"));
    let rounds = format!("local i = zero\nloop(i < 4) {{\n{updates}\ni += 1 }}");
    assert_prints(&format!("local mixed = [1, 's']\n{declarations}\n{rounds}\nprint({sum})"), 10_000);
}

#[test]
fn a_thousand_nested_loops() {
    let opening = each(1_000, "\n", |n| format!("local i{n} = zero\nloop(i{n} < 1) {{ i{n} += 1"));
    assert_prints(&format!("local count = 0\n{opening}\ncount += 1{}\nprint(count)", "}".repeat(1_000)), 1);
}

#[test]
fn a_thousand_boxes_behind_a_thousand_call_sites() {
    let boxes = each(1_000, "\n", |n| {
        format!("box B{n} {{ birth(x) {{ me.x = x }}  get() {{ return me.x + {n} }} }}")
    });
    let calls =
        each(1_000, "\n", |n| format!("all.push(new B{n}(zero))  sum += all[{n}].get() + all[{n}].x"));
    assert_prints_with(&boxes, &format!("local all = [], sum = 0\n{calls}\nprint(sum)"), 499_500);
}
