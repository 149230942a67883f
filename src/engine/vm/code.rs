//! A function as the interpreter runs it.

use std::{cell::Cell, ops::Range};

use index_vec::IndexVec;

use super::{
    feedback::Feedback,
    instr::{Instr, Reg, Src, Target},
};
use crate::{
    engine::machine::{Heat, VersionId},
    ir::{
        cfg::BlockId,
        declarations::{BoxId, FunctionId},
        op::{Op, Site, ValueId},
    },
    runtime::{CharSet, Value},
};

pub struct Code {
    pub id: FunctionId,
    pub version: VersionId,
    pub instrs: Vec<Instr>,
    /// One for each instruction.
    pub origins: Vec<Origin>,
    pub operands: Vec<Src>,
    pub constants: Vec<Value>,
    pub caches: Vec<InlineCache>,
    pub sets: Vec<CharSet>,
    pub switches: Vec<JumpTable>,
    /// The number of registers.
    pub frame_size: usize,
    /// Each MIR value's register and each block's first instruction, for moving a running call to native code and back.
    pub registers: IndexVec<ValueId, Reg>,
    pub labels: IndexVec<BlockId, usize>,
    pub feedback: Feedback,
    pub heat: Heat,
}

/// What an instruction stands for: its slow path, its position, and all that it reads and writes.
#[derive(Clone, Debug)]
pub struct Origin {
    pub op: Op,
    /// In [`Code::operands`].
    pub args: Range<u32>,
    pub dst: Option<Reg>,
    pub site: Site,
    /// Counts the inlined calls around it too.
    pub depth: i32,
    pub catches: bool,
}

impl Code {
    pub fn args(&self, origin: &Origin) -> &[Src] {
        &self.operands[origin.args.start as usize..origin.args.end as usize]
    }

    pub fn constant(&self, src: Src) -> Option<Value> {
        src.is_constant().then(|| self.constants[src.offset() / size_of::<Value>()])
    }

    pub fn index_of(&self, pc: *const Instr) -> usize {
        (pc.addr() - self.instrs.as_ptr().addr()) / size_of::<Instr>()
    }
}

/// Where to go for each box from `first` on, and for any other value.
pub struct JumpTable {
    pub first: BoxId,
    pub targets: Vec<Target>,
    pub otherwise: Target,
}

impl JumpTable {
    #[inline(always)]
    pub fn target(&self, value: Value) -> Target {
        let index = value.as_instance().map(|it| it.box_id().index().wrapping_sub(self.first.index()));
        index.and_then(|index| self.targets.get(index)).copied().unwrap_or(self.otherwise)
    }
}

/// The slot or function that a member's name meant for the last two boxes seen at one place.
#[derive(Default)]
pub struct InlineCache([Cell<(u32, u32)>; 2]);

impl InlineCache {
    /// Zero stands for no box.
    #[inline(always)]
    fn key(instance: Value) -> u32 {
        (instance.meta() >> 32) as u32 + 1
    }

    #[inline(always)]
    pub fn get(&self, instance: Value) -> Option<u32> {
        self.0.iter().map(Cell::get).find(|&(key, _)| key == Self::key(instance)).map(|(_, found)| found)
    }

    pub fn set(&self, instance: Value, found: u32) {
        self.0[1].set(self.0[0].replace((Self::key(instance), found)));
    }
}
