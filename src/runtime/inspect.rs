//! `inspect`: a text that shows a value's structure. It runs no user code.

use rustc_hash::FxHashSet;

use super::{Instance, Outcome, Runtime, Value, errors, methods::date_time, stack, string::MAX_STRING_BYTES};
use crate::ir::declarations::{BoxKind, is_hidden_field, payload_name};

struct Inspector<'a> {
    runtime: &'a mut Runtime,
    out: String,
    /// The addresses of the objects that have been begun.
    open: FxHashSet<u64>,
}

pub(super) fn inspect(runtime: &mut Runtime, value: Value) -> Outcome<String> {
    let mut inspector = Inspector { runtime, out: String::new(), open: FxHashSet::default() };
    inspector.value(value)?;
    Ok(inspector.out)
}

/// As a String literal that reads back.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

impl Inspector<'_> {
    fn value(&mut self, value: Value) -> Outcome<()> {
        if let Some(array) = value.as_array() {
            return self.members(value, ["[", "]"], array.elements().map(|element| (String::new(), element)));
        }
        if let Some(map) = value.as_map() {
            let entries = map.sorted_entries(self.runtime).into_iter();
            return self.members(
                value,
                ["%{", "}"],
                entries.map(|(key, value)| (quoted(key.text()) + " => ", value)),
            );
        }
        if let Some(instance) = value.as_instance().filter(|instance| !instance.is_dead()) {
            return self.instance(instance);
        }
        let name = self.runtime.type_name(value);
        self.out += &match value.as_str() {
            Some(text) => quoted(text.text()),
            None => match value.to_literal() {
                Some(literal) => literal.to_string(),
                None => date_time::text(value)
                    .map_or_else(|| format!("<{name} instance>"), |time| format!("{name}({time:?})")),
            },
        };
        Ok(())
    }

    /// The fields of its box in their order, then any others by name.
    fn instance(&mut self, instance: Instance) -> Outcome<()> {
        let declared = &self.runtime.declarations.boxes[instance.box_id()];
        if declared.kind == BoxKind::Variant {
            let labels = Vec::from_iter(declared.fields.keys().map(|&field| payload_name(field)));
            let brackets =
                labels.first().map_or(["", ""], |first| first.map_or(["(", ")"], |_| [" { ", " }"]));
            self.out += declared.name.as_str();
            let labels =
                labels.into_iter().map(|label| label.map_or(String::new(), |name| format!("{name}: ")));
            return self.members(instance.value(), brackets, labels.zip(instance.parts()));
        }
        let mut fields = Vec::new();
        for (name, slot) in declared.fields.keys().zip(0..).filter(|(name, _)| !is_hidden_field(**name)) {
            fields.push((format!("{name}: "), self.runtime.get_slot(instance, slot)?));
        }
        self.out += declared.name.as_str();
        let extra =
            instance.extra_fields().map(|extra| extra.sorted_entries(self.runtime)).unwrap_or_default();
        fields.extend(extra.into_iter().map(|(name, value)| (format!("{}: ", name.text()), value)));
        let braces = if fields.is_empty() { [" {", "}"] } else { [" { ", " }"] };
        self.members(instance.value(), braces, fields.into_iter())
    }

    /// Each member comes with the text that leads it.
    fn members(
        &mut self,
        object: Value,
        [opening, closing]: [&str; 2],
        members: impl Iterator<Item = (String, Value)>,
    ) -> Outcome<()> {
        self.out += opening;
        if self.open.insert(object.bits()) {
            for (index, (label, value)) in members.enumerate() {
                if self.out.len() > MAX_STRING_BYTES {
                    return Err(errors::string_too_long());
                }
                self.out.extend([if index == 0 { "" } else { ", " }, &label]);
                stack::with_room(|| self.value(value))?;
            }
            self.open.remove(&object.bits());
        } else {
            self.out += "...";
        }
        self.out += closing;
        Ok(())
    }
}
