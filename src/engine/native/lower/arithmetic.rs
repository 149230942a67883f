//! Operators, truth and the arithmetic methods.

use cranelift_codegen::ir::{
    self, InstBuilder,
    condcodes::{FloatCC, IntCC},
    types::{F64, I64},
};

use super::{Lowering, values::Val};
use crate::{
    engine::native::helpers::helper,
    ir::{
        library::Method,
        op::{BinaryOp, Inst, Kind, Literal, UnaryOp},
        types::Type,
    },
    runtime::Value,
};

const LONGEST_INLINE_TEXT: usize = 32;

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
        if relations(op).is_some()
            || matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div)
        {
            for (first, second) in
                [(Kind::Float, Kind::Float), (Kind::Float, Kind::Int), (Kind::Int, Kind::Float)]
            {
                self.case([(left, first), (right, second)], |this, sides| {
                    let [left, right] = sides.map(|side| this.as_float(side));
                    this.float_binary(op, left, right)
                });
            }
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

    fn as_float(&mut self, number: Val) -> ir::Value {
        if number.ty.is(Kind::Float) { number.bits } else { self.b.ins().fcvt_from_sint(F64, number.bits) }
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
            _ if !compares_floats && !both_may_be(Kind::Str) => {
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
                    this.character_comparison_case(IntCC::Equal, left, right);
                    this.equal_by_helper(left, right)
                });
                self.always(|this| this.equal_by_helper(left, right));
            }
        }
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

    pub(super) fn number_method(&mut self, method: Method, number: Val) {
        self.case([(number, Kind::Int)], |this, [x]| match method {
            Method::ABS => Val::int(this.b.ins().iabs(x.bits)),
            Method::TO_FLOAT => Val::float(this.as_float(x)),
            _ => x,
        });
        self.case([(number, Kind::Float)], |this, [x]| match method {
            Method::ABS => Val::float(this.b.ins().fabs(x.bits)),
            Method::TO_INTEGER => Val::int(this.b.ins().fcvt_to_sint_sat(I64, x.bits)),
            _ => x,
        });
    }

    /// MathBox's methods.
    pub(super) fn math(&mut self, method: Method, args: &[Val]) {
        match (method, args) {
            (Method::ABS, &[number]) => self.number_method(method, number),
            (Method::MIN | Method::MAX, &[a, b]) => {
                self.case([(a, Kind::Int), (b, Kind::Int)], |this, [a, b]| {
                    let ins = this.b.ins();
                    Val::int(if method == Method::MIN {
                        ins.smin(a.bits, b.bits)
                    } else {
                        ins.smax(a.bits, b.bits)
                    })
                })
            }
            (Method::SQRT, &[number]) => {
                for kind in [Kind::Float, Kind::Int] {
                    self.case([(number, kind)], |this, [x]| {
                        let x = this.as_float(x);
                        Val::float(this.b.ins().sqrt(x))
                    });
                }
            }
            (Method::FLOOR | Method::CEIL, &[number]) => self.case([(number, Kind::Float)], |this, [x]| {
                let whole = if method == Method::FLOOR {
                    this.b.ins().floor(x.bits)
                } else {
                    this.b.ins().ceil(x.bits)
                };
                Val::int(this.b.ins().fcvt_to_sint_sat(I64, whole))
            }),
            _ => {}
        }
    }
}
