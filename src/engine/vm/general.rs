//! What the interpreter does off its fast paths: any MIR operation, unwinding, and collection.

use super::{
    Machine,
    frame::{Frame, Waiting},
    instr::{Instr, Reg},
};
use crate::{
    ir::{
        declarations::FunctionId,
        op::{Op, Site},
    },
    runtime::{self, Engine, Outcome, Unwind, Value},
};

impl Machine<'_> {
    /// Runs the operation that the current instruction stands for, and gives the frame to go on with.
    /// An unwind that no frame above `floor` catches is an `Err`.
    #[inline(never)]
    pub(super) fn general(&mut self, mut frame: Frame, floor: usize) -> Outcome<Frame> {
        let origin = frame.origin();
        let depth = origin.depth;
        let depth_left = self.depth_left;
        self.suspend(frame);
        let operands = self.hold(frame.code().args(origin).iter().map(|&src| frame.get(src)));
        let outcome = match self.runtime.callee(origin.op, operands) {
            // The operands are already where the callee's first registers will be.
            Some(callee) => {
                if let Instr::CallMethod { cache, .. } = *frame.instr()
                    && operands[0].as_instance().is_some()
                {
                    frame.cache(cache).set(operands[0], callee.0);
                }
                if let Some(callee_frame) = self.new_frame(self.code(callee), frame.end(), depth) {
                    return Ok(callee_frame);
                }
                self.top = frame.end();
                self.depth_left -= depth - 1;
                self.call_in_next_segment(callee, operands)
            }
            None => {
                self.remember_slot(frame, operands);
                self.depth_left -= depth - 1;
                runtime::apply(self, origin.op, operands)
            }
        };
        self.waiting.pop();
        self.depth_left = depth_left;
        match (outcome, { *frame.instr() }.target_mut()) {
            (Err(unwind), _) => return self.unwind(frame, unwind, floor),
            (Ok(result), Some(&mut to)) => {
                frame.jump_if(is_jump_taken(frame, result), to);
                return Ok(frame);
            }
            (Ok(result), None) => origin.dst.into_iter().for_each(|dst| frame.set(dst, result)),
        }
        self.poll(frame, floor)?;
        frame.advance();
        Ok(frame)
    }

    fn remember_slot(&self, frame: Frame, operands: &[Value]) {
        if let Instr::GetField { cache, .. } | Instr::SetField { cache, .. } = *frame.instr()
            && let Op::GetField(name) | Op::SetField(name) = frame.origin().op
            && let Some(instance) = operands[0].as_instance()
            && let Some((slot, _, field)) =
                self.module.declarations.boxes[instance.box_id()].fields.get_full(&name)
            && !field.is_weak
        {
            frame.cache(cache).set(operands[0], slot as u32);
        }
    }

    fn suspend(&mut self, frame: Frame) {
        let scratch = Reg::new(frame.code().frame_size as u32 - 1);
        let result = frame.origin().dst.unwrap_or(scratch);
        self.waiting.push(Waiting { frame, result, depth_left: self.depth_left });
        self.top = frame.end();
    }

    /// Collects if the heap asks for it. The current instruction has written its result.
    #[inline(always)]
    pub(super) fn poll(&mut self, frame: Frame, floor: usize) -> Outcome<()> {
        if self.runtime.wants_collection() { self.collect_after(frame.detached(), floor) } else { Ok(()) }
    }

    #[cold]
    #[inline(never)]
    fn collect_after(&mut self, frame: Frame, floor: usize) -> Outcome<()> {
        if let Err(unwind) = self.runtime.check_memory() {
            // Nothing catches an error.
            return self.unwind(frame, unwind, floor).map(drop);
        }
        self.suspend(frame);
        self.hold(frame.origin().dst.into_iter().map(|dst| frame.reg(dst)));
        self.collect();
        self.waiting.pop();
        Ok(())
    }

    /// Leaves frames, starting with `frame`, up to one whose current instruction catches the unwind.
    #[cold]
    pub(super) fn unwind(
        &mut self,
        mut frame: Frame,
        mut unwind: Box<Unwind>,
        floor: usize,
    ) -> Outcome<Frame> {
        loop {
            let origin = frame.origin();
            match self.pass_through(frame.code().id, origin.site, origin.catches, unwind) {
                Ok(()) => {
                    origin.dst.into_iter().for_each(|dst| frame.set(dst, Value::NULL));
                    frame.advance();
                    return Ok(frame);
                }
                Err(uncaught) => (frame, unwind) = self.leave_frame(uncaught, floor)?,
            }
        }
    }

    /// Gives the unwind to the frame that called the current one.
    pub(super) fn leave_frame(&mut self, unwind: Box<Unwind>, floor: usize) -> Outcome<(Frame, Box<Unwind>)> {
        match self.resume_caller(floor) {
            Some(caller) => Ok((caller.frame, unwind)),
            None => Err(unwind),
        }
    }

    #[inline(always)]
    pub(super) fn resume_caller(&mut self, floor: usize) -> Option<Waiting> {
        let caller = if self.waiting.len() > floor { self.waiting.pop()? } else { return None };
        self.depth_left = caller.depth_left;
        Some(caller)
    }

    /// Records where in `function` the unwind passes, and stops it there if the instruction `catches`.
    pub fn pass_through(
        &mut self,
        function: FunctionId,
        site: Site,
        catches: bool,
        mut unwind: Box<Unwind>,
    ) -> Outcome<()> {
        // A handler is in the innermost of the functions that were inlined here.
        let left = if catches && unwind.is_throw() { 1 } else { usize::MAX };
        let frames = self.function(function).frames_at(site).take(left);
        frames.for_each(|(function, span)| unwind.passed_through(function, span));
        if catches { self.runtime.catch(unwind) } else { Err(unwind) }
    }
}

/// `result` is that of the test which the jump stands for.
fn is_jump_taken(frame: Frame, result: Value) -> bool {
    let holds = result.bits != 0;
    match *frame.instr() {
        Instr::JumpLt { expect, .. } | Instr::JumpLe { expect, .. } | Instr::JumpTruth { expect, .. } => {
            holds == expect
        }
        other => unreachable!("{other:?} has no slow path"),
    }
}
