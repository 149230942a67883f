//! Mistakes that come from other languages, and the advice that each gets.

use crate::{Sandbox, assert_has};

#[test]
fn an_error_says_what_to_write_instead() {
    for (program, place, advice) in [
        ("let x = 1", "1:1", "`local x = …`"),
        ("def f(x):\n  return x", "1:9", "`function f(x) { … }`"),
        ("if true { } elif false { }", "1:13", "`else if`"),
        ("if true { }\nelseif (x) { }\nelse { }", "3:1", "`else if`"),
        ("box A extends B { }", "1:7", "`box Child from Parent`"),
        ("print(nil)", "1:7", "did you mean `null`?"),
        ("print \"hi\"", "1:1", "`print(…)`"),
        ("print(len([]))", "1:7", "`x.length()`"),
        ("[].append(1)", "1:4", "did you mean `push`?"),
        ("new Array()", "1:5", "did you mean `ArrayBox`?"),
        ("box A { constructor(x) { } }\nnew A(1)", "2:5", "`birth` for its method `constructor`"),
        ("print(1 === 1)", "1:11", "`==`"),
        ("local f = x => x", "1:13", "`fn(x) { … }`"),
        ("print(1e5)", "1:8", "no exponent"),
        ("print(#a)", "1:6", "`#` starts a comment"),
        ("loop(true) { i-- }", "1:18", "`i -= 1`"),
        ("whlie (true) { }", "1:8", "did you mean `while`"),
        ("fucntion f() { }", "1:1", "did you mean `function`?"),
        ("local n = 1\nfunction f() { return n }", "2:23", "cannot see a top-level variable"),
        ("print(\"a)\nprint(\"b)", "1:7", "this string is never closed"),
    ] {
        let finished = Sandbox::with(&[("a.hako", program)]).run("a.hako");
        finished.fails_with(1, &[&format!("a.hako:{place}: "), advice]);
    }
}

#[test]
fn check_warns_of_legal_code_that_means_something_else() {
    for (program, place, advice) in [
        ("local x = 1\nif x > 1 { }\nelif (x) { print(x) }", "3:1", "`else if`"),
        ("local x = 1\nIf (x) { print(x) }", "2:1", "did you mean `if`?"),
        ("local i = 1\ni--\nabs(i)", "2:2", "`i -= 1`"),
        ("print([1].length)", "1:11", "write `length()`"),
        ("box Base { }\nbox A from Bsae { }", "2:12", "did you mean `Base`?"),
    ] {
        let finished = Sandbox::with(&[("a.hako", program)]).run("check a.hako");
        assert_eq!(finished.code, 0, "{}", finished.stderr);
        assert_has(&finished.stderr, &[&format!("a.hako:{place}: warning: "), advice]);
    }
}

#[test]
fn check_is_silent_on_the_same_forms_where_they_are_meant() {
    let program = "look(x) { return 1 - -x }\nbox A from ConsoleBox { }\nlocal a = new A()\n\
                   if a.hook != null { a.hook() }\nprint(a.name ?? [].push != null)";
    assert_eq!(Sandbox::with(&[("a.hako", program)]).run("check a.hako").success(), "");
}
