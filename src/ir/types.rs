//! Sets of values.

use serde::{Deserialize, Serialize};

use crate::ir::{
    box_set::Boxes,
    declarations::{BoxId, FunctionId},
    op::{Kind, Literal},
};

/// All that a value can be. The empty type belongs to a value that is never made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Type {
    kinds: u16,
    /// The one function that a function value can be, else `ANY_FUNCTION`; or `NO_FUNCTION`.
    function: u32,
    boxes: Boxes,
}

const NO_FUNCTION: u32 = u32::MAX;
const ANY_FUNCTION: u32 = u32::MAX - 1;

// Four kinds have a second bit. The bit of `Kind::Bool` itself stands for `false`.
const TRUE: u16 = 2 << Kind::Host as u16;
const MATH: u16 = TRUE << 1;
const MAP_WITH_NULL: u16 = MATH << 1;
const SPARSE_ARRAY: u16 = MAP_WITH_NULL << 1;

const fn bits(kind: Kind) -> u16 {
    1 << kind as u16
        | match kind {
            Kind::Bool => TRUE,
            Kind::Host => MATH,
            Kind::Map => MAP_WITH_NULL,
            Kind::Array => SPARSE_ARRAY,
            _ => 0,
        }
}

impl Default for Type {
    fn default() -> Type {
        Type::NEVER
    }
}

impl Type {
    pub const NEVER: Type = Type { kinds: 0, function: NO_FUNCTION, boxes: Boxes::NONE };
    pub const ANY: Type = Type { kinds: (SPARSE_ARRAY << 1) - 1, function: ANY_FUNCTION, boxes: Boxes::ANY };
    pub const NULL: Type = Type::of(Kind::Null);
    pub const BOOL: Type = Type::of(Kind::Bool);
    pub const INT: Type = Type::of(Kind::Int);
    pub const FLOAT: Type = Type::of(Kind::Float);
    pub const STR: Type = Type::of(Kind::Str);
    pub const NUMBER: Type = Type { kinds: bits(Kind::Int) | bits(Kind::Float), ..Type::NEVER };
    pub const MATH_BOX: Type = Type { kinds: MATH, ..Type::NEVER };

    pub const fn of(kind: Kind) -> Type {
        Type {
            kinds: bits(kind),
            function: if matches!(kind, Kind::Function) { ANY_FUNCTION } else { NO_FUNCTION },
            boxes: if matches!(kind, Kind::Instance) { Boxes::ANY } else { Boxes::NONE },
        }
    }

    /// For kinds other than instances and functions.
    pub const fn of_kinds(kinds: &[Kind]) -> Type {
        let [first, rest @ ..] = kinds else { return Type::NEVER };
        assert!(!matches!(first, Kind::Instance | Kind::Function));
        Type { kinds: bits(*first) | Type::of_kinds(rest).kinds, ..Type::NEVER }
    }

    pub const fn instance(of: BoxId) -> Type {
        Type { boxes: Boxes::only(of), ..Type::of(Kind::Instance) }
    }

    /// The function values that run this lambda.
    pub const fn closure(of: FunctionId) -> Type {
        Type { function: of.0, ..Type::of(Kind::Function) }
    }

    pub const fn or_null(self) -> Type {
        Type { kinds: self.kinds | bits(Kind::Null), ..self }
    }

    /// Some of the two Bools. Only inference tells them apart; see [`Type::with_both_bools`].
    pub fn bools(may_be_true: bool, may_be_false: bool) -> Type {
        let kinds = (u16::from(may_be_true) * TRUE) | u16::from(may_be_false) << Kind::Bool as u16;
        Type { kinds, ..Type::NEVER }
    }

    pub fn may_be_bool(self, value: bool) -> bool {
        self.kinds & Type::bools(value, !value).kinds != 0
    }

    pub fn with_both_bools(self) -> Type {
        if self.may_be(Kind::Bool) { self.union(Type::BOOL) } else { self }
    }

    /// Whether the value may be a map that holds null.
    pub fn may_be_map_with_null(self) -> bool {
        self.kinds & MAP_WITH_NULL != 0
    }

    /// Whether the value may be an array that holds null or that ever shrinks.
    pub fn may_be_sparse_array(self) -> bool {
        self.kinds & SPARSE_ARRAY != 0
    }

    /// The same, except that its maps hold no null, and its arrays neither hold null nor shrink.
    pub fn dense(self) -> Type {
        Type { kinds: self.kinds & !(MAP_WITH_NULL | SPARSE_ARRAY), ..self }
    }

    pub fn of_literal(literal: Literal) -> Type {
        match literal {
            Literal::Null => Type::NULL,
            Literal::Bool(_) => Type::BOOL,
            Literal::Int(_) => Type::INT,
            Literal::Float(_) => Type::FLOAT,
            Literal::Str(_) => Type::STR,
        }
    }

    pub fn is_never(self) -> bool {
        self.kinds == 0
    }

    /// Whether the value is always of this kind.
    pub fn is(self, kind: Kind) -> bool {
        self.kinds != 0 && self.kinds & !bits(kind) == 0
    }

    pub fn may_be(self, kind: Kind) -> bool {
        self.kinds & bits(kind) != 0
    }

    pub fn is_within(self, kinds: &[Kind]) -> bool {
        kinds.iter().fold(self.kinds, |rest, &kind| rest & !bits(kind)) == 0
    }

    /// The kinds that the value may be of.
    pub fn kinds(self) -> impl Iterator<Item = Kind> {
        use Kind::*;
        const KINDS: [Kind; 15] =
            [Null, Bool, Int, Float, Str, Array, Map, Instance, Function, Cell, Host, Bool, Host, Map, Array];
        let mut rest = self.kinds;
        std::iter::from_fn(move || {
            let kind = *KINDS.get(rest.trailing_zeros() as usize)?;
            rest &= !bits(kind);
            Some(kind)
        })
    }

    /// The box of the value, if it is an instance at all.
    pub fn instance_of(self) -> Option<BoxId> {
        let mut boxes = self.boxes()?;
        boxes.next().filter(|_| boxes.next().is_none())
    }

    /// The boxes that the value may be an instance of; `None` for any box.
    pub fn boxes(self) -> Option<impl Iterator<Item = BoxId> + Clone + use<>> {
        (self.boxes != Boxes::ANY).then(|| self.boxes.iter())
    }

    /// The answer that holds for the value's box, whichever that is. `None` unless the value is an instance.
    pub fn common<T: PartialEq>(self, answer: impl FnMut(BoxId) -> Option<T>) -> Option<T> {
        let mut answers = self.boxes().filter(|_| self.is(Kind::Instance))?.map(answer);
        let first = answers.next()?;
        answers.all(|other| other == first).then_some(first)?
    }

    /// The lambda that the value runs, if it is a function value at all.
    pub fn function(self) -> Option<FunctionId> {
        (self.function < ANY_FUNCTION).then_some(FunctionId(self.function))
    }

    pub fn may_point_to_heap(self) -> bool {
        !self.is_within(&[Kind::Null, Kind::Bool, Kind::Int, Kind::Float])
    }

    #[inline]
    pub fn union(self, other: Type) -> Type {
        let function = match (self.function, other.function) {
            (NO_FUNCTION, function) | (function, NO_FUNCTION) => function,
            (first, second) if first == second => first,
            _ => ANY_FUNCTION,
        };
        Type { kinds: self.kinds | other.kinds, function, boxes: self.boxes.union(other.boxes) }
    }

    #[inline]
    pub fn intersection(self, other: Type) -> Type {
        let function = match (self.function, other.function) {
            (ANY_FUNCTION, function) | (function, ANY_FUNCTION) => function,
            (first, second) if first == second => first,
            _ => NO_FUNCTION,
        };
        let boxes = self.boxes.intersection(other.boxes);
        let emptied = (u16::from(function == NO_FUNCTION) * bits(Kind::Function))
            | (u16::from(boxes == Boxes::NONE) * bits(Kind::Instance));
        Type { kinds: self.kinds & other.kinds & !emptied, function, boxes }
    }

    pub fn without(self, kind: Kind) -> Type {
        Type {
            kinds: self.kinds & !bits(kind),
            function: if kind == Kind::Function { NO_FUNCTION } else { self.function },
            boxes: if kind == Kind::Instance { Boxes::NONE } else { self.boxes },
        }
    }

    pub fn covers(self, other: Type) -> bool {
        let covers_function =
            [self.function, NO_FUNCTION].contains(&other.function) || self.function == ANY_FUNCTION;
        other.kinds & !self.kinds == 0 && covers_function && self.boxes.covers(other.boxes)
    }

    /// Whether it has one kind, and one box or lambda, so that there is nothing more to learn of a value's type.
    pub fn is_exact(self) -> bool {
        let is_one_function = !self.may_be(Kind::Function) || self.function().is_some();
        let is_one_box = !self.may_be(Kind::Instance) || self.instance_of().is_some();
        let is_one_host = !self.may_be(Kind::Host) || self == Type::MATH_BOX;
        self.kinds().count() == 1 && is_one_box && is_one_function && is_one_host
    }

    pub fn overlaps(self, other: Type) -> bool {
        !self.intersection(other).is_never()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn union_and_intersection_bound_their_operands() {
        let instance = |id| Type::instance(BoxId(id));
        let closure = |id| Type::closure(FunctionId(id));
        let simple = [Type::NEVER, Type::ANY, Type::NULL, Type::MATH_BOX, Type::of(Kind::Host), closure(0)];
        let simple = simple.into_iter().chain([0, 1, 62, 63, 64, 65].map(instance)).chain([closure(1)]);
        let pairs = simple.clone().flat_map(|a| simple.clone().map(move |b| a.union(b)));
        for (a, b) in pairs.clone().flat_map(|a| pairs.clone().map(move |b| (a, b))) {
            let (union, common) = (a.union(b), a.intersection(b));
            assert!(union.covers(a) && union.covers(b) && a.covers(common) && b.covers(common));
            for part in simple.clone() {
                assert_eq!(common.covers(part), a.covers(part) && b.covers(part), "{a:?} {b:?} {part:?}");
            }
        }
    }
}
