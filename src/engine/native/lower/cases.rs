//! The shape of every lowered instruction: fast cases chosen by tag, then the general path.
//!
//! A case whose kinds the types rule out costs nothing, and one that they prove has no test.

use cranelift_codegen::ir::{self, BlockArg, InstBuilder};

use super::{
    Lowering,
    kept_runs::KeptRun,
    values::{Val, append_params},
};
use crate::{
    engine::{
        machine::Machine,
        native::{
            FAILED,
            helpers::{self, helper},
        },
    },
    ir::{
        effects::Effects,
        op::{BinaryOp, Inst, Kind, Met, Op, ValueId},
        types::Type,
    },
    runtime::Value,
};

/// The paths of the instruction that is being lowered.
#[derive(Default)]
pub struct Paths {
    /// The type of its result.
    ty: Option<Type>,
    join: Option<ir::Block>,
    general: Option<ir::Block>,
    has_cases: bool,
    /// The result of a case that needed no test, after which no other is reached.
    certain: Option<Val>,
    general_always_fails: bool,
    /// Where the VM can take over instead of the instruction.
    pub checkpoint: Option<ValueId>,
    pub surviving_checkpoint: Option<ValueId>,
    pub met: Met,
    pub kept_run: Option<KeptRun>,
}

impl Lowering<'_, '_, '_> {
    pub(super) fn instruction(&mut self, inst: &Inst) {
        if self.constants.contains_key(&inst.dest) || self.deoptimizations.only_describes(inst.dest) {
            return;
        }
        let args: Vec<Val> = inst.args.iter().map(|&arg| self.operand(arg)).collect();
        let ty = self.function.values[inst.dest].ty;
        self.paths = Paths {
            ty: Some(ty),
            checkpoint: self.job.checkpoints.serving(inst.dest),
            surviving_checkpoint: self.job.checkpoints.surviving(inst.dest),
            met: inst.site.met,
            kept_run: self.kept_runs.for_read(inst.dest),
            ..Paths::default()
        };
        self.fast_cases(inst, &args);
        let result = match (self.paths.certain, self.paths.has_cases) {
            (None, false) => self.general_call(inst, &args, false),
            (Some(result), _) if self.paths.join.is_none() && self.paths.general.is_none() => result,
            (certain, _) => {
                match certain {
                    Some(result) => self.give(result),
                    None => {
                        let general = self.general_block();
                        self.b.ins().jump(general, &[]);
                    }
                }
                self.finish_paths(inst, &args)
            }
        };
        let result = if inst.op == Op::Binary(BinaryOp::Ne) { self.negated(result) } else { result };
        self.define(inst.dest, result);
    }

    fn finish_paths(&mut self, inst: &Inst, args: &[Val]) -> Val {
        if let Some(general) = self.paths.general {
            self.b.switch_to_block(general);
            // The VM can report an error with less code than the general path takes.
            if let Some(exit) = self.paths.general_always_fails.then(|| self.deoptimization()).flatten() {
                self.b.ins().jump(exit, &[]);
            } else {
                let result = self.general_call(inst, args, true);
                if self.paths.general_always_fails { self.trap() } else { self.give(result) }
            }
        }
        let join = self.join_block();
        self.b.switch_to_block(join);
        self.val_from_words(self.result_type(), &mut self.b.block_params(join).to_vec().into_iter())
    }

    pub(super) fn result_type(&self) -> Type {
        self.paths.ty.expect("an instruction is being lowered")
    }

    /// Says that the cases cover every way in which the instruction can succeed.
    pub(super) fn otherwise_fails(&mut self) {
        self.paths.general_always_fails = true;
    }

    /// Runs `body` on the values if they have these kinds.
    pub(super) fn case<const N: usize>(
        &mut self,
        tests: [(Val, Kind); N],
        body: impl FnOnce(&mut Self, [Val; N]) -> Val,
    ) {
        if self.paths.certain.is_some() || tests.iter().any(|&(val, kind)| !val.ty.may_be(kind)) {
            return;
        }
        let mut next = None;
        for (val, kind) in tests.into_iter().filter(|&(val, kind)| !val.ty.is(kind)) {
            let fits = self.has_kind(val, kind);
            let next = *next.get_or_insert_with(|| self.b.create_block());
            self.go_on_if(fits, next, &[]);
        }
        let narrowed = tests.map(|(val, kind)| self.retyped(val, val.ty.intersection(Type::of(kind))));
        let result = body(self, narrowed);
        self.end_case(result, next);
    }

    pub(super) fn always(&mut self, body: impl FnOnce(&mut Self) -> Val) {
        self.case([], |this, []| body(this));
    }

    /// Gives `body`'s result if the condition holds. It may also stand inside a case, as an early way out.
    pub(super) fn case_if(&mut self, condition: ir::Value, body: impl FnOnce(&mut Self) -> Val) {
        let next = self.b.create_block();
        self.go_on_if(condition, next, &[]);
        let result = body(self);
        self.end_case(result, Some(next));
    }

    /// Inside a case: gives `body`'s result, out of line, unless the condition holds.
    pub(super) fn rarely_unless(&mut self, condition: ir::Value, body: impl FnOnce(&mut Self) -> Val) {
        self.rarely_unless_all(|this, rare| this.go_on_if(condition, rare, &[]), body);
    }

    /// The same, where `tests` is given the block to go to if one of them fails.
    pub(super) fn rarely_unless_all(
        &mut self,
        tests: impl FnOnce(&mut Self, ir::Block),
        body: impl FnOnce(&mut Self) -> Val,
    ) {
        let (rare, usual) = (self.b.create_block(), self.b.create_block());
        self.b.set_cold_block(rare);
        tests(self, rare);
        self.b.ins().jump(usual, &[]);
        self.b.switch_to_block(rare);
        let result = body(self);
        self.end_case(result, Some(usual));
    }

    /// Whether the VM has run the instruction without meeting this, and can take over should it happen.
    pub(super) fn can_rule_out(&self, met: Met) -> bool {
        self.paths.met != Met::NOTHING && !self.paths.met.has(met) && self.paths.checkpoint.is_some()
    }

    /// As [`Self::rarely_unless`], but it deoptimises instead if the VM has never met `otherwise` here.
    pub(super) fn expect(
        &mut self,
        condition: ir::Value,
        otherwise: Met,
        body: impl FnOnce(&mut Self) -> Val,
    ) {
        if self.can_rule_out(otherwise) { self.guard(condition) } else { self.rarely_unless(condition, body) }
    }

    fn end_case(&mut self, result: Val, next: Option<ir::Block>) {
        self.paths.has_cases = true;
        match next {
            Some(next) => {
                self.give(result);
                self.b.switch_to_block(next);
            }
            None => self.paths.certain = Some(result),
        }
    }

    /// Inside a case that has changed nothing yet: takes the general path unless the condition holds.
    pub(super) fn require(&mut self, condition: ir::Value) {
        let general = self.general_block();
        self.go_on_if(condition, general, &[]);
    }

    pub(super) fn go_on_if(&mut self, condition: ir::Value, otherwise: ir::Block, arguments: &[BlockArg]) {
        let then = self.b.create_block();
        if self.b.current_block().is_some_and(|block| self.b.func.layout.is_cold(block)) {
            self.b.set_cold_block(then);
        }
        self.b.ins().brif(condition, then, &[], otherwise, arguments);
        self.b.switch_to_block(then);
    }

    fn give(&mut self, result: Val) {
        let (join, mut arguments) = (self.join_block(), Vec::new());
        self.push_block_args(result, self.result_type(), &mut arguments);
        self.b.ins().jump(join, &arguments);
    }

    fn join_block(&mut self) -> ir::Block {
        let ty = self.result_type();
        *self.paths.join.get_or_insert_with(|| {
            let join = self.b.create_block();
            append_params(self.b, join, ty);
            join
        })
    }

    pub(super) fn general_block(&mut self) -> ir::Block {
        *self.paths.general.get_or_insert_with(|| {
            let general = self.b.create_block();
            self.b.set_cold_block(general);
            general
        })
    }

    fn general_call(&mut self, inst: &Inst, args: &[Val], is_rare: bool) -> Val {
        let may_collect = self.function.effects.has(Effects::ALLOCATES) && !self.paths.general_always_fails;
        let mut stacked = if may_collect { self.roots() } else { Vec::new() };
        let origin = self.origin(inst, may_collect.then_some(stacked.len()));
        let origin = self.address(origin);
        stacked.extend(args);
        self.put_on_stack(&stacked);
        let (helper, words) = (helper!(general), [origin, self.depth_left]);
        let result = if is_rare && !self.paths.general_always_fails {
            self.call_rare_helper(helper, &words, Type::ANY)
        } else {
            self.call_helper(helper, &words, Type::ANY)
        };
        let (succeeded, exit) = (self.succeeded(result), self.exit(0));
        self.go_on_if(succeeded, exit, &[]);
        result
    }

    pub(super) fn succeeded(&mut self, result: Val) -> ir::Value {
        let meta = self.meta(result);
        self.b.ins().icmp_imm_s(ir::condcodes::IntCC::NotEqual, meta, FAILED.meta() as i64)
    }

    /// Writes the values just above the top of the value stack, and gives the top.
    pub(super) fn put_on_stack(&mut self, values: &[Val]) -> ir::Value {
        self.most_stacked = self.most_stacked.max(values.len());
        let top_address = self.top_address();
        let top = self.load_word(top_address, 0);
        for (index, &val) in values.iter().enumerate() {
            self.store_val(val, top, index * size_of::<Value>());
        }
        top
    }

    pub(super) fn top_address(&mut self) -> ir::Value {
        let address = self.addresses.machine + Machine::TOP_OFFSET;
        self.address(address)
    }

    pub(super) fn origin(&mut self, inst: &Inst, root_count: Option<usize>) -> usize {
        self.machine.jit.pin(helpers::Origin {
            version: self.job.version,
            op: inst.op,
            site: inst.site,
            catches: inst.catches,
            depth: self.function.depth_at(inst.site),
            root_count,
            operand_count: inst.args.len(),
        })
    }
}
