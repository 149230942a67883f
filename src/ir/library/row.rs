//! What the table says of one method or function.

use std::ops::RangeInclusive;

use crate::ir::{op::Kind, types::Type};

#[derive(Debug)]
pub struct Row {
    /// The usual name, then its aliases. A function that only syntax calls has none.
    pub names: &'static [&'static str],
    /// Each with the name that `doc` uses. A method's receiver is not among them.
    pub parameters: &'static [(&'static str, Takes)],
    /// The parameters after this many are optional.
    pub required: usize,
    pub gives: Gives,
    /// All that a call may do if its arguments are as `parameters` says. With no effect, the same operands always
    /// give the same result.
    pub effects: &'static [Effect],
    pub doc: &'static str,
}

/// What an argument must be, and what is done with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takes {
    Integer,
    Number,
    String,
    Array,
    /// An array. The receiver keeps some of its elements.
    CopiedArray,
    /// A map. The receiver keeps some of its values, or null.
    CopiedMap,
    /// An array, whose elements are moved to other positions.
    ReorderedArray,
    /// A function, which is called with each of the receiver's elements. It may do anything.
    Visitor,
    /// As `Visitor`, but it is called with two elements at a time.
    Comparator,
    /// Any value. Its text form is taken, which may run user code.
    Text,
    /// As `Text`, but an error if the text does not tell the value from others.
    Key,
    /// Any value. The receiver keeps it.
    Stored,
    Any,
    /// Any number of values. Only the last parameter can be this.
    Many,
}

/// The result of a call that succeeds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gives {
    /// A value of that type, which holds no other. `NEVER` is for a call that cannot succeed.
    Plain(Type),
    /// A new array of that type.
    ArrayOf(Type),
    /// A new value of the first type. Its arrays and maps, at any depth, hold values of the second.
    Data(Type, Type),
    /// A new array of what the `Visitor` gives.
    Results,
    /// An element of the first argument.
    ArgumentElement,
    /// A value of the type of the receiver, or of a function's first argument.
    Subject,
    /// What the subject holds.
    Content,
    ContentOrNull,
    /// A new array of what the subject holds.
    Contents,
    /// A host object that holds the subject.
    Holder,
    /// A number of the type of one of the arguments.
    ChosenNumber,
    /// One of the receiver's fields.
    Field,
    /// What calling the receiver with the arguments gives.
    CallResult,
}

/// For a function, the receiver is its first argument, and an effect that reads may read any argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// May end in a runtime error, for another reason than a lack of memory.
    Fails,
    /// As `Fails`, and a program may call it only to see that it does not.
    Checks,
    /// May throw a String, and allocate it.
    Throws,
    /// May allocate, and so run out of memory.
    Allocates,
    /// Takes the text form of the receiver or of its elements, which may run user code.
    ShowsReceiver,

    /// Reads the receiving array's length.
    ReadsLength,
    /// Reads the one element that it gives.
    ReadsElement,
    /// Reads the length and any element.
    ReadsElements,
    /// Replaces or appends one element, with the `Stored` argument.
    WritesElement,
    /// Replaces or appends any number of elements, with what the receiver keeps of the arguments.
    WritesElements,
    /// Moves elements to other positions.
    MovesElements,
    /// Makes the array shorter, and may move the elements that stay.
    RemovesElements,
    ReadsMap,
    WritesMap,
    /// Reads all that its arguments hold, at any depth, but runs no user code.
    ReadsDeeply,

    /// Depends on the clock, the files, the environment or the collector. It may fail and allocate too.
    ReadsWorld,
    /// Input, output, or a change to state that the runtime keeps. It may fail and allocate too.
    ChangesWorld,
    /// May run a property's code, and so do anything, but is called for its result.
    RunsProperty,
    /// May do anything.
    RunsCode,
}

impl Row {
    #[inline]
    pub fn arity(&self) -> RangeInclusive<usize> {
        let takes_many = matches!(self.parameters, [.., (_, Takes::Many)]);
        self.required..=if takes_many { usize::MAX } else { self.parameters.len() }
    }

    /// What it takes for each argument in turn.
    pub fn takes(&self) -> impl Iterator<Item = Takes> {
        self.parameters.iter().map(|&(_, takes)| takes)
    }

    pub fn has(&self, effect: Effect) -> bool {
        self.effects.contains(&effect)
    }

    /// Whether it is called only for its effects.
    pub fn gives_nothing(&self) -> bool {
        matches!(self.gives, Gives::Plain(Type::NULL | Type::NEVER))
    }
}

impl Takes {
    pub fn is_callback(self) -> bool {
        matches!(self, Takes::Visitor | Takes::Comparator)
    }

    /// Any other argument is an error.
    pub fn accepted(self) -> Type {
        match self {
            Takes::Integer => Type::INT,
            Takes::Number => Type::NUMBER,
            Takes::String => Type::STR,
            Takes::Array | Takes::CopiedArray | Takes::ReorderedArray => Type::of(Kind::Array),
            Takes::Visitor | Takes::Comparator => Type::of(Kind::Function),
            Takes::CopiedMap => Type::of(Kind::Map),
            Takes::Text | Takes::Key | Takes::Stored | Takes::Any | Takes::Many => Type::ANY,
        }
    }
}

const JSON_VALUE: Type =
    Type::of_kinds(&[Kind::Null, Kind::Bool, Kind::Int, Kind::Float, Kind::Str, Kind::Array, Kind::Map]);

impl Gives {
    pub(super) const NEVER: Gives = Gives::Plain(Type::NEVER);
    pub(super) const NULL: Gives = Gives::Plain(Type::NULL);
    pub(super) const BOOL: Gives = Gives::Plain(Type::BOOL);
    pub(super) const INT: Gives = Gives::Plain(Type::INT);
    pub(super) const INT_OR_NULL: Gives = Gives::Plain(Type::INT.or_null());
    pub(super) const FLOAT: Gives = Gives::Plain(Type::FLOAT);
    pub(super) const STR: Gives = Gives::Plain(Type::STR);
    pub(super) const STR_OR_NULL: Gives = Gives::Plain(Type::STR.or_null());
    /// An object of a system box.
    pub(super) const HOST: Gives = Gives::Plain(Type::of(Kind::Host));
    pub(super) const JSON: Gives = Gives::Data(JSON_VALUE, JSON_VALUE);
    pub(super) const CAPTURES: Gives = Gives::Data(Type::of(Kind::Array).or_null(), Type::STR.or_null());
    pub(super) const RUN_RESULT: Gives =
        Gives::Data(Type::of(Kind::Map), Type::of_kinds(&[Kind::Int, Kind::Str]));

    /// The one kind of a plain result.
    pub fn kind(self) -> Option<Kind> {
        let Gives::Plain(ty) = self else { return None };
        ty.kinds().next().filter(|&kind| ty.is(kind))
    }
}

/// Declares an enum and its rows. A row is its documentation, and then
///
/// ```text
/// Variant: "name" | "alias" (parameter: Takes, …) [optional: Takes, …] -> Gives, [Effect, …];
/// ```
macro_rules! table {
    (
        $(#[$attribute:meta])*
        enum $table:ident;
        $(
            $(#[doc = $doc:literal])+
            $variant:ident: $($name:literal)|* ($($required:ident: $takes:ident),*)
            $([$($optional:ident: $optional_takes:ident),+])?
            -> $gives:ident $(($of:ident))?, [$($effect:ident),*];
        )+
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $table {
            $($(#[doc = $doc])+ $variant,)+
        }

        impl $table {
            /// In the order of the rows.
            pub const ALL: &[$table] = &[$($table::$variant),+];

            pub const ROWS: &[$crate::ir::library::Row] = {
                use $crate::ir::library::{Gives, Row};
                // A constant's rows would be copied into each codegen unit, and every copy relocated at start-up.
                static ROWS: [Row; $table::ALL.len()] = [$(Row {
                    names: &[$($name),*],
                    parameters: &[
                        $((stringify!($required), $crate::ir::library::Takes::$takes),)*
                        $($((stringify!($optional), $crate::ir::library::Takes::$optional_takes),)+)?
                    ],
                    required: <[&str]>::len(&[$(stringify!($required)),*]),
                    gives: Gives::$gives $(($crate::ir::types::Type::$of))?,
                    effects: &[$($crate::ir::library::Effect::$effect),*],
                    doc: concat!($($doc),+).trim_ascii(),
                }),+];
                &ROWS
            };
        }
    };
}

pub(super) use table;
