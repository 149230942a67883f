//! The values of number, string and constant tokens.

use std::{borrow::Cow, ops::RangeInclusive};

use super::{Node, Rule};
use crate::{base::diagnostic::Diagnostic, ir::op::Literal};

/// The values of the integer type that a suffix or a table names, as far as an Integer can hold them.
pub fn integer_range(name: &str) -> Option<RangeInclusive<i64>> {
    Some(match name {
        "i8" => i8::MIN.into()..=i8::MAX.into(),
        "i16" => i16::MIN.into()..=i16::MAX.into(),
        "i32" => i32::MIN.into()..=i32::MAX.into(),
        "i64" | "isize" => i64::MIN..=i64::MAX,
        "u8" => 0..=u8::MAX.into(),
        "u16" => 0..=u16::MAX.into(),
        "u32" => 0..=u32::MAX.into(),
        "u64" | "usize" => 0..=i64::MAX,
        _ => return None,
    })
}

pub fn number(token: Node) -> Result<Literal, Diagnostic> {
    let (text, suffix) = token.text().split_at(token.text().find(['i', 'u']).unwrap_or(token.text().len()));
    if let Ok(value) =
        text.strip_prefix("0x").map_or_else(|| text.parse(), |hex| i64::from_str_radix(hex, 16))
    {
        return match integer_range(suffix) {
            Some(range) if !range.contains(&value) => {
                Err(Diagnostic::error(token.span(), format!("this integer is too large for `{suffix}`"))
                    .with_help(format!("the largest is {}; use a wider suffix, or none", range.end())))
            }
            _ => Ok(Literal::Int(value)),
        };
    }
    match text.parse() {
        Ok(value) if text.contains('.') => Ok(Literal::float(value)),
        _ => Err(Diagnostic::error(token.span(), "this integer is too large")
            .with_help(format!("the largest integer is {}", i64::MAX))),
    }
}

/// `true`, `false`, `null` or `void`.
pub fn constant(word: &str) -> Option<Literal> {
    match word {
        "true" => Some(Literal::Bool(true)),
        "false" => Some(Literal::Bool(false)),
        "null" | "void" => Some(Literal::Null),
        _ => None,
    }
}

/// What a string token stands for. A bare word, such as a map key, stands for itself.
pub fn string(token: Node<'_>) -> Cow<'_, str> {
    let text = token.text();
    match token.rule {
        Rule::string => unescape(&text[1..text.len() - 1]),
        Rule::raw_string => {
            let quoted = text[1..].trim_matches('#');
            Cow::Borrowed(&quoted[1..quoted.len() - 1])
        }
        _ => Cow::Borrowed(text),
    }
}

fn unescape(mut rest: &str) -> Cow<'_, str> {
    if !rest.contains('\\') {
        return Cow::Borrowed(rest);
    }
    let mut text = String::with_capacity(rest.len());
    while let Some((plain, escaped)) = rest.split_once('\\') {
        // An unknown escape stays as it is written.
        let (character, length) = escape(escaped).unwrap_or(('\\', 0));
        text.push_str(plain);
        text.push(character);
        rest = &escaped[length..];
    }
    text.push_str(rest);
    Cow::Owned(text)
}

/// The offset in a string token of the first backslash that starts no escape.
pub fn unknown_escape(token: &str) -> Option<usize> {
    let mut rest = token;
    loop {
        let (_, escaped) = rest.split_once('\\')?;
        let Some((_, length)) = escape(escaped) else { return Some(token.len() - escaped.len() - 1) };
        rest = &escaped[length..];
    }
}

/// The character that the text after a backslash stands for, and how many bytes spell it.
fn escape(text: &str) -> Option<(char, usize)> {
    let character = match text.chars().next()? {
        'n' => '\n',
        't' => '\t',
        'r' => '\r',
        'b' => '\u{8}',
        'f' => '\u{c}',
        '0' => '\0',
        itself @ ('\\' | '"' | '\'' | '/') => itself,
        _ => {
            let first = code_unit(text)?;
            let second = text[5..].strip_prefix('\\').and_then(code_unit);
            let character = char::decode_utf16(std::iter::once(first).chain(second)).next()?.ok()?;
            return Some((character, character.len_utf16() * 6 - 1));
        }
    };
    Some((character, 1))
}

/// Reads `uXXXX`.
fn code_unit(text: &str) -> Option<u16> {
    let digits = text.strip_prefix('u')?.get(..4).filter(|digits| !digits.starts_with('+'))?;
    u16::from_str_radix(digits, 16).ok()
}
