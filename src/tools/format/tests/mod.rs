mod shuffled;
mod style;

use super::{format, verify::is_same_program};
use crate::{base::source::SourceMap, front::syntax::parse_file};

#[test]
fn line_endings_are_those_of_most_lines() {
    assert_eq!(format("x=1 // a\r\ny=\"b\r\nc\"\r\n").unwrap(), "x = 1  // a\r\ny = \"b\r\nc\"\r\n");
    assert_eq!(format("x=1 // a\ry=2").unwrap(), "x = 1  // a\ry = 2\r");
    assert_eq!(format("a\r\nb\nc\r\n").unwrap(), "a\r\nb\r\nc\r\n");
    // The string holds CR LF.
    assert_eq!(format("x=\"a\r\r\nb\"\n\nc\n").unwrap(), "x = \"a\r\r\nb\"\n\nc\n");
}

#[test]
fn the_check_notices_any_change_of_meaning() {
    let is_same = |source: &str, result| {
        let tree = parse_file(SourceMap::default().add(String::new(), source.into())).unwrap();
        is_same_program(source, &tree, result)
    };
    assert!(is_same("f( a,b, ) ; // c ", "f(a, b)  // c\n"));
    for (source, result) in [
        ("return\nx", "return x"),
        ("a; -b", "a -b"),
        ("f\n(x)", "f(x)"),
        ("x = \"a b\"", "x = \"a  b\""),
        ("static box A { }", "box A { }"),
        ("a // b\n// c", "a // b // c"),
        ("a // b, c", "a // b c"),
        ("f(a, b)", "f(a b)"),
    ] {
        assert!(!is_same(source, result), "{source}");
    }
}
