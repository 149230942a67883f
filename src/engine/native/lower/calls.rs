//! Calls: to helpers, to known functions, by method name and through function values.

use std::mem::offset_of;

use cranelift_codegen::{
    ir::{self, InstBuilder, condcodes::IntCC, types::I64},
    isa::CallConv,
};

use super::{
    Lowering,
    values::{Val, checked_access},
};
use crate::{
    base::symbol::Symbol,
    engine::{
        machine::{Machine, stacks_are_segmented},
        native::{
            Entry,
            backend::{HELPER_WORDS, signature},
            convention::Parameters,
            helpers::helper,
            sampled,
        },
    },
    ir::{
        declarations::FunctionId,
        effects::Effects,
        op::{Inst, Kind, Literal, Op},
        types::Type,
    },
    runtime::Value,
};

impl Lowering<'_, '_, '_> {
    fn call_at(&mut self, address: ir::Value, words: &[ir::Value], preserves_all: bool) -> ir::Inst {
        let convention = if preserves_all { CallConv::PreserveAll } else { self.addresses.convention };
        let known = self.signatures.entry((preserves_all, words.len()));
        let signature = *known.or_insert_with(|| self.b.import_signature(signature(convention, words.len())));
        sampled::publish_position(self.b);
        self.b.ins().call_indirect(signature, address, words)
    }

    fn returned(&mut self, call: ir::Inst) -> Val {
        self.val_from_words(Type::ANY, &mut self.b.inst_results(call).to_vec().into_iter())
    }

    /// The helper gives a value of type `ty`.
    pub(super) fn call_helper(&mut self, helper: usize, words: &[ir::Value], ty: Type) -> Val {
        let (helper, machine) = (self.address(helper), self.address(self.addresses.machine));
        let call = self.call_at(helper, &[&[machine], words].concat(), false);
        let result = self.returned(call);
        self.retyped(result, ty)
    }

    /// Slower than [`Self::call_helper`], but the code around it keeps its values in registers.
    pub(super) fn call_rare_helper(&mut self, helper: usize, words: &[ir::Value], ty: Type) -> Val {
        let (through, helper) = (self.address(self.addresses.preserving_call), self.address(helper));
        assert!(words.len() <= HELPER_WORDS);
        let rare_call = (&raw mut self.machine.jit.rare_call).expose_provenance();
        let rare_call = self.address(rare_call);
        for (index, &word) in [helper].iter().chain(words).enumerate() {
            self.store_word(word, rare_call, index * size_of::<u64>());
        }
        self.call_at(through, &[], true);
        let result = (&raw mut self.machine.jit.result).expose_provenance();
        let result = self.address(result);
        self.load_val(ty, result, 0)
    }

    /// Calls a helper that may leave its work to the general path.
    pub(super) fn try_helper(&mut self, helper: usize, words: &[ir::Value]) -> Val {
        let result = self.call_helper(helper, words, Type::ANY);
        let succeeded = self.succeeded(result);
        self.require(succeeded);
        result
    }

    pub(super) fn call_function(&mut self, inst: &Inst, id: FunctionId, args: &[Val]) -> Val {
        let entry = self.address((&raw const self.machine.jit.entries[id]).expose_provenance());
        let address = self.load_word(entry, offset_of!(Entry, address));
        if !self.machine.jit.has_function(id) && (id != self.function.id || self.job.is_loop) {
            self.require(address);
        }
        let parameters = Parameters::of(self.machine, id);
        self.call(inst, address, &parameters, args, self.machine.function(id).effects)
    }

    pub(super) fn method_case(&mut self, inst: &Inst, name: Symbol, args: &[Val]) {
        let (module, jit) = (self.machine.module, &self.machine.jit);
        let selector = jit.dispatch.selector(module, (name, args.len() as u32 - 1));
        let Some(selector) = selector.filter(|_| args[0].ty.may_be(Kind::Instance)) else { return };
        let table = selector.table(module.declarations.boxes.len(), &jit.entries);
        let (parameters, effects) = (selector.parameters.clone(), selector.effects);
        self.case([(args[0], Kind::Instance)], |this, [receiver]| {
            this.require_alive(receiver);
            let entry = this.entry_for_box(receiver, table, size_of::<usize>());
            let address = this.load_word(entry, 0);
            this.require(address);
            this.call(inst, address, &parameters, &[&[receiver], &args[1..]].concat(), effects)
        });
    }

    pub(super) fn function_value_case(&mut self, inst: &Inst, args: &[Val]) {
        self.case([(args[0], Kind::Function)], |this, [function]| {
            let id = this.b.ins().uload32(checked_access(), function.bits, 0);
            let offset = this.b.ins().imul_imm_s(id, size_of::<Entry>() as i64);
            let entry = this
                .b
                .ins()
                .iadd_imm_s(offset, this.machine.jit.entries.raw.as_ptr().expose_provenance() as i64);
            // The count is zero until the lambda is compiled.
            let count = this.load_word(entry, offset_of!(Entry, parameter_count));
            let fits = this.is_equal_to(count, args.len() as u64);
            this.require(fits);
            let address = this.load_word(entry, offset_of!(Entry, address));
            this.call(inst, address, &Parameters::of_lambda(args.len()), args, Effects::ALL)
        });
    }

    fn call(
        &mut self,
        inst: &Inst,
        address: ir::Value,
        parameters: &Parameters,
        args: &[Val],
        effects: Effects,
    ) -> Val {
        let origin = self.origin(inst, None);
        let depth = i64::from(self.function.depth_at(inst.site));
        let depth_left = self.b.ins().iadd_imm_s(self.depth_left, -depth);
        let roots = if effects.has(Effects::ALLOCATES) { self.roots() } else { Vec::new() };
        let raise = (roots.len() * size_of::<Value>()) as i64;
        if raise > 0 {
            let top = self.put_on_stack(&roots);
            self.move_top(top, raise);
        }

        let mut words = vec![depth_left];
        for (&arg, ty) in args.iter().zip(parameters.0.iter()) {
            words.extend(ty.map(|ty| self.passed_words(arg, ty)).into_iter().flatten());
        }
        let call = self.call_at(address, &words, false);
        let result = self.returned(call);
        // Reading it again is cheaper than keeping it in a register across the call.
        if raise > 0 {
            let top = self.put_on_stack(&[]);
            self.move_top(top, -raise);
        }

        let (succeeded, on_failure) = (self.succeeded(result), helper!(callee_failed));
        if inst.catches {
            self.rarely_unless(succeeded, |this| {
                let origin = this.address(origin);
                let caught = this.call_rare_helper(on_failure, &[origin], Type::ANY);
                let (is_caught, exit) = (this.succeeded(caught), this.exit(0));
                this.go_on_if(is_caught, exit, &[]);
                caught
            });
        } else {
            let failure = self.failure(on_failure, origin);
            self.go_on_if(succeeded, failure, &[]);
        }
        result
    }

    /// The end of a stack's segment: a constant, unless there can be other segments.
    fn stack_bound(&mut self, field_offset: usize, current: usize) -> ir::Value {
        if !stacks_are_segmented() {
            return self.int(current as i64);
        }
        let address = self.address(self.addresses.machine + field_offset);
        self.load_word(address, 0)
    }

    /// A function that makes native calls tests the depth and both stacks when it starts. One that makes none need not:
    /// each stack has room to spare, and the last levels of depth cannot be seen.
    pub(super) fn require_room_for_calls(&mut self, arguments: &[Option<Val>]) {
        let makes_call = |inst: &Inst| match inst.op {
            Op::CallMethod(..) => [Kind::Instance, Kind::Function]
                .iter()
                .any(|&it| self.function.type_of(inst.args[0]).may_be(it)),
            op => matches!(op, Op::Call(_) | Op::CallValue),
        };
        if !self.function.insts().any(makes_call) {
            return;
        }
        let (crowded, usual) = (self.b.create_block(), self.b.create_block());
        self.b.set_cold_block(crowded);
        let is_shallow = self.b.ins().icmp_imm_s(IntCC::SignedGreaterThanOrEqual, self.depth_left, 0);
        self.go_on_if(is_shallow, crowded, &[]);
        let stack_pointer = self.b.ins().get_stack_pointer(I64);
        let floor = self.stack_bound(Machine::NATIVE_FLOOR_OFFSET, self.machine.native_floor());
        let has_stack = self.b.ins().icmp(IntCC::UnsignedGreaterThan, stack_pointer, floor);
        self.go_on_if(has_stack, crowded, &[]);
        if self.function.effects.has(Effects::ALLOCATES) {
            let (top, limit) = (
                self.put_on_stack(&[]),
                self.stack_bound(Machine::LIMIT_OFFSET, self.machine.limit().addr()),
            );
            let has_room = self.b.ins().icmp(IntCC::UnsignedLessThanOrEqual, top, limit);
            self.go_on_if(has_room, crowded, &[]);
        }
        self.b.ins().jump(usual, &[]);

        self.b.switch_to_block(crowded);
        let arguments =
            Vec::from_iter(arguments.iter().map(|it| it.unwrap_or_else(|| self.literal(Literal::Null))));
        self.put_on_stack(&arguments);
        let function = self.address(self.function.id.index());
        let result = self.call_helper(helper!(call_with_more_room), &[function, self.depth_left], Type::ANY);
        let words = self.words(result);
        self.b.ins().return_(&words);
        self.b.switch_to_block(usual);
    }

    /// A block of its own keeps the origin's address out of the usual path.
    fn failure(&mut self, helper: usize, origin: usize) -> ir::Block {
        // The register allocator's time and memory are quadratic in the edges that pass one block a parameter.
        const MOST_FAILURES_PER_EXIT: usize = 128;
        if self.failures.len().is_multiple_of(MOST_FAILURES_PER_EXIT) {
            self.full_exits.extend(self.exits.drain());
        }
        let (block, exit) = (self.b.create_block(), self.exit(helper));
        self.b.set_cold_block(block);
        self.failures.push((block, exit, origin));
        block
    }

    fn move_top(&mut self, top: ir::Value, bytes: i64) {
        let (moved, address) = (self.b.ins().iadd_imm_s(top, bytes), self.top_address());
        self.store_word(moved, address, 0);
    }
}
