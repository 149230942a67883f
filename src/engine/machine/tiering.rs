//! Moves a running call from bytecode to native code, and back when a guard fails.

use smallvec::SmallVec;

use super::{Machine, VersionId, quick_start::REPORTED_WORK};
use crate::{
    engine::{
        native::{self, Left},
        vm::{Code, Frame},
    },
    ir::{cfg::BlockId, effects::Effects, op::ValueId},
    runtime::{Outcome, Unwind, Value, stack},
};

/// What became of a frame that could have left the VM.
pub enum Departure<'a> {
    Stays,
    Ends(Outcome<Value>),
    /// Native code ran for a while, and this frame now takes the other's place.
    Resumes(Frame<'a>),
}

/// Where the VM goes on after a deoptimisation.
pub struct Resumption {
    pub version: VersionId,
    pub block: BlockId,
    pub values: Vec<(ValueId, Value)>,
}

impl<'a> Machine<'a> {
    pub fn start_counting(&self, code: &Code) {
        let function = self.version(code.version);
        let size =
            if code.version == VersionId::first_of(code.id) { function.size() } else { function.hot_size() };
        let patience = self.plan.tiering.patience(size, self.compilations(code.id));
        let patience =
            self.starting.as_ref().map_or(patience, |starting| starting.patience.min(REPORTED_WORK));
        code.heat.patience.set(patience);
        code.heat.full_patience.set(patience);
        code.heat.has_loop_entries.set(self.has_loop_entries(code.id));
    }

    /// Runs the whole call as native code, if there can be any.
    ///
    /// # Safety
    /// `frame` is the innermost one, and has just started.
    #[inline(never)]
    pub unsafe fn leave_at_entry(&mut self, frame: Frame<'a>) -> Departure<'a> {
        let code = frame.code();
        if !self.jit.has_function(code.id) {
            if self.is_starting(code) {
                return Departure::Stays;
            }
            self.compile_function(code.id);
            self.start_counting(code);
            if !self.jit.has_function(code.id) {
                return Departure::Stays;
            }
        }
        // Passing through is no work of the VM's.
        code.heat.patience.set(code.heat.patience.get().max(0));
        self.top = frame.registers();
        // SAFETY: the frame has just started, so its first registers hold the arguments.
        Departure::Ends(unsafe { native::call_function(self, code.id, frame.registers()) })
    }

    /// Goes on as native code from the start of a loop's round, if there is any or it is time to make it.
    ///
    /// # Safety
    /// `frame` is the innermost one, and has just reached `header`, which is in `depth` loops.
    #[inline(never)]
    pub unsafe fn leave_at_loop(&mut self, frame: Frame<'a>, header: BlockId, depth: u8) -> Departure<'a> {
        let (code, heat) = (frame.code(), &frame.code().heat);
        if self.is_starting(code) {
            return Departure::Stays;
        }
        let stays = heat.stays_for_a_round.take();
        // An inner loop waits longer. Code that starts further out covers more, and need not be made twice.
        let grace = heat.full_patience.get() / 2 * i64::from(depth - 1).min(4);
        // SAFETY: a value that is live at the header has been written to its register.
        let value_of = |id: ValueId| unsafe { frame.reg(code.registers[id]) };
        if heat.patience.get() < -grace {
            // A function that is called often will be called again soon, and then needs no second entrance.
            let is_for_calls = self.wants_function_compiled(code.id, heat.calls.get());
            if !(is_for_calls && self.compile_function(code.id)) {
                self.compile_loop(code.id, header, &value_of);
            }
            self.start_counting(code);
        }
        let entry = self.loop_entry(code, header).filter(|_| !stays && frame.registers() <= self.limit);
        let Some(entry) = entry else { return Departure::Stays };
        let arguments: SmallVec<[Value; 16]> = entry.values.iter().map(|&id| value_of(id)).collect();
        self.top = frame.registers();
        // SAFETY: the entry was made for this header, and takes these values. The new frame starts where the old one
        // did, which leaves room for any version's.
        unsafe {
            match native::call_loop_entry(self, entry.address, &arguments) {
                Left::ByEnding(outcome) => Departure::Ends(outcome),
                Left::ByDeoptimizing(resumption) => {
                    Departure::Resumes(self.resuming_frame(&resumption, frame.registers()).0)
                }
            }
        }
    }

    /// The frame, and whether native code has now failed so often that it should be made again.
    ///
    /// # Safety
    /// `registers` is where the frame of the call that is resumed belongs.
    unsafe fn resuming_frame(&mut self, resumption: &Resumption, registers: *mut Value) -> (Frame<'a>, bool) {
        let code = self.code_of_version(resumption.version);
        // A guard right after a checkpoint fails on a value that the VM does not compute again.
        resumption.values.iter().for_each(|&(id, value)| code.feedback.observe(id, value));
        // SAFETY: the caller's promise; native code gave the values that the checkpoint lists.
        let frame = unsafe { Frame::resuming(code, registers, resumption.block, &resumption.values) };
        (frame, code.heat.count_deoptimization())
    }

    /// Runs the rest of a call that began as native code.
    ///
    /// # Safety
    /// That call is the innermost one, and has nothing on the stack.
    pub unsafe fn finish_in_vm(&mut self, resumption: &Resumption) -> Outcome<Value> {
        let (top, depth_left, function) = (self.top, self.depth_left, self.version(resumption.version));
        if depth_left < 0 {
            return Err(Unwind::stack_overflow());
        }
        // SAFETY: the caller's promise. There is room for a frame even where the top is past the limit.
        let (frame, is_due) = unsafe { self.resuming_frame(resumption, top) };
        self.note_deoptimization(function.id);
        if is_due {
            self.compile_function(function.id);
            self.start_counting(frame.code());
        }
        let result = self.collecting_only_if(function.effects.has(Effects::ALLOCATES), |machine| {
            // SAFETY: the frame's live registers have been written.
            let run = |machine: &mut Self| unsafe { machine.run_frame(frame) };
            if stack::is_low() { machine.on_more_native_stack(run) } else { run(machine) }
        });
        (self.top, self.depth_left) = (top, depth_left);
        result
    }
}
