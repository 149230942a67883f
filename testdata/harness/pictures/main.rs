//! The views, as the programs that users open them in see them: `cargo test --test pictures -- --ignored`.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Output},
};

const AWKWARD: &str = "testdata/snapshots/views/dot-cfg/awkward_strings.hako";

fn hakorune(arguments: &[&str], file: &Path) -> Output {
    Command::new(env!("CARGO_BIN_EXE_hakorune")).args(arguments).arg(file).output().unwrap()
}

fn quiet_stdout(output: Output, what: &str) -> String {
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && stderr.is_empty(), "{what}: {stderr}");
    String::from_utf8(output.stdout).unwrap()
}

fn programs_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let expand = |path: PathBuf| if path.is_dir() { programs_in(&path) } else { vec![path] };
    entries.flat_map(expand).filter(|path| path.extension().is_some_and(|it| it == "hako")).collect()
}

/// Loading the rules takes most of the time, so only two of the views are drawn with them.
fn graphviz_draws_every_program(options: &[&str]) {
    let command = [&["dot"], options].concat();
    let folder = tempfile::tempdir().unwrap();
    let mut files = Vec::new();
    for program in programs_in(Path::new("testdata")) {
        let [first, second] = [(); 2].map(|()| hakorune(&command, &program));
        if !first.status.success() && !hakorune(&["check", "-O0"], &program).status.success() {
            continue;
        }
        assert!(first.status.success() && first == second, "{command:?} {program:?} fails or varies");
        let file = folder.path().join(program.to_string_lossy().replace(std::path::is_separator, "-"));
        fs::write(&file, first.stdout).unwrap();
        files.push(file);
    }
    let pictures = Command::new("dot").arg("-Tsvg").args(&files).output().expect("Graphviz is installed");
    assert_eq!(quiet_stdout(pictures, "Graphviz").matches("<svg").count(), files.len());
    assert!(!files.is_empty());
}

#[test]
#[ignore = "needs Graphviz"]
fn graphviz_draws_every_outline() {
    graphviz_draws_every_program(&["--view", "outline", "--no-rules"]);
}

#[test]
#[ignore = "needs Graphviz"]
fn graphviz_draws_every_cfg() {
    graphviz_draws_every_program(&["--view", "cfg"]);
}

#[test]
#[ignore = "needs Graphviz"]
fn graphviz_draws_every_dominator_tree() {
    graphviz_draws_every_program(&["--view", "dom", "--no-rules"]);
}

#[test]
#[ignore = "needs Graphviz"]
fn graphviz_draws_every_joinir_graph() {
    graphviz_draws_every_program(&["--view", "joinir"]);
}

#[test]
#[ignore = "needs Graphviz"]
fn pictures_repeat_and_keep_strings_as_text() {
    let folder = tempfile::tempdir().unwrap();
    let draw = |view: &str, name: &str| {
        let path = folder.path().join(name);
        quiet_stdout(
            hakorune(&["dot", "-O0", "--view", view, "-o", path.to_str().unwrap()], Path::new(AWKWARD)),
            name,
        );
        fs::read(path).unwrap()
    };
    let png = draw("cfg", "a.png");
    assert!(png.starts_with(b"\x89PNG") && png == draw("cfg", "b.png"));
    let strings =
        ["é 日本語", r"\&quot;quoted\&quot; \\N \\l \\", "{a|b} &lt;/td&gt; &amp;amp;", "&lt;/script&gt;"];
    // An outline shows three statements of a straight run.
    for (view, strings) in [("cfg", &strings[..]), ("outline", &strings[..3])] {
        let picture = String::from_utf8(draw(view, "a.svg")).unwrap();
        assert_eq!(picture.as_bytes(), draw(view, "b.svg"));
        strings.iter().for_each(|shown| assert!(picture.contains(shown), "the {view} lacks {shown}"));
    }
}

/// The checks are in `report`, and share one Chromium.
#[test]
#[ignore = "needs Chromium, Node and `npm ci --prefix .ci`"]
fn the_report_works_in_a_browser() {
    let mut node = Command::new("node");
    node.args(["--test-reporter=spec", "testdata/harness/pictures/report/all.mjs"]);
    let output = node.env("HAKORUNE", env!("CARGO_BIN_EXE_hakorune")).output().expect("Node is installed");
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "{stdout}{stderr}");
}
