//! Type names and type tests.

use super::{Outcome, Runtime, Str, Unwind, Value, errors, object::HostKind};
use crate::ir::op::Kind;

impl Runtime {
    /// What `type_name()` gives.
    pub fn type_name(&self, value: Value) -> &'static str {
        match (value.kind(), value.as_host().map(|host| host.kind())) {
            (_, Some(HostKind::System(system))) => system.into(),
            (_, Some(HostKind::Weak)) => "WeakRef",
            (Kind::Host, _) => "FutureBox",
            (Kind::Null, _) => "NullBox",
            (Kind::Bool, _) => "BoolBox",
            (Kind::Int, _) => "IntegerBox",
            (Kind::Float, _) => "FloatBox",
            (Kind::Str, _) => "StringBox",
            (Kind::Array, _) => "ArrayBox",
            (Kind::Map, _) => "MapBox",
            (Kind::Function, _) => "FunctionBox",
            (Kind::Cell, _) => "Cell",
            (Kind::Instance, _) => {
                let instance = value.as_instance().expect("that is its kind");
                self.declarations.boxes[instance.box_id()].name.as_str()
            }
        }
    }

    pub fn has_type(&self, value: Value, name: &str) -> bool {
        let boxes = &self.declarations.boxes;
        let is_alias = match value.kind() {
            Kind::Null => matches!(name, "VoidBox" | "Void" | "Unit"),
            Kind::Bool => matches!(name, "Bool" | "Boolean"),
            Kind::Int => matches!(name, "Integer" | "Int" | "I64"),
            Kind::Float => matches!(name, "Float" | "F64"),
            Kind::Str => name == "String",
            _ if let Some(instance) = value.as_instance() => {
                boxes[instance.box_id()].lookup_order.iter().any(|&of| boxes[of].name.as_str() == name)
            }
            _ => false,
        };
        is_alias || self.type_name(value) == name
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
