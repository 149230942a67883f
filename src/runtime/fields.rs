//! Reading and assigning `o.name`.

use super::{
    Engine, Instance, Key, KeySource, Outcome, Runtime, Str, Unwind, Value, errors, object::HostKind,
    plain_values,
};
use crate::{
    base::symbol::Symbol,
    ir::{
        declarations::Field,
        library::{Method, Receiver, SystemBox},
        op::NullUse,
    },
};

pub fn get_field(engine: &mut impl Engine, receiver: Value, name: Symbol) -> Outcome<Value> {
    let runtime = engine.runtime();
    let Some(instance) = receiver.as_instance() else { return runtime.builtin_field(receiver, name) };
    runtime.check_alive(instance, name)?;
    if let Some(value) = runtime.stored_field(instance, name) {
        return Ok(value);
    }
    let declared = &runtime.declarations.boxes[instance.box_id()];
    match declared.properties.get(&name) {
        Some(&getter) => engine.call(getter, &[receiver]),
        None if declared.is_plain() => Err(plain_values::no_such_field(declared, name.as_str())),
        None => Ok(probe(declared.methods.keys().any(|&(method, _)| method == name))),
    }
}

/// What reading a method's name gives.
fn probe(has_method: bool) -> Value {
    if has_method { Value::bool(true) } else { Value::NULL }
}

fn key(name: Symbol) -> Key {
    Key::string(Str::from(name))
}

impl Runtime {
    #[inline]
    pub(super) fn check_alive(&self, instance: Instance, member: Symbol) -> Outcome<()> {
        if instance.is_dead() { Err(self.dead_instance(instance.value(), member.as_str())) } else { Ok(()) }
    }

    pub(super) fn has_field(&self, receiver: Value, name: Symbol) -> bool {
        let live = receiver.as_instance().filter(|instance| !instance.is_dead() && !instance.is_plain());
        live.is_some_and(|instance| self.declarations.boxes[instance.box_id()].slot(name).is_some())
    }

    /// `None` if the instance has no such field.
    pub(super) fn stored_field(&self, instance: Instance, name: Symbol) -> Option<Value> {
        match self.declarations.boxes[instance.box_id()].slot(name) {
            // SAFETY: the slot is one of its box's.
            Some(slot) => Some(unsafe { instance.slot(slot) }),
            None => instance.extra_fields()?.lookup(&self.shapes, key(name)),
        }
    }

    fn builtin_field(&mut self, receiver: Value, name: Symbol) -> Outcome<Value> {
        if let Some(entry) = receiver.as_map().and_then(|map| map.lookup(&self.shapes, key(name))) {
            return Ok(entry);
        }
        let (owner, name) = (receiver.receiver(), name.as_str());
        let has_method = name == "toString" || owner.own_row(Method::named(name)).is_some();
        match owner {
            Receiver::Any => Err(errors::null_use(NullUse::Read, name)),
            Receiver::System(system) if let Some(field) = system.field(name) => Ok(self.predefined(field)),
            Receiver::System(SystemBox::Env) if !has_method => Err(errors::unsupported_member("env", name)),
            Receiver::System(SystemBox::HostBridge) => Err(errors::unsupported_member("hostbridge", name)),
            _ => Ok(probe(has_method)),
        }
    }

    pub fn set_field(&mut self, receiver: Value, name: Symbol, value: Value) -> Outcome<()> {
        let Some(instance) = receiver.as_instance() else {
            return match receiver.as_map() {
                Some(map) => map.set(self, key(name), KeySource::Written, value),
                None if receiver.is_null() => Err(errors::null_use(NullUse::Write, name.as_str())),
                None => Err(Unwind::error(format!(
                    "cannot assign to `{name}`: {} has no fields",
                    self.describe(receiver)
                ))),
            };
        };
        let declared = &self.declarations.boxes[instance.box_id()];
        if declared.is_plain() {
            return Err(plain_values::cannot_change(declared, name.as_str()));
        }
        if let Some(slot) = declared.slot(name) {
            return self.set_slot(instance, slot, value);
        }
        self.check_alive(instance, name)?;
        if declared.properties.contains_key(&name) {
            return Err(Unwind::error(format!(
                "cannot assign to `{name}`: it is a property of {}",
                declared.name
            )));
        }
        self.set_extra_field(instance, key(name), value)
    }

    /// For a name that the instance's box does not know.
    pub(super) fn set_extra_field(&mut self, instance: Instance, name: Key, value: Value) -> Outcome<()> {
        let extra_fields = instance.extra_fields().unwrap_or_else(|| self.new_map(0));
        instance.set_extra_fields(extra_fields);
        extra_fields.set(self, name, KeySource::Computed, value)
    }

    /// The field in a slot of a live instance.
    fn usable_field(&self, instance: Instance, slot: u32) -> Outcome<(Symbol, Field)> {
        let declared = &self.declarations.boxes[instance.box_id()];
        let (&name, &field) = (declared.fields.get_index(slot as usize))
            .ok_or_else(|| Unwind::error(format!("{} has no slot {slot}", declared.name)))?;
        self.check_alive(instance, name)?;
        Ok((name, field))
    }

    /// With the checks of `o.name`.
    pub fn get_slot(&self, instance: Instance, slot: u32) -> Outcome<Value> {
        // SAFETY: `usable_field` found the slot.
        self.usable_field(instance, slot).map(|_| unsafe { instance.slot(slot) })
    }

    /// With the checks of `o.name = value`.
    pub fn set_slot(&self, instance: Instance, slot: u32, value: Value) -> Outcome<()> {
        let (name, field) = self.usable_field(instance, slot)?;
        if field.is_weak
            && !value.is_null()
            && value.as_host().is_none_or(|host| host.kind() != HostKind::Weak)
        {
            let error =
                self.wrong_type(&format!("the weak field `{name}`"), "a weak reference or null", value);
            return Err(error.with_help("`weak x` makes a weak reference to the object `x`"));
        }
        // SAFETY: `usable_field` found the slot.
        unsafe { instance.set_slot(slot, value) };
        Ok(())
    }
}
