//! Integers as a base plus a constant, so that `i + 2` is seen to follow `i + 1`.

use index_vec::IndexVec;

use crate::ir::{
    mir::Function,
    op::{BinaryOp, Kind, Op, Operand, ValueId},
};

/// The sum wraps. Any other value is its own base, under its first name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Sum {
    /// `None` for a constant.
    pub base: Option<ValueId>,
    pub offset: i64,
}

pub struct Sums(IndexVec<ValueId, Sum>);

impl Sums {
    pub fn of(function: &Function) -> Sums {
        let own = |index| Sum { base: Some(ValueId::new(index)), offset: 0 };
        let mut sums = Sums((0..function.values.len()).map(own).collect());
        for inst in function.cfg().order().iter().flat_map(|&id| &function.blocks[id].insts) {
            let (rest, step) = match (inst.op, &inst.args[..]) {
                (Op::Narrow | Op::NotNull(..), &[renamed]) => (renamed, Some(0)),
                _ if !function.values[inst.dest].ty.is(Kind::Int) => continue,
                (Op::Binary(BinaryOp::Add), &[step @ Operand::Const(_), rest] | &[rest, step]) => {
                    (rest, step.as_int())
                }
                (Op::Binary(BinaryOp::Sub), &[rest, step]) => (rest, step.as_int().map(i64::wrapping_neg)),
                _ => continue,
            };
            if let Some((Sum { base, offset }, step)) = sums.get(rest).zip(step) {
                sums.0[inst.dest] = Sum { base, offset: offset.wrapping_add(step) };
            }
        }
        sums
    }

    /// `None` for a constant that is no Integer.
    pub fn get(&self, operand: Operand) -> Option<Sum> {
        match operand {
            Operand::Value(value) => Some(self.0[value]),
            constant => Some(Sum { base: None, offset: constant.as_int()? }),
        }
    }
}
