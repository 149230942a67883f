//! Makes a function that starts at a loop's header, to take over a call that is running.

use index_vec::{IndexVec, index_vec};

use crate::ir::{
    cfg::{BlockId, Cfg},
    mir::{Block, Function, Terminator, edit::Substitution},
    op::{Hot, Inst, Op, Operand, ValueId},
    types::Type,
};

/// Going round a loop that encloses the start is left to the VM, which keeps the loops nested as they were.
fn is_followed(cfg: &Cfg, start: BlockId, to: BlockId) -> bool {
    to == start || !cfg.loops().is_header(to) || !cfg.loops().contains(to, start)
}

/// The blocks that are in the function which starts at `start`.
pub fn reached_from(function: &Function, start: BlockId) -> IndexVec<BlockId, bool> {
    let (cfg, mut pending) = (function.cfg(), vec![start]);
    let mut is_reached: IndexVec<BlockId, _> = index_vec![false; function.blocks.len()];
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut is_reached[id], true) {
            pending.extend(
                function.blocks[id].terminator.successors().filter(|&to| is_followed(&cfg, start, to)),
            );
        }
    }
    is_reached
}

/// The function has its checkpoints. Its parameters become the values that the header's checkpoint lists.
pub fn enter_at_loop(function: &mut Function, header: BlockId) {
    let (cfg, checkpoint) = (function.cfg(), function.blocks[header].insts[0].clone());
    for outer in cfg.loops().enclosing(header).skip(1) {
        let dest = function.add_value(None, Type::NEVER);
        let block = &mut function.blocks[outer];
        block.insts.truncate(1);
        // The PHIs' old names go on to stand for the round that is under way.
        for (phi, listed) in block.phis.iter_mut().zip(&mut block.insts[0].args) {
            phi.dest = function.values.push(function.values[phi.dest]);
            *listed = phi.dest.into();
        }
        block.insts.push(Inst::new(dest, Op::Hot(Hot::Deoptimize), [], checkpoint.site));
        function.replace_terminator(outer, Terminator::Unreachable);
    }
    let live = checkpoint.args.iter().filter_map(|arg| arg.as_value());
    let parameters: Vec<ValueId> =
        live.clone().map(|value| function.values.push(function.values[value])).collect();
    let mut substitution = Substitution::default();
    for (index, (value, &parameter)) in live.zip(&parameters).enumerate() {
        match function.blocks[header].phis.get_mut(index) {
            Some(phi) => phi.inputs.push((BlockId::ENTRY, parameter.into())),
            None => substitution.replace(value, parameter.into()),
        }
    }
    let dest = function.add_value(None, Type::NULL);
    let first =
        Inst::new(dest, checkpoint.op, parameters.iter().copied().map(Operand::from), checkpoint.site);
    function.blocks[BlockId::ENTRY] =
        Block { insts: vec![first], runs: 1.0, ..Block::new(Terminator::Jump(header)) };
    function.parameters = parameters;
    function.remove_unreachable_blocks();
    substitution.apply(function);
}
