//! What the snapshots of `dump`, `dot`, `opt` and `report` cannot show: files, other programs, and sizes.

use std::fs;

use super::{Finished, SUM, Sandbox, assert_has};

fn read(sandbox: &Sandbox, name: &str) -> String {
    fs::read_to_string(sandbox.0.path().join(name)).unwrap()
}

#[test]
fn only_pictures_need_graphviz() {
    let sandbox = Sandbox::with(&[SUM, ("old.svg", "old")]);
    let without_graphviz = |arguments| Finished::of(sandbox.command(arguments).env("PATH", sandbox.0.path()));
    without_graphviz("dot sum.hako -o old.svg").fails_with(1, &["Graphviz", "apt install graphviz"]);
    assert_eq!(read(&sandbox, "old.svg"), "old");
    without_graphviz("dot sum.hako -o sum.dot").success();
    assert_eq!(read(&sandbox, "sum.dot"), without_graphviz("dot sum.hako").success());
    without_graphviz("report sum.hako -o sum.html").success();
    assert_has(&read(&sandbox, "sum.html"), &[r#""arrows":[{"#, "simple_while"]);
}

#[test]
fn a_wrong_output_path_is_refused() {
    let sandbox = Sandbox::with(&[SUM]);
    sandbox.run("dot sum.hako -o sum.jpg").fails_with(2, &[".jpg", ".svg"]);
    sandbox.run("report sum.hako -o missing/sum.html").fails_with(1, &["cannot write `missing/sum.html`"]);
    sandbox.run("report sum.hako -o .").fails_with(1, &["cannot write `.`"]);
    sandbox.run("report sum.hako -o ./sum.hako").fails_with(1, &["it is the input file"]);
    assert_eq!(read(&sandbox, "sum.hako"), SUM.1);
}

#[cfg(unix)]
#[test]
fn a_failed_write_leaves_the_old_file_whole() {
    let sandbox = Sandbox::with(&[SUM, ("old.html", "old")]);
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", "trap '' XFSZ; ulimit -f 1; exec \"$0\" report sum.hako -o old.html"]);
    shell.arg(env!("CARGO_BIN_EXE_hakorune")).current_dir(sandbox.0.path());
    Finished::of(&mut shell).fails_with(1, &["cannot write `old.html`"]);
    assert_eq!(read(&sandbox, "old.html"), "old");
    assert_eq!(fs::read_dir(sandbox.0.path()).unwrap().count(), 2);
}

#[test]
fn opt_repeats_what_a_pass_did_in_the_pipeline() {
    let sandbox = Sandbox::with(&[SUM]);
    let [before, after] =
        ["before", "after"].map(|when| sandbox.run(&format!("dump --{when} place-phis sum.hako")).success());
    assert_ne!(before, after);
    fs::write(sandbox.0.path().join("sum.mir"), format!("\u{feff}{}", before.replace('\n', "\r\n"))).unwrap();
    assert_eq!(sandbox.run("opt sum.mir --pass place-phis").success(), after);
}

#[test]
fn the_report_has_imported_functions_on_request() {
    let library = ("lib.hako", "static box Lib { hidden() { return 1 } }");
    let sandbox = Sandbox::with(&[library, ("main.hako", "using \"lib.hako\"\nprint(2)")]);
    let page = sandbox.run("report main.hako").success();
    assert!(page.contains("<code>--imports</code>") && !page.contains("Lib.hidden"));
    for option in ["--imports", "--function hidden"] {
        assert_has(
            &sandbox.run(&format!("report main.hako {option}")).success(),
            &["Lib.hidden", "lib.hako"],
        );
    }
}

#[test]
fn a_graph_too_large_to_draw_leaves_the_rest_of_the_report() {
    let branches: String = (1..300).map(|n| format!(" else if x == {n} {{ print({n}) }}")).collect();
    let program = format!("function pick(x) {{ if x == 0 {{ print(0) }}{branches}\nprint(x) }}");
    let page = Sandbox::with(&[("wide.hako", &program)]).run("report -O0 wide.hako").success();
    assert_has(&page, &[r#""diagram":null"#, "print 299"]);
}
