//! The text form of values. Nested arrays, records and enum values are walked without recursion.

use std::fmt::Write;

use rustc_hash::FxHashSet;

use super::{
    Engine, Instance, Outcome, Runtime, Str, Unwind, Value, check_depth, errors, holding, methods::date_time,
    string::MAX_STRING_BYTES,
};
use crate::{
    base::limits::MAX_CALL_DEPTH,
    ir::{
        declarations::{BoxKind, FunctionId, payload_name},
        op::Kind,
    },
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
    if has_parts(value) {
        holding(engine, &[], |engine| write_parts(engine, value, depth, purpose, out))
    } else {
        engine.runtime().write_leaf(value, purpose, out)
    }
}

fn has_parts(value: Value) -> bool {
    value.as_array().is_some() || value.as_instance().is_some_and(Instance::is_plain)
}

fn write_parts(
    engine: &mut impl Engine,
    whole: Value,
    depth: usize,
    purpose: Purpose,
    out: &mut String,
) -> Outcome<()> {
    // The values that have been begun, each with its next index and its depth of text methods.
    let mut path = vec![(whole, 0, depth)];
    // Only an array can close a cycle, since a plain value is made after its parts.
    let mut on_path = FxHashSet::from_iter([whole.bits()]);
    engine.runtime().held.push(whole);
    while let Some((whole, next, depth)) = path.last_mut() {
        if out.len() > MAX_STRING_BYTES {
            return Err(errors::string_too_long());
        }
        let Some(part) = engine.runtime().write_up_to_part(*whole, *next, out) else {
            on_path.remove(&whole.bits());
            engine.runtime().held.pop();
            path.pop();
            continue;
        };
        *next += 1;
        let (part, depth) = ask_instances(engine, part, *depth, purpose)?;
        if !has_parts(part) {
            engine.runtime().write_leaf(part, purpose, out)?;
        } else if part.as_array().is_none() || on_path.insert(part.bits()) {
            engine.runtime().held.push(part);
            path.push((part, 0, depth));
        } else {
            out.push_str("[...]");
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

    /// Writes what stands before the part at `index`, and gives that part. Past the last, it writes the end.
    pub(super) fn write_up_to_part(&self, whole: Value, index: usize, out: &mut String) -> Option<Value> {
        let Some(instance) = whole.as_instance() else {
            let element = whole.as_array()?.element(index);
            out.push_str(if index == 0 { "[" } else { element.map_or("", |_| ", ") });
            out.extend(element.is_none().then_some(']'));
            return element;
        };
        let declared = &self.declarations.boxes[instance.box_id()];
        let label = |index| declared.fields.get_index(index).and_then(|(&field, _)| payload_name(field));
        let (opening, closing) = match label(0) {
            Some(_) => (" { ", " }"),
            None if declared.kind == BoxKind::Record => (" {", "}"),
            None if declared.fields.is_empty() => ("", ""),
            None => ("(", ")"),
        };
        let part = instance.parts().nth(index);
        match (index, part) {
            (0, _) => out.extend([declared.name.as_str(), opening]),
            (_, Some(_)) => out.push_str(", "),
            (_, None) => {}
        }
        out.extend(label(index).into_iter().flat_map(|label| [label, ": "]));
        out.extend(part.is_none().then_some(closing));
        part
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
