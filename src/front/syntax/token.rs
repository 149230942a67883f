//! Finds the token at an offset where the grammar made no node, as it makes none at a syntax error.

use crate::base::source::Span;

/// The span of the token at `offset`. `whole` is the span of `text`.
pub fn token_span(text: &str, whole: Span, offset: usize) -> Span {
    let offset = text.floor_char_boundary(offset);
    whole.part(offset..offset + token_at(&text[offset..]).len())
}

/// The word, number, short string or symbol that `text` starts with. A long word is cut.
pub fn token_at(text: &str) -> &str {
    const LONGEST: usize = 60;
    const PAIRS: &str = "== != <= >= && || << >> += -= *= /= => ?. ?? |> :: .. %{ /*";
    let text = &text[..text.floor_char_boundary(LONGEST)];
    let is_word_part = |character: char| character.is_alphanumeric() || matches!(character, '_' | '$');
    let length = match text.chars().next() {
        None => 0,
        Some(quote @ ('"' | '\'')) => {
            text[1..].lines().next().and_then(|line| line.find(quote)).map_or(1, |inside| inside + 2)
        }
        Some(first) if is_word_part(first) => text.find(|next| !is_word_part(next)).unwrap_or(text.len()),
        Some(_) if PAIRS.split(' ').any(|pair| text.starts_with(pair)) => 2,
        Some(first) => first.len_utf8(),
    };
    &text[..length]
}
