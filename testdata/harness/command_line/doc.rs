//! `hakorune doc`

use super::*;

#[test]
fn it_prints_a_method_a_function_a_box_or_the_index() {
    let doc = |name: &str| Sandbox::with(&[]).run(&format!("doc {name}")).success();
    assert_eq!(
        doc("Array.len"),
        "ArrayBox.length() -> Integer\n    The number of elements.\n    Also called `size`, `len`.\n"
    );
    assert_has(
        &doc("split"),
        &["String.split(separator) -> Array of String\n", "RegexBox.split(text: String)"],
    );
    assert_has(&doc("assert"), &["assert(condition, [message])\n"]);
    assert_has(
        &doc("RandomBox"),
        &["new RandomBox([seed: Integer])\n", "RandomBox.randInt(low: Integer, high"],
    );
    assert_has(&doc("console.write"), &["ConsoleBox.write(x)\n"]);
    assert_has(&doc("DateTimeBox.toString"), &["The text form."]);
    assert_has(&doc(""), &["\nJSONBox\n    parse stringify ", " fromCharCode "]);
}

#[test]
fn a_near_miss_gets_a_suggestion() {
    for (name, help) in [
        ("padstart", "did you mean `padStart`?"),
        ("FileBox.readline", "did you mean `FileBox.readLine`?"),
        ("Regex.test", "did you mean `RegexBox.test`?"),
        ("@find", "did you mean `find`?"),
        ("SocketBox", "`hakorune doc` lists"),
    ] {
        Sandbox::with(&[]).run(&format!("doc {name}")).fails_with(1, &[&format!("is called `{name}`"), help]);
    }
}
