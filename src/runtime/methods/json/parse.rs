//! From JSON text straight to values on the heap. No collection can happen meanwhile.

use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::describe_fault;
use crate::runtime::{Key, KeySource, Outcome, Runtime, Str, Unwind, Value};

struct Builder<'a> {
    runtime: &'a mut Runtime,
    source: Str,
    /// The elements of the arrays that have been begun.
    elements: Vec<Value>,
    /// The text after the last number that was looked up in it, and how many numbers have been read since.
    unsearched: (&'a str, usize),
    /// What stopped the parser, if that was not the text.
    failure: Option<Box<Unwind>>,
}

pub(super) fn parse(runtime: &mut Runtime, source: Str) -> Outcome<Value> {
    let text = source.text();
    let mut builder = Builder { runtime, source, elements: Vec::new(), unsearched: (text, 0), failure: None };
    let mut parser = serde_json::Deserializer::from_str(text);
    let parsed = builder.deserialize(&mut parser).and_then(|value| parser.end().map(|()| value));
    parsed.map_err(|error| {
        builder.failure.unwrap_or_else(|| builder.runtime.throw(describe_fault(&error, text)))
    })
}

/// The first number in JSON that is valid up to there, and the text after it.
fn next_number(text: &str) -> (&str, &str) {
    let (mut is_quoted, mut is_escaped) = (false, false);
    let start = text.bytes().position(|byte| {
        is_quoted ^= byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        !is_quoted && matches!(byte, b'-' | b'0'..=b'9')
    });
    let text = &text[start.unwrap_or(text.len())..];
    text.split_at(
        text.find(|it| !matches!(it, '0'..='9' | '+' | '-' | '.' | 'e' | 'E')).unwrap_or(text.len()),
    )
}

impl Builder<'_> {
    fn checked<T, E: de::Error>(&mut self, work: impl FnOnce(&mut Runtime) -> Outcome<T>) -> Result<T, E> {
        work(self.runtime).map_err(|failure| {
            self.failure = Some(failure);
            E::custom("")
        })
    }

    fn number<E>(&mut self, number: Value) -> Result<Value, E> {
        self.unsearched.1 += 1;
        Ok(number)
    }

    /// The crate gives the same Float for `-0` and `-0.0`, so only the text tells that the first is an Integer.
    fn negative_zero(&mut self) -> Value {
        let (text, passed) = self.unsearched;
        let (spelling, rest) = next_number((0..passed).fold(text, |text, _| next_number(text).1));
        self.unsearched = (rest, 0);
        if spelling == "-0" { Value::int(0) } else { Value::float(-0.0) }
    }
}

impl<'de> DeserializeSeed<'de> for &mut Builder<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<Value, D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Builder<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::NULL)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(Value::bool(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        self.number(Value::int(value))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        self.number(i64::try_from(value).map_or(Value::float(value as f64), Value::int))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        if value == 0.0 && value.is_sign_negative() {
            Ok(self.negative_zero())
        } else {
            self.number(Value::float(value))
        }
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Value, E> {
        Ok(self.source.part(text).value())
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Value, E> {
        self.checked(|runtime| runtime.new_string(text)).map(Str::value)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<Value, A::Error> {
        let start = self.elements.len();
        while let Some(element) = sequence.next_element_seed(&mut *self)? {
            self.elements.push(element);
        }
        let array = self.runtime.new_array(&self.elements[start..]);
        self.elements.truncate(start);
        self.checked(|_| array.map(|array| array.value()))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let map = self.runtime.new_map(0);
        while let Some(key) = entries.next_key_seed(&mut *self)? {
            let (key, value) =
                (Key::of(key).expect("a key is a String"), entries.next_value_seed(&mut *self)?);
            self.checked(|runtime| map.set(runtime, key, KeySource::Computed, value))?;
        }
        Ok(map.value())
    }
}
