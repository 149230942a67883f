//! The views, as the programs that users open them in see them: `cargo test --test pictures -- --ignored`.

use std::{
    fs,
    io::Write,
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

fn graphviz_draws_every_program(view: &str) {
    let mut drawn = 0;
    for program in programs_in(Path::new("testdata")) {
        if !hakorune(&["check", "-O0"], &program).status.success() {
            continue;
        }
        let what = format!("--view {view} {}", program.display());
        let [first, second] = [(); 2].map(|()| hakorune(&["dot", "--view", view], &program));
        assert!(first.status.success() && first == second, "{what} fails or varies");
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(&first.stdout).unwrap();
        let picture =
            Command::new("dot").arg("-Tsvg").arg(file.path()).output().expect("Graphviz is installed");
        assert!(quiet_stdout(picture, &what).contains("<svg"));
        drawn += 1;
    }
    assert!(drawn > 0);
}

#[test]
#[ignore = "needs Graphviz"]
fn graphviz_draws_every_cfg() {
    graphviz_draws_every_program("cfg");
}

#[test]
#[ignore = "needs Graphviz"]
fn graphviz_draws_every_dominator_tree() {
    graphviz_draws_every_program("dom");
}

#[test]
#[ignore = "needs Graphviz"]
fn graphviz_draws_every_joinir_graph() {
    graphviz_draws_every_program("joinir");
}

#[test]
#[ignore = "needs Graphviz"]
fn pictures_repeat_and_keep_strings_as_text() {
    let folder = tempfile::tempdir().unwrap();
    let draw = |name: &str| {
        let path = folder.path().join(name);
        quiet_stdout(hakorune(&["dot", "-O0", "-o", path.to_str().unwrap()], Path::new(AWKWARD)), name);
        fs::read(path).unwrap()
    };
    assert!(draw("a.png").starts_with(b"\x89PNG") && draw("a.png") == draw("b.png"));
    assert_eq!(draw("a.svg"), draw("b.svg"));
    let picture = String::from_utf8(draw("a.svg")).unwrap();
    for shown in
        [r"\&quot;quoted\&quot; \\N \\l \\", "{a|b} &lt;/td&gt; &amp;amp;", "&lt;/script&gt;", "é 日本語"]
    {
        assert!(picture.contains(shown), "the picture lacks {shown}");
    }
}

/// Opens the program's report with `checks.js` added, and gives what the named function there returns.
fn verdict_in_browser(program: &str, check: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let report = quiet_stdout(hakorune(&["report"], Path::new(program)), "report");
    let page = folder.path().join("report.html");
    fs::write(&page, format!("{report}<script>{}\nrun({check});</script>", include_str!("checks.js")))
        .unwrap();
    let mut browser = Command::new(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    browser.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]);
    browser.args(["--disable-background-networking", "--disable-component-update", "--window-size=1600,900"]);
    // Chromium refuses to start as root with its sandbox on.
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&fs::metadata(&page).unwrap()) == 0 {
        browser.arg("--no-sandbox");
    }
    browser.arg(format!("--user-data-dir={}", folder.path().join("profile").display()));
    let output = browser.arg("--dump-dom").arg(&page).output().expect("Chromium is installed");
    let document = String::from_utf8_lossy(&output.stdout);
    let verdict = document.split_once("<title>").and_then(|(_, rest)| rest.split_once("</title>"));
    verdict.unwrap_or_else(|| panic!("{}", String::from_utf8_lossy(&output.stderr))).0.into()
}

#[test]
#[ignore = "needs Chromium"]
fn the_report_highlights_across_its_columns() {
    assert_eq!(verdict_in_browser("testdata/snapshots/views/dot-cfg/trim.hako", "highlighting"), "passed");
}

#[test]
#[ignore = "needs Chromium"]
fn the_report_keeps_strings_as_text() {
    assert_eq!(verdict_in_browser(AWKWARD, "strings"), "passed");
}
