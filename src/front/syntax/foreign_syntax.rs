//! Recognises what was written out of habit from another language, round the place of a syntax error.

use super::{token::token_at, words};
use crate::base::diagnostic::spelling::{KEYWORDS, closest, foreign_keyword, foreign_word};

const OPERATORS: [(&str, &str); 13] = [
    ("===", "to compare, write `==`"),
    ("!==", "write `!=`"),
    ("~=", "write `!=`"),
    ("<>", "write `!=`"),
    ("=<", "write `<=`"),
    ("%=", "only `+=`, `-=`, `*=` and `/=` assign; write `x = x % y`"),
    ("**", "there is no power operator; write `new MathBox().pow(x, y)`"),
    (":=", "to declare a variable, write `local x = …`"),
    ("->", "a result type follows `:`, and the value of a `match` arm follows `=>`"),
    ("=>", "a lambda is written `fn(x) { … }`, and \"at least\" is `>=`"),
    ("`", "a string stands in `\"` or `'`, and values are joined to it with `+`"),
    ("#", "`#` starts a comment; the length of `x` is `x.length()`"),
    ("|", "a lambda is written `fn(x) { … }`"),
];

/// How to mend the error at offset `at`.
pub fn advice(text: &str, at: usize) -> Option<String> {
    let (before, rest) = text.split_at(at);
    let line = before.rsplit('\n').next().unwrap_or("");
    let token = token_at(rest);
    let fixed = operator(text, at).or_else(|| number(line, rest)).or_else(|| foreign_word(token));
    let previous_line = before.trim_end().rsplit('\n').next().unwrap_or("");
    match fixed {
        Some(advice) => Some(advice.into()),
        None if is_in_record_literal(line, token) => {
            Some("a record is written `Name { field: value, … }`".into())
        }
        None if before.trim_end().ends_with("--") => Some("there is no `--`; write `i -= 1`".into()),
        None if token == "function" && line.trim_end().ends_with("local") => Some("leave out `local`".into()),
        // The error may only show on the next line, as it does after `elif (x) { … }`.
        None => first_word(previous_line),
    }
}

/// For `Point { x, y }` and `Point { x = 1, y = 2 }`, which read as a name and a block.
fn is_in_record_literal(line: &str, token: &str) -> bool {
    let before_brace = match token {
        "{" => Some(line),
        "," => line.rsplit_once('{').map(|(before, _)| before),
        _ => None,
    };
    let name = before_brace
        .and_then(|it| it.trim_end().rsplit(|it: char| !it.is_alphanumeric() && it != '_').next());
    name.is_some_and(|name| name.starts_with(char::is_uppercase))
}

/// The fault may be at any of an operator's characters.
fn operator(text: &str, at: usize) -> Option<&'static str> {
    let covers = |operator: &str| {
        let mut starts = (at + 1).saturating_sub(operator.len())..=at;
        starts.any(|start| text.as_bytes()[start..].starts_with(operator.as_bytes()))
    };
    OPERATORS.iter().find(|(operator, _)| covers(operator)).map(|&(_, advice)| advice)
}

fn number(line: &str, rest: &str) -> Option<&'static str> {
    let is_digit = |character: char| character.is_ascii_digit();
    let last_word = line.rsplit(|character: char| !character.is_alphanumeric() && character != '_').next()?;
    let has_suffix =
        last_word.starts_with(is_digit) && rest.starts_with(|it: char| it.is_alphabetic() || it == '_');
    (has_suffix || rest.strip_prefix('.').is_some_and(|fraction| fraction.starts_with(is_digit)))
        .then_some("numbers are written `1000`, `0.5` or `0xFF`, with no exponent or `_`; a suffix is one such as `u8` or `i64`")
}

/// For a line that starts with a foreign or a misspelt keyword.
fn first_word(line: &str) -> Option<String> {
    let line = line.trim_start_matches([' ', '\t', '}']);
    let word = token_at(line);
    let after = line[word.len()..].strip_prefix(' ')?;
    if words::is_reserved(word) || KEYWORDS.contains(&word) || after.starts_with(['=', '+', '-', '*', '/']) {
        return None;
    }
    let misspelt = || Some(format!("did you mean `{}` for `{word}`?", closest(word, KEYWORDS).first()?));
    foreign_keyword(word).map(String::from).or_else(|| misspelt().filter(|_| word.len() > 3))
}
