//! The VM's part of the machine: the functions' bytecode, and the frames that wait.

use std::cell::OnceCell;

use index_vec::{IndexSlice, IndexVec};

use super::{
    code::Code,
    compile::compile,
    frame::{Frame, Waiting},
    roots::LiveRegisters,
    sampled,
};
use crate::{
    engine::{
        machine::{Machine, Tiering},
        profile,
    },
    ir::declarations::FunctionId,
    runtime::Value,
};

/// Each function's bytecode, once it has been called. The machine only borrows it, so frames can too.
pub type Codes = IndexVec<FunctionId, OnceCell<Box<Code>>>;

pub struct Interpreter<'a> {
    pub(super) codes: &'a IndexSlice<FunctionId, [OnceCell<Box<Code>>]>,
    pub(super) waiting: Vec<Waiting<'a>>,
    pub(super) live_registers: LiveRegisters,
}

impl<'a> Interpreter<'a> {
    pub fn new(codes: &'a Codes) -> Self {
        Interpreter { codes, waiting: Vec::new(), live_registers: LiveRegisters::default() }
    }

    pub fn waiting_count(&self) -> usize {
        self.waiting.len()
    }
}

impl<'a> Machine<'a> {
    pub fn code(&self, id: FunctionId) -> &'a Code {
        self.vm.codes[id].get_or_init(|| {
            let _compiling = profile::compiling();
            let code = compile(self.function(id), self.tiering != Tiering::Vm);
            code.patience.set(self.tiering.patience(code.instrs.len()));
            sampled::describe(self.function(id), &code);
            Box::new(code)
        })
    }

    /// A frame for `code` at `registers`, `depth` calls deeper, unless that is past a limit.
    ///
    /// # Safety
    /// `registers` is in the stack's current segment, and above every frame and root.
    #[inline(always)]
    pub unsafe fn new_frame(
        &mut self,
        code: &'a Code,
        registers: *mut Value,
        depth: i32,
    ) -> Option<Frame<'a>> {
        if self.depth_left < depth || registers.wrapping_add(code.frame_size) > self.limit() {
            return None;
        }
        self.depth_left -= depth;
        // SAFETY: the registers end within the stack, which lives as long as the machine.
        Some(unsafe { Frame::start(code, registers) })
    }
}
