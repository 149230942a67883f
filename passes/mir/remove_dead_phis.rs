//! `v2 = phi [v1, v3]` goes if no instruction, branch or return needs it, even through other PHIs.
//!
//! Lowering leaves such PHIs, since an `EnvLayout` may hold a variable that is overwritten before it is read.

use index_vec::{IndexVec, index_vec};

use crate::{
    ir::{mir::Function, op::ValueId},
    middle::context::Context,
};

pub fn run(function: &mut Function, _: &mut Context) {
    if function.blocks.iter().all(|block| block.phis.is_empty()) {
        return;
    }
    // Every PHI starts here, and is taken out once something is found to need it.
    let mut unneeded: IndexVec<ValueId, _> = index_vec![None; function.values.len()];
    function.blocks.iter().flat_map(|block| &block.phis).for_each(|phi| unneeded[phi.dest] = Some(phi));
    let mut pending = Vec::new();
    for block in &function.blocks {
        let args = block.insts.iter().flat_map(|inst| &inst.args).copied().chain(block.terminator.operand());
        args.filter_map(|arg| unneeded[arg.as_value()?].take()).for_each(|phi| pending.push(phi));
    }
    while let Some(phi) = pending.pop() {
        pending.extend(phi.inputs.iter().filter_map(|(_, input)| unneeded[input.as_value()?].take()));
    }
    let dead: Vec<ValueId> = unneeded.into_iter().flatten().map(|phi| phi.dest).collect();
    if !dead.is_empty() {
        for block in &mut function.blocks {
            block.phis.retain(|phi| dead.binary_search(&phi.dest).is_err());
        }
    }
}
