//! The making and finalising of instances, and weak references.

use super::{
    Engine, Host, Instance, Outcome, Runtime, Unwind, Value, calls::with_first, holding, object::HostKind,
};
use crate::{
    base::symbol::Symbol,
    ir::{
        declarations::{BoxId, FunctionId},
        library::SystemBox,
    },
};

fn run_initializers(engine: &mut impl Engine, of: BoxId, instance: Value) -> Outcome<()> {
    for index in 0..engine.runtime().declarations.boxes[of].initializers.len() {
        let initializer = engine.runtime().declarations.boxes[of].initializers[index];
        engine.call(initializer, &[instance])?;
    }
    Ok(())
}

pub(super) fn construct(engine: &mut impl Engine, of: BoxId, arguments: &[Value]) -> Outcome<Value> {
    let instance = engine.runtime().allocate_instance(of);
    holding(engine, &[instance], |engine| {
        run_initializers(engine, of, instance)?;
        if let Some(constructor) = engine.runtime().constructor(of, arguments.len())? {
            engine.call(constructor, &with_first(instance, arguments))?;
        }
        Ok(instance)
    })
}

pub(super) fn shared_instance(engine: &mut impl Engine, of: BoxId) -> Outcome<Value> {
    let runtime = engine.runtime();
    if !runtime.shared[of].is_null() {
        return Ok(runtime.shared[of]);
    }
    // Stored first, since an initialiser may use the box's name.
    let instance = runtime.allocate_instance(of);
    runtime.shared[of] = instance;
    run_initializers(engine, of, instance)?;
    Ok(instance)
}

/// `o.fini()`. The cascade keeps its own stack, as a chain of instances may be of any length.
pub(super) fn finalise(engine: &mut impl Engine, first: Instance) -> Outcome<Value> {
    let fini = Symbol::new("fini");
    holding(engine, &[], |engine| {
        // The instances being finalised, each with the number of its slots not yet visited.
        let mut path: Vec<(Instance, u32)> = Vec::new();
        let mut next = Some(first);
        loop {
            if let Some(instance) = next.take().filter(|instance| instance.start_finalising()) {
                let runtime = engine.runtime();
                runtime.held.push(instance.value());
                path.push((instance, runtime.slot_counts[instance.box_id()]));
                if let Some(method) = runtime.declarations.boxes[instance.box_id()].method(fini, 0) {
                    engine.call(method, &[instance.value()])?;
                }
            }
            let runtime = engine.runtime();
            match path.last_mut() {
                None => return Ok(Value::NULL),
                Some((instance, 0)) => {
                    instance.mark_dead();
                    runtime.held.pop();
                    path.pop();
                }
                Some((instance, slot)) => {
                    *slot -= 1;
                    if runtime.declarations.boxes[instance.box_id()].fields[*slot as usize].is_declared {
                        // SAFETY: the line above found the slot in the instance's box.
                        next = unsafe { instance.slot(*slot) }.as_instance();
                    }
                }
            }
        }
    })
}

/// `w.weak_to_strong()`
pub(super) fn upgrade(engine: &mut impl Engine, weak: Host) -> Value {
    let is_usable = |target: Value| !target.is_null() && !target.as_instance().is_some_and(Instance::is_dead);
    if is_usable(weak.content()) {
        engine.runtime().sought = Some(weak.content());
        engine.collect();
    }
    if is_usable(weak.content()) { weak.content() } else { Value::NULL }
}

impl Runtime {
    /// `None` if there is nothing to call.
    fn constructor(&mut self, of: BoxId, count: usize) -> Outcome<Option<FunctionId>> {
        let declared = &self.declarations.boxes[of];
        let found = *self.constructors.entry((of, count)).or_insert_with(|| declared.constructor(count));
        if found.is_some() || count == 0 {
            return Ok(found);
        }
        Err(Unwind::error(declared.no_constructor_message(count)))
    }

    pub(super) fn make_weak(&mut self, target: Value) -> Outcome<Value> {
        if !target.is_object() || target.as_instance().is_some_and(Instance::is_plain) {
            return Err(self.wrong_type("`weak`", "an object", target));
        }
        if target.as_instance().is_some_and(Instance::is_dead) {
            return Err(self.dead_instance(target, "weak"));
        }
        if let Some(weak) = self.weak_references.get(&target.bits()) {
            return Ok(weak.value());
        }
        let weak = self.new_host(HostKind::Weak, target);
        self.weak_references.insert(target.bits(), weak);
        Ok(weak.value())
    }

    pub(super) fn await_future(&self, future: Value) -> Outcome<Value> {
        let value = future.as_host().filter(|host| host.kind() == HostKind::Future).map(Host::content);
        value.ok_or_else(|| self.wrong_type("`await`", "a future", future))
    }

    pub(super) fn predefined(&mut self, system: SystemBox) -> Value {
        if !self.predefined.contains_key(&system) {
            let object = self.new_host(HostKind::System(system), Value::NULL).value();
            self.predefined.insert(system, object);
        }
        self.predefined[&system]
    }

    pub fn function_value(&mut self, function: FunctionId) -> Value {
        if !self.function_values.contains_key(&function) {
            let value = self.new_closure(function, &[]);
            self.function_values.insert(function, value);
        }
        self.function_values[&function]
    }
}
