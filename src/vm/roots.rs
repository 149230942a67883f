//! The collector's roots. Which registers are live is worked out from the bytecode, and only for the
//! functions that a collection finds on the stack.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::{
    Machine,
    code::Code,
    instr::{Instr, Reg},
};
use crate::{declarations::FunctionId, runtime::Value};

impl Machine<'_> {
    pub(super) fn roots(&mut self) -> Vec<Value> {
        let mut roots = Vec::new();
        let mut next: *const Value = self.stack.as_ptr().cast();
        // SAFETY: all that lies between frames and below `top` was written as a root.
        let between = |start: *const Value, end: *const Value| unsafe {
            std::slice::from_raw_parts(start, end.offset_from_unsigned(start))
        };
        for frame in self.waiting.iter().map(|waiting| waiting.frame) {
            roots.extend(between(next, frame.registers()));
            let live = self.live_registers.across(frame.code(), frame.index());
            roots.extend(live.iter().map(|&register| frame.reg(register)));
            next = frame.end();
        }
        roots.extend(between(next, self.top));
        roots
    }
}

#[derive(Default)]
pub struct LiveRegisters {
    flows: FxHashMap<FunctionId, Flow>,
    answers: FxHashMap<(FunctionId, usize), Vec<Reg>>,
}

impl LiveRegisters {
    /// The registers that are read after an instruction and not written by it.
    fn across(&mut self, code: &Code, index: usize) -> &[Reg] {
        self.answers.entry((code.id, index)).or_insert_with(|| {
            let flow = self.flows.entry(code.id).or_insert_with(|| Flow::new(code));
            let mut live =
                flow.live_before(code, index + 1, flow.starts.partition_point(|&start| start <= index) - 1);
            if let Some(dst) = code.origins[index].dst {
                live.remove(dst.number());
            }
            live.ones().map(|number| Reg::new(number as u32)).collect()
        })
    }
}

/// Straight runs of bytecode, and the registers that are live where each starts.
struct Flow {
    /// Ends with the length of the code.
    starts: Vec<usize>,
    live_in: Vec<FixedBitSet>,
}

impl Flow {
    fn new(code: &Code) -> Flow {
        let mut starts = vec![0, code.instrs.len()];
        for index in 0..code.instrs.len() {
            match successors(code, index) {
                [Some(_), None] => {}
                [_, target] => starts.extend(target.into_iter().chain([index + 1])),
            }
        }
        starts.sort_unstable();
        starts.dedup();
        let mut flow =
            Flow { live_in: vec![FixedBitSet::with_capacity(code.frame_size); starts.len()], starts };
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for run in (0..flow.starts.len() - 1).rev() {
                let live = flow.live_before(code, flow.starts[run], run);
                changed |= live != flow.live_in[run];
                flow.live_in[run] = live;
            }
        }
        flow
    }

    fn live_before(&self, code: &Code, index: usize, run: usize) -> FixedBitSet {
        let end = self.starts[run + 1];
        let mut live = FixedBitSet::with_capacity(code.frame_size);
        for successor in successors(code, end - 1).into_iter().flatten() {
            live.union_with(&self.live_in[self.starts.partition_point(|&start| start < successor)]);
        }
        for origin in code.origins[index..end].iter().rev() {
            if let Some(dst) = origin.dst {
                live.remove(dst.number());
            }
            live.extend(code.args(origin).iter().filter_map(|src| src.as_reg()).map(Reg::number));
        }
        live
    }
}

/// The next instruction and the target of a jump, where they can follow.
fn successors(code: &Code, index: usize) -> [Option<usize>; 2] {
    let mut instr = code.instrs[index];
    let goes_on = !matches!(instr, Instr::Jump { .. } | Instr::Return { .. } | Instr::Unreachable {});
    [goes_on.then_some(index + 1), instr.target_mut().map(|target| target.index_from(index))]
}
