//! What records and enum values do: compare by content, and copy with a field replaced.

use rustc_hash::FxHashSet;

use super::{Instance, Outcome, Runtime, Unwind, Value, arithmetic::equals};
use crate::{
    base::{diagnostic::closest, symbol::Symbol},
    ir::declarations::{BoxKind, BoxType},
};

/// Values may share parts, so a comparison that takes more steps than this remembers the pairs that it has met.
const UNREMEMBERED_STEPS: usize = 1 << 10;

/// For two plain instances of one box. It keeps its own stack, as a chain of values may be of any length.
pub(super) fn have_equal_parts(left: Instance, right: Instance) -> bool {
    let (mut next, mut pending) = (Some((left, right)), Vec::new());
    let (mut steps, mut met) = (0, FxHashSet::default());
    while let Some((left, right)) = next.take().or_else(|| pending.pop()) {
        steps += 1;
        if steps > UNREMEMBERED_STEPS && !met.insert((left.value().bits(), right.value().bits())) {
            continue;
        }
        for (left, right) in left.parts().zip(right.parts()) {
            match (left.as_instance().filter(|it| it.is_plain()), right.as_instance()) {
                (Some(left), Some(right)) if left.box_id() == right.box_id() => {
                    pending.extend(next.replace((left, right)))
                }
                _ if equals(left, right) => {}
                _ => return false,
            }
        }
    }
    true
}

impl Runtime {
    /// `record with { name: value }`
    pub(super) fn with_field(&mut self, record: Value, name: Symbol, value: Value) -> Outcome<Value> {
        let is_record =
            |instance: &Instance| self.declarations.boxes[instance.box_id()].kind == BoxKind::Record;
        let Some(record) = record.as_instance().filter(is_record) else {
            return Err(self.wrong_type("`with`", "a record", record));
        };
        let declared = &self.declarations.boxes[record.box_id()];
        let replaced = declared.slot(name).ok_or_else(|| no_such_field(declared, name.as_str()))?;
        let fields = record.parts().zip(0..).map(|(old, slot)| if slot == replaced { value } else { old });
        Ok(self.assemble(record.box_id(), fields))
    }
}

#[cold]
pub(super) fn no_such_field(declared: &BoxType, name: &str) -> Box<Unwind> {
    if declared.kind == BoxKind::Variant {
        return Unwind::error(format!(
            "cannot read `{name}` of {}: an enum value has no fields",
            declared.name
        ))
        .with_help("a payload is reached by a pattern, in `match` or `guard let`");
    }
    let error = Unwind::error(format!("the record {} has no field `{name}`", declared.name));
    match closest(name, declared.fields.keys().map(|field| field.as_str())).first() {
        Some(close) => error.with_help(format!("did you mean `{close}`?")),
        None => error,
    }
}

#[cold]
pub(super) fn cannot_change(declared: &BoxType, name: &str) -> Box<Unwind> {
    let error = |what| {
        Unwind::error(format!("cannot assign to `{name}`: {} is {what}, which never changes", declared.name))
    };
    match declared.kind {
        BoxKind::Record => error("a record").with_help(format!("make a copy: `r with {{ {name}: … }}`")),
        _ => error("an enum value"),
    }
}
