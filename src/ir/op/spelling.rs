//! How each operation is written in IR text. A new [`Op`] needs one line in the table below.

use std::{ops::RangeInclusive, str::FromStr};

use strum::VariantNames;

use super::{BinaryOp, Hot, Op, Scan, UnaryOp};
use crate::{
    base::symbol::Symbol,
    ir::{
        declarations::{BoxId, FunctionId},
        library::Builtin,
    },
};

/// A part of an operation that is fixed at compile time.
#[derive(Clone, Copy, Debug)]
pub enum Immediate {
    Word(&'static str),
    Name(Symbol),
    Number(u32),
    Function(FunctionId),
    Box(BoxId),
}

/// The parser's side of [`Immediate`].
pub trait ReadImmediate {
    type Error;
    fn word<T: FromStr>(&mut self) -> Result<T, Self::Error>;
    fn name(&mut self) -> Result<Symbol, Self::Error>;
    fn number(&mut self) -> Result<u32, Self::Error>;
    fn function(&mut self) -> Result<FunctionId, Self::Error>;
    fn box_type(&mut self) -> Result<BoxId, Self::Error>;
}

#[derive(Debug)]
pub struct Spelling {
    pub mnemonic: &'static str,
    pub immediates: Vec<Immediate>,
    /// How many operands the operation takes, whatever it refers to.
    pub operands: RangeInclusive<usize>,
}

const MANY: usize = usize::MAX;

macro_rules! immediate {
    (word $value:ident) => {
        Immediate::Word($value.into())
    };
    (name $value:ident) => {
        Immediate::Name($value)
    };
    (number $value:ident) => {
        Immediate::Number($value)
    };
    (function $value:ident) => {
        Immediate::Function($value)
    };
    (box_type $value:ident) => {
        Immediate::Box($value)
    };
}

macro_rules! spellings {
    ($($mnemonic:literal $variant:ident $(($($kind:ident),+))? takes $operands:expr;)*) => {
        impl Op {
            pub fn mnemonics() -> impl Iterator<Item = &'static str> {
                let own_names = [UnaryOp::VARIANTS, BinaryOp::VARIANTS, Builtin::VARIANTS, Scan::VARIANTS];
                own_names.into_iter().flatten().copied().chain(["call_method", $($mnemonic),*])
            }

            pub fn spelling(self) -> Spelling {
                let (mnemonic, immediates, operands) = match self {
                    Op::Unary(op) => (op.into(), vec![], 1..=1),
                    Op::Binary(op) => (op.into(), vec![], 2..=2),
                    Op::Builtin(builtin) => (builtin.into(), vec![], builtin.row().arity()),
                    Op::Scan(scan) => (scan.into(), vec![], 4..=4),
                    Op::Hot(hot) => hot_spelling(hot),
                    Op::CallMethod(name, _) => ("call_method", vec![Immediate::Name(name)], 1..=MANY),
                    $(Op::$variant $(($($kind),+))? => {
                        ($mnemonic, vec![$($(immediate!($kind $kind)),+)?], $operands)
                    })*
                };
                Spelling { mnemonic, immediates, operands }
            }

            /// `None` if no operation has this mnemonic.
            pub fn read<R: ReadImmediate>(mnemonic: &str, reader: &mut R) -> Result<Option<Op>, R::Error> {
                Ok(match mnemonic {
                    "call_method" => Some(Op::call_method(reader.name()?)),
                    $($mnemonic => Some(Op::$variant $(($(reader.$kind()?),+))?),)*
                    _ => (mnemonic.parse().map(Op::Unary))
                        .or(mnemonic.parse().map(Op::Binary))
                        .or(mnemonic.parse().map(Op::Builtin))
                        .or(mnemonic.parse().map(Op::Scan))
                        .ok(),
                })
            }
        }
    };
}

spellings! {
    "truth" Truth takes 1..=1;
    "has_kind" HasKind(word) takes 1..=1;
    "has_field" HasField(name) takes 1..=1;
    "new_array" NewArray takes 0..=MANY;
    "new_map" NewMap takes 0..=MANY;
    "new" New(box_type) takes 0..=MANY;
    "allocate" Allocate(box_type) takes 0..=0;
    "assemble" Assemble(box_type) takes 0..=MANY;
    "with" With(name) takes 2..=2;
    "shared" Shared(box_type) takes 0..=0;
    "new_system" NewSystem(word) takes 0..=0;
    "predefined" Predefined(word) takes 0..=0;
    "get_field" GetField(name) takes 1..=1;
    "set_field" SetField(name) takes 2..=2;
    "call" Call(function) takes 0..=MANY;
    "call_value" CallValue takes 1..=MANY;
    "function_value" FunctionValue(function) takes 0..=0;
    "closure" Closure(function) takes 0..=MANY;
    "capture" Capture(number) takes 1..=1;
    "new_cell" NewCell takes 1..=1;
    "cell_get" CellGet takes 1..=1;
    "cell_set" CellSet takes 2..=2;
    "fail" Fail(name) takes 0..=MANY;
    "throw" Throw takes 1..=1;
    "rethrow" Rethrow takes 2..=2;
    "has_thrown" HasThrown takes 0..=0;
    "take_thrown" TakeThrown takes 0..=0;
    "thrown_at" ThrownAt takes 0..=0;
    "keep_alive" KeepAlive takes 0..=MANY;
    "not_null" NotNull(word, name) takes 1..=1;
    "narrow" Narrow takes 1..=1;
    "has_box" HasBox(box_type) takes 1..=1;
    "get_slot" GetSlot(number) takes 1..=1;
    "set_slot" SetSlot(number) takes 2..=2;
    "get_element" GetElement takes 2..=2;
    "char_at" CharAt takes 2..=2;
    "char_code" CharCode takes 2..=2;
    "has_function" HasFunction(function) takes 1..=1;
    "is_alive" IsAlive takes 1..=1;
}

/// These are printed, but never read.
fn hot_spelling(hot: Hot) -> (&'static str, Vec<Immediate>, RangeInclusive<usize>) {
    match hot {
        Hot::Checkpoint(block) => ("checkpoint", vec![Immediate::Number(block.0)], 0..=MANY),
        Hot::Rebuild(of) => ("rebuild", vec![Immediate::Box(of)], 0..=MANY),
        Hot::Deoptimize => ("deoptimize", vec![], 0..=0),
        Hot::GuardType => ("guard_type", vec![], 1..=1),
        Hot::GuardBool(true) => ("guard_true", vec![], 1..=1),
        Hot::GuardBool(false) => ("guard_false", vec![], 1..=1),
        Hot::GuardIndex => ("guard_index", vec![], 2..=2),
        Hot::GuardRange(false) => ("guard_range", vec![], 4..=4),
        Hot::GuardRange(true) => ("guard_inclusive_range", vec![], 4..=4),
        Hot::GuardStorage(packing) => ("guard_storage", vec![Immediate::Word(packing.into())], 1..=1),
        Hot::LoadElement(packing) => ("load_element", vec![Immediate::Word(packing.into())], 3..=3),
        Hot::StoreElement(packing) => ("store_element", vec![Immediate::Word(packing.into())], 4..=4),
    }
}
