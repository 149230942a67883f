//! The methods of a String.

use super::{Call, common};
use crate::{
    ir::op::Method::*,
    runtime::{
        self, Engine, Outcome, Runtime, Value, errors, holding,
        string::{MAX_STRING_BYTES, find_bytes},
        text::{concat_values, text_of},
    },
};

#[inline]
pub(super) fn call(engine: &mut impl Engine, string: runtime::Str, call: &Call) -> Outcome<Value> {
    let (runtime, text) = (engine.runtime(), string.text());
    Ok(match (call.method, call.arguments) {
        (Length | Size | Len, []) => Value::int(string.length() as i64),
        (IsEmpty, []) => Value::bool(text.is_empty()),
        (Substring, &[from] | &[from, _]) => {
            runtime.substring(string, call.int(runtime, from)?, call.int_or(runtime, 1, i64::MAX)?).value()
        }
        (CharAt, &[index]) => runtime.char_at(string, call.int(runtime, index)?).value(),
        (CharCodeAt, &[index]) => Value::int(runtime.char_code(string, call.int(runtime, index)?)),
        (IndexOf | Find, &[needle] | &[needle, _]) => {
            let from = call.int_or(runtime, 1, 0)?;
            let needle = text_of(engine, needle)?;
            Value::int(engine.runtime().index_of(string, needle, from))
        }
        (LastIndexOf, &[needle] | &[needle, _]) => {
            let from = call.int_or(runtime, 1, i64::MAX)?;
            let needle = text_of(engine, needle)?;
            Value::int(engine.runtime().last_index_of(string, needle, from))
        }
        (Contains, &[needle]) => Value::bool(string.contains(text_of(engine, needle)?)),
        (StartsWith, &[prefix]) => Value::bool(text.starts_with(text_of(engine, prefix)?.text())),
        (EndsWith, &[suffix]) => Value::bool(text.ends_with(text_of(engine, suffix)?.text())),
        (Trim, []) => string.part(text.trim()).value(),
        (Concat, &[other]) => concat_values(engine, string.value(), other)?,
        (Replace, &[old, new]) => {
            let old = text_of(engine, old)?;
            let new = holding(engine, &[old.value()], |engine| text_of(engine, new))?;
            replace(engine.runtime(), string, old.text(), new.text())?
        }
        (Split, &[separator]) => {
            let separator = text_of(engine, separator)?;
            split(engine.runtime(), string, separator.text())?
        }
        (ToUpperCase | ToUpper | Upper, []) => runtime.new_string(&text.to_uppercase())?.value(),
        (ToLowerCase | ToLower | Lower, []) => runtime.new_string(&text.to_lowercase())?.value(),
        (ToInteger, []) => Value::int(text.trim().parse().unwrap_or(0)),
        _ => return common(engine, call),
    })
}

/// The pieces between the matches. An empty separator matches at every position, both ends included.
fn pieces<'a>(text: &'a str, separator: &'a str) -> impl Iterator<Item = &'a str> {
    let mut rest = Some(text);
    let mut is_first = true;
    std::iter::from_fn(move || {
        let text = rest?;
        let end = match separator {
            "" if std::mem::take(&mut is_first) => Some(0),
            "" => text.chars().next().map(char::len_utf8),
            _ => find_bytes(text.as_bytes(), separator.as_bytes()),
        };
        rest = end.map(|end| &text[end + separator.len()..]);
        Some(&text[..end.unwrap_or(text.len())])
    })
}

fn replace(runtime: &mut Runtime, string: runtime::Str, old: &str, new: &str) -> Outcome<Value> {
    let mut pieces = pieces(string.text(), old).peekable();
    let first = pieces.next().unwrap_or("");
    if pieces.peek().is_none() {
        return Ok(string.value());
    }
    let mut replaced = String::with_capacity(string.byte_length() + new.len());
    replaced.push_str(first);
    for piece in pieces {
        if replaced.len() + new.len() + piece.len() > MAX_STRING_BYTES {
            return Err(errors::string_too_long());
        }
        replaced.extend([new, piece]);
    }
    Ok(runtime.new_string(&replaced)?.value())
}

fn split(runtime: &mut Runtime, string: runtime::Str, separator: &str) -> Outcome<Value> {
    let array = runtime.new_array(&[])?;
    for piece in pieces(string.text(), separator).filter(|piece| !(piece.is_empty() && separator.is_empty()))
    {
        array.push(runtime, string.part(piece).value())?;
    }
    Ok(array.value())
}
