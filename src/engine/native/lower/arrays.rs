//! Arrays. Only the packings that the VM has met at a place get code there.

use cranelift_codegen::ir::{self, InstBuilder, condcodes::IntCC};
use strum::IntoEnumIterator;

use super::{Lowering, values::Val};
use crate::{
    engine::native::helpers::helper,
    ir::{
        op::{Kind, Literal, Met, Packing},
        types::Type,
    },
    runtime::array::storage::{
        ELEMENTS_OFFSET, INLINE_OFFSET, LEAST_INLINE_WORDS, LENGTH_OFFSET, MOST_INLINE_WORDS, SHRINK_RATIO,
        SHRINKS_ABOVE, TAG_OFFSET, WORDS_OFFSET, element_size, packing_tag,
    },
};

const WORD: usize = size_of::<u64>();

/// The packing that the runtime would give an array of these, if their types decide it.
fn packing_of(elements: &[Val]) -> Option<Packing> {
    let may_fit = |packing: &Packing| {
        *packing != Packing::Mixed && elements.iter().all(|it| it.ty.overlaps(packing.elements()))
    };
    match Packing::iter().find(may_fit).filter(|_| !elements.is_empty()) {
        None => Some(Packing::Mixed),
        Some(packing) => elements.iter().all(|element| element.ty.is_exact()).then_some(packing),
    }
}

impl Lowering<'_, '_, '_> {
    pub(super) fn new_array(&mut self, elements: &[Val]) {
        let words_for =
            |packing| (elements.len() * element_size(packing)).div_ceil(WORD).max(LEAST_INLINE_WORDS);
        let Some(packing) = packing_of(elements).filter(|&packing| words_for(packing) <= MOST_INLINE_WORDS)
        else {
            return self.always(|this| {
                this.put_on_stack(elements);
                let count = this.int(elements.len() as i64);
                this.try_helper(helper!(new_array), &[count])
            });
        };
        for &element in elements.iter().filter(|_| packing == Packing::Numbers) {
            let general = self.general_block();
            self.go_on_if_boxable(element, general);
        }
        self.allocation_case(
            INLINE_OFFSET + words_for(packing) * WORD,
            Type::of(Kind::Array),
            |this, array| {
                let storage = this.b.ins().iadd_imm_s(array, INLINE_OFFSET as i64);
                let [length, tag, words] =
                    [elements.len(), packing_tag(packing) as usize, words_for(packing)]
                        .map(|it| this.address(it));
                this.store_word(storage, array, ELEMENTS_OFFSET);
                this.store_word(length, array, LENGTH_OFFSET);
                this.store_half(tag, array, TAG_OFFSET);
                this.store_half(words, array, WORDS_OFFSET);
                for (index, &element) in elements.iter().enumerate() {
                    let index = this.address(index);
                    this.store_element(element, packing, storage, index);
                }
            },
        );
    }

    pub(super) fn guard_storage(&mut self, array: Val, packing: Packing) -> ir::Value {
        let (other, fits) = (self.b.create_block(), self.b.create_block());
        self.b.set_cold_block(other);
        let is_packed_so = self.is_packed(array, packing);
        self.b.ins().brif(is_packed_so, fits, &[], other, &[]);
        self.b.switch_to_block(other);
        let will_do = if packing == Packing::Numbers {
            let words = self.words(array);
            self.call_rare_helper(helper!(pack_as_numbers), &words, Type::BOOL).bits
        } else {
            let length = self.array_length(array);
            self.is_equal_to(length, 0)
        };
        self.guard(will_do);
        self.b.ins().jump(fits, &[]);
        self.b.switch_to_block(fits);
        self.array_storage(array)
    }

    fn is_packed(&mut self, array: Val, packing: Packing) -> ir::Value {
        let tag = self.array_tag(array);
        self.is_equal_to(tag, packing_tag(packing).into())
    }

    /// The packings that an array with such elements may have here, and whether they are sure to be all.
    fn packings(&self, elements: Type) -> (Vec<Packing>, bool) {
        let possible = Packing::iter().filter(|it| *it == Packing::Mixed || it.elements().overlaps(elements));
        let met = Vec::from_iter(possible.clone().filter(|&it| !self.can_rule_out(Met::packed(it))));
        let is_complete = met.is_empty() || met.len() == possible.clone().count();
        (if is_complete { possible.collect() } else { met }, is_complete)
    }

    /// Inside a case: the element at a position that is inside the array.
    pub(super) fn element(&mut self, array: Val, index: ir::Value, before: impl Fn(&mut Self)) -> Val {
        let (ty, storage) = (self.result_type(), self.array_storage(array));
        let (packings, is_complete) = self.packings(ty);
        let (&last, others) = packings.split_last().expect("any array may be mixed");
        let load = |this: &mut Self, packing| {
            before(this);
            this.load_element(ty, packing, storage, index)
        };
        for &packing in others {
            let fits = self.is_packed(array, packing);
            self.case_if(fits, |this| load(this, packing));
        }
        if !is_complete {
            let fits = self.is_packed(array, last);
            self.guard(fits);
        }
        load(self, last)
    }

    pub(super) fn array_get(&mut self, receiver: Val, key: Val) {
        self.case([(receiver, Kind::Array), (key, Kind::Int)], |this, [array, index]| {
            let is_inside = this.is_inside(array, index.bits);
            this.expect(is_inside, Met::OUTSIDE, |this| this.literal(Literal::Null));
            this.element(array, index.bits, |_| {})
        });
    }

    pub(super) fn array_set(&mut self, receiver: Val, key: Val, value: Val) {
        self.case([(receiver, Kind::Array), (key, Kind::Int)], |this, [array, index]| {
            let is_inside = this.is_inside(array, index.bits);
            this.expect(is_inside, Met::OUTSIDE, |this| {
                let length = this.array_length(array);
                let appends = this.b.ins().icmp(IntCC::Equal, index.bits, length);
                this.require(appends);
                this.append_element(array, value)
            });
            // The general path changes the packing.
            let (storage, tag, meta) = (this.array_storage(array), this.array_tag(array), this.meta(value));
            if value.ty.overlaps(Type::NUMBER) && this.packings(value.ty).0 != [Packing::Mixed] {
                let fits = this.b.ins().icmp(IntCC::Equal, tag, meta);
                this.case_if(fits, |this| this.store_element(value, Packing::Ints, storage, index.bits));
            }
            if this.may_store_among_bools(value) {
                let (is_packed, is_bool) =
                    (this.is_packed(array, Packing::Bools), this.has_kind(value, Kind::Bool));
                let fits = this.b.ins().band(is_packed, is_bool);
                this.case_if(fits, |this| this.store_element(value, Packing::Bools, storage, index.bits));
            }
            this.numbers_case(array, value, None, |this| {
                this.store_element(value, Packing::Numbers, storage, index.bits)
            });
            let is_mixed = this.is_packed(array, Packing::Mixed);
            this.require(is_mixed);
            this.store_element(value, Packing::Mixed, storage, index.bits)
        });
    }

    fn may_store_among_bools(&self, value: Val) -> bool {
        value.ty.is(Kind::Bool)
            || value.ty.may_be(Kind::Bool) && !self.can_rule_out(Met::packed(Packing::Bools))
    }

    /// Inside a case: gives `store`'s result if the array holds `Numbers`, the value can be one, and the condition holds.
    fn numbers_case(
        &mut self,
        array: Val,
        value: Val,
        condition: Option<ir::Value>,
        store: impl FnOnce(&mut Self) -> Val,
    ) {
        if value.ty.overlaps(Type::NUMBER) && !self.can_rule_out(Met::packed(Packing::Numbers)) {
            let mut fits = self.is_packed(array, Packing::Numbers);
            condition.into_iter().for_each(|condition| fits = self.b.ins().band(fits, condition));
            self.case_if(fits, |this| {
                let general = this.general_block();
                this.go_on_if_boxable(value, general);
                store(this)
            });
        }
    }

    pub(super) fn push(&mut self, receiver: Val, value: Val) {
        self.case([(receiver, Kind::Array)], |this, [array]| this.append_element(array, value));
    }

    /// The helper makes room and changes packings.
    fn append_element(&mut self, array: Val, value: Val) -> Val {
        let (length, words) = (self.array_length(array), self.array_words(array));
        let append = |this: &mut Self, packing| {
            let (storage, longer) = (this.array_storage(array), this.b.ins().iadd_imm_s(length, 1));
            this.set_array_length(array, longer);
            this.store_element(value, packing, storage, length)
        };
        let is_packable = value.ty.overlaps(Type::NUMBER) || value.ty.may_be(Kind::Bool);
        // An empty array takes the packing of its first element.
        let append_packed = |this: &mut Self, packing: Packing, tag, condition, takes_packing| {
            let own_tag = this.array_tag(array);
            let mut fits = this.b.ins().icmp(IntCC::Equal, own_tag, tag);
            if takes_packing {
                let is_empty = this.is_equal_to(length, 0);
                fits = this.b.ins().bor(fits, is_empty);
            }
            let both = this.b.ins().band(fits, condition);
            this.case_if(both, |this| {
                if takes_packing {
                    this.store_half(tag, array.bits, TAG_OFFSET);
                }
                append(this, packing)
            });
        };
        if value.ty.overlaps(Type::NUMBER) {
            let (meta, has_room) =
                (self.meta(value), self.b.ins().icmp(IntCC::UnsignedLessThan, length, words));
            append_packed(self, Packing::Ints, meta, has_room, Type::NUMBER.covers(value.ty));
            self.numbers_case(array, value, Some(has_room), |this| append(this, Packing::Numbers));
        }
        if self.may_store_among_bools(value) {
            let (tag, storage) = (self.int(packing_tag(Packing::Bools).into()), self.array_storage(array));
            // Bools may start within the first word.
            let (skew, bytes) = (
                self.b.ins().band_imm_s(storage, WORD as i64 - 1),
                self.b.ins().imul_imm_s(words, WORD as i64),
            );
            let used = self.b.ins().iadd(skew, length);
            let (has_room, is_bool) =
                (self.b.ins().icmp(IntCC::UnsignedLessThan, used, bytes), self.has_kind(value, Kind::Bool));
            let may_go = self.b.ins().band(has_room, is_bool);
            append_packed(self, Packing::Bools, tag, may_go, true);
        }
        let tests = |this: &mut Self, rare| {
            let (is_mixed, capacity) =
                (this.is_packed(array, Packing::Mixed), this.b.ins().ushr_imm_s(words, 1));
            this.go_on_if(is_mixed, rare, &[]);
            let has_room = this.b.ins().icmp(IntCC::UnsignedLessThan, length, capacity);
            this.go_on_if(has_room, rare, &[]);
            if is_packable {
                this.go_on_if(length, rare, &[]);
            }
        };
        self.rarely_unless_all(tests, |this| {
            let words = [this.words(array), this.words(value)].concat();
            // Short arrays grow often, and then preserving every register costs more than it saves.
            let result = match this.paths.met.has(Met::EMPTY_ARRAY) {
                true => this.call_helper(helper!(push), &words, Type::ANY),
                false => this.call_rare_helper(helper!(push), &words, Type::ANY),
            };
            let succeeded = this.succeeded(result);
            this.require(succeeded);
            result
        });
        append(self, Packing::Mixed)
    }

    pub(super) fn pop(&mut self, receiver: Val) {
        self.case([(receiver, Kind::Array)], |this, [array]| {
            let (length, words) = (this.array_length(array), this.array_words(array));
            let last = this.b.ins().iadd_imm_s(length, -1);
            // The helper shrinks the storage.
            let tests = |this: &mut Self, rare| {
                this.go_on_if(length, rare, &[]);
                let (share, least) =
                    (this.b.ins().imul_imm_s(last, SHRINK_RATIO as i64), this.address(SHRINKS_ABOVE));
                let most = this.b.ins().umax(share, least);
                let is_in_proportion = this.b.ins().icmp(IntCC::UnsignedLessThanOrEqual, words, most);
                this.go_on_if(is_in_proportion, rare, &[]);
            };
            this.rarely_unless_all(tests, |this| {
                let words = this.words(array);
                this.call_rare_helper(helper!(pop), &words, Type::ANY)
            });
            this.element(array, last, |this| this.set_array_length(array, last))
        });
    }

    fn is_inside(&mut self, array: Val, index: ir::Value) -> ir::Value {
        let length = self.array_length(array);
        self.b.ins().icmp(IntCC::UnsignedLessThan, index, length)
    }
}
