//! What bytecode records while it runs, for native code to assume.

use std::cell::Cell;

use index_vec::{IndexVec, index_vec};

use crate::{
    ir::{
        cfg::BlockId,
        mir::Function,
        op::{Kind, Met, ValueId},
        types::Type,
    },
    runtime::{Value, map::ShapeId},
};

/// Empty for code that records nothing.
#[derive(Default)]
pub struct Feedback {
    values: IndexVec<ValueId, Record>,
    runs: IndexVec<BlockId, Cell<u64>>,
}

#[derive(Clone)]
struct Record {
    /// Stands for the type of the latest value, so that another of the same type is soon dismissed.
    latest: Cell<u64>,
    seen: Cell<Type>,
    /// For the instruction that defines the value.
    met: Cell<Met>,
}

impl Feedback {
    pub fn new(function: &Function) -> Feedback {
        let record = Record { latest: Cell::new(u64::MAX), seen: Cell::default(), met: Cell::default() };
        Feedback {
            values: index_vec![record; function.values.len()],
            runs: index_vec![Cell::new(0); function.blocks.len()],
        }
    }

    #[inline(always)]
    pub fn tally(&self, block: BlockId) {
        self.runs[block].update(|runs| runs + 1);
    }

    #[inline(always)]
    pub fn observe(&self, id: ValueId, value: Value) {
        if let Some(record) = self.values.get(id).filter(|record| record.latest.get() != value.meta()) {
            record.add(value);
        }
    }

    /// `position` is the index that the instruction uses, or anything else if it has none.
    #[inline(never)]
    pub fn observe_access(&self, id: ValueId, subject: Value, position: Value) {
        let inside = |length| {
            if position.as_int().is_some_and(|at| at as usize >= length) {
                Met::OUTSIDE
            } else {
                Met::NOTHING
            }
        };
        let met = if let Some(array) = subject.as_array() {
            inside(array.length())
                | if array.length() == 0 { Met::EMPTY_ARRAY } else { Met::packed(array.packing()) }
        } else if let Some(text) = subject.as_str() {
            let unless_ascii = if text.is_mostly_ascii() { Met::MOSTLY_ASCII } else { Met::OTHER_TEXT };
            inside(text.length()) | if text.is_ascii() { Met::ASCII } else { unless_ascii }
        } else {
            subject.as_map().map_or(Met::NOTHING, |map| {
                if map.shape() == ShapeId::TABLE { Met::TABLE } else { Met::RECORD }
            })
        };
        self.values[id].met.update(|before| before | met);
    }

    /// `function` is the one that the code was made from, or a later version of it.
    pub fn add_to(&self, function: &mut Function) {
        for (info, record) in function.values.iter_mut().zip(&self.values) {
            info.seen = info.seen.union(record.seen.get());
        }
        for (block, runs) in function.blocks.iter_mut().zip(&self.runs) {
            block.runs = block.runs.max(runs.get() as f32);
        }
        for inst in function.blocks.iter_mut().flat_map(|block| &mut block.insts) {
            inst.site.met =
                inst.site.met | self.values.get(inst.dest).map_or(Met::NOTHING, |it| it.met.get());
        }
    }
}

impl Record {
    #[inline(never)]
    fn add(&self, value: Value) {
        if value.is_str() && self.seen.get().may_be(Kind::Str) {
            return;
        }
        self.seen.update(|seen| seen.union(value.exact_type()));
        if !matches!(value.kind(), Kind::Function | Kind::Host) {
            self.latest.set(value.meta());
        }
    }
}
