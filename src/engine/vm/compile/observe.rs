//! The instructions that record [feedback](crate::engine::vm::feedback).

use super::Emitter;
use crate::{
    engine::vm::instr::Instr,
    ir::{
        cfg::BlockId,
        library::Method,
        mir::Terminator,
        op::{Inst, Op, Operand, ValueId},
    },
};

impl Emitter<'_> {
    /// The runs of any other block follow from those of the blocks that jump to it.
    fn is_tallied(&self, id: BlockId) -> bool {
        let branches =
            |from: BlockId| matches!(self.function.blocks[from].terminator, Terminator::Branch { .. });
        id == BlockId::ENTRY || self.cfg.loops().is_header(id) || self.cfg.predecessors(id).any(branches)
    }

    fn is_observed(&self, value: ValueId) -> bool {
        self.observes && self.use_counts[value] > 0 && !self.function.values[value].ty.is_exact()
    }

    pub(super) fn records_nothing(&self, id: BlockId) -> bool {
        !self.observes
            || !self.is_tallied(id) && !self.function.blocks[id].definitions().any(|it| self.is_observed(it))
    }

    pub(super) fn observe_arrival(&mut self, id: BlockId) {
        if self.observes && self.is_tallied(id) {
            self.push(Instr::Tally { block: id }, None, &[]);
        }
        let function = self.function;
        let parameters = function.parameters.iter().copied().filter(|_| id == BlockId::ENTRY);
        parameters.chain(function.blocks[id].phis.iter().map(|phi| phi.dest)).for_each(|it| self.observe(it));
    }

    pub(super) fn observe(&mut self, value: ValueId) {
        if self.is_observed(value) {
            let a = self.code.registers[value];
            self.push(Instr::Observe { a, value }, None, &[a.into()]);
        }
    }

    /// Comes before an instruction that looks into an array, a string or a map.
    pub(super) fn observe_access(&mut self, inst: &Inst) {
        let has_position = match inst.op {
            _ if !self.observes => return,
            Op::CallMethod(_, Method::GET | Method::SET | Method::CHAR_AT | Method::CHAR_CODE_AT) => {
                inst.args.len() > 1
            }
            Op::GetElement | Op::CharAt | Op::CharCode => true,
            Op::CallMethod(_, Method::PUSH | Method::POP | Method::HAS | Method::SUBSTRING) | Op::Scan(_) => {
                false
            }
            _ => return,
        };
        let (a, at) =
            (self.src(inst.args[0]), self.src(if has_position { inst.args[1] } else { Operand::NULL }));
        self.push(Instr::ObserveAccess { a, at, value: inst.dest }, None, &[a, at]);
    }
}
