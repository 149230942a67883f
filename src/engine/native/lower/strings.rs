//! Strings as wholes: their lengths, comparing, searching and joining.

use cranelift_codegen::ir::{
    self, InstBuilder,
    condcodes::IntCC,
    types::{I8, I16, I32, I64},
};

use super::{
    Lowering,
    values::{Val, checked_access},
};
use crate::{
    engine::native::helpers::helper,
    ir::{
        library::Method,
        op::{Kind, Literal},
        types::Type,
    },
    runtime::{Value, string::SPARE},
};

pub const ONE_ASCII_CHARACTER: u64 = Value::ascii_meta(1);

impl Lowering<'_, '_, '_> {
    pub(super) fn byte_length(&mut self, text: Val) -> ir::Value {
        let meta = self.meta(text);
        self.b.ins().ushr_imm_s(meta, 32)
    }

    pub(super) fn string_length(&mut self, text: Val) -> ir::Value {
        let (meta, bytes) = (self.meta(text), self.byte_length(text));
        let low = self.b.ins().ireduce(I32, meta);
        let continuations = self.b.ins().ushr_imm_s(low, 1);
        let continuations = self.b.ins().uextend(I64, continuations);
        self.b.ins().isub(bytes, continuations)
    }

    pub(super) fn index_of(&mut self, text: Val, needle: Val, from: Val) {
        self.case(
            [(text, Kind::Str), (needle, Kind::Str), (from, Kind::Int)],
            |this, [text, needle, from]| {
                let words = [&this.words(text)[..], &this.words(needle), &[from.bits]].concat();
                let Some(constant) = text.as_constant_text().filter(|_| from.as_constant_int() == Some(0))
                else {
                    return this.call_helper(helper!(index_of), &words, Type::INT);
                };
                // A constant searched for one character is a lookup table.
                let is_character = this.has_meta(needle, ONE_ASCII_CHARACTER);
                this.rarely_unless(is_character, |this| {
                    this.call_rare_helper(helper!(index_of), &words, Type::INT)
                });
                let mut positions = [-1_i32; 128];
                for (position, character) in
                    constant.chars().enumerate().filter(|(_, character)| character.is_ascii())
                {
                    let known = &mut positions[character as usize];
                    *known = if *known < 0 { position as i32 } else { *known };
                }
                let (table, byte) = (this.machine.jit.pin(positions), this.load_byte(needle.bits));
                let offset = this.b.ins().ishl_imm_s(byte, 2);
                let entry = this.b.ins().iadd_imm_s(offset, table as i64);
                Val::int(this.b.ins().sload32(checked_access(), entry, 0))
            },
        );
    }

    pub(super) fn append(&mut self, left: Val, right: Val) {
        self.case([(left, Kind::Str)], |this, [left]| {
            if right.ty.may_be(Kind::Str)
                && left.literal.is_none()
                && right.as_constant_text().is_none_or(|text| text.len() == 1)
            {
                let length = this.byte_length(left);
                let end = this.b.ins().iadd(left.bits, length);
                let following = this.load_byte(end);
                let (has_room, is_character) =
                    (this.is_equal_to(following, SPARE.into()), this.has_meta(right, ONE_ASCII_CHARACTER));
                let fits = this.b.ins().band(has_room, is_character);
                this.case_if(fits, |this| {
                    let (byte, meta) = (this.load_byte(right.bits), this.meta(left));
                    this.b.ins().istore8(checked_access(), byte, end, 0);
                    Val::string(this.b.ins().iadd_imm_s(meta, 1 << 32), left.bits)
                });
            }
            let words = [this.words(left), this.words(right)].concat();
            this.try_helper(helper!(append), &words)
        });
        self.case([(left, Kind::Int), (right, Kind::Str)], |this, [left, right]| {
            let words = [this.words(left), this.words(right)].concat();
            this.try_helper(helper!(append), &words)
        });
    }

    pub(super) fn text_test(&mut self, method: Method, text: Val, part: Val) {
        self.case([(text, Kind::Str), (part, Kind::Str)], |this, [text, part]| {
            let method = this.machine.jit.pin(method);
            let words = [&this.words(text)[..], &this.words(part), &[this.address(method)]].concat();
            this.call_helper(helper!(text_test), &words, Type::BOOL)
        });
    }

    pub(super) fn text_form(&mut self, value: Val) {
        // Any other kind would find its general path put out of line.
        if value.ty.is_within(&[Kind::Str, Kind::Int, Kind::Null]) {
            self.case([(value, Kind::Str)], |_, [text]| text);
            self.case([(value, Kind::Int)], |this, [integer]| {
                this.try_helper(helper!(int_text), &[integer.bits])
            });
        }
    }

    /// Whether any value equals a short constant.
    pub(super) fn equals_text(&mut self, value: Val, text: &'static str) -> Val {
        let same_shape = self.has_meta(value, Value::from(Literal::string(text)).meta());
        self.case_if(same_shape, |this| {
            let start = this.words(value)[1];
            let piece = [I64, I32, I16, I8].into_iter().find(|piece| piece.bytes() as usize <= text.len());
            let mut equal = this.b.ins().iconst(I8, 1);
            if let Some(piece) = piece {
                let width = piece.bytes() as usize;
                for offset in (0..text.len()).step_by(width).map(|offset| offset.min(text.len() - width)) {
                    let mut expected = [0; 8];
                    expected[..width].copy_from_slice(&text.as_bytes()[offset..offset + width]);
                    let found = this.b.ins().load(piece, checked_access(), start, offset as i32);
                    let expected = this.b.ins().iconst(piece, i64::from_le_bytes(expected));
                    let same = this.b.ins().icmp(IntCC::Equal, found, expected);
                    equal = if offset == 0 { same } else { this.b.ins().band(equal, same) };
                }
            }
            this.bool(equal)
        });
        self.literal(Literal::Bool(false))
    }

    /// Compares the bytes if both strings are one ASCII character.
    pub(super) fn character_comparison_case(&mut self, relation: IntCC, left: Val, right: Val) {
        let tests = [left, right].map(|side| self.has_meta(side, ONE_ASCII_CHARACTER));
        let both = self.b.ins().band(tests[0], tests[1]);
        self.case_if(both, |this| {
            let [left, right] = [left, right].map(|side| match side.as_constant_text().map(str::as_bytes) {
                Some(&[byte]) => this.int(byte.into()),
                _ => this.load_byte(side.bits),
            });
            let holds = this.b.ins().icmp(relation, left, right);
            this.bool(holds)
        });
    }

    /// Most numbers are too short to repay a call. Anything but digits is left to the general path.
    pub(super) fn read_digits(&mut self, total: Val, digits: Val) {
        self.case([(total, Kind::Int), (digits, Kind::Str)], |this, [total, digits]| {
            let length = this.byte_length(digits);
            let end = this.b.ins().iadd(digits.bits, length);
            let (round, ended) = (this.b.create_block(), this.b.create_block());
            let [address, so_far, result] =
                [round, round, ended].map(|block| this.b.append_block_param(block, I64));
            this.b.ins().brif(
                length,
                round,
                &[digits.bits.into(), total.bits.into()],
                ended,
                &[total.bits.into()],
            );

            this.b.switch_to_block(round);
            let byte = this.load_byte(address);
            let digit = this.b.ins().iadd_imm_s(byte, -i64::from(b'0'));
            let is_digit = this.b.ins().icmp_imm_s(IntCC::UnsignedLessThan, digit, 10);
            this.require(is_digit);
            let shifted = this.b.ins().imul_imm_s(so_far, 10);
            let (sum, next) = (this.b.ins().iadd(shifted, digit), this.b.ins().iadd_imm_s(address, 1));
            let is_open = this.b.ins().icmp(IntCC::NotEqual, next, end);
            this.b.ins().brif(is_open, round, &[next.into(), sum.into()], ended, &[sum.into()]);
            this.b.switch_to_block(ended);
            Val::int(result)
        });
    }
}
