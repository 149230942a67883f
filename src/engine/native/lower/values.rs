//! Values in native code: a payload, and a `meta` word only where the type leaves it open.

use cranelift_codegen::ir::{
    self, BlockArg, InstBuilder, MemFlagsData,
    condcodes::{CondCode, IntCC},
    types::{F64, I32, I64},
};
use cranelift_frontend::FunctionBuilder;

use super::Lowering;
use crate::{
    engine::native::convention::fixed_meta,
    ir::{
        op::{Kind, Literal, Operand, ValueId},
        types::Type,
    },
    runtime::{Value, array::storage::BOXED_INTEGER},
};

#[derive(Clone, Copy)]
pub struct Val {
    pub ty: Type,
    /// Present unless the type fixes it.
    pub meta: Option<ir::Value>,
    /// An `f64` for a Float, and for a number that may be one. It then has an Integer's bits, not its value.
    pub bits: ir::Value,
    pub literal: Option<Literal>,
    /// For a number from an array of `Numbers`, the element as an `f64`. A test for a Float can then skip unboxing it.
    pub boxed: Option<ir::Value>,
}

impl Val {
    /// `ty` must fix the `meta`.
    pub fn unboxed(ty: Type, bits: ir::Value) -> Val {
        Val { ty, meta: None, bits, literal: None, boxed: None }
    }

    pub fn int(bits: ir::Value) -> Val {
        Val::unboxed(Type::INT, bits)
    }

    pub fn float(bits: ir::Value) -> Val {
        Val::unboxed(Type::FLOAT, bits)
    }

    pub fn string(meta: ir::Value, start: ir::Value) -> Val {
        Val { ty: Type::STR, meta: Some(meta), bits: start, literal: None, boxed: None }
    }

    pub fn as_constant_int(self) -> Option<i64> {
        self.literal.map(Operand::Const)?.as_int()
    }

    pub fn as_constant_text(self) -> Option<&'static str> {
        match self.literal {
            Some(Literal::Str(text)) => Some(text.as_str()),
            _ => None,
        }
    }
}

pub fn payload_type(ty: Type) -> ir::Type {
    if ty.may_be(Kind::Float) && Type::NUMBER.covers(ty) { F64 } else { I64 }
}

pub fn append_params(builder: &mut FunctionBuilder, block: ir::Block, ty: Type) {
    if fixed_meta(ty).is_none() {
        builder.append_block_param(block, I64);
    }
    builder.append_block_param(block, payload_type(ty));
}

/// Native code touches only memory that it has checked. Text is not aligned.
pub fn checked_access() -> MemFlagsData {
    MemFlagsData::new().with_notrap()
}

impl Lowering<'_, '_, '_> {
    pub(super) fn int(&mut self, value: i64) -> ir::Value {
        self.b.ins().iconst(I64, value)
    }

    pub(super) fn address(&mut self, address: usize) -> ir::Value {
        self.int(address as i64)
    }

    pub(super) fn bool(&mut self, condition: ir::Value) -> Val {
        Val::unboxed(Type::BOOL, self.b.ins().uextend(I64, condition))
    }

    pub(super) fn literal(&mut self, literal: Literal) -> Val {
        Val { literal: Some(literal), ..self.constant(Type::of_literal(literal), literal.into()) }
    }

    pub(super) fn constant(&mut self, ty: Type, value: Value) -> Val {
        let meta = fixed_meta(ty).is_none().then(|| self.int(value.meta() as i64));
        let bits = match value.as_float().filter(|_| ty.is(Kind::Float)) {
            Some(float) => self.b.ins().f64const(float),
            None => self.int(value.bits() as i64),
        };
        Val { ty, meta, bits, literal: None, boxed: None }
    }

    pub(super) fn operand(&mut self, operand: Operand) -> Val {
        let value = match operand {
            Operand::Const(literal) => return self.literal(literal),
            Operand::Value(value) => value,
        };
        let (owner, ty) = (self.liveness.owner(value), self.function.values[value].ty);
        let owner_ty = self.function.values[owner].ty;
        let held = if let Some(&constant) = self.constants.get(&owner) {
            self.constant(owner_ty, constant)
        } else if let Some(&[meta, bits]) = self.variables.get(&owner) {
            let meta = fixed_meta(owner_ty).is_none().then(|| self.b.use_var(meta));
            Val { ty: owner_ty, meta, bits: self.b.use_var(bits), literal: None, boxed: None }
        } else {
            self.values[owner].expect("a definition is lowered before its uses")
        };
        self.retyped(held, ty)
    }

    pub(super) fn define(&mut self, value: ValueId, val: Val) {
        let val = self.retyped(val, self.function.values[value].ty);
        if let Some(&[meta, bits]) = self.variables.get(&value) {
            val.meta.into_iter().for_each(|word| self.b.def_var(meta, word));
            self.b.def_var(bits, val.bits);
        }
        self.empty_kept_runs(value, val.bits);
        self.values[value] = Some(val);
    }

    /// The same value, held as one of `ty`. That it is one must be proved or tested.
    pub(super) fn retyped(&mut self, val: Val, ty: Type) -> Val {
        let meta = fixed_meta(ty).is_none().then(|| self.meta(val));
        let bits = val.boxed.filter(|_| ty.is(Kind::Float)).unwrap_or(val.bits);
        Val { ty, meta, bits: self.cast(bits, payload_type(ty)), ..val }
    }

    pub(super) fn cast(&mut self, word: ir::Value, to: ir::Type) -> ir::Value {
        if self.b.func.dfg.value_type(word) == to {
            word
        } else {
            self.b.ins().bitcast(to, MemFlagsData::new(), word)
        }
    }

    pub(super) fn meta(&mut self, val: Val) -> ir::Value {
        val.meta.unwrap_or_else(|| self.int(fixed_meta(val.ty).expect("an absent meta is fixed") as i64))
    }

    /// As a [`Value`].
    pub(super) fn words(&mut self, val: Val) -> [ir::Value; 2] {
        [self.meta(val), self.cast(val.bits, I64)]
    }

    /// The words in which a value of `ty` is passed to a function.
    pub(super) fn passed_words(&mut self, val: Val, ty: Type) -> impl Iterator<Item = ir::Value> + use<> {
        self.words(val).into_iter().skip(fixed_meta(ty).is_some().into())
    }

    pub(super) fn push_block_args(&mut self, val: Val, ty: Type, arguments: &mut Vec<BlockArg>) {
        let val = self.retyped(val, ty);
        arguments.extend(val.meta.into_iter().chain([val.bits]).map(BlockArg::from));
    }

    /// Takes a value's parameters off those of a block or a function.
    pub(super) fn val_from_words(&mut self, ty: Type, words: &mut impl Iterator<Item = ir::Value>) -> Val {
        let mut next = || words.next().expect("each value has its parameters");
        let meta = fixed_meta(ty).is_none().then(&mut next);
        Val { ty, meta, bits: self.cast(next(), payload_type(ty)), literal: None, boxed: None }
    }

    pub(super) fn load_word(&mut self, base: ir::Value, offset: usize) -> ir::Value {
        self.b.ins().load(I64, checked_access(), base, offset as i32)
    }

    pub(super) fn store_word(&mut self, word: ir::Value, base: ir::Value, offset: usize) {
        self.b.ins().store(checked_access(), word, base, offset as i32);
    }

    pub(super) fn load_half(&mut self, base: ir::Value, offset: usize) -> ir::Value {
        self.b.ins().uload32(checked_access(), base, offset as i32)
    }

    pub(super) fn store_half(&mut self, word: ir::Value, base: ir::Value, offset: usize) {
        self.b.ins().istore32(checked_access(), word, base, offset as i32);
    }

    /// The address of an entry, in a table with entries of this size.
    pub(super) fn table_entry(&mut self, table: usize, index: ir::Value, size: usize) -> ir::Value {
        let table = self.address(table);
        self.indexed(table, index, size)
    }

    pub(super) fn indexed(&mut self, base: ir::Value, index: ir::Value, size: usize) -> ir::Value {
        let offset = self.b.ins().ishl_imm_s(index, i64::from(size.ilog2()));
        self.b.ins().iadd(base, offset)
    }

    pub(super) fn load_byte(&mut self, address: ir::Value) -> ir::Value {
        self.b.ins().uload8(I64, checked_access(), address, 0)
    }

    pub(super) fn load_val(&mut self, ty: Type, base: ir::Value, offset: usize) -> Val {
        let meta = fixed_meta(ty).is_none().then(|| self.load_word(base, offset));
        let bits = self.b.ins().load(payload_type(ty), checked_access(), base, offset as i32 + 8);
        Val { ty, meta, bits, literal: None, boxed: None }
    }

    pub(super) fn store_val(&mut self, val: Val, base: ir::Value, offset: usize) {
        let meta = self.meta(val);
        self.store_word(meta, base, offset);
        self.store_word(val.bits, base, offset + 8);
    }

    pub(super) fn is_equal_to(&mut self, word: ir::Value, constant: u64) -> ir::Value {
        self.b.ins().icmp_imm_s(IntCC::Equal, word, constant as i64)
    }

    pub(super) fn has_meta(&mut self, val: Val, meta: u64) -> ir::Value {
        let word = self.meta(val);
        self.is_equal_to(word, meta)
    }

    pub(super) fn has_kind(&mut self, val: Val, kind: Kind) -> ir::Value {
        if let (Some(boxed), Kind::Int | Kind::Float) = (val.boxed, kind) {
            let is_float = IntCC::UnsignedLessThan;
            let (relation, word) =
                (if kind == Kind::Float { is_float } else { is_float.complement() }, self.cast(boxed, I64));
            return self.b.ins().icmp_imm_s(relation, word, BOXED_INTEGER as i64);
        }
        let meta = self.meta(val);
        match kind {
            Kind::Str => {
                let odd = self.b.ins().band_imm_s(meta, 1);
                self.b.ins().icmp_imm_s(IntCC::NotEqual, odd, 0)
            }
            Kind::Instance => {
                let tag = self.b.ins().ireduce(I32, meta);
                self.is_equal_to(tag, Value::tag_of(kind))
            }
            _ => self.is_equal_to(meta, Value::tag_of(kind)),
        }
    }
}
