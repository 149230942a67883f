//! When a function moves from bytecode to native code.
//!
//! It moves once it has been interpreted for about as long as compiling it will take. So neither choice can cost much
//! more than twice the better one. Native code whose guards keep failing is compiled again by the same rule.

use std::cell::Cell;

use index_vec::{IndexVec, index_vec};

use crate::{
    engine::native,
    ir::{cfg::BlockId, mir::Function},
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

/// In interpreted instructions, a little under what each takes.
const COST_PER_FUNCTION: i64 = 30_000;
const COST_PER_INSTRUCTION: i64 = 1_200;
const COST_PER_DEOPTIMIZATION: u32 = 100;
/// A smaller program takes only a few milliseconds to compile.
const QUICK_START_SIZE: usize = 8_000;
/// About a tenth of what compiling costs, since a run that lasts this long is likely to last much longer.
const STARTING_WORK_PER_NODE: i64 = 40;
/// What has not run is not compiled, and that is most of a large function.
const LARGEST_HOT_SIZE: usize = 500;

impl Tiering {
    pub fn speculates(self) -> bool {
        matches!(self, Tiering::Auto | Tiering::Eager)
    }

    /// The work that a function of this size does before it is compiled, if that has happened so often before.
    pub(super) fn patience(self, size: usize, compilations: u32) -> i64 {
        let first = match self {
            Tiering::Vm | Tiering::Auto => {
                COST_PER_FUNCTION + COST_PER_INSTRUCTION * size.min(LARGEST_HOT_SIZE) as i64
            }
            Tiering::Native => 0,
            Tiering::Eager => 2 * size as i64,
        };
        // The first code is soon repaid. Waiting before each later one lets it take in more that is new.
        first
            << if self == Tiering::Eager { compilations / 3 } else { compilations.min(2 + compilations / 4) }
                .min(6)
    }

    /// The size, in StepTree nodes, from which a program starts before it is compiled.
    pub fn quick_start_size(self) -> Option<usize> {
        match self {
            Tiering::Vm | Tiering::Native => None,
            Tiering::Auto => Some(QUICK_START_SIZE),
            Tiering::Eager => Some(0),
        }
    }

    /// The work that such a program does before all of it is compiled.
    pub(super) fn starting_patience(self, size: usize) -> i64 {
        size as i64 * if self == Tiering::Eager { 1 } else { STARTING_WORK_PER_NODE }
    }
}

/// The counters of one piece of bytecode.
#[derive(Default)]
pub struct Heat {
    /// The work left before native code is worth compiling, and what that started at.
    pub(super) patience: Cell<i64>,
    pub(super) full_patience: Cell<i64>,
    pub(super) calls: Cell<u64>,
    pub(super) has_loop_entries: Cell<bool>,
    /// Set when the VM takes over, so that it gets past what native code could not do.
    pub(super) stays_for_a_round: Cell<bool>,
}

impl Heat {
    /// Whether it is time to compile.
    #[inline(always)]
    pub fn count_call(&self, work: u32) -> bool {
        self.calls.update(|calls| calls + 1);
        self.count(work)
    }

    /// Whether there may be native code to go on in.
    #[inline(always)]
    pub fn count_round(&self, work: u32) -> bool {
        self.count(work) || self.has_loop_entries.get()
    }

    pub(super) fn count_deoptimization(&self) -> bool {
        self.stays_for_a_round.set(true);
        self.count(COST_PER_DEOPTIMIZATION)
    }

    #[inline(always)]
    fn count(&self, work: u32) -> bool {
        self.patience.update(|patience| patience - i64::from(work));
        self.patience.get() < 0
    }
}

/// The work that the entry and each loop's header report: an estimate of the instructions up to the next.
pub fn heat_by_block(function: &Function, tiering: Tiering) -> IndexVec<BlockId, u32> {
    if tiering == Tiering::Vm || !native::can_compile(function) {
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
