//! What `dot` draws and says, where a snapshot would depend on the optimiser or be too large to read.

use super::{SUM, Sandbox, assert_has};

const TRIM: (&str, &str) = ("trim.hako", include_str!("../../programs/loops/trim_both_ends.hako"));

fn nodes(picture: &str) -> usize {
    picture.matches("<table").count()
}

fn loops(picture: &str) -> Vec<&str> {
    let captions = picture.lines().filter(|line| line.contains("rounded,filled"));
    captions.filter_map(|line| line.split(['<', '>']).nth(3)).collect()
}

#[test]
fn a_picture_names_its_stage_and_the_way_to_the_other() {
    let sandbox = Sandbox::with(&[TRIM]);
    for (options, legend) in [
        ("", &["<b>MIR after optimisation</b>", "`-O0`", "2 loops of the source are gone"][..]),
        ("-O0", &["<b>MIR before optimisation</b>", "Without `-O0`"]),
        ("--after merge", &["<b>MIR after `merge`</b>"]),
        ("--view dom", &["<b>Dominator tree of the MIR after optimisation</b>"]),
        ("--view joinir", &["<b>JoinIR after", "`--view cfg`"]),
        ("--view outline", &["<b>Outline of the source as written</b>", "`--view cfg`"]),
        ("--view outline --after apply-loop-rules", &["StepTree after `apply-loop-rules`", "@scan_while"]),
    ] {
        assert_has(&sandbox.run(&format!("dot trim.hako {options}")).success(), legend);
    }
}

#[test]
fn a_line_chooses_the_innermost_loop_around_it_in_every_view() {
    let program = "function grid(n) {
          loop(n > 0) {
            local k = n
            loop(k > 0) {
              print(k)
              k -= 1
            }
            n -= 1
          }
          print(\"after\")
        }";
    let sandbox = Sandbox::with(&[("grid.hako", program)]);
    for view in ["cfg", "dom", "joinir", "outline"] {
        for (line, expected) in [(2, &["2", "4"][..]), (4, &["4"]), (6, &["4"]), (8, &["2", "4"])] {
            let picture = sandbox.run(&format!("dot -O0 --view {view} grid.hako:{line}")).success();
            let lines = Vec::from_iter(loops(&picture).into_iter().filter_map(|it| it.rsplit(' ').next()));
            assert_eq!(lines, expected, "{view} at line {line}");
            assert!(!picture.contains("&quot;after&quot;"));
        }
    }
}

#[test]
fn a_column_chooses_among_the_loops_of_a_line() {
    let program = "function f(a, b) { loop(a > 0) { a -= 1 }  loop(b > 0) { b -= 2 } }";
    let sandbox = Sandbox::with(&[("two.hako", program)]);
    for (place, drawn) in [("1", "a -= 1"), ("1:1", "a -= 1"), ("1:43", "a -= 1"), ("1:44", "b -= 2")] {
        let picture = sandbox.run(&format!("dot --view outline two.hako:{place}")).success();
        assert!(picture.contains(drawn) && loops(&picture).len() == 1, "{place}: {picture}");
    }
    assert_has(&sandbox.run("rules new down two.hako:1:44").success(), &["loop(b > 0)"]);
}

#[test]
fn the_picture_of_a_rewritten_loop_says_that_the_rewrite_is_not_in_it() {
    let sandbox =
        Sandbox::with(&[("fill.hako", "function f(xs, i, n) { loop(i < n) { xs.push(0)  i += 1 } }")]);
    assert_has(&sandbox.run("dot fill.hako:1").success(), &["Rewritten by `array-fill`"]);
    for options in ["--no-rules", "--view outline"] {
        assert!(!sandbox.run(&format!("dot fill.hako:1 {options}")).success().contains("Rewritten"));
    }
}

#[test]
fn a_loop_that_is_gone_is_drawn_from_an_earlier_stage() {
    let sandbox = Sandbox::with(&[TRIM, ("once.hako", "loop(true) { print(1)  break }")]);
    let picture = sandbox.run("dot trim.hako:14").success();
    assert_eq!(loops(&picture), ["trim loop, line 14"]);
    assert_has(&picture, &["<b>MIR before optimisation</b>", "` this loop is gone"]);
    assert_has(&sandbox.run("dot once.hako:1").success(), &["<b>Outline", "No loop is compiled", "print(1)"]);
    sandbox.run("dot once.hako:1 --after merge").fails_with(1, &["once.hako:1:1", "leave out `--after`"]);
    sandbox
        .run("dot trim.hako:6 --function main")
        .fails_with(1, &["trim.hako:6:5", "leave out `--function`"]);
}

#[test]
fn a_line_with_no_loop_lists_the_loops() {
    let sandbox = Sandbox::with(&[TRIM, ("flat.hako", "print(1)"), ("odd:7", SUM.1)]);
    for line in [0, 3, 999] {
        let listed = ["no loop at", "trim.hako:6: loop(lo < hi)", "trim.hako:14: loop(hi > lo)"];
        sandbox.run(&format!("dot trim.hako:{line}")).fails_with(1, &listed);
    }
    sandbox.run("dot flat.hako:1").fails_with(1, &["`flat.hako` has no loops"]);
    assert_has(&sandbox.run("dot odd:7").success(), &["print"]);
}

#[test]
fn a_large_picture_says_how_to_narrow_it_and_its_outline_is_small() {
    let tests: String = (0..40).map(|n| format!("if x == {n} || x == -{n} {{ print({n}) }}\n")).collect();
    let program = format!("function f(x) {{\n{tests}loop(x > 0) {{ print(x)  x -= 1 }} }}\nf(1)");
    let sandbox = Sandbox::with(&[
        ("large.hako", &program),
        ("lib/large.hako", &program),
        ("main.hako", "using \"lib/large.hako\""),
    ]);
    for entry in ["main.hako", "lib/large.hako"] {
        assert_has(&sandbox.run(&format!("dot -O0 {entry}")).stderr, &["`lib/large.hako:42`"]);
    }
    let large = sandbox.run("dot -O0 large.hako");
    assert_eq!(large.code, 0);
    for said in [&large.stderr, &large.stdout] {
        assert_has(said, &["`--function NAME`", "`--view outline`", "`large.hako:42`"]);
    }
    assert!(nodes(&large.stdout) > 120);
    assert!(nodes(&sandbox.run("dot -O0 large.hako:42").success()) < 6);
    let outline = sandbox.run("dot --view outline --function f large.hako").success();
    assert!(nodes(&outline) < 6);
    assert_has(
        &outline,
        &["are folded", "if x == 0 || x == -0 { print(0) }", "37 more statements", "loop(x &gt; 0)"],
    );
}

#[test]
fn an_outline_folds_the_small_branches_and_keeps_the_large() {
    let guards =
        |name: &str| String::from_iter((0..15).map(|n| format!("if {name} == {n} {{ return {n} }}\n")));
    let program = format!("function f(x, y) {{\nif x {{\n{}}} else {{\n{}}} }}", guards("x"), guards("y"));
    let outline = Sandbox::with(&[("guards.hako", &program)]).run("dot --view outline guards.hako").success();
    assert_eq!(nodes(&outline), 4, "the test, its two arms and the end");
    assert_has(&outline, &[">if x<", "if x == 14 { return 14 }", "if y == 0 { return 0 }"]);
}

#[test]
fn a_wide_phi_wraps_and_keeps_every_input() {
    let arms: String = (1..25).map(|n| format!(" else if x == {n} {{ y = \"case {n}\" }}")).collect();
    let program = format!("function f(x) {{ local y = 0\nif x == 0 {{ y = 1 }}{arms}\nreturn y }}");
    let picture = Sandbox::with(&[("phi.hako", &program)]).run("dot -O0 phi.hako").success();
    let cells = picture
        .lines()
        .filter(|line| line.contains("#fff3c4"))
        .filter_map(|line| line.split(['<', '>']).nth(4));
    let rows = Vec::from_iter(cells.map(|cell| cell.replace("&quot;", "\"")));
    assert!(rows.len() > 4 && rows.iter().all(|row| row.len() <= 80), "{rows:#?}");
    (1..25).for_each(|n| assert_has(&rows.concat(), &[&format!("\"case {n}\"")]));
}

#[test]
fn inlined_code_names_its_function_and_file() {
    let library = "static box Lib {\n\n  show(n) {\n    loop(n > 0) { print(n)  n -= 1 }\n  }\n}";
    let main = "using \"lib/text.hako\"\nlocal i = 0\nloop(i < 9) { Lib.show(i)  i += 1 }";
    let sandbox = Sandbox::with(&[("lib/text.hako", library), ("main.hako", main)]);
    let picture = sandbox.run("dot main.hako --function <top>").success();
    assert_has(
        &picture,
        &["inlined Lib.show, text.hako", "> text.hako:4<", "loop of Lib.show, text.hako:4", "> :3<"],
    );
    assert!(!picture.contains("> :4<"));
}
