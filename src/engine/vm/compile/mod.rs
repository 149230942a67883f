//! MIR to bytecode: the blocks and the edges between them.

mod branch;
mod moves;
mod observe;
mod registers;
mod select;
mod switch;

use std::rc::Rc;

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use super::{
    code::{Code, Origin},
    feedback::Feedback,
    instr::{Instr, Reg, Src, Target},
};
use crate::{
    engine::machine::{Tiering, VersionId, heat_by_block},
    ir::{
        cfg::{BlockId, Cfg},
        declarations::Declarations,
        mir::{Function, Terminator},
        op::{Inst, Op, Operand, Site, ValueId},
    },
    middle::analysis::{BoxSwitch, Liveness, block_layout},
    runtime::Value,
};

/// A value that lives through more blocks keeps its register to the end of the function.
const LIVENESS_BLOCK_LIMIT: usize = 200;

/// A jump to a block of at most this many instructions becomes a copy of it, which also rotates loops.
const LONGEST_COPIED_BLOCK: usize = 3;

/// Unless `tiering` says never, the code leaves for native code when it has run long enough.
pub fn compile(
    function: &Function,
    declarations: &Declarations,
    version: VersionId,
    tiering: Tiering,
) -> Code {
    let heat = heat_by_block(function, tiering);
    let observes = tiering.speculates() && heat[BlockId::ENTRY] > 0;
    let layout = block_layout(function);
    let liveness = Liveness::new(function, LIVENESS_BLOCK_LIMIT);
    let allocation = registers::allocate(function, &layout, &liveness);
    let size = function.blocks.iter().map(|block| block.insts.len() + 1).sum::<usize>();
    let mut emitter = Emitter {
        function,
        declarations,
        cfg: function.cfg(),
        liveness,
        destinations: function.block_ids().collect(),
        use_counts: function.use_counts(),
        heat,
        observes,
        scratch: Reg::new(allocation.count),
        labels: index_vec![0; function.blocks.len()],
        jumps: Vec::new(),
        detours: Vec::new(),
        switches: BoxSwitch::find_all(function),
        tables: Vec::new(),
        last_label: 0,
        latest_result: None,
        code: Code {
            id: function.id,
            version,
            instrs: Vec::with_capacity(size),
            origins: Vec::with_capacity(size),
            operands: Vec::with_capacity(size * 2),
            constants: Vec::new(),
            caches: Vec::new(),
            sets: Vec::new(),
            switches: Vec::new(),
            frame_size: allocation.count as usize + 1,
            registers: allocation.registers,
            labels: IndexVec::new(),
            feedback: if observes { Feedback::new(function) } else { Feedback::default() },
            heat: Default::default(),
        },
    };
    emitter.blocks(&layout);
    emitter.code.labels = emitter.destinations.iter().map(|&block| emitter.labels[block]).collect();
    emitter.code
}

struct Emitter<'a> {
    function: &'a Function,
    declarations: &'a Declarations,
    cfg: Rc<Cfg>,
    liveness: Liveness,
    /// Where a jump to each block really goes.
    destinations: IndexVec<BlockId, BlockId>,
    use_counts: IndexVec<ValueId, u32>,
    /// The work that each block reports when it starts, if not zero.
    heat: IndexVec<BlockId, u32>,
    /// Whether the code records feedback.
    observes: bool,
    /// Breaks cycles of moves.
    scratch: Reg,
    labels: IndexVec<BlockId, usize>,
    /// Jumps to blocks, to be completed when all labels are known.
    jumps: Vec<(usize, BlockId)>,
    /// Conditional jumps along edges that have moves to make, which go at the function's end.
    detours: Vec<(usize, BlockId, BlockId)>,
    switches: FxHashMap<BlockId, BoxSwitch>,
    /// The instructions that jump by table, with the first block of their switch.
    tables: Vec<(usize, BlockId)>,
    /// No instruction before this index may be fused with one after it.
    last_label: usize,
    latest_result: Option<ValueId>,
    code: Code,
}

impl Emitter<'_> {
    fn blocks(&mut self, layout: &[BlockId]) {
        self.skip_idle_blocks(layout);
        let placed: Vec<BlockId> =
            layout.iter().copied().filter(|&block| self.destinations[block] == block).collect();
        for (position, &block) in placed.iter().enumerate() {
            self.labels[block] = self.label();
            match self.heat[block] {
                0 => {}
                work if block == BlockId::ENTRY => self.push(Instr::CountCall { work }, None, &[]),
                work => {
                    let depth = self.cfg.loops().depth(block).try_into().unwrap_or(u8::MAX);
                    self.push(Instr::CountRound { depth, work, block }, None, &[])
                }
            }
            self.body(block, placed.get(position + 1).copied(), 2);
        }
        for (jump, from, to) in std::mem::take(&mut self.detours) {
            let detour = self.label();
            self.aim(jump, detour);
            self.edge(from, to, None, 0);
        }
        for (jump, block) in std::mem::take(&mut self.jumps) {
            self.aim(jump, self.labels[block]);
        }
        self.fill_tables();
    }

    /// Lets jumps pass over blocks that have nothing to do. A loop's header stays, to be jumped back to.
    fn skip_idle_blocks(&mut self, layout: &[BlockId]) {
        for &id in layout[1..].iter().rev() {
            let block = &self.function.blocks[id];
            if let Terminator::Jump(target) = block.terminator
                && block.insts.iter().all(|inst| self.is_alias(inst))
                && !self.cfg.loops().is_header(id)
                && self.records_nothing(id)
                && self.moves(id, target).is_empty()
            {
                self.destinations[id] = self.destinations[target];
            }
        }
    }

    fn is_alias(&self, inst: &Inst) -> bool {
        inst.op == Op::Narrow && self.liveness.owner(inst.dest) != inst.dest
    }

    /// `next` is the block that follows in the code; `copies` limits how many more blocks may be copied here.
    fn body(&mut self, id: BlockId, next: Option<BlockId>, copies: u32) {
        let block = &self.function.blocks[id];
        self.observe_arrival(id);
        match block.terminator {
            Terminator::Branch { condition, then, otherwise } => {
                let (plain, test) = self.split_test(&block.insts, condition);
                plain.iter().for_each(|inst| self.instruction(inst));
                self.switch(id);
                let follows = |target| Some(self.destinations[target]) == next;
                let depth = |target| self.cfg.loops().depth(target);
                // In a copied loop test, the jump that is taken should be the one that stays in the loop.
                let expect = follows(otherwise) || !follows(then) && depth(then) >= depth(otherwise);
                let (taken, other) = if expect { (then, otherwise) } else { (otherwise, then) };
                self.jump_if(test, expect);
                let jump = self.code.instrs.len() - 1;
                if self.moves(id, taken).is_empty() {
                    self.jumps.push((jump, self.destinations[taken]));
                } else {
                    self.detours.push((jump, id, taken));
                }
                self.edge(id, other, next, 0);
            }
            terminator => {
                block.insts.iter().for_each(|inst| self.instruction(inst));
                match terminator {
                    Terminator::Jump(target) => self.edge(id, target, next, copies),
                    Terminator::Return(result) => {
                        let a = self.src(result);
                        self.push(Instr::Return { a }, None, &[a]);
                    }
                    _ => self.push(Instr::Unreachable {}, None, &[]),
                }
            }
        }
    }

    fn instruction(&mut self, inst: &Inst) {
        self.observe_access(inst);
        self.select(inst);
        if !inst.op.gives_bool() {
            self.observe(inst.dest);
        }
    }

    fn edge(&mut self, from: BlockId, to: BlockId, next: Option<BlockId>, copies: u32) {
        self.move_all(self.moves(from, to));
        let to = self.destinations[to];
        if Some(to) == next {
            return;
        }
        let block = &self.function.blocks[to];
        let is_small = block.insts.len() <= LONGEST_COPIED_BLOCK && self.heat[to] == 0;
        if copies > 0 && is_small {
            self.body(to, next, copies - 1);
        } else {
            self.jumps.push((self.code.instrs.len(), to));
            self.push(Instr::Jump { to: Target::default() }, None, &[]);
        }
    }

    fn label(&mut self) -> usize {
        self.last_label = self.code.instrs.len();
        self.last_label
    }

    fn aim(&mut self, jump: usize, label: usize) {
        *self.code.instrs[jump].target_mut().expect("only jumps are aimed") = Target::between(jump, label);
    }

    /// The latest instruction, if the next one can only be reached through it.
    fn previous(&mut self) -> Option<&mut Instr> {
        self.code.instrs[self.last_label..].last_mut()
    }

    fn src(&mut self, operand: Operand) -> Src {
        match operand {
            Operand::Value(value) => self.code.registers[value].into(),
            Operand::Const(literal) => {
                self.code.constants.push(Value::from(literal));
                Src::constant(self.code.constants.len() - 1)
            }
        }
    }

    /// The origin of code for `inst`, with its operands listed.
    fn origin(&mut self, inst: &Inst, dst: Option<Reg>) -> Origin {
        let start = self.code.operands.len() as u32;
        for &arg in &inst.args {
            let src = self.src(arg);
            self.code.operands.push(src);
        }
        let args = start..self.code.operands.len() as u32;
        Origin {
            op: inst.op,
            args,
            dst,
            site: inst.site,
            depth: self.function.depth_at(inst.site),
            catches: inst.catches,
        }
    }

    /// Adds an instruction that has no slow path.
    fn push(&mut self, instr: Instr, dst: Option<Reg>, reads: &[Src]) {
        let start = self.code.operands.len() as u32;
        self.code.operands.extend(reads);
        let args = start..self.code.operands.len() as u32;
        self.push_with(
            instr,
            Origin { op: Op::KeepAlive, args, dst, site: Site::default(), depth: 1, catches: false },
        );
    }

    fn push_with(&mut self, instr: Instr, origin: Origin) {
        self.code.instrs.push(instr);
        self.code.origins.push(origin);
    }
}
