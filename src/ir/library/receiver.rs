//! The classes of values that share built-in methods, and which row a call finds.

use strum::VariantArray;

use super::{Method, Row, SystemBox, methods::*};
use crate::ir::{op::Kind, types::Type};

/// Each has a table of its own. A value also has the methods of `Any`, and unless it is null, those of `NonNull`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Receiver {
    /// Null is only this.
    Any,
    /// A Bool and a future are only this.
    NonNull,
    Number,
    String,
    Array,
    Map,
    Instance,
    Function,
    Weak,
    System(SystemBox),
}

const FIRST_SYSTEM: usize = 9;

impl Receiver {
    pub const ALL: [Receiver; FIRST_SYSTEM + SystemBox::VARIANTS.len()] = {
        use Receiver::*;
        let others: [_; FIRST_SYSTEM] = [Any, NonNull, Number, String, Array, Map, Instance, Function, Weak];
        let (mut all, mut index) = ([Any; _], 0);
        while index < all.len() {
            let receiver = if index < FIRST_SYSTEM {
                others[index]
            } else {
                System(SystemBox::VARIANTS[index - FIRST_SYSTEM])
            };
            assert!(receiver.index() == index);
            all[index] = receiver;
            index += 1;
        }
        all
    };

    /// Its place in [`Receiver::ALL`].
    #[inline]
    pub(super) const fn index(self) -> usize {
        match self {
            Receiver::Any => 0,
            Receiver::NonNull => 1,
            Receiver::Number => 2,
            Receiver::String => 3,
            Receiver::Array => 4,
            Receiver::Map => 5,
            Receiver::Instance => 6,
            Receiver::Function => 7,
            Receiver::Weak => 8,
            Receiver::System(system) => FIRST_SYSTEM + system as usize,
        }
    }

    #[inline]
    pub const fn own_rows(self) -> &'static [Row] {
        match self {
            Receiver::Any => AnyMethod::ROWS,
            Receiver::NonNull => NonNullMethod::ROWS,
            Receiver::Number => NumberMethod::ROWS,
            Receiver::String => StringMethod::ROWS,
            Receiver::Array => ArrayMethod::ROWS,
            Receiver::Map => MapMethod::ROWS,
            Receiver::Instance => InstanceMethod::ROWS,
            Receiver::Function => FunctionMethod::ROWS,
            Receiver::Weak => WeakMethod::ROWS,
            Receiver::System(system) => system.row().methods,
        }
    }

    /// The one that all values of a kind are. `None` for host objects, which differ.
    #[inline]
    pub fn of_kind(kind: Kind) -> Option<Receiver> {
        Some(match kind {
            Kind::Null => Receiver::Any,
            Kind::Bool | Kind::Cell => Receiver::NonNull,
            Kind::Int | Kind::Float => Receiver::Number,
            Kind::Str => Receiver::String,
            Kind::Array => Receiver::Array,
            Kind::Map => Receiver::Map,
            Kind::Instance => Receiver::Instance,
            Kind::Function => Receiver::Function,
            Kind::Host => return None,
        })
    }

    /// Those that the values of one kind in a type may be.
    pub fn all_of(ty: Type, kind: Kind) -> impl Iterator<Item = Receiver> {
        let (first, others) = match Receiver::of_kind(kind) {
            Some(only) => (only, &[][..]),
            None if ty.intersection(Type::of(Kind::Host)) == Type::MATH_BOX => {
                (Receiver::System(SystemBox::Math), &[][..])
            }
            None => (Receiver::NonNull, &Receiver::ALL[Receiver::Weak.index()..]),
        };
        std::iter::once(first).chain(others.iter().copied())
    }

    /// Whose table is searched next.
    #[inline]
    fn parent(self) -> Option<Receiver> {
        match self {
            Receiver::Any | Receiver::System(SystemBox::HostBridge) => None,
            Receiver::NonNull => Some(Receiver::Any),
            _ => Some(Receiver::NonNull),
        }
    }

    /// The tables that are searched for its methods, in order.
    #[inline]
    fn lineage(self) -> impl Iterator<Item = Receiver> {
        std::iter::successors(Some(self), |receiver| receiver.parent())
    }

    /// Where a call with `count` arguments finds its row: in whose table, and at which index.
    #[inline(always)]
    pub fn find(self, method: Method, count: usize) -> Option<(Receiver, usize)> {
        // A plain loop, since every call of a built-in method comes through here.
        let mut owner = self;
        loop {
            match method.index_in(owner) {
                Some(index) if owner.own_rows()[index].arity().contains(&count) => {
                    return Some((owner, index));
                }
                _ => owner = owner.parent()?,
            }
        }
    }

    /// The row that a call with `count` arguments runs. With none, the call is an error.
    #[inline]
    pub fn row(self, method: Method, count: usize) -> Option<&'static Row> {
        self.find(method, count).map(|(owner, index)| &owner.own_rows()[index])
    }

    pub fn own_row(self, method: Method) -> Option<&'static Row> {
        method.index_in(self).map(|index| &self.own_rows()[index])
    }

    /// Its rows of that name, whatever arguments they take.
    pub fn rows(self, method: Method) -> impl Iterator<Item = &'static Row> {
        self.lineage().filter_map(move |owner| owner.own_row(method))
    }

    pub fn method_names<'a>(self) -> impl Iterator<Item = &'a str> {
        self.lineage().flat_map(Receiver::own_rows).flat_map(|row| row.names).copied()
    }
}
