//! The methods of a String.

use std::num::{IntErrorKind, ParseIntError};

use super::Call;
use crate::{
    ir::library::methods::StringMethod::{self, *},
    runtime::{
        Engine, Outcome, Runtime, Str, Unwind, Value, errors, holding,
        string::{MAX_STRING_BYTES, find_bytes},
        text::concat_values,
    },
};

#[inline]
pub(super) fn call(
    engine: &mut impl Engine,
    string: Str,
    method: StringMethod,
    call: &Call,
) -> Outcome<Value> {
    let (runtime, text) = (engine.runtime(), string.text());
    Ok(match method {
        Length => Value::int(string.length() as i64),
        IsEmpty => Value::bool(text.is_empty()),
        Substring => {
            runtime.substring(string, call.int(runtime, 0)?, call.int_or(runtime, 1, i64::MAX)?).value()
        }
        CharAt => runtime.char_at(string, call.int(runtime, 0)?).value(),
        CharCodeAt => Value::int(runtime.char_code(string, call.int(runtime, 0)?)),
        IndexOf => {
            let (from, sought) = (call.int_or(runtime, 1, 0)?, call.text(engine, 0)?);
            Value::int(engine.runtime().index_of(string, sought, from))
        }
        LastIndexOf => {
            let (from, sought) = (call.int_or(runtime, 1, i64::MAX)?, call.text(engine, 0)?);
            Value::int(engine.runtime().last_index_of(string, sought, from))
        }
        Contains => Value::bool(string.contains(call.text(engine, 0)?)),
        StartsWith => Value::bool(text.starts_with(call.text(engine, 0)?.text())),
        EndsWith => Value::bool(text.ends_with(call.text(engine, 0)?.text())),
        Trim => string.part(text.trim()).value(),
        TrimStart => string.part(text.trim_start()).value(),
        TrimEnd => string.part(text.trim_end()).value(),
        PadStart | PadEnd => {
            let missing = call.int(runtime, 0)?.saturating_sub(string.length() as i64);
            let fill =
                if call.arguments.len() > 1 { call.text(engine, 1)? } else { runtime.new_string(" ")? };
            let runtime = engine.runtime();
            let padding = padding(runtime, fill, missing)?;
            if method == PadStart {
                runtime.concat(padding, string)?
            } else {
                runtime.concat(string, padding)?
            }
            .value()
        }
        Concat => concat_values(engine, string.value(), call.arguments[0])?,
        Replace => {
            let old = call.text(engine, 0)?;
            let new = holding(engine, &[old.value()], |engine| call.text(engine, 1))?;
            replace(engine.runtime(), string, old.text(), new.text())?
        }
        Split => {
            let separator = call.text(engine, 0)?;
            split(engine.runtime(), string, separator.text())?
        }
        Lines => runtime.array_of_parts(string, text.lines())?,
        ToUpperCase => runtime.new_string(&text.to_uppercase())?.value(),
        ToLowerCase => runtime.new_string(&text.to_lowercase())?.value(),
        ToInteger => Value::int(text.trim().parse().unwrap_or(0)),
        ParseInteger => Value::int(parse_integer(text).map_err(|fault| misread(runtime, text, fault))?),
        ToFloat => Value::float(parse_float(text).map_err(|fault| misread(runtime, text, fault))?),
    })
}

/// `fill`, repeated and cut to that length.
fn padding(runtime: &mut Runtime, fill: Str, length: i64) -> Outcome<Str> {
    if length < 1 || fill.length() == 0 {
        return Ok(Str::empty());
    }
    let whole = runtime.repeat(fill, length / fill.length() as i64)?;
    let rest = runtime.substring(fill, 0, length % fill.length() as i64);
    runtime.concat(whole, rest)
}

fn parse_integer(text: &str) -> Result<i64, &'static str> {
    text.trim().parse().map_err(|error: ParseIntError| match error.kind() {
        IntErrorKind::PosOverflow | IntErrorKind::NegOverflow => "does not fit an Integer",
        _ => "is not an Integer",
    })
}

fn parse_float(text: &str) -> Result<f64, &'static str> {
    match text.trim().parse::<f64>() {
        Ok(float) if float.is_finite() => Ok(float),
        // Rust also reads `inf` and `NaN`.
        Ok(_) if text.contains(|it: char| it.is_ascii_digit()) => Err("does not fit a Float"),
        _ => Err("is not a number"),
    }
}

#[cold]
fn misread(runtime: &mut Runtime, text: &str, fault: &str) -> Box<Unwind> {
    runtime.throw(format!("{:?} {fault}", errors::shortened(text)))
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

fn replace(runtime: &mut Runtime, string: Str, old: &str, new: &str) -> Outcome<Value> {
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

fn split(runtime: &mut Runtime, string: Str, separator: &str) -> Outcome<Value> {
    let pieces = pieces(string.text(), separator).filter(|piece| !(piece.is_empty() && separator.is_empty()));
    runtime.array_of_parts(string, pieces)
}

impl Runtime {
    /// `parts` lie within the string's text.
    #[inline]
    pub(super) fn array_of_parts<'a>(
        &mut self,
        string: Str,
        parts: impl Iterator<Item = &'a str>,
    ) -> Outcome<Value> {
        let array = self.new_array(&[])?;
        for part in parts {
            array.push(self, string.part(part).value())?;
        }
        Ok(array.value())
    }
}
