//! Conditional jumps, fused with the instructions that compute their condition.

use super::Emitter;
use crate::{
    engine::vm::instr::{Instr, Reg, Src, Target},
    ir::op::{BinaryOp, Inst, Kind, Literal, Op, Operand},
    runtime::Value,
};

const LATER: Target = Target(0);

#[derive(Clone, Copy)]
pub(super) enum Test<'a> {
    Bool(Operand),
    Inst(&'a Inst),
    /// `x % 2ⁿ` or `x & mask`, and its comparison with zero.
    BitsClear {
        x: Reg,
        mask: u32,
        holds: bool,
    },
    /// A `CharCode`, and its comparison with an ASCII constant.
    CharAt {
        read: &'a Inst,
        byte: u8,
        holds: bool,
    },
}

impl Emitter<'_> {
    /// Separates the last instructions of a block, which become part of its jump, from the others.
    pub(super) fn split_test<'a>(&self, insts: &'a [Inst], condition: Operand) -> (&'a [Inst], Test<'a>) {
        let split = |insts: &'a [Inst], result: Operand| {
            let end = insts.iter().rposition(|inst| self.observes || !self.is_alias(inst))?;
            insts[..=end]
                .split_last()
                .filter(|(last, _)| result == last.dest.into() && self.use_counts[last.dest] == 1)
        };
        let Some((test, before)) = split(insts, condition) else { return (insts, Test::Bool(condition)) };
        if let (Op::Binary(op @ (BinaryOp::Eq | BinaryOp::Ne)), &[left, right]) = (test.op, &test.args[..])
            && let (Some((inner, rest)), Some(constant)) = (split(before, left), right.as_int())
            && let Some(fused) = self.double_test(inner, constant, op == BinaryOp::Eq)
        {
            return (rest, fused);
        }
        let fuses = match test.op {
            Op::Binary(op) => op.is_comparison(),
            Op::Truth | Op::HasKind(_) | Op::HasBox(_) => test.args[0].as_value().is_some(),
            _ => false,
        };
        if fuses { (before, Test::Inst(test)) } else { (insts, Test::Bool(condition)) }
    }

    fn double_test<'a>(&self, inner: &'a Inst, constant: i64, holds: bool) -> Option<Test<'a>> {
        let &[first, second] = &inner.args[..] else { return None };
        let small = || u32::try_from(second.as_int()?).ok();
        let mask = match inner.op {
            Op::CharCode if !self.observes => {
                let byte = u8::try_from(constant).ok().filter(u8::is_ascii)?;
                return first.as_value().and(second.as_value()).map(|_| Test::CharAt {
                    read: inner,
                    byte,
                    holds,
                });
            }
            Op::Binary(BinaryOp::Rem) => small().filter(|divisor| divisor.is_power_of_two())? - 1,
            Op::Binary(BinaryOp::BitAnd) => small()?,
            _ => return None,
        };
        let x = self.proved(first, Kind::Int).filter(|_| constant == 0)?;
        Some(Test::BitsClear { x, mask, holds })
    }

    /// Ends with a jump, still to be aimed, that is taken if the test's result is `expect`.
    pub(super) fn jump_if(&mut self, test: Test, expect: bool) {
        match test {
            Test::Bool(condition) => {
                let a = match condition {
                    Operand::Value(value) => self.code.registers[value],
                    Operand::Const(literal) => {
                        self.load(self.scratch, literal);
                        self.scratch
                    }
                };
                self.push(Instr::JumpEqIntK { a, k: expect.into(), to: LATER }, None, &[a.into()]);
            }
            Test::BitsClear { x, mask, holds } => {
                self.push(
                    Instr::JumpClearInt { expect: expect == holds, a: x, mask, to: LATER },
                    None,
                    &[x.into()],
                );
            }
            Test::CharAt { read, byte, holds } => {
                let [a, at] =
                    [0, 1].map(|index| self.register(read.args[index]).expect("checked when fusing"));
                let instr = Instr::JumpCharAt { expect: expect == holds, byte, a, at, to: LATER };
                self.push(instr, None, &[a.into(), at.into()]);
            }
            Test::Inst(inst) => {
                let origin = self.origin(inst, None);
                let instr = match (inst.op, self.code.args(&origin)) {
                    (Op::Binary(op), &[a, b]) => self.comparison(op, inst, [a, b], expect),
                    _ => self.unary_test(inst, expect),
                };
                let instr = self.with_step(instr);
                self.push_with(instr, origin);
            }
        }
    }

    fn unary_test(&self, inst: &Inst, expect: bool) -> Instr {
        let (a, to) = (self.register(inst.args[0]).expect("checked when fusing"), LATER);
        match inst.op {
            Op::HasKind(Kind::Str) => Instr::JumpStr { expect, a, to },
            Op::HasKind(kind) => Instr::JumpMeta { expect, a, tag: Value::tag_of(kind) as u32, to },
            Op::HasBox(of) => Instr::JumpBox { expect, a, of, to },
            _ => Instr::JumpTruth { expect, a, to },
        }
    }

    fn comparison(&self, op: BinaryOp, inst: &Inst, [a, b]: [Src; 2], expect: bool) -> Instr {
        let (left, right, to) = (inst.args[0], inst.args[1], LATER);
        let wanted = if expect { op } else { op.negated().unwrap_or(op) };
        let mirrored = wanted.mirrored().unwrap_or(wanted);
        if let Some(instr) =
            self.int_comparison(wanted, left, right).or_else(|| self.int_comparison(mirrored, right, left))
        {
            return instr;
        }
        let floats = [left, right].iter().all(|&side| self.function.type_of(side).is(Kind::Float));
        match op {
            BinaryOp::Lt if floats => Instr::JumpLtFloat { expect, a, b, to },
            BinaryOp::Gt if floats => Instr::JumpLtFloat { expect, a: b, b: a, to },
            BinaryOp::Lt => Instr::JumpLt { expect, a, b, to },
            BinaryOp::Le => Instr::JumpLe { expect, a, b, to },
            BinaryOp::Gt => Instr::JumpLt { expect, a: b, b: a, to },
            BinaryOp::Ge => Instr::JumpLe { expect, a: b, b: a, to },
            _ => {
                let expect = wanted == BinaryOp::Eq;
                match (a.as_reg(), right) {
                    (Some(a), Operand::Const(Literal::Null)) => Instr::JumpMeta { expect, a, tag: 0, to },
                    (Some(a), Operand::Const(Literal::Str(text))) if text.as_str().len() == 1 => {
                        Instr::JumpChar { expect, byte: text.as_str().as_bytes()[0], a, to }
                    }
                    _ => Instr::JumpEq { expect, a, b, to },
                }
            }
        }
    }

    fn int_comparison(&self, op: BinaryOp, left: Operand, right: Operand) -> Option<Instr> {
        let (a, to) = (self.proved(left, Kind::Int)?, LATER);
        if let Some(b) = self.proved(right, Kind::Int) {
            return Some(match op {
                BinaryOp::Lt => Instr::JumpLtInt { a, b, to },
                BinaryOp::Le => Instr::JumpLeInt { a, b, to },
                BinaryOp::Gt => Instr::JumpLtInt { a: b, b: a, to },
                BinaryOp::Ge => Instr::JumpLeInt { a: b, b: a, to },
                BinaryOp::Eq => Instr::JumpEqInt { a, b, to },
                _ => Instr::JumpNeInt { a, b, to },
            });
        }
        let k = i32::try_from(right.as_int()?).ok()?;
        Some(match op {
            BinaryOp::Lt => Instr::JumpLtIntK { a, k, to },
            BinaryOp::Le => Instr::JumpLtIntK { a, k: k.checked_add(1)?, to },
            BinaryOp::Gt => Instr::JumpGeIntK { a, k: k.checked_add(1)?, to },
            BinaryOp::Ge => Instr::JumpGeIntK { a, k, to },
            BinaryOp::Eq => Instr::JumpEqIntK { a, k, to },
            _ => Instr::JumpNeIntK { a, k, to },
        })
    }

    /// Takes over an `i = i + step` that stands just before a test of `i`.
    fn with_step(&mut self, jump: Instr) -> Instr {
        let Some(&mut Instr::AddIntK { dst, a: counter, k }) = self.previous() else { return jump };
        let Some(step) = i16::try_from(k).ok().filter(|_| dst == counter) else { return jump };
        let fused = match jump {
            Instr::JumpLtInt { a, b, to } if a == counter => Instr::StepJumpLtInt { step, a, b, to },
            Instr::JumpLtIntK { a, k, to } if a == counter => Instr::StepJumpLtIntK { step, a, k, to },
            _ => return jump,
        };
        self.code.instrs.pop();
        self.code.origins.pop();
        fused
    }
}
