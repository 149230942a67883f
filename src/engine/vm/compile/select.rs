//! The choice of a fast path for each MIR instruction.

use std::num::NonZeroU32;

use smallvec::SmallVec;

use super::Emitter;
use crate::{
    base::symbol::Symbol,
    engine::vm::{
        code::InlineCache,
        instr::{Instr, List, MOST_BUILTIN_OPERANDS, Reg, Src},
        plain_calls::PlainReceivers,
    },
    ir::{
        declarations::BoxId,
        library::Method,
        op::{BinaryOp, Inst, Kind, Literal, Op, Operand, UnaryOp, ValueId},
        types::Type,
    },
    runtime::CharSet,
};

/// It keeps the choice of an instruction from taking time in proportion to the program.
const MOST_BOXES_ASKED: usize = 256;

impl Emitter<'_> {
    pub(super) fn select(&mut self, inst: &Inst) {
        let dst = self.code.registers[inst.dest];
        let latest = self.latest_result.replace(inst.dest);
        if self.is_alias(inst) || self.fold_into_multiply(inst, latest, dst) {
            return;
        }
        let mut origin = self.origin(inst, Some(dst));
        let args: SmallVec<[Src; 4]> = self.code.args(&origin).into();
        let instr = self.fast_path(inst, dst, &args, origin.args.start).unwrap_or(Instr::General {});
        let gives_nothing = matches!(
            instr,
            Instr::Set { .. }
                | Instr::SetAt { .. }
                | Instr::Push { .. }
                | Instr::SetSlot { .. }
                | Instr::SetField { .. }
                | Instr::CellSet { .. }
        );
        if gives_nothing && self.use_counts[inst.dest] > 0 {
            return self.push_with(Instr::General {}, origin);
        }
        if gives_nothing || matches!(instr, Instr::CheckNotNull { .. }) {
            origin.dst = None;
        }
        self.push_with(instr, origin);
    }

    pub(super) fn register(&self, operand: Operand) -> Option<Reg> {
        operand.as_value().map(|value| self.code.registers[value])
    }

    /// The operand's register, if it always holds that kind of value.
    pub(super) fn proved(&self, operand: Operand, kind: Kind) -> Option<Reg> {
        self.register(operand).filter(|_| self.function.type_of(operand).is(kind))
    }

    fn fast_path(&mut self, inst: &Inst, dst: Reg, args: &[Src], list: List) -> Option<Instr> {
        let count = u8::try_from(args.len()).ok();
        let depth = || u8::try_from(self.function.depth_at(inst.site)).ok();
        Some(match (inst.op, args) {
            (Op::Binary(op), &[a, b]) => self
                .typed_binary(op, dst, inst.args[0], inst.args[1], [a, b])
                .unwrap_or_else(|| binary(op, dst, a, b)),
            (Op::Unary(UnaryOp::Not), &[a]) => Instr::Not { dst, a },
            (Op::Unary(UnaryOp::Neg), &[a]) => Instr::Neg { dst, a },
            (Op::Narrow, &[a]) => Instr::LoadConstant { dst, a },
            (Op::Truth, &[a]) => Instr::Truth { dst, a },
            (Op::NotNull(..), &[a]) => Instr::CheckNotNull { a: a.as_reg()? },
            (Op::GetElement, &[a, key]) => Instr::Get { dst, a: a.as_reg()?, key },
            (Op::CharAt, &[a, at]) => Instr::CharAt { dst, a, at },
            (Op::CharCode, &[a, at]) => Instr::CharCode { dst, a, at },
            (Op::Scan(scan), _) => {
                let Operand::Const(Literal::Str(set)) = inst.args[3] else { return None };
                self.code.sets.push(CharSet::new(set.as_str()));
                Instr::Scan { scan, dst, args: list, set: self.code.sets.len() as u32 - 1 }
            }
            (Op::Allocate(of), _) => Instr::Allocate { dst, of },
            (Op::Assemble(of), _) => Instr::Assemble { count: count?, dst, of, args: list },
            (Op::Shared(of), _) => Instr::Shared { dst, of },
            (Op::GetSlot(slot), &[a]) => Instr::GetSlot { dst, a: a.as_reg()?, slot },
            (Op::SetSlot(slot), &[a, value]) => Instr::SetSlot { a: a.as_reg()?, slot, value },
            (Op::GetField(_), &[a]) => Instr::GetField { dst, a: a.as_reg()?, cache: self.new_cache() },
            (Op::SetField(_), &[a, value]) => {
                Instr::SetField { a: a.as_reg()?, cache: self.new_cache(), value }
            }
            (Op::Capture(index), &[a]) => Instr::Capture { dst, a: a.as_reg()?, index },
            (Op::CellGet, &[a]) => Instr::CellGet { dst, a: a.as_reg()? },
            (Op::CellSet, &[a, value]) => Instr::CellSet { a: a.as_reg()?, value },
            (Op::Call(callee), _) => Instr::Call { count: count?, depth: depth()?, dst, callee, args: list },
            (Op::CallValue, _) => Instr::CallValue { count: count?, depth: depth()?, dst, args: list },
            (Op::CallMethod(name, method), _) => {
                let receiver = self.function.type_of(inst.args[0]);
                if let (Method::SQRT, Type::MATH_BOX, &[_, x]) = (method, receiver, &inst.args[..])
                    && let Some(a) = self.proved(x, Kind::Float)
                {
                    Instr::SqrtFloat { dst, a }
                } else if method == Method::CALL && !receiver.may_be(Kind::Instance) {
                    receiver.is(Kind::Function).then_some(())?;
                    Instr::CallValue { count: count?, depth: depth()?, dst, args: list }
                } else {
                    let index = inst.args.get(1).and_then(|&key| self.proved(key, Kind::Int));
                    let built_in = builtin_method(
                        method,
                        dst,
                        args,
                        list,
                        index.filter(|_| !receiver.may_be(Kind::Map)),
                    );
                    let has_own_instruction = !matches!(built_in, None | Some(Instr::Builtin { .. }));
                    if method == Method::USER_DEFINED
                        || receiver.is_within(&[Kind::Instance, Kind::Null])
                        || !has_own_instruction && self.may_be_a_users(name, method, receiver, args.len() - 1)
                    {
                        Instr::CallMethod {
                            count: count?,
                            depth: depth()?,
                            dst,
                            cache: self.new_cache(),
                            args: list,
                        }
                    } else {
                        built_in?
                    }
                }
            }
            _ => return None,
        })
    }

    /// Whether an inline cache should serve a call that has a built-in's name. Many boxes have a `toString`, but most calls
    /// of it are on numbers.
    fn may_be_a_users(&self, name: Symbol, method: Method, receiver: Type, count: usize) -> bool {
        let declares = |id: BoxId| self.declarations.boxes[id].method(name, count).is_some();
        method != Method::TO_STRING
            && match receiver.boxes() {
                Some(mut boxes) => boxes.any(declares),
                None => self.declarations.boxes.indices().take(MOST_BOXES_ASKED).any(declares),
            }
    }

    fn new_cache(&mut self) -> u32 {
        self.code.caches.push(InlineCache::default());
        self.code.caches.len() as u32 - 1
    }

    fn typed_binary(
        &self,
        op: BinaryOp,
        dst: Reg,
        left: Operand,
        right: Operand,
        [a, b]: [Src; 2],
    ) -> Option<Instr> {
        let commutes = matches!(op, BinaryOp::Add | BinaryOp::Mul);
        if op == BinaryOp::Add && self.function.type_of(left).is(Kind::Str) {
            return Some(Instr::Append { dst, a, b });
        }
        let either_order = |choose: &dyn Fn(Operand, Operand, Src) -> Option<Instr>| {
            choose(left, right, b).or_else(|| choose(right, left, a).filter(|_| commutes))
        };
        either_order(&|left, right, _| self.int_arithmetic(op, dst, left, right))
            .or_else(|| either_order(&|left, right, k| self.float_arithmetic(op, dst, left, right, k)))
            .or_else(|| {
                let k = i32::try_from(right.as_int()?).ok()?;
                Some(Instr::AddK { dst, a: a.as_reg().filter(|_| op == BinaryOp::Add)?, k })
            })
    }

    fn int_arithmetic(&self, op: BinaryOp, dst: Reg, left: Operand, right: Operand) -> Option<Instr> {
        let a = self.proved(left, Kind::Int)?;
        if let Some(b) = self.proved(right, Kind::Int) {
            return match op {
                BinaryOp::Add => Some(Instr::AddInt { dst, a, b }),
                BinaryOp::Sub => Some(Instr::SubInt { dst, a, b }),
                BinaryOp::Mul => Some(Instr::MulInt { dst, a, b }),
                _ => None,
            };
        }
        let k = i32::try_from(right.as_int()?).ok()?;
        let divisor = u32::try_from(k).ok().and_then(NonZeroU32::new);
        Some(match op {
            BinaryOp::Add => Instr::AddIntK { dst, a, k },
            BinaryOp::Sub => Instr::AddIntK { dst, a, k: k.checked_neg()? },
            BinaryOp::Mul => Instr::MulIntK { plus: 0, dst, a, k },
            BinaryOp::BitAnd => Instr::AndIntK { dst, a, k },
            BinaryOp::Div if divisor?.is_power_of_two() => {
                Instr::DivIntPow2 { shift: k.ilog2() as u8, dst, a }
            }
            BinaryOp::Div => Instr::DivIntK { dst, a, k: divisor? },
            BinaryOp::Rem => Instr::RemIntK { dst, a, k: divisor? },
            _ => return None,
        })
    }

    fn float_arithmetic(
        &self,
        op: BinaryOp,
        dst: Reg,
        left: Operand,
        right: Operand,
        k: Src,
    ) -> Option<Instr> {
        let a = self.proved(left, Kind::Float).filter(|_| self.function.type_of(right).is(Kind::Float))?;
        match (op, k.as_reg()) {
            (BinaryOp::Add, Some(b)) => Some(Instr::AddFloat { dst, a, b }),
            (BinaryOp::Sub, Some(b)) => Some(Instr::SubFloat { dst, a, b }),
            (BinaryOp::Mul, Some(b)) => Some(Instr::MulFloat { dst, a, b }),
            (BinaryOp::Add, None) => Some(Instr::AddFloatK { dst, a, k }),
            (BinaryOp::Mul, None) => Some(Instr::MulFloatK { dst, a, k }),
            _ => None,
        }
    }

    /// Makes `x * k + c` one instruction.
    fn fold_into_multiply(&mut self, inst: &Inst, latest: Option<ValueId>, sum: Reg) -> bool {
        let (Op::Binary(BinaryOp::Add), &[Operand::Value(product), addend]) = (inst.op, &inst.args[..])
        else {
            return false;
        };
        let Some(addend) = addend.as_int().and_then(|addend| i16::try_from(addend).ok()) else {
            return false;
        };
        let register = self.code.registers[product];
        let is_last_use = latest == Some(product)
            && self.use_counts[product] == 1
            && self.liveness.owner(product) == product;
        match self.previous() {
            Some(Instr::MulIntK { plus: plus @ 0, dst, .. }) if is_last_use && *dst == register => {
                (*plus, *dst) = (addend, sum);
                self.code.origins.last_mut().expect("the multiplication has an origin").dst = Some(sum);
                true
            }
            _ => false,
        }
    }
}

fn binary(op: BinaryOp, dst: Reg, a: Src, b: Src) -> Instr {
    match op {
        BinaryOp::Add => Instr::Add { dst, a, b },
        BinaryOp::Sub => Instr::Sub { dst, a, b },
        BinaryOp::Mul => Instr::Mul { dst, a, b },
        BinaryOp::Div => Instr::Div { dst, a, b },
        BinaryOp::Rem => Instr::Rem { dst, a, b },
        BinaryOp::BitAnd => Instr::BitAnd { dst, a, b },
        BinaryOp::BitOr => Instr::BitOr { dst, a, b },
        BinaryOp::BitXor => Instr::BitXor { dst, a, b },
        BinaryOp::Shl => Instr::Shl { dst, a, b },
        BinaryOp::Shr => Instr::Shr { dst, a, b },
        BinaryOp::Eq | BinaryOp::Ne => Instr::Eq { expect: op == BinaryOp::Eq, dst, a, b },
        BinaryOp::Lt => Instr::Lt { dst, a, b },
        BinaryOp::Le => Instr::Le { dst, a, b },
        BinaryOp::Gt => Instr::Lt { dst, a: b, b: a },
        BinaryOp::Ge => Instr::Le { dst, a: b, b: a },
    }
}

/// `index` is the first argument, if it can only be meant as an array's index.
fn builtin_method(method: Method, dst: Reg, args: &[Src], list: List, index: Option<Reg>) -> Option<Instr> {
    Some(match (method, args) {
        (Method::LENGTH, &[a]) => Instr::Length { dst, a },
        (Method::GET, &[a, _]) if let Some(index) = index => Instr::GetAt { dst, a: a.as_reg()?, index },
        (Method::SET, &[a, _, value]) if let Some(index) = index => {
            Instr::SetAt { a: a.as_reg()?, index, value }
        }
        (Method::GET, &[a, key]) => Instr::Get { dst, a: a.as_reg()?, key },
        (Method::SET, &[a, key, value]) => Instr::Set { a: a.as_reg()?, key, value },
        (Method::PUSH, &[a, value]) => Instr::Push { a: a.as_reg()?, value },
        (Method::HAS, &[a, key]) => Instr::Has { dst, a: a.as_reg()?, key },
        (Method::SUBSTRING, &[a, _, _]) => Instr::Substring { dst, a, bounds: list + 1 },
        _ if args.len() > MOST_BUILTIN_OPERANDS => return None,
        _ => {
            let plain = PlainReceivers::of(method, args.len() - 1);
            Instr::Builtin { count: args.len() as u8, method, plain, dst, args: list }
        }
    })
}
