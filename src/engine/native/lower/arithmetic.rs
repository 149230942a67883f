//! Operators and truth.

use cranelift_codegen::ir::{
    self, InstBuilder,
    condcodes::{FloatCC, IntCC},
    types::F64,
};

use super::{Lowering, values::Val};
use crate::{
    engine::native::helpers::helper,
    ir::{
        declarations::BoxId,
        op::{BinaryOp, Inst, Kind, Literal, UnaryOp},
        types::Type,
    },
    runtime::Value,
};

const LONGEST_INLINE_TEXT: usize = 32;
const LARGEST_EXACT_INTEGER: i64 = 1 << f64::MANTISSA_DIGITS;

fn relations(op: BinaryOp) -> Option<(IntCC, FloatCC)> {
    Some(match op {
        BinaryOp::Lt => (IntCC::SignedLessThan, FloatCC::LessThan),
        BinaryOp::Le => (IntCC::SignedLessThanOrEqual, FloatCC::LessThanOrEqual),
        BinaryOp::Gt => (IntCC::SignedGreaterThan, FloatCC::GreaterThan),
        BinaryOp::Ge => (IntCC::SignedGreaterThanOrEqual, FloatCC::GreaterThanOrEqual),
        _ => return None,
    })
}

impl Lowering<'_, '_, '_> {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: Val) {
        match op {
            UnaryOp::Not => self.case([(operand, Kind::Bool)], |this, [operand]| this.negated(operand)),
            UnaryOp::BitNot => {
                self.case([(operand, Kind::Int)], |this, [x]| Val::int(this.b.ins().bnot(x.bits)))
            }
            UnaryOp::Neg => {
                self.case([(operand, Kind::Int)], |this, [x]| Val::int(this.b.ins().ineg(x.bits)));
                self.case([(operand, Kind::Float)], |this, [x]| Val::float(this.b.ins().fneg(x.bits)));
            }
        }
    }

    pub(super) fn negated(&mut self, truth: Val) -> Val {
        let is_false = self.is_equal_to(truth.bits, 0);
        self.bool(is_false)
    }

    pub(super) fn truth(&mut self, operand: Val) {
        self.otherwise_fails();
        self.case([(operand, Kind::Bool)], |_, [operand]| operand);
        self.case([(operand, Kind::Int)], |this, [x]| {
            let holds = this.b.ins().icmp_imm_s(IntCC::NotEqual, x.bits, 0);
            this.bool(holds)
        });
        self.case([(operand, Kind::Float)], |this, [x]| {
            let zero = this.b.ins().f64const(0.0);
            let holds = this.b.ins().fcmp(FloatCC::NotEqual, x.bits, zero);
            this.bool(holds)
        });
        if operand.ty.may_point_to_heap() {
            self.always(|this| {
                let meta = this.meta(operand);
                this.require(meta);
                let holds = this.b.ins().icmp_imm_s(IntCC::NotEqual, meta, Value::ascii_meta(0) as i64);
                this.bool(holds)
            });
        }
    }

    pub(super) fn binary(&mut self, inst: &Inst, op: BinaryOp, left: Val, right: Val) {
        if matches!(op, BinaryOp::Eq | BinaryOp::Ne) {
            return self.equality(inst, left, right);
        }
        let may_be = |kind| left.ty.may_be(kind) || right.ty.may_be(kind);
        let has_other_results = match op {
            BinaryOp::Add | BinaryOp::Mul => may_be(Kind::Str),
            BinaryOp::Rem => may_be(Kind::Float),
            _ => false,
        };
        if !has_other_results {
            self.otherwise_fails();
        }
        let takes_floats = relations(op).is_some()
            || matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div);
        let float_case = |this: &mut Self, first, second| {
            this.case([(left, first), (right, second)], |this, sides| {
                let [left, right] = sides.map(|side| this.as_float(side));
                this.float_binary(op, left, right)
            })
        };
        // Where nothing but numbers meet, Integers are mostly a few literals among Floats.
        let has_floats_first = takes_floats && Type::NUMBER.covers(left.ty.union(right.ty));
        // A Float on one side decides the result's type, and the last case then needs no other.
        if has_floats_first && !left.ty.is_exact() && !right.ty.is_exact() {
            float_case(self, Kind::Float, Kind::Float);
        }
        self.case([(left, Kind::Int), (right, Kind::Int)], |this, [left, right]| {
            this.int_binary(op, left, right)
        });
        if let (BinaryOp::Rem, true, Some(divisor @ 1..)) =
            (op, left.ty.is(Kind::Int), right.as_constant_int())
            && divisor.count_ones() == 1
            && !self.variables.contains_key(&inst.dest)
        {
            self.low_bits.insert(inst.dest, (left.bits, divisor - 1));
        }
        if has_floats_first {
            self.always(|this| {
                let [left, right] = [left, right].map(|side| this.number_as_float(side));
                this.float_binary(op, left, right)
            });
        } else if takes_floats {
            float_case(self, Kind::Float, Kind::Float);
            float_case(self, Kind::Float, Kind::Int);
            float_case(self, Kind::Int, Kind::Float);
        }
        if op == BinaryOp::Add {
            self.append(left, right);
        } else if let Some((relation, _)) = relations(op) {
            self.case([(left, Kind::Str), (right, Kind::Str)], |this, [left, right]| {
                this.character_comparison_case(relation, left, right);
                let words = [this.words(left), this.words(right)].concat();
                let order = this.call_helper(helper!(compare_strings), &words, Type::INT);
                let holds = this.b.ins().icmp_imm_s(relation, order.bits, 0);
                this.bool(holds)
            });
        }
    }

    pub(super) fn as_float(&mut self, number: Val) -> ir::Value {
        if number.ty.is(Kind::Float) { number.bits } else { self.b.ins().fcvt_from_sint(F64, number.bits) }
    }

    /// For a value that is sure to be a number.
    pub(super) fn number_as_float(&mut self, number: Val) -> ir::Value {
        if number.ty.is_exact() {
            return self.as_float(number);
        }
        let (join, otherwise) = (self.b.create_block(), self.b.create_block());
        let (result, float) = (self.b.append_block_param(join, F64), self.retyped(number, Type::FLOAT).bits);
        if self.go_on_unless_ordinary_float(number, join, &[float.into()]) {
            self.b.set_cold_block(otherwise);
        }
        let is_float = self.has_kind(number, Kind::Float);
        self.b.ins().brif(is_float, join, &[float.into()], otherwise, &[]);
        self.b.switch_to_block(otherwise);
        let integer = self.retyped(number, Type::INT);
        let converted = self.as_float(integer);
        self.b.ins().jump(join, &[converted.into()]);
        self.b.switch_to_block(join);
        result
    }

    /// For a number that is still boxed, the cheapest test is that for a NaN. This goes to `target` for any other Float,
    /// and otherwise on, out of line. It does nothing for a number that is not boxed, and then gives false.
    pub(super) fn go_on_unless_ordinary_float(
        &mut self,
        number: Val,
        target: ir::Block,
        arguments: &[ir::BlockArg],
    ) -> bool {
        let Some(boxed) = number.boxed else { return false };
        let (is_nan, rare) = (self.b.ins().fcmp(FloatCC::Unordered, boxed, boxed), self.b.create_block());
        self.b.set_cold_block(rare);
        self.b.ins().brif(is_nan, rare, &[], target, arguments);
        self.b.switch_to_block(rare);
        true
    }

    fn int_binary(&mut self, op: BinaryOp, left: Val, right: Val) -> Val {
        let (a, b) = (left.bits, right.bits);
        if let Some((relation, _)) = relations(op) {
            let holds = self.b.ins().icmp(relation, a, b);
            return self.bool(holds);
        }
        let divisor = right.as_constant_int();
        if matches!(op, BinaryOp::Div | BinaryOp::Rem) && divisor.is_none_or(|divisor| divisor == 0) {
            self.require(b);
        }
        if op == BinaryOp::Div && divisor.is_none_or(|divisor| divisor == -1) {
            // The processor traps on the minimum divided by −1.
            let is_ordinary = self.b.ins().icmp_imm_s(IntCC::NotEqual, b, -1);
            self.rarely_unless(is_ordinary, |this| Val::int(this.b.ins().ineg(a)));
        }
        let ins = self.b.ins();
        Val::int(match op {
            BinaryOp::Add => ins.iadd(a, b),
            BinaryOp::Sub => ins.isub(a, b),
            BinaryOp::Mul => ins.imul(a, b),
            BinaryOp::Div => ins.sdiv(a, b),
            BinaryOp::Rem => ins.srem(a, b),
            BinaryOp::BitAnd => ins.band(a, b),
            BinaryOp::BitOr => ins.bor(a, b),
            BinaryOp::BitXor => ins.bxor(a, b),
            BinaryOp::Shl => ins.ishl(a, b),
            _ => ins.sshr(a, b),
        })
    }

    fn float_binary(&mut self, op: BinaryOp, a: ir::Value, b: ir::Value) -> Val {
        if let Some((_, relation)) = relations(op) {
            let holds = self.b.ins().fcmp(relation, a, b);
            return self.bool(holds);
        }
        if op == BinaryOp::Div {
            let zero = self.b.ins().f64const(0.0);
            let is_allowed = self.b.ins().fcmp(FloatCC::NotEqual, b, zero);
            self.require(is_allowed);
        }
        let ins = self.b.ins();
        Val::float(match op {
            BinaryOp::Add => ins.fadd(a, b),
            BinaryOp::Sub => ins.fsub(a, b),
            BinaryOp::Mul => ins.fmul(a, b),
            _ => ins.fdiv(a, b),
        })
    }

    /// The cases of `==`, which have no general path. `!=` negates their result.
    fn equality(&mut self, inst: &Inst, left: Val, right: Val) {
        let (left, right) = if left.literal.is_some() { (right, left) } else { (left, right) };
        let low_bits = inst.args[0].as_value().and_then(|remainder| self.low_bits.get(&remainder).copied());
        let both_may_be = |kind| left.ty.may_be(kind) && right.ty.may_be(kind);
        let may_be_number = |side: Val| side.ty.overlaps(Type::NUMBER);
        let compares_floats = left.ty.may_be(Kind::Float) && may_be_number(right)
            || right.ty.may_be(Kind::Float) && may_be_number(left);
        match (right.literal, low_bits) {
            (Some(Literal::Int(0)), Some((dividend, mask))) => self.always(|this| {
                let low = this.b.ins().band_imm_s(dividend, mask);
                let holds = this.is_equal_to(low, 0);
                this.bool(holds)
            }),
            (Some(Literal::Null), _) => self.always(|this| {
                let holds = this.has_kind(left, Kind::Null);
                this.bool(holds)
            }),
            (Some(Literal::Str(text)), _) if text.as_str().len() <= LONGEST_INLINE_TEXT => {
                self.always(|this| this.equals_text(left, text.as_str()));
            }
            _ if !compares_floats
                && !both_may_be(Kind::Str)
                && !self.may_have_parts(left.ty.intersection(right.ty)) =>
            {
                self.always(|this| this.identical(left, right))
            }
            _ => {
                self.case([(left, Kind::Int), (right, Kind::Int)], |this, [left, right]| {
                    this.identical(left, right)
                });
                self.case([(left, Kind::Float), (right, Kind::Float)], |this, [left, right]| {
                    let holds = this.b.ins().fcmp(FloatCC::Equal, left.bits, right.bits);
                    this.bool(holds)
                });
                self.case([(left, Kind::Str), (right, Kind::Str)], |this, [left, right]| {
                    let metas = [left, right].map(|side| this.meta(side));
                    let differ = this.b.ins().icmp(IntCC::NotEqual, metas[0], metas[1]);
                    this.case_if(differ, |this| this.literal(Literal::Bool(false)));
                    let is_same = this.b.ins().icmp(IntCC::Equal, left.bits, right.bits);
                    this.case_if(is_same, |this| this.literal(Literal::Bool(true)));
                    this.character_comparison_case(IntCC::Equal, left, right);
                    this.equal_by_helper(left, right)
                });
                // An Integer equals a Float only if it is exactly that number, so only a small one may be converted.
                for (float, integer) in [(left, right), (right, left)] {
                    self.case([(float, Kind::Float), (integer, Kind::Int)], |this, [float, integer]| {
                        let biased = this.b.ins().iadd_imm_s(integer.bits, LARGEST_EXACT_INTEGER);
                        let is_exact = this.b.ins().icmp_imm_s(
                            IntCC::UnsignedLessThanOrEqual,
                            biased,
                            2 * LARGEST_EXACT_INTEGER,
                        );
                        this.rarely_unless(is_exact, |this| this.equal_by_helper(float, integer));
                        let converted = this.as_float(integer);
                        let holds = this.b.ins().fcmp(FloatCC::Equal, float.bits, converted);
                        this.bool(holds)
                    });
                }
                self.case([(left, Kind::Instance), (right, Kind::Instance)], |this, [left, right]| {
                    if !this.may_have_parts(left.ty.intersection(right.ty)) {
                        return this.identical(left, right);
                    }
                    let metas = [left, right].map(|side| this.meta(side));
                    let differ = this.b.ins().icmp(IntCC::NotEqual, metas[0], metas[1]);
                    this.case_if(differ, |this| this.literal(Literal::Bool(false)));
                    let has_parts = this.has_parts(left);
                    this.case_if(has_parts, |this| this.equal_by_helper(left, right));
                    this.identical(left, right)
                });
                self.always(|this| this.equal_by_helper(left, right));
            }
        }
    }

    /// Whether the value may be a record or an enum value that is compared by its fields.
    fn may_have_parts(&self, ty: Type) -> bool {
        let boxes = &self.machine.module.declarations.boxes;
        let has_parts = |of: BoxId| boxes[of].is_plain() && !boxes[of].fields.is_empty();
        ty.boxes().map_or_else(|| boxes.indices().any(has_parts), |mut some| some.any(has_parts))
    }

    fn identical(&mut self, left: Val, right: Val) -> Val {
        let (a, b) = (self.words(left), self.words(right));
        let mut holds = self.b.ins().icmp(IntCC::Equal, a[1], b[1]);
        if left.meta.is_some() || left.ty != right.ty {
            let same_meta = self.b.ins().icmp(IntCC::Equal, a[0], b[0]);
            holds = self.b.ins().band(holds, same_meta);
        }
        self.bool(holds)
    }

    fn equal_by_helper(&mut self, left: Val, right: Val) -> Val {
        let words = [self.words(left), self.words(right)].concat();
        self.call_helper(helper!(equals), &words, Type::BOOL)
    }
}
