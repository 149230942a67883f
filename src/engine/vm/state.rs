//! The VM's part of the machine: the functions' bytecode, and the frames that wait.

use index_vec::{IndexVec, index_vec};

use super::{
    code::Code,
    compile::compile,
    frame::{Frame, Waiting},
    roots::LiveRegisters,
    sampled,
};
use crate::{
    engine::{
        machine::{Machine, VersionId},
        profile::{self, sampler},
    },
    ir::declarations::FunctionId,
    runtime::{Outcome, Value},
};

pub struct Interpreter<'a> {
    /// What a call of each function runs, once it has been called.
    pub(super) codes: IndexVec<FunctionId, Option<&'a Code>>,
    pub(super) waiting: Vec<Waiting<'a>>,
    pub(super) live_registers: LiveRegisters,
}

impl<'a> Interpreter<'a> {
    pub fn new(function_count: usize) -> Self {
        Interpreter {
            codes: index_vec![None; function_count],
            waiting: Vec::new(),
            live_registers: LiveRegisters::default(),
        }
    }

    pub fn forget_codes(&mut self, function_count: usize) {
        self.codes = index_vec![None; function_count];
    }

    pub fn waiting_codes(&self) -> impl Iterator<Item = &'a Code> {
        self.waiting.iter().map(|waiting| waiting.frame.code())
    }

    pub fn waiting_count(&self) -> usize {
        self.waiting.len()
    }
}

impl<'a> Machine<'a> {
    #[inline]
    pub fn code(&mut self, id: FunctionId) -> &'a Code {
        self.vm.codes[id].unwrap_or_else(|| {
            let version = self.first_version(id);
            let code = self.code_of_version(version);
            self.vm.codes[id].insert(code)
        })
    }

    /// Later calls of the function run the newest version that has bytecode.
    pub fn code_of_version(&mut self, version: VersionId) -> &'a Code {
        if let Some(code) = self.versions.code(version) {
            return code;
        }
        let (_compiling, function) = (profile::compiling(), self.version(version));
        let code =
            self.versions.keep_code(compile(function, &self.module.declarations, version, self.plan.tiering));
        self.start_counting(code);
        sampled::describe(function, code);
        if self.vm.codes[code.id].is_none_or(|current| current.version < version) {
            self.vm.codes[code.id] = Some(code);
        }
        code
    }

    /// Runs until the frame's function returns.
    ///
    /// # Safety
    /// As for [`Machine::interpret`].
    pub unsafe fn run_frame(&mut self, frame: Frame<'a>) -> Outcome<Value> {
        // SAFETY: the caller's promise.
        unsafe {
            if sampler().is_some() { self.interpret_sampled(frame) } else { self.interpret::<false>(frame) }
        }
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
