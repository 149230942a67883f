//! The text form of values. Nested arrays are walked without recursion.

use std::fmt::Write;

use rustc_hash::FxHashSet;

use super::{
    Array, Engine, Outcome, Runtime, Str, Unwind, Value, check_depth, errors, holding, methods::date_time,
    string::MAX_STRING_BYTES,
};
use crate::{
    base::limits::MAX_CALL_DEPTH,
    ir::{declarations::FunctionId, op::Kind},
};

/// May run user code, unless `value` is a plain one.
#[inline]
pub fn text_of(engine: &mut impl Engine, value: Value) -> Outcome<Str> {
    value.as_str().map_or_else(|| convert(engine, value, Purpose::Display), Ok)
}

/// As [`text_of`], but an error if any part of the text would not tell one object from another.
pub(super) fn key_text(engine: &mut impl Engine, value: Value) -> Outcome<Str> {
    convert(engine, value, Purpose::Key)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Display,
    Key,
}

fn convert(engine: &mut impl Engine, value: Value, purpose: Purpose) -> Outcome<Str> {
    let (value, _) = ask_instances(engine, value, 0, purpose)?;
    match value.kind() {
        _ if let Some(string) = value.as_str() => Ok(string),
        Kind::Int => Ok(engine.runtime().int_text(value.bits() as i64)),
        _ => {
            let mut text = String::new();
            write_for(engine, value, purpose, &mut text)?;
            engine.runtime().new_string(&text)
        }
    }
}

/// Replaces an instance by what its text method gives, until that is something else. `depth` counts
/// the calls that led here, which in a recursive definition would all be on the stack.
fn ask_instances(
    engine: &mut impl Engine,
    mut value: Value,
    mut depth: usize,
    purpose: Purpose,
) -> Outcome<(Value, usize)> {
    while let Some(method) = engine.runtime().text_method(value) {
        depth += 1;
        if depth > MAX_CALL_DEPTH {
            return Err(Unwind::stack_overflow());
        }
        value = engine.call(method, &[value])?;
        // That is what a forgotten `return` gives, and it would make one key of every instance.
        if purpose == Purpose::Key && value.is_null() {
            let name = engine.runtime().declarations.functions[method].name;
            return Err(Unwind::error(format!("cannot use this instance in a map key: `{name}` gave null")));
        }
    }
    Ok((value, depth))
}

pub(super) fn write_text(engine: &mut impl Engine, value: Value, out: &mut String) -> Outcome<()> {
    write_for(engine, value, Purpose::Display, out)
}

fn write_for(engine: &mut impl Engine, value: Value, purpose: Purpose, out: &mut String) -> Outcome<()> {
    let (value, depth) = ask_instances(engine, value, 0, purpose)?;
    match value.as_array() {
        Some(array) => holding(engine, &[], |engine| write_array(engine, array, depth, purpose, out)),
        None => engine.runtime().write_leaf(value, purpose, out),
    }
}

fn write_array(
    engine: &mut impl Engine,
    array: Array,
    depth: usize,
    purpose: Purpose,
    out: &mut String,
) -> Outcome<()> {
    // The arrays that have been begun, each with its next index and its depth of text methods.
    let mut path = vec![(array, 0, depth)];
    let mut on_path = FxHashSet::from_iter([array.value().bits()]);
    engine.runtime().held.push(array.value());
    out.push('[');
    while let Some((array, next, depth)) = path.last_mut() {
        let Some(element) = array.element(*next) else {
            out.push(']');
            on_path.remove(&array.value().bits());
            engine.runtime().held.pop();
            path.pop();
            continue;
        };
        if *next > 0 {
            out.push_str(", ");
        }
        *next += 1;
        let (element, depth) = ask_instances(engine, element, *depth, purpose)?;
        match element.as_array() {
            Some(inner) if on_path.insert(element.bits()) => {
                out.push('[');
                engine.runtime().held.push(element);
                path.push((inner, 0, depth));
            }
            Some(_) => out.push_str("[...]"),
            None => engine.runtime().write_leaf(element, purpose, out)?,
        }
    }
    Ok(())
}

impl Runtime {
    /// `None` for all but a live instance whose box has one.
    #[inline]
    fn text_method(&mut self, value: Value) -> Option<FunctionId> {
        let of = value.as_instance().filter(|instance| !instance.is_dead())?.box_id();
        *self.text_methods[of].get_or_insert_with(|| self.declarations.boxes[of].text_method())
    }

    /// For a value that holds no others' text.
    fn write_leaf(&self, value: Value, purpose: Purpose, out: &mut String) -> Outcome<()> {
        if let Some(time) = date_time::text(value) {
            out.push_str(&time);
            return Ok(());
        }
        if purpose == Purpose::Key && value.is_object() {
            return Err(self.bad_key(value));
        }
        let length = value.as_str().map_or(0, Str::byte_length);
        if out.len() + length > MAX_STRING_BYTES {
            return Err(errors::string_too_long());
        }
        let written = match value.kind() {
            _ if let Some(string) = value.as_str() => out.write_str(string.text()),
            Kind::Int => out.write_str(itoa::Buffer::new().format(value.bits() as i64)),
            Kind::Float => write!(out, "{}", f64::from_bits(value.bits())),
            Kind::Bool => write!(out, "{}", value.bits() != 0),
            Kind::Null => out.write_str("null"),
            _ if let Some(map) = value.as_map() => write!(out, "MapBox(size={})", map.size()),
            _ => write!(out, "<{} instance>", self.type_name(value)),
        };
        written.map_err(|_| errors::out_of_memory())
    }
}

impl Runtime {
    /// `+` on a String and a String or an Integer, in either order. `None` for other operands, and for a failure,
    /// which changes nothing: [`concat_values`] meets it again and reports it.
    #[inline]
    pub fn concat_plain(&mut self, left: Value, right: Value) -> Option<Value> {
        let joined = match (left.as_str(), right.as_str()) {
            (Some(left), Some(right)) => self.concat(left, right),
            (Some(left), None) => self.concat_int(left, right.as_int()?),
            (None, right) => {
                let (right, digits) = (right?, self.int_text(left.as_int()?));
                self.concat(digits, right)
            }
        };
        joined.ok().map(|text| text.value())
    }
}

/// `+` with a String on either side.
#[inline]
pub fn concat_values(engine: &mut impl Engine, left: Value, right: Value) -> Outcome<Value> {
    // Only one side can run user code, and the other is an operand, and so a root.
    let left = text_of(engine, left)?;
    let joined = match right.as_int() {
        Some(right) => engine.runtime().concat_int(left, right),
        None => {
            let right = text_of(engine, right)?;
            engine.runtime().concat(left, right)
        }
    };
    Ok(joined?.value())
}

pub fn print(engine: &mut impl Engine, value: Value) -> Outcome<Value> {
    check_depth(engine)?;
    match value.as_int() {
        Some(integer) => {
            engine.runtime().streams.print_line(itoa::Buffer::new().format(integer).as_bytes())?
        }
        None => {
            let line = text_of(engine, value)?;
            engine.runtime().streams.print_line(line.bytes())?;
        }
    }
    Ok(Value::NULL)
}

pub(super) fn print_error(engine: &mut impl Engine, prefix: &str, value: Value) -> Outcome<Value> {
    check_depth(engine)?;
    let line = text_of(engine, value)?;
    engine.runtime().streams.print_error_line(prefix, line.text())?;
    Ok(Value::NULL)
}
