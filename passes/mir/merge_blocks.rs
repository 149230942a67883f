//! `b1: A; jump b2` and `b2: B` become `b1: A; B`, where nothing else goes to `b2`.

use index_vec::{IndexVec, index_vec};

use crate::{
    ir::{
        cfg::BlockId,
        mir::{Block, Function, Terminator, edit::Substitution},
    },
    middle::context::Context,
};

pub fn run(function: &mut Function, _: &mut Context) {
    let counts = function.predecessor_counts();
    let mut is_absorbed: IndexVec<BlockId, _> = index_vec![false; function.blocks.len()];
    for block in &function.blocks {
        if let Terminator::Jump(next) = block.terminator {
            is_absorbed[next] = counts[next] == 1;
        }
    }
    if !is_absorbed.contains(&true) {
        return;
    }
    let mut homes: IndexVec<BlockId, BlockId> = function.block_ids().collect();
    let mut substitution = Substitution::default();
    for id in function.block_ids().filter(|&id| !is_absorbed[id]) {
        while let Terminator::Jump(next) = function.blocks[id].terminator
            && is_absorbed[next]
        {
            let mut tail = std::mem::replace(&mut function.blocks[next], Block::new(Terminator::Unreachable));
            tail.phis.iter().for_each(|phi| substitution.replace(phi.dest, phi.inputs[0].1));
            function.blocks[id].insts.append(&mut tail.insts);
            function.blocks[id].terminator = tail.terminator;
            homes[next] = id;
        }
    }
    let phis = function.blocks.iter_mut().flat_map(|block| &mut block.phis);
    phis.flat_map(|phi| &mut phi.inputs).for_each(|(from, _)| *from = homes[*from]);
    function.remove_unreachable_blocks();
    substitution.apply(function);
}
