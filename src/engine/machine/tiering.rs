//! When a function moves from bytecode to native code.
//!
//! It moves once it has been interpreted for about as long as compiling it will take. So neither choice
//! can cost much more than twice the better one.

use index_vec::{IndexVec, index_vec};

use super::Machine;
use crate::{
    engine::{
        native::{self, LoopEntry},
        vm::Frame,
    },
    ir::{cfg::BlockId, mir::Function, op::ValueId},
    runtime::{Outcome, Value},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tiering {
    /// Never.
    Vm,
    /// When it is first called.
    Native,
    Auto,
    /// After a few calls or rounds, so that tests of short programs cross between the two at many places.
    Eager,
}

/// In interpreted instructions, a little under what compiling costs.
const COST_PER_FUNCTION: i64 = 100_000;
const COST_PER_INSTRUCTION: i64 = 4_000;

impl Tiering {
    /// The work that a function of this many instructions does before it is compiled.
    pub fn patience(self, size: usize) -> i64 {
        match self {
            Tiering::Vm | Tiering::Auto => COST_PER_FUNCTION + COST_PER_INSTRUCTION * size as i64,
            Tiering::Native => 0,
            Tiering::Eager => 2 * size as i64,
        }
    }
}

/// The work that the entry and each loop's header report: an estimate of the instructions up to the next.
pub fn heat_by_block(function: &Function) -> IndexVec<BlockId, u32> {
    if !native::can_compile(function) {
        return index_vec![0; function.blocks.len()];
    }
    let cfg = function.cfg();
    let loops = cfg.loops();
    let mut work: IndexVec<BlockId, _> = index_vec![0.0; function.blocks.len()];
    // Each arm of a branch is taken to run half of the time, unless one of them leaves a loop.
    let mut chance: IndexVec<BlockId, _> = index_vec![0.0_f32; function.blocks.len()];
    for &id in cfg.order() {
        let (block, region) = (&function.blocks[id], loops.innermost(id).unwrap_or(BlockId::ENTRY));
        let runs = if region == id { 1.0 } else { chance[id].min(1.0) };
        work[region] += runs * (block.insts.len() + 1) as f32;
        let staying =
            block.terminator.successors().filter(|&next| loops.depth(next) >= loops.depth(id)).count();
        block.terminator.successors().for_each(|next| chance[next] += runs / staying.max(1) as f32);
    }
    work.into_iter().map(|work| work.ceil() as u32).collect()
}

impl Machine<'_> {
    /// Runs the whole call as native code, if there can be any.
    ///
    /// # Safety
    /// `frame` is the innermost one, and has just started.
    #[inline(never)]
    pub unsafe fn leave_at_entry(&mut self, frame: Frame) -> Option<Outcome<Value>> {
        let code = frame.code();
        if !self.jit.has_function(code.id) {
            code.patience.set(self.tiering.patience(code.instrs.len()));
            native::compile_function(self, code.id)?;
        }
        self.top = frame.registers();
        // SAFETY: the frame has just started, so its first registers hold the arguments.
        Some(unsafe { native::call_function(self, code.id, frame.registers()) })
    }

    /// Runs the rest of the call as native code, from the start of a loop's round.
    ///
    /// # Safety
    /// `frame` is the innermost one, and has just reached `header`.
    #[inline(never)]
    pub unsafe fn leave_at_loop(&mut self, frame: Frame, header: BlockId) -> Option<Outcome<Value>> {
        let code = frame.code();
        code.patience.set(self.tiering.patience(code.instrs.len()));
        // A function that is called often will be called again soon, and then needs no second entrance.
        if code.calls.get() > 2
            && !self.jit.has_function(code.id)
            && native::compile_function(self, code.id).is_some()
        {
            return None;
        }
        let offset_of = |value: ValueId| code.registers[value].offset();
        let entry: LoopEntry = native::compile_loop_entry(self, code.id, header, &offset_of)?;
        self.top = frame.registers();
        // SAFETY: the frame is at that header, and its registers are where `offset_of` says.
        Some(unsafe { native::call_loop_entry(self, entry, frame.registers()) })
    }
}
