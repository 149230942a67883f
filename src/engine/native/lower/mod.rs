//! MIR to Cranelift's IR: the function, its blocks and the edges between them.

mod arithmetic;
mod arrays;
mod calls;
mod cases;
mod characters;
mod guards;
mod kept_runs;
mod layout;
mod maps;
mod math;
mod objects;
mod operations;
mod strings;
mod switch;
mod values;

use std::rc::Rc;

use cranelift_codegen::ir::{self, BlockArg, InstBuilder, TrapCode, types::I64};
use cranelift_frontend::{FunctionBuilder, Variable};
use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use self::{cases::Paths, guards::Exits, kept_runs::KeptRuns, values::Val};
use super::{
    FAILED, Job,
    backend::{Addresses, Backend, signature},
    convention::Parameters,
    sampled,
};
use crate::{
    engine::machine::Machine,
    ir::{
        cfg::{BlockId, Cfg},
        mir::{Function, Terminator},
        op::{Op, ValueId},
        types::Type,
    },
    middle::analysis::{BoxSwitch, Known, Liveness, block_layout},
    runtime::{self, Value},
};

/// A function that would save more roots than this, over all its calls, stays in bytecode.
const MOST_SAVED_ROOTS: usize = 30_000;

/// So does one that needs more Cranelift blocks; a single dispatch can make a hundred.
const MOST_BLOCKS: usize = 30_000;

/// And one whose blocks, times the most values that are live at once, exceed this: Cranelift's memory does.
const MOST_VALUES_ACROSS_BLOCKS: usize = 2_000_000;

const LONGEST_REPEATED_TEST: usize = 3;

/// Gives the address of the compiled code.
pub fn function(machine: &mut Machine, backend: &mut Backend, job: &Job, known: Known) -> Option<usize> {
    let (function, addresses) = (job.function, backend.addresses);
    let parameters = (!job.is_loop).then(|| Parameters::of(machine, function.id));
    let word_count = 1 + parameters.as_ref().map_or(1, Parameters::word_count);
    backend.define(signature(addresses.convention, word_count), |builder| {
        let entry = builder.create_block();
        builder.append_block_params_for_function_params(entry);
        builder.switch_to_block(entry);
        let words = builder.block_params(entry).to_vec();
        let liveness = Liveness::new(function, usize::MAX);
        let mut lowering = Lowering {
            constants: constant_instances(machine, function),
            machine,
            function,
            addresses,
            job,
            known,
            deoptimizations: Exits::new(function),
            most_stacked: 0,
            depth_left: words[0],
            switches: BoxSwitch::find_all(function),
            kept_runs: KeptRuns::declare(builder, function, &liveness),
            liveness,
            cfg: function.cfg(),
            blocks: index_vec![[None; 2]; function.blocks.len()],
            values: index_vec![None; function.values.len()],
            variables: FxHashMap::default(),
            low_bits: FxHashMap::default(),
            signatures: FxHashMap::default(),
            exits: FxHashMap::default(),
            full_exits: Vec::new(),
            failures: Vec::new(),
            references: Vec::new(),
            last_reads: index_vec![0; function.values.len()],
            position: 0,
            saved_roots: 0,
            most_live: 0,
            paths: Paths::default(),
            b: builder,
        };
        match &parameters {
            Some(parameters) => lowering.enter_call(parameters, &words[1..]),
            None => lowering.enter_loop(words[1]),
        }
        lowering.body().is_some()
    })
}

/// The shared instances that exist, or that no code initialises. They never move and are never freed.
fn constant_instances(machine: &mut Machine, function: &Function) -> FxHashMap<ValueId, Value> {
    let mut constants = FxHashMap::default();
    for inst in function.insts() {
        if let Op::Shared(of) = inst.op
            && (machine.module.declarations.boxes[of].initializers.is_empty()
                || !machine.runtime.shared_instance(of).is_null())
            && let Ok(instance) = runtime::apply(machine, inst.op, &[])
        {
            constants.insert(inst.dest, instance);
        }
    }
    constants
}

struct Lowering<'a, 'machine, 'builder> {
    b: &'a mut FunctionBuilder<'builder>,
    machine: &'a mut Machine<'machine>,
    function: &'a Function,
    addresses: Addresses,
    job: &'a Job<'a>,
    known: Known<'a>,
    deoptimizations: Exits<'a>,
    /// The most values that are written above the top of the stack at once.
    most_stacked: usize,
    depth_left: ir::Value,
    liveness: Liveness,
    switches: FxHashMap<BlockId, BoxSwitch>,
    cfg: Rc<Cfg>,
    /// Each block, and the copy that a rotated loop's back edges go to.
    blocks: IndexVec<BlockId, [Option<ir::Block>; 2]>,
    values: IndexVec<ValueId, Option<Val>>,
    /// Values that a header's copy defines again, so that Cranelift must merge the two.
    variables: FxHashMap<ValueId, [Variable; 2]>,
    kept_runs: KeptRuns,
    constants: FxHashMap<ValueId, Value>,
    /// For `x % 2ⁿ`, the `x` and the mask that tell whether it is zero.
    low_bits: FxHashMap<ValueId, (ir::Value, i64)>,
    signatures: FxHashMap<(bool, usize), ir::SigRef>,
    /// By helper: the block that calls it with an origin and returns the failure.
    exits: FxHashMap<usize, ir::Block>,
    /// Earlier ones, which take no more failures.
    full_exits: Vec<(usize, ir::Block)>,
    /// Blocks that go to such an exit with this origin.
    failures: Vec<(ir::Block, ir::Block, usize)>,
    /// The values in hand that may point to the heap; some may be dead already.
    references: Vec<ValueId>,
    /// For those, the position of the last read in this block; past its end if they live on.
    last_reads: IndexVec<ValueId, u32>,
    /// Counts the instructions of all blocks.
    position: u32,
    saved_roots: usize,
    /// At the start of any block so far.
    most_live: usize,
    paths: Paths,
}

impl Lowering<'_, '_, '_> {
    fn enter_call(&mut self, parameters: &Parameters, words: &[ir::Value]) {
        let (mut words, mut arguments) = (words.iter().copied(), Vec::new());
        for (&parameter, ty) in self.function.parameters.iter().zip(parameters.0.iter()) {
            let argument = ty.map(|ty| self.val_from_words(ty, &mut words));
            argument.into_iter().for_each(|argument| self.define(parameter, argument));
            arguments.push(argument);
        }
        self.require_room_for_calls(&arguments);
    }

    fn enter_loop(&mut self, arguments: ir::Value) {
        for (index, &parameter) in self.function.parameters.iter().enumerate() {
            let loaded =
                self.load_val(self.function.values[parameter].ty, arguments, index * size_of::<Value>());
            self.define(parameter, loaded);
        }
    }

    /// `None` if the function turns out to cost too much to compile.
    fn body(&mut self) -> Option<()> {
        let entry = self.block(BlockId::ENTRY, false);
        self.b.ins().jump(entry, &[]);
        for block in block_layout(self.function) {
            if self.is_rotated(block) {
                let header = &self.function.blocks[block];
                let defined =
                    header.phis.iter().map(|phi| phi.dest).chain(header.insts.iter().map(|inst| inst.dest));
                defined.for_each(|value| self.make_variable(value));
                self.lower_block(block, true)?;
            }
            self.lower_block(block, false)?;
        }
        self.finish_deoptimizations();
        self.finish_exits();
        self.is_affordable().then_some(())
    }

    fn is_affordable(&self) -> bool {
        let blocks = self.b.func.dfg.num_blocks();
        self.saved_roots <= MOST_SAVED_ROOTS
            && self.most_stacked <= self.machine.largest_frame()
            && blocks <= MOST_BLOCKS
            && blocks * self.most_live <= MOST_VALUES_ACROSS_BLOCKS
    }

    /// Whether the block is a loop's short test, which is then repeated at the loop's end to save a jump.
    fn is_rotated(&self, id: BlockId) -> bool {
        let (block, loops) = (&self.function.blocks[id], self.cfg.loops());
        loops.is_header(id)
            && block.size() <= LONGEST_REPEATED_TEST + 1
            && block.terminator.successors().any(|next| !loops.contains(id, next))
    }

    fn make_variable(&mut self, value: ValueId) {
        let words = [I64, values::payload_type(self.function.values[value].ty)];
        self.variables.entry(value).or_insert_with(|| words.map(|word| self.b.declare_var(word)));
    }

    fn block(&mut self, id: BlockId, is_copy: bool) -> ir::Block {
        *self.blocks[id][usize::from(is_copy)].get_or_insert_with(|| {
            let block = self.b.create_block();
            for phi in &self.function.blocks[id].phis {
                values::append_params(self.b, block, self.function.values[phi.dest].ty);
            }
            if self.function.blocks[id].terminator == Terminator::Unreachable && id != BlockId::ENTRY {
                self.b.set_cold_block(block);
            }
            block
        })
    }

    fn lower_block(&mut self, id: BlockId, is_copy: bool) -> Option<()> {
        let (block, lowered) = (&self.function.blocks[id], self.block(id, is_copy));
        self.b.switch_to_block(lowered);
        self.note_lives(id);
        self.most_live = self.most_live.max(block.phis.len() + self.liveness.live_in(id).len());
        let mut words = self.b.block_params(lowered).to_vec().into_iter();
        for phi in &block.phis {
            let merged = self.val_from_words(self.function.values[phi.dest].ty, &mut words);
            self.define(phi.dest, merged);
            self.note_reference(phi.dest);
        }
        for inst in &block.insts {
            self.position += 1;
            if block.terminator.operand() == Some(inst.dest.into()) {
                self.switch(id);
            }
            sampled::locate(self.b, self.function, inst.site);
            self.instruction(inst);
            self.note_reference(inst.dest);
            self.is_affordable().then_some(())?;
        }
        match block.terminator {
            Terminator::Jump(target) => {
                let (target, arguments) = self.edge(id, target);
                self.b.ins().jump(target, &arguments);
            }
            Terminator::Branch { condition, then, otherwise } => {
                let condition = self.operand(condition).bits;
                let (then, otherwise) = (self.edge(id, then), self.edge(id, otherwise));
                self.b.ins().brif(condition, then.0, &then.1, otherwise.0, &otherwise.1);
            }
            Terminator::Return(result) => {
                let result = self.operand(result);
                let words = self.words(result);
                self.b.ins().return_(&words);
            }
            Terminator::Unreachable => self.trap(),
        }
        self.is_affordable().then_some(())
    }

    fn trap(&mut self) {
        self.b.ins().trap(TrapCode::unwrap_user(1));
    }

    fn edge(&mut self, from: BlockId, to: BlockId) -> (ir::Block, Vec<BlockArg>) {
        let mut arguments = Vec::new();
        for copy in self.liveness.copies(from, to).copied().collect::<Vec<_>>() {
            let input = self.operand(copy.input);
            self.push_block_args(input, self.function.values[copy.dest].ty, &mut arguments);
        }
        (self.block(to, self.cfg.is_back_edge(from, to) && self.is_rotated(to)), arguments)
    }

    fn note_lives(&mut self, id: BlockId) {
        let block = &self.function.blocks[id];
        let mut position = self.position;
        for inst in &block.insts {
            position += 1;
            let owners = inst.args.iter().filter_map(|&arg| self.liveness.owner_of(arg));
            owners.for_each(|value| self.last_reads[value] = position);
        }
        let returned = block.terminator.operand().and_then(|operand| self.liveness.owner_of(operand));
        self.liveness
            .live_out(self.function, id)
            .chain(returned)
            .for_each(|value| self.last_reads[value] = position + 1);
        self.references.clear();
        let arriving =
            if id == BlockId::ENTRY { &self.function.parameters } else { self.liveness.live_in(id) };
        for value in Vec::from(arriving) {
            self.note_reference(value);
        }
    }

    fn note_reference(&mut self, value: ValueId) {
        let is_stored = self.liveness.owner(value) == value
            && !self.constants.contains_key(&value)
            && !self.deoptimizations.only_describes(value);
        if is_stored && self.function.values[value].ty.may_point_to_heap() {
            self.references.push(value);
        }
    }

    /// The references that are needed after the current instruction.
    fn roots(&mut self) -> Vec<Val> {
        self.references.retain(|&value| self.last_reads[value] > self.position);
        let mut values = self.references.clone();
        // A later guard may send the VM back to a checkpoint from before this instruction.
        let listed =
            self.paths.surviving_checkpoint.map(|checkpoint| self.deoptimizations.held_values(checkpoint));
        for value in listed.into_iter().flatten().map(|value| self.liveness.owner(value)) {
            let is_reference =
                self.function.values[value].ty.may_point_to_heap() && !self.constants.contains_key(&value);
            values.extend((is_reference && !values.contains(&value)).then_some(value));
        }
        self.saved_roots += values.len();
        values.into_iter().map(|value| self.operand(value.into())).collect()
    }

    /// The block that calls `helper` on the origin it is given, then fails. Without a helper it just fails.
    fn exit(&mut self, helper: usize) -> ir::Block {
        *self.exits.entry(helper).or_insert_with(|| {
            let block = self.b.create_block();
            self.b.set_cold_block(block);
            if helper != 0 {
                self.b.append_block_param(block, I64);
            }
            block
        })
    }

    fn finish_exits(&mut self) {
        for (block, exit, origin) in std::mem::take(&mut self.failures) {
            self.b.switch_to_block(block);
            let origin = self.address(origin);
            self.b.ins().jump(exit, &[origin.into()]);
        }
        for (helper, block) in
            std::mem::take(&mut self.full_exits).into_iter().chain(std::mem::take(&mut self.exits))
        {
            self.b.switch_to_block(block);
            if let &[origin] = self.b.block_params(block) {
                self.call_helper(helper, &[origin], Type::ANY);
            }
            let failed = self.int(FAILED.meta() as i64);
            self.b.ins().return_(&[failed, failed]);
        }
    }
}
