//! What an editor can tell of a value's type.

use indexmap::IndexSet;

use crate::ir::{
    declarations::{BoxId, Declarations},
    library::{Receiver, SystemBox},
    op::Kind,
    types::Type,
};

/// A parameter may hold anything, and yet its callers and its annotation say what it is meant to hold. A rename goes
/// by the first, and hover and completion by the second.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Guess {
    /// All that the value can be.
    pub possible: Type,
    /// What the code shows it to be.
    pub seen: Type,
    /// What the code shows an array, a map or a future to hold.
    pub content: Type,
    /// What the code shows a host object to be.
    pub system: Option<SystemBox>,
}

impl Guess {
    pub const NEVER: Guess = Guess::exactly(Type::NEVER);
    pub const UNKNOWN: Guess = Guess::probably(Type::NEVER);

    pub const fn exactly(ty: Type) -> Guess {
        Guess { possible: ty, seen: ty, content: Type::NEVER, system: None }
    }

    pub const fn probably(seen: Type) -> Guess {
        Guess { possible: Type::ANY, ..Guess::exactly(seen) }
    }

    pub fn system(system: SystemBox) -> Guess {
        Guess { system: Some(system), ..Guess::exactly(Type::of(Kind::Host)) }
    }

    pub fn holding(self, content: Type) -> Guess {
        Guess { content, ..self }
    }

    pub fn or(self, other: Guess) -> Guess {
        Guess {
            possible: self.possible.union(other.possible),
            seen: self.seen.union(other.seen),
            content: self.content.union(other.content),
            system: self.system.or(other.system),
        }
    }

    pub fn without_null(self) -> Guess {
        Guess { possible: self.possible.without(Kind::Null), seen: self.seen.without(Kind::Null), ..self }
    }

    /// The type to show. It is `NEVER` if nothing is known.
    pub fn likely(self) -> Type {
        let is_narrow = self.possible.kinds().count() <= 3 && self.possible.boxes().is_some();
        match self.seen.without(Kind::Null).is_never() {
            true if is_narrow => self.possible,
            true => Type::NEVER,
            false => self.seen,
        }
    }

    /// Whether the value is null or of its likely type on every run.
    pub fn is_certain(self) -> bool {
        self.likely().with_both_bools().or_null().covers(self.possible)
    }

    pub fn likely_boxes(self) -> Vec<BoxId> {
        self.likely().boxes().into_iter().flatten().collect()
    }

    /// The built-in types whose methods it is likely to have.
    pub fn likely_receivers(self) -> Vec<Receiver> {
        let of_kind = |kind| match (kind, self.system) {
            (Kind::Host, Some(system)) => Some(Receiver::System(system)),
            (Kind::Host, None) => Some(Receiver::Weak),
            _ => Receiver::of_kind(kind),
        };
        let mut receivers = Vec::from_iter(self.likely().without(Kind::Null).kinds().filter_map(of_kind));
        receivers.dedup();
        receivers
    }

    /// Such as `ArrayBox<String> | null`.
    pub fn describe(self, declarations: &Declarations) -> Option<String> {
        let likely = self.likely();
        let holder = |name: &str| match Guess::exactly(self.content).describe(declarations) {
            Some(content) => format!("{name}<{content}>"),
            None => name.to_owned(),
        };
        let name = |kind| match kind {
            Kind::Null => "null".to_owned(),
            Kind::Bool => "Bool".into(),
            Kind::Int => "Integer".into(),
            Kind::Float => "Float".into(),
            Kind::Str => "String".into(),
            Kind::Array => holder("ArrayBox"),
            Kind::Map => holder("MapBox"),
            Kind::Function | Kind::Cell => "FunctionBox".into(),
            Kind::Host => {
                self.system.map_or_else(|| holder("WeakRef or FutureBox"), |it| <&str>::from(it).into())
            }
            Kind::Instance => box_names(&self.likely_boxes(), declarations),
        };
        let kinds = likely.without(Kind::Null).kinds().chain(likely.may_be(Kind::Null).then_some(Kind::Null));
        Some(Vec::from_iter(kinds.map(name)).join(" | ")).filter(|text| !text.is_empty())
    }
}

/// A box stands for its heirs too, and an enum for its variants.
fn box_names(boxes: &[BoxId], declarations: &Declarations) -> String {
    let declared = boxes.iter().map(|&id| &declarations.boxes[id]);
    let eldest = declared.filter(|it| !it.lookup_order.iter().skip(1).any(|parent| boxes.contains(parent)));
    let names = Vec::from_iter(IndexSet::<_>::from_iter(eldest.map(|it| it.type_name())));
    if names.is_empty() { "an instance".into() } else { names.join(" | ") }
}
