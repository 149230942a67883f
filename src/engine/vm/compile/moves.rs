//! The copies that PHIs leave on an edge. They act at once, so they are put in a safe order.

use rustc_hash::FxHashMap;

use super::Emitter;
use crate::{
    engine::vm::instr::{Instr, Reg},
    ir::{
        cfg::BlockId,
        op::{Literal, Operand},
    },
    runtime::Value,
};

impl Emitter<'_> {
    pub(super) fn moves(&self, from: BlockId, to: BlockId) -> Vec<(Reg, Operand)> {
        let registers = &self.code.registers;
        let copies = self.liveness.copies(from, to).map(|copy| (registers[copy.dest], copy.input));
        copies.filter(|&(dst, input)| input.as_value().is_none_or(|value| registers[value] != dst)).collect()
    }

    pub(super) fn move_all(&mut self, moves: Vec<(Reg, Operand)>) {
        let between_registers =
            |&(dst, input): &(Reg, Operand)| Some((dst, self.code.registers[input.as_value()?]));
        let pairs: Vec<(Reg, Reg)> = moves.iter().filter_map(between_registers).collect();
        for (dst, a) in in_safe_order(pairs, self.scratch) {
            self.push(Instr::Move { dst, a }, Some(dst), &[a.into()]);
        }
        for (dst, input) in moves {
            if let Operand::Const(literal) = input {
                self.load(dst, literal);
            }
        }
    }

    pub(super) fn load(&mut self, dst: Reg, literal: Literal) {
        let value = Value::from(literal);
        let instr = match literal {
            Literal::Str(_) => Instr::LoadConstant { dst, a: self.src(Operand::Const(literal)) },
            _ => Instr::Load { tag: value.meta() as u8, dst, bits: value.bits() },
        };
        self.push(instr, Some(dst), &[]);
    }
}

/// Orders `(destination, source)` pairs so that no register is written before it has been read.
fn in_safe_order(moves: Vec<(Reg, Reg)>, scratch: Reg) -> Vec<(Reg, Reg)> {
    if moves.len() < 2 {
        return moves;
    }
    let mut pending: FxHashMap<Reg, Reg> = moves.iter().copied().collect();
    let mut readers = FxHashMap::<Reg, u32>::default();
    moves.iter().for_each(|&(_, source)| *readers.entry(source).or_default() += 1);
    let mut ordered = Vec::with_capacity(moves.len());
    for &(mut dst, _) in &moves {
        while readers.get(&dst).is_none_or(|&count| count == 0)
            && let Some(source) = pending.remove(&dst)
        {
            ordered.push((dst, source));
            readers.entry(source).and_modify(|count| *count -= 1);
            dst = source;
        }
    }
    // Only cycles are left.
    for &(first, _) in &moves {
        if pending.contains_key(&first) {
            ordered.push((scratch, first));
        }
        let mut dst = first;
        while let Some(source) = pending.remove(&dst) {
            ordered.push((dst, if source == first { scratch } else { source }));
            dst = source;
        }
    }
    ordered
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_mapping_of_four_registers_acts_at_once() {
        for mapping in 0..256_u32 {
            let source = |dst: u32| mapping >> (2 * dst) & 3;
            let moves =
                (0..4).filter(|&dst| source(dst) != dst).map(|dst| (Reg::new(dst), Reg::new(source(dst))));
            let mut registers = [0, 1, 2, 3, 4];
            for (dst, a) in in_safe_order(moves.collect(), Reg::new(4)) {
                registers[dst.number()] = registers[a.number()];
            }
            assert_eq!(registers[..4], [0, 1, 2, 3].map(source));
        }
    }
}
