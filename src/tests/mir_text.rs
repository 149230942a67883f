use proptest::prelude::*;

use crate::{
    base::{listing::LineNumbers, source::SourceMap},
    ir::mir::{parse, print},
    passes::mir::PASSES,
};

/// The text as it is printed again, or the error with its place.
fn reprint(text: &str) -> String {
    let mut sources = SourceMap::default();
    match parse::module(sources.add("m".into(), text.into())) {
        Ok(parsed) => print::module(&parsed.module, LineNumbers::Noted(&parsed.noted_lines)),
        Err(error) => {
            format!("{}: {}", sources.locate(error.span).expect("every error has a place"), error.message)
        }
    }
}

const EVERYTHING: &str = include_str!("../../testdata/snapshots/views/opt/every_form.mir");

#[test]
fn printed_text_reads_back_unchanged() {
    assert_eq!(reprint(EVERYTHING), EVERYTHING);
}

#[test]
fn handwritten_names_get_numbers() {
    let text = "; a comment\nfunction @f(%n) {\nstart:\n\tjump end ; why\n\nend:\n%x.1=neg %n\n%y.1 = neg %x.1\nreturn %y.1\n}";
    let expected = "function @f(%n.2) {\nb0 (entry):\n  jump b1\nb1:\n  %x.1 = neg %n.2\n  %y.3 = neg %x.1\n  return %y.3\n}\n";
    assert_eq!(reprint(text), expected);
}

#[test]
fn a_huge_value_number_takes_no_room() {
    let text = "function @f(%4000000000) {\nb0:\nreturn %4000000000\n}";
    assert_eq!(reprint(text), "function @f(%0) {\nb0 (entry):\n  return %0\n}\n");
}

#[test]
fn errors_in_a_body_have_a_place_and_a_cause() {
    for (body, expected) in [
        ("return %y", "m:3:8: `%y` is not defined"),
        ("%x = neg 1\nreturn 0", "m:3:1: this value is already defined"),
        ("jump b9", "m:3:6: there is no block `b9`"),
        ("jump b1\nb1:\nreturn 0\nb1:\nreturn 1", "m:6:1: this block is already defined"),
        ("print 1", "m:2:1: the block `b0` has no end"),
        ("return 0\nprint 1", "m:4:1: expected a label, such as `b0:`, found `print`"),
        ("%y = ad 1, 2\nreturn 0", "m:3:6: there is no operation `ad`"),
        ("%y = add 1\nreturn 0", "m:3:1: `add` cannot take 1 operand"),
        ("%y = add 1 2\nreturn 0", "m:3:12: expected `,`, found `2`"),
        ("%y = new_map \"k\"\nreturn 0", "m:3:1: `new_map` cannot take 1 operand"),
        ("call @f()\nreturn 0", "m:3:1: `call` cannot take 0 operands"),
        ("call @g()\nreturn 0", "m:3:6: the function `g` is not declared"),
        ("closure @f\nreturn 0", "m:3:1: `closure` must name a lambda"),
        ("%y: instance = narrow %x\nget_slot 0(%y)\nreturn 0", "m:4:1: the receiver has no slot 0"),
        ("%y: word = neg 1", "m:3:5: expected a type, such as `int`, `str` or `$Box`, found `word`"),
        ("return \"é\\q\"", "m:3:10: unknown escape"),
        ("return \"open", "m:3:8: this string is not closed on its line"),
        ("return 9223372036854775808", "m:3:8: expected a 64-bit integer, found `9223372036854775808`"),
        ("print 1 ; line 3 in i0\nreturn 0", "m:3:1: `inlined i0` is not declared above"),
        ("%y = neg %z\n%z = neg 1\nreturn 0", "m:3:1: the definition of `%z` does not dominate this use"),
        ("jump end\nend:\n%y = phi []\nreturn 0", "m:5:1: the PHI has no input from `b0`"),
        ("return 0\nidle:\nreturn 1", "m:4:1: the block is unreachable"),
        ("print 1\n%y = phi []\nreturn 0", "m:4:1: a `phi` must come before the block's instructions"),
        (
            "branch true, b1, b2\nb1:\njump b2\nb2:\njump b1",
            "m:4:1: the loop at `b2` has more than one entry",
        ),
    ] {
        assert_eq!(reprint(&format!("function @f(%x) {{\nb0:\n{body}\n}}")), expected);
    }
}

#[test]
fn errors_in_declarations_have_a_place_and_a_cause() {
    for (text, expected) in [
        ("function @f() {\nb0:\nreturn 0", "m:1:1: the `{` on this line is not closed"),
        ("function @f()\nlambda @f(_)", "m:2:8: the function `f` is declared twice"),
        ("entry function @f()", "m:1:1: the entry must have a body and no parameters"),
        ("lambda @f(_) or @f", "m:1:1: `or` must lead to lambdas with other numbers of parameters"),
        ("method @f(_) of $B", "m:1:17: the box `B` is not declared"),
        ("box $B {\nfield a\nfield a\n}", "m:3:1: the box already has this member"),
        (
            "box $B {\nmethod f/2 = @f\n}\nmethod @f(_) of $B",
            "m:1:1: this box needs `f` to be a method with `me` and 2 more parameters",
        ),
    ] {
        assert_eq!(reprint(text), expected);
    }
}

/// Either an error, or text that reads back as itself.
fn assert_handled(text: &str) {
    let printed = reprint(text);
    if !printed.starts_with("m:") {
        assert_eq!(reprint(&printed), printed);
        let mut sources = SourceMap::default();
        let module = parse::module(sources.add("m".into(), printed)).unwrap().module;
        // Types that the text only claims may make the verifier refuse the result, but no pass may panic.
        PASSES.iter().for_each(|pass| _ = pass.run_alone(&mut module.clone(), &sources));
    }
}

#[test]
fn text_cut_anywhere_is_handled() {
    EVERYTHING.char_indices().for_each(|(end, _)| assert_handled(&EVERYTHING[..end]));
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

    /// Moves whole tokens about, so that much of the result still reaches the verifier.
    #[test]
    fn shuffled_tokens_are_handled(edits in prop::collection::vec(any::<[prop::sample::Index; 2]>(), 1..4)) {
        let mut tokens: Vec<&str> = EVERYTHING.split_inclusive([' ', '\n', '(', ')', '[', ']', ',', ':']).collect();
        for [to, from] in edits {
            let token = *to.get(&tokens);
            let alike = |other: &&str| other.chars().next() == token.chars().next() && other.chars().last() == token.chars().last();
            let alike: Vec<&str> = tokens.iter().copied().filter(alike).collect();
            *to.get_mut(&mut tokens) = alike[from.index(alike.len())];
        }
        assert_handled(&tokens.concat());
    }

    #[test]
    fn inserted_characters_are_handled(at: prop::sample::Index, removed in 0..8usize, noise in "[ -~\n]{0,3}|\\PC") {
        let start = EVERYTHING.floor_char_boundary(at.index(EVERYTHING.len()));
        let end = EVERYTHING.floor_char_boundary(start + removed);
        assert_handled(&[&EVERYTHING[..start], &noise, &EVERYTHING[end..]].concat());
    }
}

#[test]
fn an_error_marks_its_whole_token() {
    for (line, token) in [
        ("%x = frobnicate 1", "frobnicate"),
        ("%x = neg %missing.3", "%missing.3"),
        ("%x = call @Main.absent()", "@Main.absent"),
        (r#"%x = neg "a\qb""#, r"\q"),
        (r#"%x = neg 1 "a\"b""#, r#""a\"b""#),
    ] {
        let mut sources = SourceMap::default();
        let text = format!("function @f() {{\nb0:\n{line}\nreturn 0\n}}");
        let error = parse::module(sources.add("m".into(), text)).unwrap_err();
        assert_eq!(sources.locate(error.span).unwrap().text, token, "{}", error.message);
    }
}
