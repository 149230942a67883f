//! Which values are still needed at the start of each block.

use index_vec::{IndexVec, index_vec};

use crate::ir::{
    cfg::BlockId,
    mir::Function,
    op::{Op, Operand, ValueId},
};

/// The copy that a PHI of `target` makes on one edge.
#[derive(Clone, Copy, Debug)]
pub struct EdgeCopy {
    pub target: BlockId,
    pub dest: ValueId,
    pub input: Operand,
}

/// Speaks of owners only: see [`Liveness::owner`].
#[derive(Debug)]
pub struct Liveness {
    owners: IndexVec<ValueId, ValueId>,
    live_in: IndexVec<BlockId, Vec<ValueId>>,
    copies: IndexVec<BlockId, Vec<EdgeCopy>>,
    long_lived: IndexVec<ValueId, bool>,
}

impl Liveness {
    /// Gives up on a value that lives through more than `block_limit` blocks, which keeps the work linear.
    pub fn new(function: &Function, block_limit: usize) -> Liveness {
        Liveness::find(function, block_limit, true)
    }

    /// Here every value is its own owner.
    pub fn of_each_name(function: &Function) -> Liveness {
        Liveness::find(function, usize::MAX, false)
    }

    fn find(function: &Function, block_limit: usize, shares_storage: bool) -> Liveness {
        let cfg = function.cfg();
        let mut home: IndexVec<ValueId, _> = index_vec![BlockId::ENTRY; function.values.len()];
        let mut copies: IndexVec<BlockId, _> = index_vec![Vec::new(); function.blocks.len()];
        let mut owners: IndexVec<ValueId, ValueId> = (0..function.values.len()).map(ValueId::new).collect();
        let mut outside_uses = Vec::new();
        for &id in cfg.order() {
            let block = &function.blocks[id];
            for phi in &block.phis {
                home[phi.dest] = id;
                for &(from, input) in &phi.inputs {
                    copies[from].push(EdgeCopy { target: id, dest: phi.dest, input });
                }
            }
            for inst in &block.insts {
                home[inst.dest] = id;
                if let (Op::Narrow | Op::NotNull(..), &[Operand::Value(same)]) = (inst.op, &inst.args[..])
                    && shares_storage
                {
                    owners[inst.dest] = owners[same];
                }
            }
        }
        for &id in cfg.order() {
            let block = &function.blocks[id];
            let args = block.insts.iter().flat_map(|inst| &inst.args).copied();
            let operands =
                args.chain(block.terminator.operand()).chain(copies[id].iter().map(|copy| copy.input));
            let values = operands.filter_map(Operand::as_value).map(|value| owners[value]);
            outside_uses.extend(values.filter(|&value| home[value] != id).map(|value| (value, id)));
        }
        outside_uses.sort_unstable();

        let mut live_in: IndexVec<BlockId, _> = index_vec![Vec::new(); function.blocks.len()];
        let mut long_lived: IndexVec<ValueId, _> = index_vec![false; function.values.len()];
        let mut last_visitor: IndexVec<BlockId, _> = index_vec![None; function.blocks.len()];
        let mut reached = Vec::new();
        for uses in outside_uses.chunk_by(|a, b| a.0 == b.0) {
            let value = uses[0].0;
            let mut is_new =
                |&block: &BlockId| block != home[value] && last_visitor[block].replace(value) != Some(value);
            reached.clear();
            reached.extend(uses.iter().map(|&(_, block)| block).filter(&mut is_new));
            let mut next = 0;
            while next < reached.len() && reached.len() <= block_limit {
                reached.extend(cfg.predecessors(reached[next]).filter(&mut is_new));
                next += 1;
            }
            if reached.len() > block_limit {
                long_lived[value] = true;
            } else {
                reached.iter().for_each(|&block| live_in[block].push(value));
            }
        }
        Liveness { owners, live_in, copies, long_lived }
    }

    /// The value whose storage `value` uses: itself, unless it only renames another with a narrower type.
    pub fn owner(&self, value: ValueId) -> ValueId {
        self.owners[value]
    }

    pub fn owner_of(&self, operand: Operand) -> Option<ValueId> {
        operand.as_value().map(|value| self.owners[value])
    }

    /// Leaves out the block's own PHIs, and long-lived values.
    pub fn live_in(&self, block: BlockId) -> &[ValueId] {
        &self.live_in[block]
    }

    /// May list a value twice.
    pub fn live_out(&self, function: &Function, block: BlockId) -> impl Iterator<Item = ValueId> {
        let successors = function.blocks[block].terminator.successors();
        let inputs = self.copies[block].iter().filter_map(|copy| self.owner_of(copy.input));
        successors.flat_map(|successor| self.live_in(successor)).copied().chain(inputs)
    }

    /// In the order of the target's PHIs.
    pub fn copies(&self, from: BlockId, to: BlockId) -> impl Iterator<Item = &EdgeCopy> {
        self.copies[from].iter().filter(move |copy| copy.target == to)
    }

    /// Such a value must be taken as live everywhere.
    pub fn is_long_lived(&self, value: ValueId) -> bool {
        self.long_lived[value]
    }
}
