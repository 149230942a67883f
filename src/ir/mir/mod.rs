//! MIR: SSA over a control-flow graph.

mod arms;
mod cfg_cache;
mod duplicate;
pub mod edit;
mod inline;
mod narrowing;
pub mod parse;
pub mod print;
mod rewrite;
pub mod roles;
mod variables;
mod verify;
mod verify_types;

use std::sync::Arc;

pub use arms::Arms;
pub use duplicate::Duplicator;
use index_vec::{IndexVec, index_vec};
pub use rewrite::{Rewrite, Rewriter};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
pub use variables::Variables;
pub use verify::{Violation, verify, verify_body};
pub use verify_types::verify_calls;

use crate::{
    base::source::Span,
    ir::{
        cfg::{BlockId, Cfg},
        declarations::{Declarations, FunctionId},
        effects::Effects,
        op::{InlinedId, Inst, Operand, Site, ValueId, VariableName},
        types::Type,
    },
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Module {
    pub declarations: Arc<Declarations>,
    /// By [`FunctionId`]; `None` for a function that the run cannot reach.
    pub functions: IndexVec<FunctionId, Option<Function>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Function {
    pub id: FunctionId,
    pub parameters: Vec<ValueId>,
    pub blocks: IndexVec<BlockId, Block>,
    /// By [`ValueId`]. Entries stay when their definitions are removed.
    pub values: IndexVec<ValueId, ValueInfo>,
    pub inlined: IndexVec<InlinedId, InlinedCall>,
    /// What a call can return and do. Both start as "anything", until an analysis narrows them.
    pub result: Type,
    pub effects: Effects,
    #[serde(skip)]
    cfg: cfg_cache::Cache,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ValueInfo {
    /// The source variable that first held it.
    pub name: Option<VariableName>,
    /// Covers all that the value can be. Back ends trust it, so every pass must keep it true.
    pub ty: Type,
    /// In hot code, what the VM has seen it be. This proves nothing.
    #[serde(skip)]
    pub seen: Type,
}

impl ValueInfo {
    pub fn new(name: Option<VariableName>, ty: Type) -> ValueInfo {
        ValueInfo { name, ty, seen: Type::NEVER }
    }
}

/// A call whose callee's body was copied into this function.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct InlinedCall {
    pub callee: FunctionId,
    pub site: Site,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Block {
    /// They all read their inputs before any of them is assigned.
    pub phis: Vec<Phi>,
    pub insts: Vec<Inst>,
    pub terminator: Terminator,
    /// For the header of a source loop, that loop's position.
    pub source_loop: Option<Span>,
    /// In hot code, about how often the VM has run it.
    #[serde(skip)]
    pub runs: f32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Phi {
    pub dest: ValueId,
    /// One for each predecessor, in any order.
    pub inputs: SmallVec<[(BlockId, Operand); 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Terminator {
    Jump(BlockId),
    /// The condition is a Bool, and the two targets differ.
    Branch {
        condition: Operand,
        then: BlockId,
        otherwise: BlockId,
    },
    Return(Operand),
    /// The block's last instruction never finishes.
    Unreachable,
}

impl Function {
    pub fn new(id: FunctionId) -> Function {
        Function {
            id,
            parameters: Vec::new(),
            blocks: IndexVec::new(),
            values: IndexVec::new(),
            inlined: IndexVec::new(),
            result: Type::ANY,
            effects: Effects::ALL,
            cfg: cfg_cache::Cache::default(),
        }
    }

    pub fn add_value(&mut self, name: Option<VariableName>, ty: Type) -> ValueId {
        self.values.push(ValueInfo::new(name, ty))
    }

    pub fn add_block(&mut self, block: Block) -> BlockId {
        self.blocks.push(block);
        BlockId::new(self.blocks.len() - 1)
    }

    pub fn block_ids(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (0..self.blocks.len()).map(BlockId::new)
    }

    pub fn insts(&self) -> impl Iterator<Item = &Inst> {
        self.blocks.iter().flat_map(|block| &block.insts)
    }

    #[inline]
    pub fn type_of(&self, operand: Operand) -> Type {
        match operand {
            Operand::Value(value) => self.values[value].ty,
            Operand::Const(literal) => Type::of_literal(literal),
        }
    }

    /// The calls in progress at `site` within this function, innermost first.
    pub fn frames_at(&self, site: Site) -> impl Iterator<Item = (FunctionId, Span)> {
        let caller = |site: &Site| site.inlined.map(|call| self.inlined[call].site);
        std::iter::successors(Some(site), caller)
            .map(|site| (site.inlined.map_or(self.id, |call| self.inlined[call].callee), site.span))
    }

    /// How many [`Function::frames_at`] gives.
    pub fn depth_at(&self, site: Site) -> i32 {
        self.frames_at(site).count() as i32
    }

    /// By value: the highest [`Cfg::rank`] of a block that reads it.
    pub fn last_reads(&self, cfg: &Cfg) -> IndexVec<ValueId, u32> {
        let mut ranks: IndexVec<ValueId, _> = index_vec![0; self.values.len()];
        for &id in cfg.order() {
            self.blocks[id].operands().filter_map(Operand::as_value).for_each(|it| ranks[it] = cfg.rank(id));
        }
        ranks
    }

    /// How many times each value is read.
    pub fn use_counts(&self) -> IndexVec<ValueId, u32> {
        let mut counts: IndexVec<ValueId, _> = index_vec![0; self.values.len()];
        for value in self.blocks.iter().flat_map(Block::operands).filter_map(Operand::as_value) {
            counts[value] += 1;
        }
        counts
    }
}

impl Block {
    pub fn new(terminator: Terminator) -> Block {
        Block { phis: Vec::new(), insts: Vec::new(), terminator, source_loop: None, runs: 0.0 }
    }

    pub fn definitions(&self) -> impl Iterator<Item = ValueId> {
        self.phis.iter().map(|phi| phi.dest).chain(self.insts.iter().map(|inst| inst.dest))
    }

    /// All that the block reads, PHI inputs included.
    pub fn operands(&self) -> impl Iterator<Item = Operand> {
        let inputs = self.phis.iter().flat_map(|phi| &phi.inputs).map(|&(_, input)| input);
        let args = self.insts.iter().flat_map(|inst| &inst.args).copied();
        inputs.chain(args).chain(self.terminator.operand())
    }

    pub fn for_each_operand_mut(&mut self, mut visit: impl FnMut(&mut Operand)) {
        self.phis.iter_mut().flat_map(|phi| &mut phi.inputs).for_each(|(_, input)| visit(input));
        self.insts.iter_mut().flat_map(|inst| &mut inst.args).for_each(&mut visit);
        self.terminator.operand_mut().into_iter().for_each(visit);
    }
}

impl Phi {
    pub fn input_from(&self, predecessor: BlockId) -> Option<Operand> {
        self.inputs.iter().find(|&&(block, _)| block == predecessor).map(|&(_, input)| input)
    }
}

impl Terminator {
    pub fn operand(self) -> Option<Operand> {
        match self {
            Terminator::Branch { condition: operand, .. } | Terminator::Return(operand) => Some(operand),
            Terminator::Jump(_) | Terminator::Unreachable => None,
        }
    }

    pub fn operand_mut(&mut self) -> Option<&mut Operand> {
        match self {
            Terminator::Branch { condition: operand, .. } | Terminator::Return(operand) => Some(operand),
            Terminator::Jump(_) | Terminator::Unreachable => None,
        }
    }

    pub fn successors(self) -> impl DoubleEndedIterator<Item = BlockId> {
        self.targets().into_iter().flatten()
    }

    fn targets(self) -> [Option<BlockId>; 2] {
        match self {
            Terminator::Jump(target) => [Some(target), None],
            Terminator::Branch { then, otherwise, .. } => [Some(then), Some(otherwise)],
            Terminator::Return(_) | Terminator::Unreachable => [None, None],
        }
    }

    pub fn for_each_target_mut(&mut self, mut visit: impl FnMut(&mut BlockId)) {
        match self {
            Terminator::Jump(target) => visit(target),
            Terminator::Branch { then, otherwise, .. } => {
                visit(then);
                visit(otherwise);
            }
            Terminator::Return(_) | Terminator::Unreachable => {}
        }
    }
}
