//! The VM's part in a [profile](crate::engine::profile).

use super::{code::Code, frame::Frame, instr::Instr};
use crate::{
    engine::{
        machine::Machine,
        profile::{Position, sampler},
    },
    ir::mir::Function,
    runtime::{Outcome, Value},
};

impl<'a> Machine<'a> {
    /// A second copy of the interpreter, which publishes each instruction's address. The first then has no need to.
    ///
    /// # Safety
    /// As for [`Machine::interpret`].
    #[cold]
    #[inline(never)]
    pub unsafe fn interpret_sampled(&mut self, start: Frame<'a>) -> Outcome<Value> {
        // A built-in that calls back has work of its own left.
        let caller = Position::current();
        // SAFETY: the caller's promise.
        let result = unsafe { self.interpret::<true>(start) };
        caller.publish();
        result
    }
}

/// Tells the sampler, if there is one, the region of each instruction.
pub fn describe(function: &Function, code: &Code) {
    let Some(sampler) = sampler() else { return };
    let own = sampler.region_of(function);
    let mut regions =
        Vec::from_iter(code.origins.iter().map(|origin| sampler.region_at(function, origin.site)));
    // Moves and jumps stand for no source. Each goes with the instruction that runs next.
    for index in (0..regions.len()).rev() {
        regions[index] = regions[index].or_else(|| match code.instrs[index] {
            Instr::CountCall { .. } | Instr::Return { .. } => own,
            Instr::Jump { to } => regions[to.index_from(index)..].iter().find_map(|&region| region),
            _ => *regions.get(index + 1)?,
        });
    }
    let pieces =
        regions.iter().enumerate().map(|(index, region)| (index * size_of::<Instr>(), region.or(own)));
    let addresses = code.instrs.as_ptr_range();
    sampler.add_code(addresses.start.addr()..addresses.end.addr(), pieces.collect());
}
