//! Unchecked access to a running function's registers and code.
//!
//! The compiler only emits registers below `frame_size`, and indices and jumps within the function's
//! tables. The machine only makes a frame where the stack has room for it, and frees no [`Code`] while it
//! runs. Every access here relies on that.

use super::{
    code::{Code, InlineCache, Origin},
    instr::{Instr, List, Reg, Src, Target},
};
use crate::runtime::{CharSet, Value};

/// A place in a running function.
#[derive(Clone, Copy)]
pub struct Frame {
    pc: *const Instr,
    registers: *mut Value,
    code: *const Code,
}

/// A frame that waits for its current instruction to finish.
#[derive(Clone, Copy)]
pub struct Waiting {
    pub frame: Frame,
    /// Where a call's result goes.
    pub result: Reg,
    pub depth_left: i32,
}

impl Frame {
    /// # Safety
    /// `registers` has room for `code.frame_size` values, and both outlive the frame and its copies.
    #[inline(always)]
    pub unsafe fn start(code: &Code, registers: *mut Value) -> Frame {
        Frame { pc: code.instrs.as_ptr(), registers, code }
    }

    /// A copy at another address. The interpreter's frame stays in the processor's registers only if every call
    /// that is not inlined is given such a copy; in memory it is about a third slower.
    #[inline(always)]
    pub fn detached(self) -> Frame {
        std::hint::black_box(self)
    }

    #[inline(always)]
    pub fn code<'a>(self) -> &'a Code {
        // SAFETY: promised to `start`.
        unsafe { &*self.code }
    }

    #[inline(always)]
    pub fn instr<'a>(self) -> &'a Instr {
        // SAFETY: code ends in a jump or a return, and jumps stay inside it.
        unsafe { &*self.pc }
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.code().index_of(self.pc)
    }

    #[inline(always)]
    pub fn origin<'a>(self) -> &'a Origin {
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
    pub fn reg(self, register: Reg) -> Value {
        // SAFETY: the register is in the frame, and was written before it is read.
        unsafe { read(self.registers.byte_add(register.offset())) }
    }

    /// The payload of a register whose kind is proved.
    #[inline(always)]
    pub fn int(self, register: Reg) -> i64 {
        // SAFETY: as in `reg`.
        unsafe { (*self.registers.byte_add(register.offset())).bits as i64 }
    }

    #[inline(always)]
    pub fn float(self, register: Reg) -> f64 {
        f64::from_bits(self.int(register) as u64)
    }

    #[inline(always)]
    fn address(self, src: Src) -> *const Value {
        let constants = self.code().constants.as_ptr().wrapping_byte_sub(1);
        let base = if src.is_constant() { constants } else { self.registers };
        base.wrapping_byte_add(src.offset())
    }

    #[inline(always)]
    pub fn get(self, src: Src) -> Value {
        // SAFETY: as in `reg`, or one of the function's constants.
        unsafe { read(self.address(src)) }
    }

    #[inline(always)]
    pub fn get_float(self, src: Src) -> f64 {
        // SAFETY: as in `get`.
        f64::from_bits(unsafe { (*self.address(src)).bits })
    }

    #[inline(always)]
    pub fn listed(self, list: List, index: usize) -> Value {
        // SAFETY: an instruction reads only as many operands as were listed for it.
        self.get(unsafe { *self.code().operands.get_unchecked(list as usize + index) })
    }

    #[inline(always)]
    pub fn set(self, register: Reg, value: Value) {
        // SAFETY: the register is in the frame. The words stay apart, as in `read`.
        unsafe {
            let slot = self.registers.byte_add(register.offset());
            (&raw mut (*slot).meta).write(value.meta);
            (&raw mut (*slot).bits).write_volatile(value.bits);
        }
    }

    #[inline(always)]
    pub fn cache<'a>(self, index: u32) -> &'a InlineCache {
        // SAFETY: the compiler made this cache for the instruction.
        unsafe { self.code().caches.get_unchecked(index as usize) }
    }

    #[inline(always)]
    pub fn char_set<'a>(self, index: u32) -> &'a CharSet {
        // SAFETY: the compiler made this set for the instruction.
        unsafe { self.code().sets.get_unchecked(index as usize) }
    }
}

/// Reads the two words apart. One wide load just after two narrow stores would stall the processor.
#[inline(always)]
unsafe fn read(value: *const Value) -> Value {
    // SAFETY: the caller passes an initialised value.
    unsafe { Value { meta: (*value).meta, bits: (&raw const (*value).bits).read_volatile() } }
}
