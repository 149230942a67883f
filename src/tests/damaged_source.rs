//! Whatever the text, loading gives a well-formed program or errors that have a place.
//! `PROPTEST_CASES=100000 cargo test --release --lib fuzz` runs longer.

use proptest::{prelude::*, sample::Index};

use crate::{
    base::{
        diagnostic::{Format, render},
        source::{SourceMap, Span},
    },
    front::{
        load::load_program,
        resolve,
        warnings::{self, Warnings},
    },
    ir::{form::Forms, steptree},
};

const SAMPLES: [&str; 3] = [
    include_str!("../../testdata/programs/language/syntax_of_declarations.hako"),
    include_str!("../../testdata/programs/language/syntax_of_expressions.hako"),
    include_str!("../../testdata/programs/language/values_of_blocks.hako"),
];

const TOKENS: &str = "( ) [ ] { } %{ , ; : . ?. ? ?? @ = => += - * / ! < >> == && | |> \" ' r#\" \\ /* // # $ $$x ${ \
    \n \r \0 é “ 0 0x 1.5 x _ me null if else loop break continue return throw try catch cleanup fini local match new \
    fn function from box static init once weak not await nowait using as interface";

fn load(text: &str) {
    let mut sources = SourceMap::default();
    sources.file_system.set_buffer("fuzz.hako".as_ref(), text.to_owned());
    let diagnostics = match load_program("fuzz.hako".as_ref(), &mut sources) {
        Ok(loaded) => {
            for function in &loaded.program.functions {
                assert_eq!(
                    steptree::verify(function, &loaded.program.declarations, Forms::NONE),
                    Ok(()),
                    "{text}"
                );
            }
            warnings::find(&loaded, &sources, Warnings::All)
        }
        Err(errors) => {
            assert!(!errors.is_empty(), "{text}");
            errors
        }
    };
    let file = sources.files()[0].span;
    let marks_text = |span: Span| {
        sources.locate(span).is_some_and(|at| !at.text.is_empty() || span.start == file.end)
            && span.end <= file.end
    };
    assert!(diagnostics.iter().all(|diagnostic| marks_text(diagnostic.span)), "{text}");
    for format in [Format::Human, Format::Json] {
        assert_eq!(render(&diagnostics, &sources, format).is_empty(), diagnostics.is_empty());
    }
    if let Err(error) = resolve::snippet(text, 1) {
        assert!((1..=text.len() + 1).contains(&(error.span.start as usize)), "{text}");
    }
}

fn token() -> impl Strategy<Value = &'static str> {
    prop::sample::select(Vec::from_iter(TOKENS.split(' ').chain([""])))
}

#[test]
fn a_program_cut_at_any_character() {
    for sample in SAMPLES {
        sample.char_indices().for_each(|(end, _)| load(&sample[..end]));
    }
}

proptest! {
    #[test]
    fn a_program_with_pieces_replaced(
        sample in prop::sample::select(&SAMPLES[..]),
        edits in prop::collection::vec((any::<Index>(), 0..12_usize, token()), 1..4),
    ) {
        let mut text = sample.to_owned();
        for (at, length, token) in edits {
            let start = text.floor_char_boundary(at.index(text.len()));
            text.replace_range(start..text.floor_char_boundary(start + length), token);
        }
        load(&text);
    }

    #[test]
    fn any_run_of_tokens(tokens in prop::collection::vec(token(), 0..12), separator in prop::sample::select(&["", " "][..])) {
        load(&format!("local x\n{}", tokens.join(separator)));
    }
}
