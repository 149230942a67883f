//! A rough split of code into tokens, for editing it as text. An edit that does not parse is dropped later.

use std::ops::Range;

use crate::front::syntax::words::is_reserved;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Word,
    /// With its suffix, such as `:var`.
    Hole,
    Number,
    Text,
    Sign,
}

#[derive(Clone)]
pub struct Token<'a> {
    pub class: Class,
    pub text: &'a str,
    pub range: Range<usize>,
}

pub fn tokens(code: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut start) = (Vec::new(), 0);
    while start < code.len() {
        let (class, length) = first_token(&code[start..]);
        let range = start..start + length;
        tokens.extend(class.map(|class| Token { class, text: &code[range.clone()], range }));
        start += length;
    }
    tokens
}

/// Its class and length. White space and comments have no class.
fn first_token(code: &str) -> (Option<Class>, usize) {
    let is_word_part = |it: char| it.is_alphanumeric() || it == '_';
    let word_end = |from: usize| code[from..].find(|it| !is_word_part(it)).map_or(code.len(), |at| from + at);
    let past = |end: &str| code.find(end).map_or(code.len(), |at| at + end.len());
    let first = code.chars().next().expect("the caller stops at the end");
    match first {
        _ if first.is_whitespace() => (None, first.len_utf8()),
        _ if first == '#' || code.starts_with("//") => (None, past("\n")),
        _ if code.starts_with("/*") => (None, past("*/")),
        '"' | '\'' => {
            let mut is_escaped = false;
            let closing = code[1..].find(|it| {
                let closes = it == first && !is_escaped;
                is_escaped = it == '\\' && !is_escaped;
                closes
            });
            (Some(Class::Text), closing.map_or(code.len(), |at| at + 2))
        }
        '$' => {
            let end = word_end(if code.starts_with("$$") { 2 } else { 1 });
            let has_suffix =
                code[end..].strip_prefix(':').is_some_and(|it| it.starts_with(char::is_alphabetic));
            (Some(Class::Hole), if has_suffix { word_end(end + 1) } else { end })
        }
        '0'..='9' => (Some(Class::Number), word_end(0)),
        _ if is_word_part(first) => (Some(Class::Word), word_end(0)),
        _ => {
            let is_pair = ["==", "!=", "<=", ">=", "&&", "||", "+=", "-=", "<<", ">>", "=>"]
                .iter()
                .any(|sign| code.starts_with(sign));
            (Some(Class::Sign), if is_pair { 2 } else { first.len_utf8() })
        }
    }
}

/// Where the code names a variable, or a field of one, such as `me.pos`.
pub fn places(code: &str) -> Vec<Range<usize>> {
    let tokens = tokens(code);
    let text = |index: usize| tokens.get(index).map_or("", |token| token.text);
    let place = |(index, token): (usize, &Token)| {
        let is_name =
            token.class == Class::Word && text(index.wrapping_sub(1)) != "." && text(index + 1) != "(";
        let has_field = text(index + 1) == "." && text(index + 3) != "(";
        match tokens.get(index + 2) {
            _ if !is_name => None,
            Some(field) if has_field => Some(token.range.start..field.range.end),
            _ => (!is_reserved(token.text)).then(|| token.range.clone()),
        }
    };
    tokens.iter().enumerate().filter_map(place).collect()
}

/// Those of the places that are given a value.
pub fn assigned_places(code: &str) -> Vec<&str> {
    let is_assigned = |place: &Range<usize>| {
        let rest = code[place.end..].trim_start();
        !rest.is_empty() && matches!(&rest[..first_token(rest).1], "=" | "+=" | "-=")
    };
    places(code).into_iter().filter(is_assigned).map(|place| &code[place]).collect()
}

/// The statements at any depth that start the code or follow a `{` or a `;`.
pub fn statements(code: &str) -> Vec<Range<usize>> {
    let (mut found, mut starts) = (Vec::new(), vec![0]);
    for Token { text, range, .. } in tokens(code) {
        if matches!(text, ";" | "}") {
            found.extend(starts.pop().map(|start| start..range.start));
        }
        if matches!(text, ";" | "{") {
            starts.push(range.end);
        }
    }
    found.extend(starts.pop().map(|start| start..code.len()));
    found.retain(|range| !code[range.clone()].trim().is_empty());
    found
}

/// The names that `local` declares outside all braces.
pub fn top_level_locals(code: &str) -> Vec<&str> {
    let mut depth = 0;
    let declared = |pair: &[Token<'_>]| {
        depth += i32::from(pair[0].text == "{") - i32::from(pair[0].text == "}");
        (depth == 0 && pair[0].text == "local").then(|| &code[pair[1].range.clone()])
    };
    tokens(code).windows(2).filter_map(declared).collect()
}

pub fn replaced(code: &str, range: Range<usize>, by: &str) -> String {
    [&code[..range.start], by, &code[range.end..]].concat()
}

/// In parentheses, unless it has no operator outside its own brackets.
pub fn as_operand(code: &str) -> String {
    let mut depth = 0;
    let has_operator = tokens(code).iter().any(|token| {
        depth += i32::from(matches!(token.text, "(" | "[")) - i32::from(matches!(token.text, ")" | "]"));
        depth == 0 && token.class == Class::Sign && !matches!(token.text, "." | ")" | "]")
    });
    if has_operator { format!("({code})") } else { code.to_owned() }
}
