//! Reading a string by position.
//!
//! ASCII text is read directly. Where the VM has met other text, the place gets a
//! [cursor](crate::runtime::string::cursor) of its own. A helper aims that, and does what is left.

use std::mem::offset_of;

use cranelift_codegen::ir::{
    self, InstBuilder,
    condcodes::IntCC,
    types::{I32, I64},
};

use super::{
    Lowering,
    strings::ONE_ASCII_CHARACTER,
    values::{Val, checked_access},
};
use crate::{
    engine::native::helpers::{PreparedScan, helper},
    ir::{
        op::{Kind, Met, Scan},
        types::Type,
    },
    runtime::{
        CharSet, Value,
        string::cursor::{Cursor, GROUP},
        value::tag,
    },
};

/// The rest of a longer run is left to the helper, which reads many bytes at once.
const LONGEST_INLINE_SCAN: i64 = 32;

/// By the high four bits of a character's first byte: the `meta` of a string of just that character.
static CHARACTER_METAS: [u64; 16] = {
    let (mut metas, mut bits) = ([0; 16], 0);
    while bits < metas.len() {
        let width = if bits < 0b1100 { 1 } else { ((bits as u8) << 4).leading_ones() as u64 };
        metas[bits] = Value::ascii_meta(width) + 2 * (width - 1);
        bits += 1;
    }
    metas
};

#[derive(Clone, Copy)]
enum Extent {
    Character(ir::Value),
    /// The positions between characters from the first up to the second.
    Between(ir::Value, ir::Value),
}

/// `count` ASCII characters from position `first` on. Position `i` is at `base + i`.
#[derive(Clone, Copy)]
pub struct Run {
    pub first: ir::Value,
    pub count: ir::Value,
    pub base: ir::Value,
}

/// Makes the code that gives the result, once the characters can be found.
type Read<'a, Lowering, Way> = &'a dyn Fn(&mut Lowering, Way) -> Val;

/// The helper that gives the result from the text and some other words.
#[derive(Clone, Copy)]
struct Fallback<'a> {
    helper: usize,
    words: &'a [ir::Value],
    ty: Type,
    /// Whether it may be needed for ASCII text that the VM has seen no read outside of.
    is_routine: bool,
}

impl Lowering<'_, '_, '_> {
    /// Inside a case. `in_table` is given a cursor whose table covers the extent.
    fn read_text(
        &mut self,
        text: Val,
        extent: Extent,
        fallback: Fallback,
        in_run: Read<Self, Run>,
        in_table: Option<Read<Self, ir::Value>>,
    ) -> Val {
        let meta = self.meta(text);
        let low = self.b.ins().ireduce(I32, meta);
        let (is_ascii, zero) = (self.is_equal_to(low, tag::ASCII), self.int(0));
        let whole = Run { first: zero, count: self.byte_length(text), base: text.bits };
        let fall_back = |this: &mut Self| this.fall_back(text, fallback);
        let ascii_case = |this: &mut Self, run: Run| {
            match this.deoptimization_unless_met(Met::OUTSIDE).filter(|_| !fallback.is_routine) {
                Some(exit) => this.go_on_if_within(extent, run.first, run.count, exit),
                None => this.rarely_unless_all(
                    |this, rare| this.go_on_if_within(extent, run.first, run.count, rare),
                    fall_back,
                ),
            }
            in_run(this, run)
        };
        let (met, others) = (self.paths.met, Met::MOSTLY_ASCII | Met::OTHER_TEXT);
        if self.can_rule_out(others) {
            self.guard(is_ascii);
            return ascii_case(self, whole);
        } else if !met.has(others) {
            // One comparison then tests both kind and range.
            let count = self.b.ins().select(is_ascii, whole.count, zero);
            return ascii_case(self, Run { count, ..whole });
        }
        let rules_out_ascii = self.can_rule_out(Met::ASCII);
        if !rules_out_ascii {
            self.case_if(is_ascii, |this| ascii_case(this, whole));
        }

        let (id, cursor) = self.machine.runtime.new_cursor();
        let cursor = self.address(cursor.expose_provenance());
        let uses_table = met.has(Met::OTHER_TEXT);
        if uses_table && in_table.is_none() {
            let words = [&self.words(text), fallback.words].concat();
            return self.call_helper(fallback.helper, &words, fallback.ty);
        }
        // The cursor is then asked only on the way from one run to another.
        let kept = self.paths.kept_run.filter(|_| !uses_table).map(|kept| {
            let (run, inside, outside) = (self.kept_run(kept), self.b.create_block(), self.b.create_block());
            self.b.set_cold_block(outside);
            self.go_on_if_within(extent, run.first, run.count, outside);
            self.b.ins().jump(inside, &[]);
            self.b.switch_to_block(outside);
            (kept, inside)
        });
        let (first, count) = match uses_table {
            true => (zero, self.load_word(cursor, offset_of!(Cursor, known))),
            false => (
                self.load_word(cursor, offset_of!(Cursor, run_first)),
                self.load_word(cursor, offset_of!(Cursor, run_length)),
            ),
        };
        let tests = |this: &mut Self, rare| {
            for (word, offset) in [(text.bits, offset_of!(Cursor, start)), (meta, offset_of!(Cursor, meta))] {
                let served = this.load_word(cursor, offset);
                let is_same = this.b.ins().icmp(IntCC::Equal, word, served);
                this.go_on_if(is_same, rare, &[]);
            }
            this.go_on_if_within(extent, first, count, rare);
        };
        self.rarely_unless_all(tests, |this| {
            if rules_out_ascii {
                let is_other = this.is_equal_to(is_ascii, 0);
                this.guard(is_other);
            }
            let (Extent::Character(position) | Extent::Between(_, position)) = extent;
            let words = [meta, text.bits, position, this.address(id.word())];
            this.call_rare_helper(
                if uses_table { helper!(aim_table) } else { helper!(aim_run) },
                &words,
                Type::NULL,
            );
            fall_back(this)
        });
        if let Some(in_table) = in_table.filter(|_| uses_table) {
            return in_table(self, cursor);
        }
        let mut run = Run { first, count, base: self.load_word(cursor, offset_of!(Cursor, run_base)) };
        if let Some((kept, inside)) = kept {
            let refill = self.b.current_block().expect("a block is being filled");
            self.b.set_cold_block(refill);
            self.keep_run(kept, run);
            self.b.ins().jump(inside, &[]);
            self.b.switch_to_block(inside);
            run = self.kept_run(kept);
        }
        in_run(self, run)
    }

    fn deoptimization_unless_met(&mut self, met: Met) -> Option<ir::Block> {
        self.can_rule_out(met).then(|| self.deoptimization())?
    }

    fn fall_back(&mut self, text: Val, fallback: Fallback) -> Val {
        let words = [&self.words(text), fallback.words].concat();
        self.call_rare_helper(fallback.helper, &words, fallback.ty)
    }

    fn go_on_if_within(&mut self, extent: Extent, first: ir::Value, count: ir::Value, otherwise: ir::Block) {
        let (Extent::Character(low) | Extent::Between(low, _)) = extent;
        let low = self.b.ins().isub(low, first);
        let holds = match extent {
            Extent::Character(_) => self.b.ins().icmp(IntCC::UnsignedLessThan, low, count),
            Extent::Between(_, high) => {
                let high = self.b.ins().isub(high, first);
                let in_order = self.b.ins().icmp(IntCC::UnsignedLessThanOrEqual, low, high);
                self.go_on_if(in_order, otherwise, &[]);
                self.b.ins().icmp(IntCC::UnsignedLessThanOrEqual, high, count)
            }
        };
        self.go_on_if(holds, otherwise, &[]);
    }

    /// Of a position that the cursor's table covers.
    fn address_in_table(&mut self, cursor: ir::Value, position: ir::Value) -> ir::Value {
        let offsets = [
            offset_of!(Cursor, skipped),
            offset_of!(Cursor, base),
            offset_of!(Cursor, crumbs),
            offset_of!(Cursor, deltas),
        ];
        let [skipped, base, crumbs, deltas] = offsets.map(|offset| self.load_word(cursor, offset));
        let place = self.b.ins().iadd(skipped, position);
        let group = self.b.ins().ushr_imm_s(place, i64::from(GROUP.ilog2()));
        let (crumb, delta) =
            (self.indexed(crumbs, group, size_of::<u32>()), self.b.ins().iadd(deltas, place));
        let (crumb, delta) = (self.load_half(crumb, 0), self.load_byte(delta));
        let group_start = self.b.ins().iadd(base, crumb);
        self.b.ins().iadd(group_start, delta)
    }

    pub(super) fn char_at(&mut self, text: Val, index: Val) {
        self.case([(text, Kind::Str), (index, Kind::Int)], |this, [text, Val { bits: index, .. }]| {
            let fallback =
                Fallback { helper: helper!(char_at), words: &[index], ty: Type::STR, is_routine: false };
            let in_run = |this: &mut Self, run: Run| {
                Val::string(this.int(ONE_ASCII_CHARACTER as i64), this.b.ins().iadd(run.base, index))
            };
            let in_table = |this: &mut Self, cursor| {
                let start = this.address_in_table(cursor, index);
                let first = this.load_byte(start);
                let high_bits = this.b.ins().ushr_imm_s(first, 4);
                let entry = this.table_entry(
                    CHARACTER_METAS.as_ptr().expose_provenance(),
                    high_bits,
                    size_of::<u64>(),
                );
                Val::string(this.load_word(entry, 0), start)
            };
            this.read_text(text, Extent::Character(index), fallback, &in_run, Some(&in_table))
        });
    }

    pub(super) fn char_code(&mut self, text: Val, index: Val) {
        self.case([(text, Kind::Str), (index, Kind::Int)], |this, [text, Val { bits: index, .. }]| {
            let fallback =
                Fallback { helper: helper!(char_code), words: &[index], ty: Type::INT, is_routine: false };
            let in_run = |this: &mut Self, run: Run| {
                let address = this.b.ins().iadd(run.base, index);
                Val::int(this.load_byte(address))
            };
            let in_table = |this: &mut Self, cursor| {
                let start = this.address_in_table(cursor, index);
                this.decode(start)
            };
            this.read_text(text, Extent::Character(index), fallback, &in_run, Some(&in_table))
        });
    }

    /// Inside a case: the code point at an address.
    fn decode(&mut self, start: ir::Value) -> Val {
        let first = self.load_byte(start);
        // Each byte is shifted in with its marker bits, and they are all taken off at the end.
        let (mut sum, mut markers) = (first, 0);
        for (width, lead, next_lead) in [(1, 0, 0x80), (2, 0xC0, 0xE0), (3, 0xE0, 0xF0)] {
            let is_complete = self.b.ins().icmp_imm_s(IntCC::UnsignedLessThan, first, next_lead);
            self.case_if(is_complete, |this| {
                Val::int(this.b.ins().iadd_imm_s(sum, -((lead << (6 * (width - 1))) + markers)))
            });
            let (shifted, next) =
                (self.b.ins().ishl_imm_s(sum, 6), self.b.ins().uload8(I64, checked_access(), start, width));
            (sum, markers) = (self.b.ins().iadd(shifted, next), (markers << 6) + 0x80);
        }
        Val::int(self.b.ins().iadd_imm_s(sum, -((0xF0 << 18) + markers)))
    }

    pub(super) fn substring(&mut self, text: Val, from: Val, to: Val) {
        self.case([(text, Kind::Str), (from, Kind::Int), (to, Kind::Int)], |this, [text, from, to]| {
            let is_to_end = to.as_constant_int() == Some(i64::MAX);
            let (from, to) = (from.bits, if is_to_end { this.string_length(text) } else { to.bits });
            let fallback =
                Fallback { helper: helper!(substring), words: &[from, to], ty: Type::STR, is_routine: true };
            let count = this.b.ins().isub(to, from);
            let ascii_meta = |this: &mut Self, bytes| {
                let length = this.b.ins().ishl_imm_s(bytes, 32);
                this.b.ins().iadd_imm_s(length, tag::ASCII as i64)
            };
            let in_run = |this: &mut Self, run: Run| {
                Val::string(ascii_meta(this, count), this.b.ins().iadd(run.base, from))
            };
            let in_table = |this: &mut Self, cursor| {
                let [start, end] = [from, to].map(|position| this.address_in_table(cursor, position));
                let bytes = this.b.ins().isub(end, start);
                let (meta, continuations) = (ascii_meta(this, bytes), this.b.ins().isub(bytes, count));
                Val::string(this.indexed(meta, continuations, 2), start)
            };
            this.read_text(text, Extent::Between(from, to), fallback, &in_run, Some(&in_table))
        });
    }

    pub(super) fn scan(&mut self, scan: Scan, [text, from, bound]: [Val; 3], set: Val) {
        let Some(set) = set.as_constant_text().map(CharSet::new) else { return };
        let is_forward = matches!(scan, Scan::While | Scan::Until);
        let goes_on_at =
            set.ascii.map(|is_member| is_member == matches!(scan, Scan::While | Scan::BackWhile));
        self.case([(text, Kind::Str), (from, Kind::Int), (bound, Kind::Int)], |this, [text, from, bound]| {
            let (table, prepared) =
                (this.machine.jit.pin(goes_on_at), this.machine.jit.pin(PreparedScan(scan, set)));
            let (from, bound, prepared) = (from.bits, bound.bits, this.address(prepared));
            let fallback = Fallback {
                helper: helper!(scan),
                words: &[from, bound, prepared],
                ty: Type::INT,
                is_routine: true,
            };
            let in_run = |this: &mut Self, run: Run| {
                let stop = this.scan_run(run, [from, bound], is_forward, table);
                let passed =
                    if is_forward { IntCC::SignedGreaterThanOrEqual } else { IntCC::SignedLessThanOrEqual };
                let is_done = this.b.ins().icmp(passed, stop, bound);
                this.rarely_unless(is_done, |this| {
                    this.fall_back(text, Fallback { words: &[stop, bound, prepared], ..fallback })
                });
                Val::int(stop)
            };
            this.read_text(text, Extent::Between(from, from), fallback, &in_run, None)
        });
    }

    /// Inside a case: gives the position at which `table` ends the scan. Goes on with the position that it got to if the
    /// run, the bound or [`LONGEST_INLINE_SCAN`] comes first.
    fn scan_run(
        &mut self,
        run: Run,
        [from, bound]: [ir::Value; 2],
        is_forward: bool,
        table: usize,
    ) -> ir::Value {
        let direction = if is_forward { 1 } else { -1 };
        let far = self.b.ins().iadd_imm_s(from, direction * LONGEST_INLINE_SCAN);
        let edge = if is_forward { self.b.ins().iadd(run.first, run.count) } else { run.first };
        let nearer = |this: &mut Self, a, b| {
            if is_forward { this.b.ins().smin(a, b) } else { this.b.ins().smax(a, b) }
        };
        let limit = nearer(self, edge, bound);
        let stop = nearer(self, far, limit);
        let before = if is_forward { IntCC::SignedLessThan } else { IntCC::SignedGreaterThan };

        let (round, stopped) = (self.b.create_block(), self.b.create_block());
        let [index, reached] = [round, stopped].map(|block| self.b.append_block_param(block, I64));
        let is_open = self.b.ins().icmp(before, from, stop);
        self.b.ins().brif(is_open, round, &[from.into()], stopped, &[from.into()]);
        self.b.switch_to_block(round);
        let address = self.b.ins().iadd(run.base, index);
        let byte = self.b.ins().uload8(I64, checked_access(), address, if is_forward { 0 } else { -1 });
        let entry = self.table_entry(table, byte, 1);
        let goes_on = self.load_byte(entry);
        let ends = self.is_equal_to(goes_on, 0);
        self.case_if(ends, |_| Val::int(index));
        let next = self.b.ins().iadd_imm_s(index, direction);
        let is_open = self.b.ins().icmp(IntCC::NotEqual, next, stop);
        self.b.ins().brif(is_open, round, &[next.into()], stopped, &[next.into()]);
        self.b.switch_to_block(stopped);
        reached
    }
}
