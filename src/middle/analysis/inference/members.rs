//! Instances, fields and methods.

use smallvec::SmallVec;

use super::{Fact, Node, Solver, Store, dispatch::Member};
use crate::{
    base::symbol::Symbol,
    ir::{
        declarations::BoxId,
        op::{Inst, Kind, Literal, Method, Operand},
        types::Type,
    },
    middle::analysis::results::{self, Gives},
};

impl Solver<'_> {
    fn boxes(&self, ty: Type) -> SmallVec<[BoxId; 4]> {
        ty.boxes().map_or_else(|| self.made_boxes.as_slice().into(), Iterator::collect)
    }

    fn slot_count(&self, id: BoxId) -> u32 {
        self.module.declarations.boxes[id].fields.len() as u32
    }

    fn slot(&mut self, id: BoxId, slot: u32) -> Node {
        let count = self.slot_count(id) as usize;
        Node(self.slots[id].get_or_insert_with(|| self.graph.add_nodes(count)).0 + slot)
    }

    /// The runtime may ask any instance for its text form or finalise it, so those methods count as called.
    pub(super) fn make(&mut self, id: BoxId) -> Type {
        let instance = Type::instance(id);
        if std::mem::replace(&mut self.is_made[id], true) {
            return instance;
        }
        for slot in (0..self.slot_count(id)).filter(|&slot| !self.initialized.has(id, slot)) {
            let node = self.slot(id, slot);
            self.graph.grow(node, Type::NULL.into());
        }
        let declared = &self.module.declarations.boxes[id];
        let fini = self.facts.calls_fini.then(|| declared.method(Symbol::new("fini"), 0));
        for method in declared.text_method().into_iter().chain(fini.flatten()) {
            self.enter(method, &[instance.into()]);
        }
        instance
    }

    /// An instance that a root's unseen caller made.
    pub(super) fn make_unseen(&mut self, id: BoxId) {
        if !self.is_made[id] {
            self.make(id);
            for slot in 0..self.slot_count(id) {
                let (node, unknown) = (self.slot(id, slot), self.unknown());
                self.graph.grow(node, unknown);
            }
        }
    }

    pub(super) fn initialize(&mut self, id: BoxId) -> Type {
        let instance = self.make(id);
        for &initializer in &self.module.declarations.boxes[id].initializers {
            self.enter(initializer, &[instance.into()]);
        }
        instance
    }

    pub(super) fn get_slot(&mut self, instance: Type, slot: u32) -> Fact {
        let mut all = Fact::NEVER;
        for id in self.boxes(instance) {
            if slot < self.slot_count(id) {
                let node = self.slot(id, slot);
                let held = self.read(node);
                all = self.graph.join(all, held);
            }
        }
        all
    }

    pub(super) fn set_slot(&mut self, instance: Type, slot: u32, value: Fact) -> Type {
        for id in self.boxes(instance) {
            if slot < self.slot_count(id) {
                let node = self.slot(id, slot);
                self.graph.grow(node, value);
            }
        }
        Type::NULL
    }

    /// What the instance's field holds, leaving properties aside.
    fn stored_field(&mut self, id: BoxId, name: Symbol) -> Fact {
        if let Some(slot) = self.module.declarations.boxes[id].slot(name) {
            return self.get_slot(Type::instance(id), slot);
        }
        let (named, computed) =
            (self.load(Store::ExtraField(Some(name))), self.load(Store::ExtraField(None)));
        let held = self.graph.join(named, computed);
        self.graph.join(held, Type::NULL.into())
    }

    /// Without a name, any field may be meant.
    pub(super) fn get_field(&mut self, receiver: Fact, name: Option<Symbol>) -> Fact {
        let probe = Type::BOOL.union(Type::NULL);
        let mut found = SmallVec::<[Fact; 4]>::new();
        for kind in receiver.ty.kinds() {
            match kind {
                Kind::Null | Kind::Instance => {}
                Kind::Map if name.is_some_and(|name| Method::named(name.as_str()) == Method::UserDefined) => {
                    found.extend([self.contents(receiver), Type::NULL.into()]);
                }
                Kind::Map => found.extend([self.contents(receiver), probe.into()]),
                Kind::Host => found.push(probe.union(Type::of(Kind::Host)).into()),
                _ => found.push(probe.into()),
            }
        }
        found.push(self.use_member(receiver.ty, Member::Get(name), &[]));
        self.join_all(found)
    }

    pub(super) fn instance_get(&mut self, id: BoxId, name: Option<Symbol>) -> Fact {
        let (declared, instance) = (&self.module.declarations.boxes[id], Type::instance(id));
        let Some(name) = name else {
            let mut found = vec![self.load(Store::AllExtraFields), Type::BOOL.union(Type::NULL).into()];
            found.extend((0..self.slot_count(id)).map(|slot| self.get_slot(instance, slot)));
            found.extend(declared.properties.values().map(|&body| self.call_on(body, instance, &[])));
            return self.join_all(found);
        };
        if let Some(&body) = declared.properties.get(&name) {
            return self.call_on(body, instance, &[]);
        }
        let held = self.stored_field(id, name);
        let is_probe = declared.slot(name).is_none() && declared.methods.keys().any(|&(it, _)| it == name);
        if is_probe { self.graph.join(held, Type::BOOL.into()) } else { held }
    }

    fn join_all(&mut self, facts: impl IntoIterator<Item = Fact>) -> Fact {
        facts.into_iter().fold(Fact::NEVER, |all, fact| self.graph.join(all, fact))
    }

    pub(super) fn set_field(&mut self, receiver: Fact, name: Option<Symbol>, value: Fact) -> Type {
        self.put(receiver.within(Type::of(Kind::Map)), value);
        self.use_member(receiver.ty, Member::Set(name), &[value]);
        Type::NULL
    }

    pub(super) fn instance_set(&mut self, id: BoxId, name: Option<Symbol>, value: Fact) -> Type {
        let slot = name.and_then(|name| self.module.declarations.boxes[id].slot(name));
        let slots = slot.map_or(0..name.map_or(self.slot_count(id), |_| 0), |slot| slot..slot + 1);
        slots.for_each(|slot| _ = self.set_slot(Type::instance(id), slot, value));
        if slot.is_none() {
            let (own, all) = (self.store(Store::ExtraField(name)), self.store(Store::AllExtraFields));
            self.graph.grow(own, value);
            self.graph.grow(all, value);
        }
        Type::NULL
    }

    pub(super) fn call_method(
        &mut self,
        inst: &Inst,
        name: Symbol,
        method: Method,
        args: &[Fact],
        dest: Node,
    ) -> Fact {
        let mut all = Fact::NEVER;
        if self.facts.all_functions_are_roots && args[0].ty == Type::ANY && method == Method::UserDefined {
            all = self.unknown();
        }
        for kind in args[0].ty.kinds().filter(|&kind| kind != Kind::Instance) {
            let result = self.builtin_method(kind, method, args, dest);
            all = self.graph.join(all, result);
        }
        let field = match (method, inst.args.get(1)) {
            (Method::GetField | Method::SetField, Some(&Operand::Const(Literal::Str(name)))) => Some(name),
            _ => None,
        };
        let result = self.use_member(args[0].ty, Member::Method { name, method, field }, &args[1..]);
        self.graph.join(all, result)
    }

    pub(super) fn instance_method(
        &mut self,
        id: BoxId,
        name: Symbol,
        method: Method,
        field_name: Option<Symbol>,
        args: &[Fact],
    ) -> Fact {
        let instance = Type::instance(id);
        if let Some(callee) = self.module.declarations.boxes[id].method(name, args.len()) {
            let result = self.call_on(callee, instance, args);
            return if method == Method::Fini { self.graph.join(result, Type::NULL.into()) } else { result };
        }
        let field = self.stored_field(id, name);
        let from_field = self.call_value(field.ty.intersection(Type::of(Kind::Function)), args);
        let built_in = match (method, args) {
            (Method::GetField, [_]) => self.get_field(instance.into(), field_name),
            (Method::SetField, &[_, value]) => self.set_field(instance.into(), field_name, value).into(),
            (Method::Fini, _) => Type::NULL.into(),
            _ => match results::method(instance, Kind::Instance, method) {
                Gives::Plain(ty) => ty.into(),
                _ => instance.into(),
            },
        };
        self.graph.join(from_field, built_in)
    }

    fn builtin_method(&mut self, kind: Kind, method: Method, args: &[Fact], dest: Node) -> Fact {
        let receiver = args[0].within(Type::of(kind));
        match (kind, method, &args[1..]) {
            (Kind::Function, Method::Call, args) => return self.call_value(receiver.ty, args),
            (Kind::Array, Method::Push, &[value])
            | (Kind::Array, Method::Set | Method::Insert, &[_, value])
            | (Kind::Map, Method::Set | Method::SetField, &[_, value]) => _ = self.put(receiver, value),
            // A position that held an element may now read as null.
            (Kind::Array, Method::Pop | Method::Remove | Method::Clear, _) => {
                _ = self.put(receiver, Type::NULL.into())
            }
            (Kind::Host, ..) if method.reads_text() => {
                let thrown = self.store(Store::Thrown);
                self.graph.grow(thrown, Type::STR.into());
            }
            _ => {}
        }
        match results::method(receiver.ty, kind, method) {
            Gives::Plain(ty) => ty.into(),
            Gives::Receiver => receiver,
            Gives::Content => {
                let held = self.contents(receiver);
                self.graph.join(held, Type::NULL.into())
            }
            Gives::Contents => Fact { ty: Type::of(Kind::Array), ..receiver },
            Gives::ArrayOf(element) => self.container(Kind::Array, dest, [element.into()]),
            Gives::ChosenNumber => results::chosen_number(args[1..].iter().map(|arg| arg.ty)).into(),
        }
    }
}
