//! The bytecode. Every instruction is 16 bytes, so operands are wide enough for any function.
//!
//! An instruction is only a fast path. When its operands are not what it handles, the interpreter runs the
//! MIR operation recorded in its [`Origin`](super::code::Origin) instead. `…Int` and `…Float`
//! instructions have operands of proved type and test nothing.

use std::{fmt, num::NonZeroU32};

use super::plain_calls::PlainReceivers;
use crate::{
    ir::{
        cfg::BlockId,
        declarations::{BoxId, FunctionId},
        library::Method,
        op::{Scan, ValueId},
    },
    runtime::Value,
};

const VALUE_BYTES: u32 = size_of::<Value>() as u32;

/// A register, as a byte offset into the frame.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Reg(u32);

impl Reg {
    pub fn new(number: u32) -> Reg {
        Reg(number * VALUE_BYTES)
    }

    pub fn number(self) -> usize {
        (self.0 / VALUE_BYTES) as usize
    }

    #[inline(always)]
    pub fn offset(self) -> usize {
        self.0 as usize
    }
}

/// A register or, with the lowest bit set, one of the function's constants.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Src(u32);

impl Src {
    pub fn constant(index: usize) -> Src {
        Src(index as u32 * VALUE_BYTES + 1)
    }

    #[inline(always)]
    pub fn is_constant(self) -> bool {
        self.0 & 1 == 1
    }

    /// One too many for a constant.
    #[inline(always)]
    pub fn offset(self) -> usize {
        self.0 as usize
    }

    pub fn as_reg(self) -> Option<Reg> {
        (!self.is_constant()).then_some(Reg(self.0))
    }
}

impl From<Reg> for Src {
    fn from(register: Reg) -> Src {
        Src(register.0)
    }
}

/// The distance of a jump in bytes, from the jump itself.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Target(pub i32);

impl Target {
    pub fn between(from: usize, to: usize) -> Target {
        Target((to as i32 - from as i32) * size_of::<Instr>() as i32)
    }

    pub fn index_from(self, from: usize) -> usize {
        from.wrapping_add_signed(self.0 as isize / size_of::<Instr>() as isize)
    }
}

pub const MOST_BUILTIN_OPERANDS: usize = 3;

/// The index of the first of several operands in the function's `operands`.
pub type List = u32;

macro_rules! instructions {
    (
        steps { $($(#[$step_doc:meta])* $step:ident { $($step_field:ident: $step_type:ty),* },)* }
        jumps { $($(#[$jump_doc:meta])* $jump:ident { $($jump_field:ident: $jump_type:ty),* },)* }
    ) => {
        #[derive(Clone, Copy, Debug)]
        #[repr(u8, align(16))]
        pub enum Instr {
            $($(#[$step_doc])* $step { $($step_field: $step_type),* },)*
            $($(#[$jump_doc])* $jump { $($jump_field: $jump_type,)* to: Target },)*
        }

        impl Instr {
            pub fn target_mut(&mut self) -> Option<&mut Target> {
                match self {
                    $(Instr::$jump { to, .. })|* => Some(to),
                    _ => None,
                }
            }
        }
    };
}

instructions! {
    steps {
        /// Has no fast path.
        General {},
        Move { dst: Reg, a: Reg },
        Load { tag: u8, dst: Reg, bits: u64 },
        LoadConstant { dst: Reg, a: Src },
        CheckNotNull { a: Reg },

        AddInt { dst: Reg, a: Reg, b: Reg },
        SubInt { dst: Reg, a: Reg, b: Reg },
        MulInt { dst: Reg, a: Reg, b: Reg },
        AddIntK { dst: Reg, a: Reg, k: i32 },
        /// `a * k + plus`
        MulIntK { plus: i16, dst: Reg, a: Reg, k: i32 },
        DivIntK { dst: Reg, a: Reg, k: NonZeroU32 },
        RemIntK { dst: Reg, a: Reg, k: NonZeroU32 },
        DivIntPow2 { shift: u8, dst: Reg, a: Reg },
        AndIntK { dst: Reg, a: Reg, k: i32 },
        AddFloat { dst: Reg, a: Reg, b: Reg },
        SubFloat { dst: Reg, a: Reg, b: Reg },
        MulFloat { dst: Reg, a: Reg, b: Reg },
        AddFloatK { dst: Reg, a: Reg, k: Src },
        MulFloatK { dst: Reg, a: Reg, k: Src },
        SqrtFloat { dst: Reg, a: Reg },
        AddK { dst: Reg, a: Reg, k: i32 },
        Add { dst: Reg, a: Src, b: Src },
        Sub { dst: Reg, a: Src, b: Src },
        Mul { dst: Reg, a: Src, b: Src },
        Div { dst: Reg, a: Src, b: Src },
        Rem { dst: Reg, a: Src, b: Src },
        BitAnd { dst: Reg, a: Src, b: Src },
        BitOr { dst: Reg, a: Src, b: Src },
        BitXor { dst: Reg, a: Src, b: Src },
        Shl { dst: Reg, a: Src, b: Src },
        Shr { dst: Reg, a: Src, b: Src },
        Neg { dst: Reg, a: Src },
        /// `a` is a String.
        Append { dst: Reg, a: Src, b: Src },

        /// Gives whether the comparison's result is `expect`.
        Eq { expect: bool, dst: Reg, a: Src, b: Src },
        Lt { dst: Reg, a: Src, b: Src },
        Le { dst: Reg, a: Src, b: Src },
        Not { dst: Reg, a: Src },
        Truth { dst: Reg, a: Src },

        Length { dst: Reg, a: Src },
        Get { dst: Reg, a: Reg, key: Src },
        /// `index` is a proved Integer.
        GetAt { dst: Reg, a: Reg, index: Reg },
        /// Gives no result; nor do the other stores.
        Set { a: Reg, key: Src, value: Src },
        SetAt { a: Reg, index: Reg, value: Src },
        Push { a: Reg, value: Src },
        Has { dst: Reg, a: Reg, key: Src },
        Substring { dst: Reg, a: Src, bounds: List },
        CharAt { dst: Reg, a: Src, at: Src },
        CharCode { dst: Reg, a: Src, at: Src },
        Scan { scan: Scan, dst: Reg, args: List, set: u32 },
        /// A built-in method with at most [`MOST_BUILTIN_OPERANDS`] operands, if it needs no user code.
        Builtin { count: u8, method: Method, plain: PlainReceivers, dst: Reg, args: List },

        Allocate { dst: Reg, of: BoxId },
        Assemble { count: u8, dst: Reg, of: BoxId, args: List },
        /// Jumps ahead in a row of `JumpBox`, through one of the function's tables.
        SwitchBox { a: Reg, table: u32 },
        Shared { dst: Reg, of: BoxId },
        GetSlot { dst: Reg, a: Reg, slot: u32 },
        SetSlot { a: Reg, slot: u32, value: Src },
        GetField { dst: Reg, a: Reg, cache: u32 },
        SetField { a: Reg, cache: u32, value: Src },
        Capture { dst: Reg, a: Reg, index: u32 },
        CellGet { dst: Reg, a: Reg },
        CellSet { a: Reg, value: Src },

        /// `depth` counts the inlined calls around it too.
        Call { count: u8, depth: u8, dst: Reg, callee: FunctionId, args: List },
        CallMethod { count: u8, depth: u8, dst: Reg, cache: u32, args: List },
        CallValue { count: u8, depth: u8, dst: Reg, args: List },
        Return { a: Src },
        Unreachable {},
        /// Counts a call's work, and leaves for native code once that is worth compiling.
        CountCall { work: u32 },
        /// The same for one round of the loop whose header is `block`, which is in `depth` loops.
        CountRound { depth: u8, work: u32, block: BlockId },
        /// These three record feedback.
        Tally { block: BlockId },
        Observe { a: Reg, value: ValueId },
        ObserveAccess { a: Src, at: Src, value: ValueId },
    }
    jumps {
        Jump {},
        JumpLtInt { a: Reg, b: Reg },
        JumpLeInt { a: Reg, b: Reg },
        JumpEqInt { a: Reg, b: Reg },
        JumpNeInt { a: Reg, b: Reg },
        JumpLtIntK { a: Reg, k: i32 },
        JumpGeIntK { a: Reg, k: i32 },
        /// Also tests a proved Bool.
        JumpEqIntK { a: Reg, k: i32 },
        JumpNeIntK { a: Reg, k: i32 },
        /// Jumps if "no bit of `mask` is set" is `expect`.
        JumpClearInt { expect: bool, a: Reg, mask: u32 },
        /// Adds `step` to `a`, then compares.
        StepJumpLtInt { step: i16, a: Reg, b: Reg },
        StepJumpLtIntK { step: i16, a: Reg, k: i32 },
        JumpLtFloat { expect: bool, a: Src, b: Src },
        /// Jumps if the test's result is `expect`.
        JumpLt { expect: bool, a: Src, b: Src },
        JumpLe { expect: bool, a: Src, b: Src },
        JumpEq { expect: bool, a: Src, b: Src },
        JumpTruth { expect: bool, a: Reg },
        JumpMeta { expect: bool, a: Reg, tag: u32 },
        JumpBox { expect: bool, a: Reg, of: BoxId },
        JumpStr { expect: bool, a: Reg },
        /// Whether `a` is the string of this one ASCII character.
        JumpChar { expect: bool, byte: u8, a: Reg },
        /// Whether the string `a` has this ASCII character at the Integer `at`.
        JumpCharAt { expect: bool, byte: u8, a: Reg, at: Reg },
    }
}

const _: () = assert!(size_of::<Instr>() == 16);

impl fmt::Debug for Reg {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "r{}", self.number())
    }
}

impl fmt::Debug for Src {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", if self.is_constant() { 'k' } else { 'r' }, self.0 / VALUE_BYTES)
    }
}

impl fmt::Debug for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:+}", self.0 / size_of::<Instr>() as i32)
    }
}
