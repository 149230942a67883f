//! An edge to `b2: %2 = phi [..]; jump b3` goes straight to `b3`, whose PHIs take the inputs of `%2`.
//!
//! Nested `if`s and inlined returns leave such blocks. Skipping them brings a constant PHI input next to the
//! branch that tests it, where `thread-jumps` can use it.

use index_vec::IndexVec;

use crate::{
    ir::{
        cfg::BlockId,
        mir::{Function, Terminator},
        op::{Operand, ValueId},
    },
    middle::context::Context,
};

/// Skipping a block searches the target's PHI inputs, so a target with more than this is left alone.
const MAX_TARGET_INPUTS: usize = 32;

pub fn run(function: &mut Function, _: &mut Context) {
    if !function.block_ids().any(|id| target_of_empty(function, id).is_some()) {
        return;
    }
    let cfg = function.cfg();
    let use_counts = function.use_counts();
    // Later blocks go first, so a block's predecessors still match `cfg` when it is visited.
    for &id in cfg.order().iter().rev() {
        let Some(target) = target_of_empty(function, id) else { continue };
        if cfg.predecessors(id).any(|from| cfg.is_back_edge(from, id))
            || !only_feeds(function, id, target, &use_counts)
        {
            continue;
        }
        cfg.predecessors(id).for_each(|from| redirect(function, from, id, target));
    }
    function.remove_unreachable_blocks();
}

fn target_of_empty(function: &Function, id: BlockId) -> Option<BlockId> {
    let block = &function.blocks[id];
    let Terminator::Jump(target) = block.terminator else { return None };
    let is_narrow =
        || function.blocks[target].phis.first().is_none_or(|phi| phi.inputs.len() <= MAX_TARGET_INPUTS);
    (block.insts.is_empty() && id != BlockId::ENTRY && is_narrow()).then_some(target)
}

/// Whether the block's PHIs are read by nothing but the target's, each once.
fn only_feeds(
    function: &Function,
    id: BlockId,
    target: BlockId,
    use_counts: &IndexVec<ValueId, u32>,
) -> bool {
    let own = &function.blocks[id].phis;
    let passed = function.blocks[target].phis.iter().filter_map(|phi| phi.input_from(id)?.as_value());
    own.len() <= 8
        && own.iter().all(|phi| use_counts[phi.dest] == 1 && passed.clone().any(|value| value == phi.dest))
}

fn redirect(function: &mut Function, from: BlockId, empty: BlockId, target: BlockId) {
    let through = |input: Operand| {
        let phi = function.blocks[empty].phis.iter().find(|phi| input == phi.dest.into());
        phi.map_or(Some(input), |phi| phi.input_from(from))
    };
    let inputs = function.blocks[target].phis.iter().map(|phi| through(phi.input_from(empty)?));
    let Some(inputs) = inputs.collect::<Option<Vec<Operand>>>() else { return };
    let mut terminator = function.blocks[from].terminator;
    if terminator.successors().all(|successor| successor != target) {
        terminator.retarget(empty, target);
        let phis = function.blocks[target].phis.iter_mut();
        phis.zip(inputs).for_each(|(phi, input)| phi.inputs.push((from, input)));
    } else if function.blocks[target]
        .phis
        .iter()
        .zip(inputs)
        .all(|(phi, it)| phi.input_from(from) == Some(it))
    {
        terminator = Terminator::Jump(target);
    }
    function.replace_terminator(from, terminator);
}
