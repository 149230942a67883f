//! From values to JSON text.

use rustc_hash::FxHashSet;

use crate::{
    ir::{declarations::BoxKind, op::Kind},
    runtime::{Outcome, Runtime, Str, Value, errors, stack, string::MAX_STRING_BYTES},
};

/// From here up a whole Float is written with an exponent.
const LEAST_WITH_EXPONENT: f64 = 1e21;

struct Writer<'a> {
    runtime: &'a mut Runtime,
    /// 0 for the compact form.
    indent: usize,
    out: Vec<u8>,
    /// The addresses of the arrays and maps that have been begun.
    open: FxHashSet<u64>,
}

pub(super) fn stringify(runtime: &mut Runtime, value: Value, indent: usize) -> Outcome<String> {
    let mut writer = Writer { runtime, indent, out: Vec::new(), open: FxHashSet::default() };
    writer.value(value)?;
    Ok(String::from_utf8(writer.out).expect("JSON is UTF-8"))
}

impl Writer<'_> {
    fn value(&mut self, value: Value) -> Outcome<()> {
        match value.kind() {
            Kind::Null => self.scalar(()),
            _ if let Some(truth) = value.as_bool() => self.scalar(truth),
            _ if let Some(integer) = value.as_int() => self.scalar(integer),
            _ if let Some(text) = value.as_str() => self.scalar(text.text()),
            _ if let Some(float) = value.as_float() => self.float(float),
            _ if let Some(array) = value.as_array() => {
                self.container(value, *b"[]", array.elements().map(|it| (None, it)))
            }
            _ if let Some(map) = value.as_map() => {
                let entries = map.sorted_entries(self.runtime).into_iter();
                self.container(value, *b"{}", entries.map(|(key, value)| (Some(key), value)))
            }
            _ if let Some(record) = value.as_instance()
                && let declared = &self.runtime.declarations.boxes[record.box_id()]
                && declared.kind == BoxKind::Record =>
            {
                let names = Vec::from_iter(declared.fields.keys().map(|&name| Some(Str::from(name))));
                self.container(value, *b"{}", names.into_iter().zip(record.parts()))
            }
            _ => {
                Err(self.runtime.throw(format!("JSON has no form for this {}", self.runtime.describe(value))))
            }
        }
    }

    fn scalar(&mut self, scalar: impl serde::Serialize) -> Outcome<()> {
        serde_json::to_writer(&mut self.out, &scalar).map_err(|_| errors::out_of_memory())
    }

    fn float(&mut self, float: f64) -> Outcome<()> {
        if !float.is_finite() {
            Err(self.runtime.throw(format!("JSON has no form for {float}")))
        } else if float.fract() == 0.0 && float.abs() < LEAST_WITH_EXPONENT {
            self.out.extend(format!("{float}.0").bytes());
            Ok(())
        } else {
            self.scalar(float)
        }
    }

    fn container(
        &mut self,
        container: Value,
        [opening, closing]: [u8; 2],
        members: impl Iterator<Item = (Option<Str>, Value)>,
    ) -> Outcome<()> {
        if !self.open.insert(container.bits()) {
            let name = self.runtime.describe(container);
            return Err(self
                .runtime
                .throw(format!("JSON has no form for a cycle: this {name} holds itself")));
        }
        self.out.push(opening);
        let mut is_empty = true;
        for (key, value) in members {
            if !std::mem::take(&mut is_empty) {
                self.out.push(b',');
            }
            self.start_line()?;
            if let Some(key) = key {
                self.scalar(key.text())?;
                self.out.extend_from_slice(if self.indent == 0 { b":" } else { b": " });
            }
            stack::with_room(|| self.value(value))?;
        }
        self.open.remove(&container.bits());
        if !is_empty {
            self.start_line()?;
        }
        self.out.push(closing);
        Ok(())
    }

    fn start_line(&mut self) -> Outcome<()> {
        if self.indent > 0 {
            self.out.push(b'\n');
            self.out.resize(self.out.len() + self.indent * self.open.len(), b' ');
        }
        if self.out.len() > MAX_STRING_BYTES { Err(errors::string_too_long()) } else { Ok(()) }
    }
}
