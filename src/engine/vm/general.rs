//! What the interpreter does off its fast paths: any MIR operation, unwinding, and collection.
//!
//! # Safety
//! Each `unsafe` function here must be given the innermost frame, at the instruction in progress.

use super::{
    frame::{Frame, Waiting},
    instr::{Instr, Reg},
};
use crate::{
    engine::machine::{Machine, VersionId},
    ir::op::{Op, Site},
    runtime::{self, Engine, Outcome, Unwind, Value},
};

impl<'a> Machine<'a> {
    /// Runs the operation that the current instruction stands for, and gives the frame to go on with.
    /// An unwind that no frame above `floor` catches is an `Err`.
    #[inline(never)]
    pub(super) unsafe fn general(&mut self, mut frame: Frame<'a>, floor: usize) -> Outcome<Frame<'a>> {
        let origin = frame.origin();
        let (depth, depth_left) = (origin.depth, self.depth_left);
        // SAFETY: the operands are this instruction's. They stay on the stack until it has finished.
        let (instr, operands) = unsafe {
            self.suspend(frame);
            (*frame.instr(), &*self.hold(frame.code().args(origin).iter().map(|&src| frame.get(src))))
        };
        let outcome = match self.runtime.callee(origin.op, operands) {
            // The operands are already where the callee's first registers will be.
            Some(callee) => {
                if let Instr::CallMethod { cache, .. } = instr
                    && operands[0].as_instance().is_some()
                {
                    frame.code().caches[cache as usize].set(operands[0], callee.0);
                }
                let code = self.code(callee);
                // SAFETY: only the operands lie above the frame, and the callee takes them over.
                unsafe {
                    if let Some(callee_frame) = self.new_frame(code, frame.end(), depth) {
                        return Ok(callee_frame);
                    }
                    self.set_top(frame.end());
                }
                self.depth_left -= depth - 1;
                self.call_in_next_segment(callee, operands)
            }
            None => {
                self.remember_slot(frame, instr, operands);
                self.depth_left -= depth - 1;
                runtime::apply(self, origin.op, operands)
            }
        };
        self.vm.waiting.pop();
        self.depth_left = depth_left;
        // SAFETY: the frame is the innermost again, and `dst` is its instruction's.
        unsafe {
            match (outcome, { instr }.target_mut()) {
                (Err(unwind), _) => return self.unwind(frame, unwind, floor),
                (Ok(result), Some(&mut to)) => {
                    frame.jump_if(is_jump_taken(instr, result), to);
                    return Ok(frame);
                }
                (Ok(result), None) => origin.dst.into_iter().for_each(|dst| frame.set(dst, result)),
            }
            self.poll(frame, floor)?;
        }
        frame.advance();
        Ok(frame)
    }

    fn remember_slot(&self, frame: Frame, instr: Instr, operands: &[Value]) {
        if let Instr::GetField { cache, .. } | Instr::SetField { cache, .. } = instr
            && let Op::GetField(name) | Op::SetField(name) = frame.origin().op
            && let Some(instance) = operands[0].as_instance()
            && let declared = &self.module.declarations.boxes[instance.box_id()]
            && let Some(slot) =
                if operands.len() == 1 { declared.slot(name) } else { declared.writable_slot(name) }
        {
            frame.code().caches[cache as usize].set(operands[0], slot);
        }
    }

    unsafe fn suspend(&mut self, frame: Frame<'a>) {
        let scratch = Reg::new(frame.code().frame_size as u32 - 1);
        let result = frame.origin().dst.unwrap_or(scratch);
        self.vm.waiting.push(Waiting { frame, result, depth_left: self.depth_left });
        // SAFETY: the frame now waits, and nothing lies above it.
        unsafe { self.set_top(frame.end()) };
    }

    /// Collects if the heap asks for it. The current instruction has written its result.
    #[inline(always)]
    pub(super) unsafe fn poll(&mut self, frame: Frame<'a>, floor: usize) -> Outcome<()> {
        if self.runtime.wants_collection() {
            // SAFETY: the caller's promise.
            unsafe { self.collect_after(frame.detached(), floor) }
        } else {
            Ok(())
        }
    }

    #[cold]
    #[inline(never)]
    unsafe fn collect_after(&mut self, frame: Frame<'a>, floor: usize) -> Outcome<()> {
        // SAFETY: the caller's promise; the instruction has written `dst`.
        unsafe {
            if let Err(unwind) = self.runtime.check_memory() {
                // Nothing catches an error.
                return self.unwind(frame, unwind, floor).map(drop);
            }
            self.suspend(frame);
            self.hold(frame.origin().dst.into_iter().map(|dst| frame.reg(dst)));
        }
        self.collect();
        self.vm.waiting.pop();
        Ok(())
    }

    /// Leaves frames, starting with `frame`, up to one whose current instruction catches the unwind.
    #[cold]
    pub(super) unsafe fn unwind(
        &mut self,
        mut frame: Frame<'a>,
        mut unwind: Box<Unwind>,
        floor: usize,
    ) -> Outcome<Frame<'a>> {
        loop {
            let origin = frame.origin();
            match self.pass_through(frame.code().version, origin.site, origin.catches, unwind) {
                Ok(()) => {
                    // SAFETY: the register is that of the frame's instruction.
                    origin.dst.into_iter().for_each(|dst| unsafe { frame.set(dst, Value::NULL) });
                    frame.advance();
                    return Ok(frame);
                }
                Err(uncaught) => (frame, unwind) = self.leave_frame(uncaught, floor)?,
            }
        }
    }

    /// Gives the unwind to the frame that called the current one.
    pub(super) fn leave_frame(
        &mut self,
        unwind: Box<Unwind>,
        floor: usize,
    ) -> Outcome<(Frame<'a>, Box<Unwind>)> {
        match self.resume_caller(floor) {
            Some(caller) => Ok((caller.frame, unwind)),
            None => Err(unwind),
        }
    }

    #[inline(always)]
    pub(super) fn resume_caller(&mut self, floor: usize) -> Option<Waiting<'a>> {
        let caller = if self.vm.waiting.len() > floor { self.vm.waiting.pop()? } else { return None };
        self.depth_left = caller.depth_left;
        Some(caller)
    }

    /// Records where in a function the unwind passes, and stops it there if the instruction `catches`.
    pub fn pass_through(
        &mut self,
        version: VersionId,
        site: Site,
        catches: bool,
        mut unwind: Box<Unwind>,
    ) -> Outcome<()> {
        // A handler is in the innermost of the functions that were inlined here.
        let left = if catches && unwind.is_throw() { 1 } else { usize::MAX };
        let frames = self.version(version).frames_at(site).take(left);
        frames.for_each(|(function, span)| unwind.passed_through(function, span));
        if catches { self.runtime.catch(unwind) } else { Err(unwind) }
    }
}

/// `result` is that of the test which the jump stands for.
fn is_jump_taken(instr: Instr, result: Value) -> bool {
    let holds = result.bits() != 0;
    match instr {
        Instr::JumpLt { expect, .. } | Instr::JumpLe { expect, .. } | Instr::JumpTruth { expect, .. } => {
            holds == expect
        }
        other => unreachable!("{other:?} has no slow path"),
    }
}
