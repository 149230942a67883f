//! The collector's roots. Which registers are live is worked out from the bytecode, and only for the
//! functions that a collection finds on the stack.

use std::ops::Range;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::{
    code::Code,
    instr::{Instr, Reg},
};
use crate::{
    base::index::Lists,
    engine::machine::{Machine, VersionId},
    runtime::Value,
};

impl Machine<'_> {
    pub fn roots(&mut self) -> Vec<Value> {
        let mut roots = Vec::new();
        // SAFETY: all that lies between frames and below `top` was written as a root.
        let between = |start: *const Value, end: *const Value| unsafe {
            std::slice::from_raw_parts(start, end.offset_from_unsigned(start))
        };
        let mut visited = 0;
        for extent in self.extents() {
            let mut next = extent.start;
            for frame in self.vm.waiting[visited..extent.waiting].iter().map(|waiting| waiting.frame) {
                roots.extend(between(next, frame.registers()));
                let live = self.vm.live_registers.across(frame.code(), frame.index());
                // SAFETY: a live register is in the frame, and has been written.
                roots.extend(live.iter().map(|&register| unsafe { frame.reg(register) }));
                next = frame.end();
            }
            roots.extend(between(next, extent.top));
            visited = extent.waiting;
        }
        roots
    }
}

#[derive(Default)]
pub struct LiveRegisters {
    flows: FxHashMap<VersionId, Flow>,
    answers: FxHashMap<(VersionId, usize), Vec<Reg>>,
}

impl LiveRegisters {
    /// The registers that are read after an instruction and not written by it.
    fn across(&mut self, code: &Code, index: usize) -> &[Reg] {
        self.answers.entry((code.version, index)).or_insert_with(|| {
            let flow = self.flows.entry(code.version).or_insert_with(|| Flow::new(code));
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
        let mut live_in = vec![FixedBitSet::with_capacity(code.frame_size); starts.len()];
        let mut written = live_in.clone();
        let mut predecessors = Lists::new(starts.len());
        for (run, &[start, end]) in starts.array_windows().enumerate() {
            step_back(code, start..end, &mut live_in[run]);
            written[run].extend(code.origins[start..end].iter().filter_map(|it| it.dst).map(Reg::number));
            for successor in successors(code, end - 1).into_iter().flatten() {
                predecessors.push(starts.partition_point(|&start| start < successor), run);
            }
        }
        // One word of registers at a time: whole sweeps would be as many as the loops are deep.
        for word in 0..live_in[0].as_slice().len() {
            let mut pending =
                Vec::from_iter((0..starts.len()).filter(|&run| live_in[run].as_slice()[word] != 0));
            while let Some(run) = pending.pop() {
                for earlier in predecessors.get(run) {
                    let arriving = live_in[run].as_slice()[word] & !written[earlier].as_slice()[word];
                    let known = &mut live_in[earlier].as_mut_slice()[word];
                    if arriving & !*known != 0 {
                        *known |= arriving;
                        pending.push(earlier);
                    }
                }
            }
        }
        Flow { starts, live_in }
    }

    fn live_before(&self, code: &Code, index: usize, run: usize) -> FixedBitSet {
        let end = self.starts[run + 1];
        let mut live = FixedBitSet::with_capacity(code.frame_size);
        for successor in successors(code, end - 1).into_iter().flatten() {
            live.union_with(&self.live_in[self.starts.partition_point(|&start| start < successor)]);
        }
        step_back(code, index..end, &mut live);
        live
    }
}

/// Turns what is live after the instructions into what is live before them.
fn step_back(code: &Code, instrs: Range<usize>, live: &mut FixedBitSet) {
    for origin in code.origins[instrs].iter().rev() {
        if let Some(dst) = origin.dst {
            live.remove(dst.number());
        }
        live.extend(code.args(origin).iter().filter_map(|src| src.as_reg()).map(Reg::number));
    }
}

/// The next instruction and the target of a jump, where they can follow.
fn successors(code: &Code, index: usize) -> [Option<usize>; 2] {
    let mut instr = code.instrs[index];
    let goes_on = !matches!(instr, Instr::Jump { .. } | Instr::Return { .. } | Instr::Unreachable {});
    [goes_on.then_some(index + 1), instr.target_mut().map(|target| target.index_from(index))]
}
