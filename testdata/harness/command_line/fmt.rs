//! What `fmt` does with files. `src/tools/format/tests` has the style.

use std::{
    fs::{self, Permissions},
    os::unix::fs::{MetadataExt, PermissionsExt, symlink},
};

use crate::{Sandbox, assert_has};

const UNTIDY: &str = "if a{\n    print(\"é\n\")// b\n}";
const TIDY: &str = "if a {\n  print(\"é\n\")  // b\n}\n";

#[test]
fn a_folder_is_walked_and_a_file_that_does_not_parse_is_left_alone() {
    let broken = "x=1\ny = )";
    let files = [("s/a.hako", broken), ("s/deep/b.hako", UNTIDY), ("s/c.txt", UNTIDY), ("script", UNTIDY)];
    let sandbox = Sandbox::with(&files);
    sandbox
        .run("fmt s gone.hako script")
        .fails_with(1, &["s/a.hako:2:5", "`gone.hako`: there is no such file"]);
    assert_eq!(files.map(|(name, _)| sandbox.read(name)), [broken, TIDY, UNTIDY, TIDY]);
    sandbox.shell("mkdir none && $HAKORUNE fmt none").fails_with(1, &["no `.hako` files in `none`"]);
    sandbox.run("fmt /dev/null").fails_with(1, &["not a regular file"]);
}

#[test]
fn generated_and_hidden_folders_are_formatted_only_when_named() {
    let files = ["a.hako", ".git/b.hako", "x/node_modules/c.hako", "target/d.hako"];
    let sandbox = Sandbox::with(&files.map(|name| (name, UNTIDY)));
    sandbox.run("fmt . target");
    assert_eq!(files.map(|name| sandbox.read(name)), [TIDY, UNTIDY, UNTIDY, TIDY]);
}

#[test]
fn check_prints_a_harmless_diff_and_changes_nothing() {
    let text = "a\nx=\"\u{1b}[2J\"\n";
    let sandbox = Sandbox::with(&[("a.hako", text), ("b.hako", TIDY)]);
    let checked = sandbox.run("fmt --check a.hako b.hako .");
    let diff = "--- a.hako\n+++ a.hako\n@@ -1,2 +1,2 @@\n a\n-x=\"\\u{1b}[2J\"\n+x = \"\\u{1b}[2J\"\n";
    assert_eq!((checked.code, &*checked.stdout, &*checked.stderr), (1, diff, ""));
    assert_eq!(sandbox.read("a.hako"), text);
    assert_eq!(sandbox.run("fmt --check b.hako").success(), "");
}

#[test]
fn stdin_is_filtered() {
    let sandbox = Sandbox::with(&[("a", UNTIDY), ("b", TIDY)]);
    assert_eq!(sandbox.shell("$HAKORUNE fmt - < a").success(), TIDY);
    assert_eq!(sandbox.shell("$HAKORUNE fmt - < b").success(), TIDY);
    assert_has(&sandbox.shell("$HAKORUNE fmt --check - < a").stdout, &["--- <stdin>\n", "+if a {\n"]);
    sandbox.shell("echo 'x = )' | $HAKORUNE fmt -").fails_with(1, &["<stdin>:1:5"]);
}

#[test]
fn encoding_mark_and_line_endings_are_kept() {
    let encodings: [fn(String) -> Vec<u8>; 4] = [
        |text| text.into_bytes(),
        |text| format!("\u{feff}{text}").into_bytes(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    let sandbox = Sandbox::with(&[]);
    let mut expected = Vec::new();
    for encode in encodings {
        for ending in ["\n", "\r\n", "\r"] {
            let path = sandbox.0.path().join(format!("{}.hako", expected.len()));
            fs::write(&path, encode(UNTIDY.replace('\n', ending))).unwrap();
            expected.push((path, encode(TIDY.replace('\n', ending))));
        }
    }
    sandbox.run("fmt .").success();
    expected.into_iter().for_each(|(path, bytes)| assert_eq!(fs::read(path).unwrap(), bytes));
}

#[test]
fn modes_and_links_are_kept_and_a_tidy_file_is_not_touched() {
    let names = ["script.hako", "target", "hard.hako", "locked.hako"];
    let sandbox = Sandbox::with(&names.map(|name| (name, UNTIDY)));
    let path = |name| sandbox.0.path().join(name);
    fs::set_permissions(path("script.hako"), Permissions::from_mode(0o751)).unwrap();
    fs::set_permissions(path("locked.hako"), Permissions::from_mode(0o444)).unwrap();
    symlink("target", path("link.hako")).unwrap();
    fs::hard_link(path("hard.hako"), path("twin")).unwrap();
    sandbox.run("fmt .").fails_with(1, &["`./locked.hako`: it is read-only"]);
    assert_eq!(names.map(|name| sandbox.read(name)), [TIDY, TIDY, TIDY, UNTIDY]);
    assert_eq!(sandbox.read("twin"), TIDY);
    assert!(path("link.hako").is_symlink());

    let state =
        || fs::metadata(path("script.hako")).map(|it| (it.mode() & 0o777, it.ino(), it.modified().ok()));
    let before = state().unwrap();
    sandbox.run("fmt script.hako").success();
    assert_eq!((before.0, state().unwrap()), (0o751, before));
}

#[test]
fn a_failed_write_leaves_the_old_text() {
    let text = "x=1\n".repeat(1000);
    let sandbox = Sandbox::with(&[("alone.hako", &text), ("linked.hako", &text)]);
    let limited = sandbox.shell("ln linked.hako twin && ulimit -f 1 && $HAKORUNE fmt .");
    limited.fails_with(1, &["cannot write `./alone.hako`", "cannot write `./linked.hako`"]);
    assert!(sandbox.read("alone.hako") == text && sandbox.read("linked.hako") == text);
    assert_eq!(fs::read_dir(sandbox.0.path()).unwrap().count(), 3);
}
