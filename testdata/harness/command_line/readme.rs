//! The README's example.

use super::Sandbox;

#[test]
fn the_word_counter_counts_words() {
    let (_, rest) = include_str!("../../../README.md").split_once("```hako\n").unwrap();
    let (program, _) = rest.split_once("```").unwrap();
    let sandbox =
        Sandbox::with(&[("count.hako", program), ("notes.txt", "The cat  saw\r\nthe café\n\nCAT\n")]);
    assert_eq!(sandbox.run("count.hako -- notes.txt").success(), "café 1\ncat 2\nsaw 1\nthe 2\n");
    sandbox.run("count.hako -- absent.txt").fails_with(2, &["usage: count FILE"]);
}
