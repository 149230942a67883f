//! Type names and type tests.

use strum::IntoEnumIterator;

use super::{Outcome, Runtime, Str, Unwind, Value, errors, object::HostKind};
use crate::ir::{declarations::BoxId, op::Kind};

const WEAK_NAME: &str = "WeakRef";
const FUTURE_NAME: &str = "FutureBox";

/// The names that every value of the kind has, its main name first.
pub fn kind_names(kind: Kind) -> &'static [&'static str] {
    match kind {
        Kind::Null => &["NullBox", "VoidBox", "Void", "Unit"],
        Kind::Bool => &["BoolBox", "Bool", "Boolean"],
        Kind::Int => &["IntegerBox", "Integer", "Int", "I64"],
        Kind::Float => &["FloatBox", "Float", "F64"],
        Kind::Str => &["StringBox", "String"],
        Kind::Array => &["ArrayBox"],
        Kind::Map => &["MapBox"],
        Kind::Function => &["FunctionBox"],
        Kind::Cell => &["Cell"],
        Kind::Instance | Kind::Host => &[],
    }
}

/// Whether a test for this type takes a value that is no instance.
pub fn is_built_in_type(name: &str) -> bool {
    Kind::iter().any(|kind| kind != Kind::Cell && kind_names(kind).contains(&name))
        || [WEAK_NAME, FUTURE_NAME].contains(&name)
}

impl Runtime {
    /// What `type_name()` gives.
    pub fn type_name(&self, value: Value) -> &'static str {
        match (value.as_instance(), value.as_host().map(|host| host.kind())) {
            (Some(instance), _) => self.declarations.boxes[instance.box_id()].type_name(),
            (_, Some(HostKind::System(system))) => system.into(),
            (_, Some(HostKind::Weak)) => WEAK_NAME,
            (_, Some(HostKind::Future)) => FUTURE_NAME,
            _ => kind_names(value.kind())[0],
        }
    }

    pub fn has_type(&self, value: Value, name: &str) -> bool {
        match value.as_instance() {
            Some(instance) => self.box_has_type(instance.box_id(), name),
            None => kind_names(value.kind()).contains(&name) || self.type_name(value) == name,
        }
    }

    pub fn box_has_type(&self, of: BoxId, name: &str) -> bool {
        let boxes = &self.declarations.boxes;
        boxes[of].lookup_order.iter().any(|&of| boxes[of].type_name() == name)
    }

    fn tested_name(&self, name: Value) -> Outcome<Str> {
        name.as_str().ok_or_else(|| self.wrong_type("a type test", "a String", name))
    }

    pub(super) fn is_type(&self, value: Value, name: Value) -> Outcome<bool> {
        Ok(self.has_type(value, self.tested_name(name)?.text()))
    }

    pub(super) fn as_type(&self, value: Value, name: Value) -> Outcome<Value> {
        let name = self.tested_name(name)?;
        if self.has_type(value, name.text()) {
            return Ok(value);
        }
        let name = errors::shortened(name.text());
        Err(Unwind::error(format!("expected a value of type `{name}`, found {}", self.describe(value))))
    }
}
