//! Unchecked access to a running function's registers and code.
//!
//! # Safety
//! The bytecode compiler only emits registers below `frame_size` that are written before they are read, and indices
//! and jumps within the function's tables. So each `unsafe` method here has the same condition: the frame's call is
//! in progress, the frame has moved only as its instructions say, and the arguments come from those instructions.
//! `set` may also write the parameters of a new frame.

use super::{
    code::{Code, InlineCache, Origin},
    instr::{Instr, List, Reg, Src, Target},
};
use crate::{
    ir::{cfg::BlockId, op::ValueId},
    runtime::{CharSet, Value},
};

/// A place in a running function.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    pc: *const Instr,
    registers: *mut Value,
    code: &'a Code,
}

/// A frame that waits for its current instruction to finish.
#[derive(Clone, Copy)]
pub struct Waiting<'a> {
    pub frame: Frame<'a>,
    /// Where a call's result goes.
    pub result: Reg,
    pub depth_left: i32,
}

impl<'a> Frame<'a> {
    /// # Safety
    /// `registers` has room for `code.frame_size` values, which outlive the frame and its copies.
    #[inline(always)]
    pub unsafe fn start(code: &'a Code, registers: *mut Value) -> Self {
        Frame { pc: code.instrs.as_ptr(), registers, code }
    }

    /// A frame at the start of a block, with these values live.
    ///
    /// # Safety
    /// As for [`Frame::start`]. The values are all that are live there, and have their types.
    pub unsafe fn resuming(
        code: &'a Code,
        registers: *mut Value,
        block: BlockId,
        values: &[(ValueId, Value)],
    ) -> Self {
        let frame = Frame { pc: code.instrs.as_ptr().wrapping_add(code.labels[block]), registers, code };
        // SAFETY: each value has a register in the frame.
        values.iter().for_each(|&(id, value)| unsafe { frame.set(code.registers[id], value) });
        frame
    }

    /// A copy at another address. The interpreter's frame stays in the processor's registers only if every call
    /// that is not inlined is given such a copy; in memory it is about a third slower.
    #[inline(always)]
    pub fn detached(self) -> Self {
        std::hint::black_box(self)
    }

    #[inline(always)]
    pub fn code(self) -> &'a Code {
        self.code
    }

    #[inline(always)]
    pub unsafe fn instr(self) -> &'a Instr {
        // SAFETY: code ends in a jump or a return, and jumps stay inside it.
        unsafe { &*self.pc }
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.code().index_of(self.pc)
    }

    #[inline(always)]
    pub fn origin(self) -> &'a Origin {
        &self.code().origins[self.index()]
    }

    #[inline(always)]
    pub fn registers(self) -> *mut Value {
        self.registers
    }

    /// Just past its registers.
    #[inline(always)]
    pub fn end(self) -> *mut Value {
        self.registers.wrapping_add(self.code().frame_size)
    }

    #[inline(always)]
    pub fn advance(&mut self) {
        self.pc = self.pc.wrapping_add(1);
    }

    #[inline(always)]
    pub fn jump(&mut self, to: Target) {
        self.pc = self.pc.wrapping_byte_offset(to.0 as isize);
    }

    #[inline(always)]
    pub fn jump_if(&mut self, condition: bool, to: Target) {
        if condition {
            // Keeps this a branch. As a conditional move, every later instruction would wait for the test.
            std::sync::atomic::compiler_fence(std::sync::atomic::Ordering::SeqCst);
            self.jump(to);
        } else {
            self.advance();
        }
    }

    #[inline(always)]
    pub unsafe fn reg(self, register: Reg) -> Value {
        // SAFETY: the register is in the frame, and was written before it is read.
        unsafe { Value::read_words(self.registers.byte_add(register.offset())) }
    }

    /// The payload of a register whose kind is proved.
    #[inline(always)]
    pub unsafe fn int(self, register: Reg) -> i64 {
        // SAFETY: as in `reg`.
        unsafe { Value::read_bits(self.registers.byte_add(register.offset())) as i64 }
    }

    #[inline(always)]
    pub unsafe fn float(self, register: Reg) -> f64 {
        // SAFETY: as in `reg`.
        f64::from_bits(unsafe { self.int(register) } as u64)
    }

    #[inline(always)]
    fn address(self, src: Src) -> *const Value {
        let constants = self.code().constants.as_ptr().wrapping_byte_sub(1);
        let base = if src.is_constant() { constants } else { self.registers };
        base.wrapping_byte_add(src.offset())
    }

    #[inline(always)]
    pub unsafe fn get(self, src: Src) -> Value {
        // SAFETY: as in `reg`, or one of the function's constants.
        unsafe { Value::read_words(self.address(src)) }
    }

    #[inline(always)]
    pub unsafe fn get_float(self, src: Src) -> f64 {
        // SAFETY: as in `get`.
        f64::from_bits(unsafe { Value::read_bits(self.address(src)) })
    }

    #[inline(always)]
    pub unsafe fn listed(self, list: List, index: usize) -> Value {
        // SAFETY: an instruction reads only as many operands as were listed for it.
        unsafe { self.get(*self.code().operands.get_unchecked(list as usize + index)) }
    }

    #[inline(always)]
    pub unsafe fn set(self, register: Reg, value: Value) {
        // SAFETY: the register is in the frame.
        unsafe { value.write_words(self.registers.byte_add(register.offset())) }
    }

    #[inline(always)]
    pub unsafe fn cache(self, index: u32) -> &'a InlineCache {
        // SAFETY: the compiler made this cache for the instruction.
        unsafe { self.code().caches.get_unchecked(index as usize) }
    }

    #[inline(always)]
    pub unsafe fn char_set(self, index: u32) -> &'a CharSet {
        // SAFETY: the compiler made this set for the instruction.
        unsafe { self.code().sets.get_unchecked(index as usize) }
    }
}
