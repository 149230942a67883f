//! Instances, fields and methods.

use index_vec::{IndexVec, index_vec};
use smallvec::SmallVec;

use super::{Fact, Node, Solver, Store, dispatch::Member};
use crate::{
    base::symbol::Symbol,
    ir::{
        declarations::{BoxId, is_hidden_field},
        library::{Method, Receiver},
        op::{Inst, Kind, Literal, Operand},
        types::Type,
    },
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

    /// Finalising an instance also finalises those in its declared fields.
    pub(super) fn never_finalised(&mut self) -> Vec<BoxId> {
        let boxes = &self.module.declarations.boxes;
        if !self.facts.calls_fini || self.facts.all_functions_are_roots {
            return Vec::new();
        }
        let mut is_finalised: IndexVec<BoxId, _> = index_vec![false; boxes.len()];
        while let Some(id) = self.finalised.pop() {
            if std::mem::replace(&mut is_finalised[id], true) {
                continue;
            }
            for (slot, _) in (0..).zip(boxes[id].fields.values()).filter(|(_, field)| field.is_declared) {
                let node = self.slot(id, slot);
                let Some(held) = self.graph.fact(node).ty.boxes() else { return Vec::new() };
                self.finalised.extend(held);
            }
        }
        boxes.indices().filter(|&id| !is_finalised[id]).collect()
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

    /// One node for all the box's slots, so that each use with a computed name need not visit them.
    fn slots_as_one(&mut self, id: BoxId, store: Store) -> Node {
        let (is_new, node) = (!self.stores.contains_key(&store), self.store(store));
        for slot in (0..self.slot_count(id)).take_while(|_| is_new) {
            let slot = self.slot(id, slot);
            if store == Store::AnySlot(id) {
                self.graph.connect(slot, node)
            } else {
                self.graph.connect(node, slot)
            }
        }
        node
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
                Kind::Map
                    if name.is_some_and(|name| {
                        Receiver::Map.rows(Method::named(name.as_str())).next().is_none()
                    }) =>
                {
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
            let any_slot = self.slots_as_one(id, Store::AnySlot(id));
            found.push(self.read(any_slot));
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
        if let Some(slot) = slot {
            self.set_slot(Type::instance(id), slot, value);
        } else if name.is_none() {
            let each_slot = self.slots_as_one(id, Store::EachSlot(id));
            self.graph.grow(each_slot, value);
        }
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
        if self.facts.all_functions_are_roots && args[0].ty == Type::ANY && method.is_for_boxes_only() {
            all = self.unknown();
        }
        for kind in args[0].ty.kinds().filter(|&kind| kind != Kind::Instance) {
            let result = self.builtin_method(args[0], kind, method, &args[1..], Some(dest));
            all = self.graph.join(all, result);
        }
        let field = match (method, inst.args.get(1)) {
            (Method::GET_FIELD | Method::SET_FIELD, Some(&Operand::Const(Literal::Str(name)))) => {
                Some(name).filter(|&it| !is_hidden_field(it))
            }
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
        if method == Method::FINI && args.is_empty() {
            self.finalised.push(id);
        }
        if let Some(callee) = self.module.declarations.boxes[id].method(name, args.len()) {
            let result = self.call_on(callee, instance, args);
            return if method == Method::FINI { self.graph.join(result, Type::NULL.into()) } else { result };
        }
        let field = self.stored_field(id, name);
        let from_field = self.call_value(field.ty.intersection(Type::of(Kind::Function)), args);
        let built_in = match (method, args) {
            (Method::GET_FIELD, [_]) => self.get_field(instance.into(), field_name),
            (Method::SET_FIELD, &[_, value]) => self.set_field(instance.into(), field_name, value).into(),
            _ => self.builtin_method(instance.into(), Kind::Instance, method, args, None),
        };
        self.graph.join(from_field, built_in)
    }
}
