//! Guards, and the code that leaves for the VM when one fails.

use cranelift_codegen::ir::{self, InstBuilder, condcodes::IntCC};
use rustc_hash::FxHashMap;

use super::{
    Lowering,
    values::{Val, checked_access},
};
use crate::{
    engine::native::{
        convention::fixed_meta,
        deoptimize::{Exit, Source, deoptimize},
    },
    ir::{
        declarations::OrderedMap,
        mir::Function,
        op::{Hot, Inst, Kind, Literal, Op, Operand, Packing, ValueId},
        types::Type,
    },
    runtime::{Value, object::IS_MATH_OFFSET},
};

pub struct Exits<'a> {
    /// Checkpoints and the instances that they rebuild. These make no code where they stand.
    descriptions: FxHashMap<ValueId, &'a Inst>,
    /// By checkpoint, for those that something may leave by.
    blocks: OrderedMap<ValueId, ir::Block>,
}

impl<'a> Exits<'a> {
    pub fn new(function: &'a Function) -> Exits<'a> {
        let describes = |inst: &&Inst| matches!(inst.op, Op::Hot(Hot::Checkpoint(_) | Hot::Rebuild(_)));
        let descriptions = function.insts().filter(describes).map(|inst| (inst.dest, inst)).collect();
        Exits { descriptions, blocks: OrderedMap::default() }
    }

    pub fn only_describes(&self, value: ValueId) -> bool {
        self.descriptions.contains_key(&value)
    }

    /// What the code must keep at hand for a checkpoint.
    pub fn held_values(&self, checkpoint: ValueId) -> Vec<ValueId> {
        let (mut held, mut pending) = (Vec::new(), vec![checkpoint]);
        while let Some(value) = pending.pop() {
            match self.descriptions.get(&value) {
                Some(inst) => pending.extend(inst.args.iter().filter_map(|arg| arg.as_value())),
                None => held.push(value),
            }
        }
        held
    }
}

/// An [`Exit`] in the making.
struct Recipe {
    exit: Exit,
    top: ir::Value,
    word_count: usize,
    sources: FxHashMap<ValueId, Source>,
}

impl Lowering<'_, '_, '_> {
    /// The block that leaves for the VM in place of the current instruction, if a checkpoint serves it.
    pub(super) fn deoptimization(&mut self) -> Option<ir::Block> {
        Some(*self.deoptimizations.blocks.entry(self.paths.checkpoint?).or_insert_with(|| {
            let block = self.b.create_block();
            self.b.set_cold_block(block);
            block
        }))
    }

    pub(super) fn guard(&mut self, condition: ir::Value) {
        let exit = self.deoptimization().expect("a guard has a checkpoint");
        self.go_on_if(condition, exit, &[]);
    }

    pub(super) fn hot_operation(&mut self, hot: Hot, args: &[Val]) {
        let ty = self.result_type();
        self.always(|this| match (hot, args) {
            (Hot::GuardType, &[value]) => {
                let passed = this.b.create_block();
                if ty.may_be(Kind::Float) {
                    this.go_on_unless_ordinary_float(value, passed, &[]);
                }
                this.guard_type(value, ty);
                this.b.ins().jump(passed, &[]);
                this.b.switch_to_block(passed);
                value
            }
            (Hot::GuardIndex, &[index, length]) => {
                let is_inside = this.b.ins().icmp(IntCC::UnsignedLessThan, index.bits, length.bits);
                this.guard(is_inside);
                index
            }
            (Hot::GuardStorage(packing), &[array]) => Val::int(this.guard_storage(array, packing)),
            (Hot::LoadElement(packing), &[_, storage, index]) => {
                this.load_element(ty, packing, storage.bits, index.bits)
            }
            (Hot::StoreElement(packing), &[_, storage, index, value]) => {
                if packing == Packing::Numbers {
                    let exit = this.deoptimization().expect("it has the checkpoint of its guards");
                    this.go_on_if_boxable(value, exit);
                }
                this.store_element(value, packing, storage.bits, index.bits)
            }
            _ => {
                let holds = this.guard_condition(hot, args);
                this.guard(holds);
                this.literal(Literal::Null)
            }
        });
    }

    fn guard_condition(&mut self, hot: Hot, args: &[Val]) -> ir::Value {
        match (hot, args) {
            (Hot::GuardBool(true), &[test]) => test.bits,
            (Hot::GuardBool(false), &[test]) => self.is_equal_to(test.bits, 0),
            (Hot::GuardRange(is_inclusive), &[from, to, offset, length]) => {
                let within = if is_inclusive { IntCC::SignedLessThan } else { IntCC::SignedLessThanOrEqual };
                let is_empty = self.b.ins().icmp(within, to.bits, from.bits);
                // With a small offset, neither subtraction wraps.
                let biased = self.b.ins().iadd_imm_s(offset.bits, 1 << 40);
                let is_small = self.b.ins().icmp_imm_s(IntCC::UnsignedLessThan, biased, 1 << 41);
                let (least, most) =
                    (self.b.ins().ineg(offset.bits), self.b.ins().isub(length.bits, offset.bits));
                let starts_inside = self.b.ins().icmp(IntCC::SignedGreaterThanOrEqual, from.bits, least);
                let ends_inside = self.b.ins().icmp(within, to.bits, most);
                let is_inside = [starts_inside, ends_inside]
                    .into_iter()
                    .fold(is_small, |all, it| self.b.ins().band(all, it));
                self.b.ins().bor(is_empty, is_inside)
            }
            (Hot::Deoptimize, []) => self.int(0),
            _ => unreachable!("{hot:?} is no guard with these operands"),
        }
    }

    fn guard_type(&mut self, value: Val, ty: Type) {
        let within = |kind| ty.intersection(Type::of(kind));
        let fits = if ty.or_null().covers(value.ty) && !ty.may_be(Kind::Null) {
            self.meta(value)
        } else {
            let mut fits = None;
            for kind in ty.kinds() {
                let one = match fixed_meta(within(kind)).filter(|_| kind == Kind::Instance) {
                    Some(meta) => self.has_meta(value, meta),
                    None => self.has_kind(value, kind),
                };
                fits = Some(fits.map_or(one, |others| self.b.ins().bor(others, one)));
            }
            fits.unwrap_or_else(|| self.int(0))
        };
        self.guard(fits);
        if ty == Type::MATH_BOX {
            let flag = self.b.ins().iadd_imm_s(value.bits, IS_MATH_OFFSET as i64);
            let is_math = self.load_byte(flag);
            self.guard(is_math);
        }
        if let Some(lambda) = ty.function().filter(|_| value.ty.function().is_none()) {
            let bits = self.words(value)[1];
            let found = self.b.ins().uload32(checked_access(), bits, 0);
            let is_same = self.is_equal_to(found, lambda.0.into());
            self.guard(is_same);
        }
    }

    pub(super) fn finish_deoptimizations(&mut self) {
        let (blocks, version) = (std::mem::take(&mut self.deoptimizations.blocks), self.job.version);
        for (checkpoint, block) in blocks {
            let checkpoint = self.deoptimizations.descriptions[&checkpoint];
            let Op::Hot(Hot::Checkpoint(resumed)) = checkpoint.op else {
                unreachable!("only checkpoints serve")
            };
            self.b.switch_to_block(block);
            let exit = Exit {
                version,
                block: resumed,
                is_from_loop: self.job.is_loop,
                instances: vec![],
                values: vec![],
            };
            let mut recipe =
                Recipe { exit, top: self.put_on_stack(&[]), word_count: 0, sources: FxHashMap::default() };
            let names = self.machine.versions.resume_values(version);
            for (name, &listed) in names.at(self.machine.version(version), resumed).zip(&checkpoint.args) {
                let source = self.source(listed, &mut recipe);
                recipe.exit.values.push((name, source));
            }
            self.most_stacked = self.most_stacked.max(recipe.word_count.div_ceil(2));
            let exit = self.machine.jit.pin(recipe.exit);
            let exit = self.address(exit);
            let result =
                self.call_helper(deoptimize as *const () as usize, &[exit, self.depth_left], Type::ANY);
            let words = self.words(result);
            self.b.ins().return_(&words);
        }
    }

    /// Writes the words of the operand that are not known beforehand.
    fn source(&mut self, operand: Operand, recipe: &mut Recipe) -> Source {
        let value = match operand {
            Operand::Const(literal) => return Source::Constant(Value::from(literal)),
            Operand::Value(value) => value,
        };
        if let Some(&known) = recipe.sources.get(&value) {
            return known;
        }
        let source =
            match (self.deoptimizations.descriptions.get(&value).copied(), self.constants.get(&value)) {
                (Some(Inst { op: Op::Hot(Hot::Rebuild(of)), args, .. }), _) => {
                    let fields = args.iter().map(|&field| self.source(field, recipe)).collect();
                    recipe.exit.instances.push((*of, fields));
                    Source::Rebuilt(recipe.exit.instances.len() - 1)
                }
                (_, Some(&constant)) => Source::Constant(constant),
                _ => {
                    let (val, word) = (self.operand(operand), recipe.word_count);
                    for part in val.meta.into_iter().chain([val.bits]) {
                        self.store_word(part, recipe.top, recipe.word_count * size_of::<u64>());
                        recipe.word_count += 1;
                    }
                    fixed_meta(val.ty).map_or(Source::BothWords(word), |meta| Source::Bits { meta, word })
                }
            };
        recipe.sources.insert(value, source);
        source
    }
}
