//! Tables by box, through which native code finds a method or a field in constant time.

use std::cell::{Cell, OnceCell};

use index_vec::{IndexSlice, IndexVec};
use rustc_hash::FxHashMap;

use super::{Entry, convention::Parameters};
use crate::{
    base::symbol::Symbol,
    ir::{
        declarations::{BoxId, BoxType, Declarations, FunctionId},
        effects::Effects,
        mir::{Function, Module},
        op::{Kind, Op},
    },
    runtime::object::size_with_slots,
};

/// A method's name and number of arguments.
type Name = (Symbol, u32);

/// All the methods that one call by name could mean.
pub struct Selector {
    pub parameters: Parameters,
    pub effects: Effects,
    methods: Vec<(BoxId, FunctionId)>,
    /// By box: the method's code, or 0 if there is none. Made when a call needs it.
    table: OnceCell<IndexVec<BoxId, Cell<usize>>>,
}

#[derive(Default)]
struct Selectors {
    by_name: FxHashMap<Name, Selector>,
    names: FxHashMap<FunctionId, Name>,
}

#[derive(Default)]
pub struct Dispatch {
    selectors: OnceCell<Selectors>,
    /// By box: the field's offset in an instance, or 0 if a look-up by name is needed.
    fields: FxHashMap<Access, Box<[u32]>>,
}

impl Dispatch {
    /// `None` if the module calls no such method on a receiver of unproved box.
    pub fn selector(&self, module: &Module, name: Name) -> Option<&Selector> {
        self.selectors.get_or_init(|| Selectors::of(module)).by_name.get(&name)
    }

    pub fn selector_of(&self, module: &Module, method: FunctionId) -> Option<&Selector> {
        self.selector(module, *self.selectors.get_or_init(|| Selectors::of(module)).names.get(&method)?)
    }

    pub fn install(&self, method: FunctionId, address: usize) {
        let selector = self.selectors.get().and_then(|all| all.by_name.get(all.names.get(&method)?));
        if let Some((selector, table)) = selector.and_then(|it| Some((it, it.table.get()?))) {
            selector.methods.iter().filter(|it| it.1 == method).for_each(|&(of, _)| table[of].set(address));
        }
    }

    /// The address of the table for a field.
    pub fn field_table(&mut self, declarations: &Declarations, access: Access) -> usize {
        let offset = |of: BoxId| {
            access.slot(&declarations.boxes[of]).map_or(0, |slot| size_with_slots(slot as usize) as u32)
        };
        let table =
            self.fields.entry(access).or_insert_with(|| declarations.boxes.indices().map(offset).collect());
        table.as_ptr().expose_provenance()
    }
}

/// A use of the field of that name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Access {
    Read(Symbol),
    Write(Symbol),
}

impl Access {
    /// `None` unless a plain load or store does it.
    pub fn slot(self, declared: &BoxType) -> Option<u32> {
        match self {
            Access::Read(name) => declared.slot(name),
            Access::Write(name) => declared.writable_slot(name),
        }
    }
}

impl Selector {
    /// The address of its table.
    pub(super) fn table(&self, box_count: usize, entries: &IndexSlice<FunctionId, [Entry]>) -> usize {
        let table = self.table.get_or_init(|| {
            let table: IndexVec<BoxId, Cell<usize>> = (0..box_count).map(|_| Cell::new(0)).collect();
            self.methods.iter().for_each(|&(of, method)| table[of].set(entries[method].address));
            table
        });
        table.raw.as_ptr().expose_provenance()
    }
}

impl Selectors {
    fn of(module: &Module) -> Selectors {
        let mut methods = FxHashMap::<Name, Vec<(BoxId, FunctionId)>>::default();
        for function in module.functions.iter().flatten() {
            for inst in function.insts() {
                if let Op::CallMethod(name, _) = inst.op
                    && function.type_of(inst.args[0]).may_be(Kind::Instance)
                {
                    methods.entry((name, inst.args.len() as u32 - 1)).or_default();
                }
            }
        }
        let mut selectors = Selectors::default();
        for (of, declared) in module.declarations.boxes.iter_enumerated() {
            for (name, &method) in declared.methods.iter().filter(|it| module.functions[*it.1].is_some()) {
                if let Some(all) = methods.get_mut(name) {
                    all.push((of, method));
                    selectors.names.insert(method, *name);
                }
            }
        }
        for (name, methods) in methods.into_iter().filter(|(_, methods)| !methods.is_empty()) {
            let mut distinct = Vec::from_iter(methods.iter().map(|&(_, method)| method));
            distinct.sort_unstable();
            distinct.dedup();
            let bodies = || distinct.iter().filter_map(|&method| module.functions[method].as_ref());
            let effects = bodies().fold(Effects::NONE, |all, body: &Function| all | body.effects);
            let selector = Selector {
                parameters: Parameters::of_any(bodies()),
                effects,
                methods,
                table: OnceCell::new(),
            };
            selectors.by_name.insert(name, selector);
        }
        selectors
    }
}
