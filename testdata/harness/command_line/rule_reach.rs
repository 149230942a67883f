//! Loops with fields, helpers, neighbours, inner loops and several spellings, each rewritten by one user's rule.

use std::{fs, path::Path};

use serde_json::Value;

use crate::{BACKENDS, Sandbox};

/// Runs the case of that name, and gives the lines of the loops that its rule rewrites.
fn rewritten_lines(name: &str) -> Vec<u64> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata/rules/reach").join(name);
    let read = |extension| fs::read_to_string(folder.join(name).with_extension(extension)).unwrap();
    let sandbox = Sandbox::with(&[("main.hako", &read("hako")), ("mine/rule.ron", &read("ron"))]);
    for backend in BACKENDS {
        let finished = sandbox.run(&format!("--rules mine --verify --strict --backend {backend} main.hako"));
        assert_eq!(finished.success(), read("stdout"), "{backend}");
    }
    let listing = sandbox.run("loops --rules mine --json main.hako").success();
    let loops: Vec<Value> = serde_json::from_str(&listing).unwrap();
    let rewritten = loops.iter().filter(|it| it["rewritten_by"][0] == format!("my-{name}"));
    rewritten.map(|it| it["line"].as_u64().unwrap()).collect()
}

#[test]
fn a_cursor_in_a_field() {
    assert_eq!(rewritten_lines("field-cursor"), [4]);
}

#[test]
fn a_test_in_a_helper() {
    assert_eq!(rewritten_lines("helper-predicate"), [4]);
}

#[test]
fn two_loops_in_a_row() {
    assert_eq!(rewritten_lines("fuse"), [2, 4]);
}

#[test]
fn a_loop_that_holds_another() {
    assert_eq!(rewritten_lines("nested-count"), [2]);
}

#[test]
fn a_statement_before_the_loop() {
    assert_eq!(rewritten_lines("map-values"), [2]);
}

#[test]
fn six_spellings_of_a_search() {
    assert_eq!(rewritten_lines("array-index-of"), [2, 5, 8, 11, 14, 17]);
}

#[test]
fn updates_in_either_order() {
    assert_eq!(rewritten_lines("string-repeat"), [2, 5]);
}
