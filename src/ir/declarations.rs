//! What a program declares, apart from the bodies of its functions. Every stage and the runtime read it.

use std::fmt::Display;

use index_vec::IndexVec;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr};

use crate::base::{diagnostic::closest, index::index_type, source::Span, symbol::Symbol};

index_type!(FunctionId);
index_type!(BoxId);

/// A hash table that is walked in the order of insertion.
pub type OrderedMap<K, V> = IndexMap<K, V, FxBuildHasher>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Declarations {
    pub functions: IndexVec<FunctionId, Signature>,
    pub boxes: IndexVec<BoxId, BoxType>,
    /// Takes no arguments and gives the program's result. Without it the program does nothing.
    pub entry: Option<FunctionId>,
    /// The boxes that no `fini()` can reach, once that is proved. Sorted.
    pub never_finalised: Vec<BoxId>,
    /// The functions that cannot be running when `weak_to_strong()` is called, once that is proved. Sorted.
    pub never_observed: Vec<FunctionId>,
}

impl Declarations {
    /// The overload that runs when the lambda's function value is called.
    /// `operand_count` counts the function value.
    pub fn overload(&self, lambda: FunctionId, operand_count: usize) -> Option<FunctionId> {
        std::iter::successors(Some(lambda), |&id| self.functions[id].next_overload)
            .find(|&id| self.functions[id].parameter_count as usize == operand_count)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FunctionKind {
    /// A top-level function, or the top-level statements.
    Function,
    /// A method, a property's body or a box's initialiser. Parameter 0 is `me`.
    Method(BoxId),
    /// Called through a function value, which is parameter 0.
    Lambda,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Signature {
    /// `Main.main`, `twice`, `Main.main.<lambda>`. Overloads share a name.
    pub name: Symbol,
    pub kind: FunctionKind,
    /// Counts `me` and a lambda's function value.
    pub parameter_count: u32,
    /// The name in the declaration. A function without one has the first token of its code.
    pub span: Span,
    /// Written by the compiler, such as the entry's call of `main`; call stacks leave it out.
    pub is_glue: bool,
    /// For the value of an overloaded function: the lambda to try if the count does not fit this one.
    pub next_overload: Option<FunctionId>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Field {
    /// The name in the declaration. An undeclared field has the name in its first assignment.
    pub span: Span,
    pub is_weak: bool,
    /// False for a field that is only ever assigned, and for a property's hidden storage.
    pub is_declared: bool,
}

/// Records and enum values are stored as instances, but are *plain*: they never change, and have no identity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum BoxKind {
    Object,
    Record,
    /// It is named `Enum::Variant`, and its fields by [`payload_field`]. Without fields, it has one shared instance.
    Variant,
}

/// The field that holds a variant's payload of that name or position. No program can spell it.
pub fn payload_field(label: impl Display) -> Symbol {
    Symbol::new(&format!("<{label}>"))
}

/// Whether the compiler made the field, such as a property's storage. `getField` and `setField` do not see it.
pub fn is_hidden_field(name: Symbol) -> bool {
    name.as_str().starts_with('<')
}

/// The name of a payload, unless it has only a position.
pub fn payload_name(field: Symbol) -> Option<&'static str> {
    Some(field.as_str().trim_matches(['<', '>'])).filter(|label| label.parse::<usize>().is_err())
}

/// A box with all that it inherits, a record, or one variant of an enum.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BoxType {
    pub name: Symbol,
    pub kind: BoxKind,
    /// The name in the declaration.
    pub span: Span,
    /// The boxes in which a member is looked for: this one, and then its ancestors.
    pub lookup_order: Vec<BoxId>,
    /// A field's index is its slot. Boxes late in the lookup order come first, each in declaration order.
    /// Besides declared fields it has those assigned as `me.x`, unless a method or property has that name.
    pub fields: OrderedMap<Symbol, Field>,
    /// By name and number of arguments, not counting `me`.
    pub methods: OrderedMap<(Symbol, u32), FunctionId>,
    /// The getter of each property, whose span is the property's name. No name is both a field and a property.
    pub properties: OrderedMap<Symbol, FunctionId>,
    /// Methods without arguments that run field initialisers and `birth_once` properties, in order.
    pub initializers: Vec<FunctionId>,
    /// Set if a parent may be in an import that was not found. It is the help for a "no such method" error.
    pub lost_parent: Option<Symbol>,
}

impl BoxType {
    /// With no members, and no lookup order yet.
    pub fn empty(name: Symbol, span: Span) -> BoxType {
        BoxType {
            name,
            kind: BoxKind::Object,
            span,
            lookup_order: Vec::new(),
            fields: OrderedMap::default(),
            methods: OrderedMap::default(),
            properties: OrderedMap::default(),
            initializers: Vec::new(),
            lost_parent: None,
        }
    }

    pub fn is_plain(&self) -> bool {
        self.kind != BoxKind::Object
    }

    /// What `type_name()` gives. For a variant, that is its enum's name.
    pub fn type_name(&self) -> &'static str {
        let name = self.name.as_str();
        name.split_once("::").filter(|_| self.kind == BoxKind::Variant).map_or(name, |(of, _)| of)
    }

    /// The slot of a field that takes any value. A weak field checks what is put in it, and a plain value takes none.
    pub fn writable_slot(&self, name: Symbol) -> Option<u32> {
        let (slot, _, field) = self.fields.get_full(&name)?;
        (!field.is_weak && !self.is_plain()).then_some(slot as u32)
    }

    pub fn slot(&self, name: Symbol) -> Option<u32> {
        self.fields.get_index_of(&name).map(|slot| slot as u32)
    }

    pub fn method(&self, name: Symbol, argument_count: usize) -> Option<FunctionId> {
        self.methods.get(&(name, argument_count as u32)).copied()
    }

    pub fn constructor(&self, argument_count: usize) -> Option<FunctionId> {
        self.first_method(&["birth", "pack", "init"], argument_count)
    }

    pub fn no_constructor_message(&self, argument_count: usize) -> String {
        let plural = if argument_count == 1 { "" } else { "s" };
        let message =
            format!("box `{}` has no constructor that takes {argument_count} argument{plural}", self.name);
        let mut names = self.methods.keys().map(|(name, _)| name.as_str());
        match names.find(|name| !closest(name, ["birth"]).is_empty()) {
            Some(name) => format!("{message}; did you mean `birth` for its method `{name}`?"),
            None => message,
        }
    }

    /// The method that gives an instance's text form.
    pub fn text_method(&self) -> Option<FunctionId> {
        self.first_method(&["toString", "str", "stringify"], 0)
    }

    fn first_method(&self, names: &[&str], argument_count: usize) -> Option<FunctionId> {
        names.iter().find_map(|name| self.method(Symbol::new(name), argument_count))
    }
}
