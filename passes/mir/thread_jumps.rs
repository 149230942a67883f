//! An edge that brings `true` to `%1 = phi …; branch %1, b2, b3` goes to a copy of that block that jumps to `b2`.
//!
//! An inlined predicate, or `a || b` kept in a variable, then branches where it is decided. Tests of the PHI
//! against constants and null are decided in the same way.

use rustc_hash::FxHashMap;

use crate::{
    analysis::results,
    mir::{Block, BlockId, Cfg, Function, Terminator, Variables},
    op::{Literal, Operand, Operands, ValueId},
    pipeline::Context,
};

const MAX_COPIED_INSTS: usize = 4;
const MAX_PREDECESSORS: usize = 64;
/// How many blocks on a copied value may still be read. Each of them may need a PHI for it.
const MAX_REACH: u32 = 200;

pub fn run(function: &mut Function, _: &mut Context) {
    if !function.block_ids().any(|id| !decided_edges(function, id).is_empty()) {
        return;
    }
    let cfg = function.cfg();
    let last_reads = function.last_reads(&cfg);
    let mut variables = Variables::default();
    // The values that now have copies, each with its own block.
    let mut copied = FxHashMap::default();
    for &id in cfg.order().iter().filter(|&&id| !cfg.loops().is_header(id)) {
        let edges = decided_edges(function, id);
        let is_far = |value: ValueId| last_reads[value] > cfg.rank(id) + MAX_REACH;
        if edges.is_empty() || function.blocks[id].definitions().any(is_far) {
            continue;
        }
        for value in function.blocks[id].definitions() {
            variables.define(value, id, value.into());
            copied.insert(value, id);
        }
        for (side, target) in function.blocks[id].terminator.successors().enumerate() {
            let sources = edges.iter().filter(|&&(_, holds)| holds == (side == 0)).map(|&(from, _)| from);
            bypass(function, id, &sources.collect::<Vec<_>>(), target, &mut variables);
        }
    }
    if !copied.is_empty() {
        let cfg = function.cfg();
        reconnect(function, &cfg, &copied, &mut variables);
        variables.finish(function, &cfg);
        function.remove_unreachable_blocks();
    }
}

/// The predecessors whose inputs decide the block's branch, with the outcomes.
fn decided_edges(function: &Function, id: BlockId) -> Vec<(BlockId, bool)> {
    let block = &function.blocks[id];
    let (Terminator::Branch { condition, .. }, Some(first)) = (block.terminator, block.phis.first()) else {
        return Vec::new();
    };
    if block.insts.len() > MAX_COPIED_INSTS || first.inputs.len() > MAX_PREDECESSORS {
        return Vec::new();
    }
    let outcome = |from| {
        let seen = |operand: Operand| {
            let phi = block.phis.iter().find(|phi| operand == phi.dest.into());
            phi.and_then(|phi| phi.input_from(from)).unwrap_or(operand)
        };
        if let Operand::Const(Literal::Bool(holds)) = seen(condition) {
            return Some(holds);
        }
        let test = block.insts.iter().find(|inst| condition == inst.dest.into())?;
        results::decided(function, test.op, &test.args.iter().map(|&arg| seen(arg)).collect::<Operands>())
    };
    first.inputs.iter().filter_map(|&(from, _)| Some((from, outcome(from)?))).collect()
}

fn bypass(
    function: &mut Function,
    id: BlockId,
    sources: &[BlockId],
    target: BlockId,
    variables: &mut Variables,
) {
    if sources.is_empty() {
        return;
    }
    let copy_id = BlockId::new(function.blocks.len());
    let mut copy = Block { terminator: Terminator::Jump(target), ..function.blocks[id].clone() };
    copy.phis.iter_mut().for_each(|phi| phi.inputs.retain(|(from, _)| sources.contains(from)));
    let renamed: FxHashMap<ValueId, Operand> = (copy.definitions())
        .map(|value| {
            (value, function.add_value(function.values[value].name, function.values[value].ty).into())
        })
        .collect();
    copy.definitions().for_each(|value| variables.define(value, copy_id, renamed[&value]));
    copy.map_values(|value| renamed.get(&value).copied().unwrap_or(value.into()));
    function.add_block(copy);
    for &from in sources {
        function.blocks[from].terminator.retarget(id, copy_id);
        function.blocks[id].remove_phi_inputs(from);
    }
    for phi in &mut function.blocks[target].phis {
        phi.inputs.extend(phi.input_from(id).map(|input| (copy_id, input)));
    }
}

/// Makes each use of a copied value read the copy that reaches it.
fn reconnect(
    function: &mut Function,
    cfg: &Cfg,
    copied: &FxHashMap<ValueId, BlockId>,
    variables: &mut Variables,
) {
    let values = &mut function.values;
    for &id in cfg.order() {
        let block = &mut function.blocks[id];
        for (from, input) in block.phis.iter_mut().flat_map(|phi| &mut phi.inputs) {
            if let Some(value) =
                input.as_value().filter(|value| copied.contains_key(value) && cfg.is_reachable(*from))
            {
                *input = variables.at_end(value, *from, cfg, values);
            }
        }
        let args = block.insts.iter_mut().flat_map(|inst| &mut inst.args);
        for operand in args.chain(block.terminator.operand_mut()) {
            if let Some(value) =
                operand.as_value().filter(|value| copied.get(value).is_some_and(|&home| home != id))
            {
                *operand = variables.at_start(value, id, cfg, values);
            }
        }
    }
}
