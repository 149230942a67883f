//! `loop { A }` becomes `A; loop { A }`, where a carrier has a single type after the first iteration.
//!
//! A sum that starts at `0` and adds Floats is a Float from the second round on. The next `infer-types` finds
//! that in the remaining loop, which can then keep the sum in a float register.

use index_vec::{IndexVec, index_vec};

use crate::{
    base::index::Lists,
    ir::{
        cfg::{BlockId, Cfg},
        mir::{Duplicator, Function, Phi},
        op::Kind,
        types::Type,
    },
    middle::context::Context,
};

const MAX_SIZE: usize = 80;
/// What the copies may add to one function.
const MAX_GROWTH: usize = 400;

pub fn run(function: &mut Function, _: &mut Context) {
    if !function.blocks.iter().flat_map(|block| &block.phis).any(|phi| is_mixed(function, phi)) {
        return;
    }
    let cfg = function.cfg();
    let loops = cfg.loops();
    let mut members = Lists::new(function.blocks.len());
    for &id in cfg.order().iter().rev() {
        loops.innermost(id).into_iter().for_each(|header| members.push(header.index(), id));
    }
    let mut is_outer: IndexVec<BlockId, _> = index_vec![false; function.blocks.len()];
    loops
        .headers()
        .iter()
        .filter_map(|&header| loops.parent(header))
        .for_each(|outer| is_outer[outer] = true);
    let innermost = loops.headers().iter().copied().filter(|&header| !is_outer[header]);
    let chosen: Vec<BlockId> = innermost.filter(|&header| settles(function, header, &cfg)).collect();

    let (mut duplicator, mut budget) = (Duplicator::new(function, &cfg), MAX_GROWTH);
    // Later loops go first, so the edges into a loop still match `cfg` when it is peeled.
    for &header in chosen.iter().rev() {
        let region: Vec<BlockId> = members.get(header.index()).collect();
        let size: usize = region.iter().map(|&id| 1 + function.blocks[id].insts.len()).sum();
        if size <= MAX_SIZE.min(budget)
            && region.iter().all(|&id| duplicator.is_cheap_to_copy(function, id, &cfg))
        {
            let entries: Vec<_> =
                cfg.predecessors(header).filter(|&from| !cfg.is_back_edge(from, header)).collect();
            duplicator.copy(function, &region, &entries);
            budget -= size;
        }
    }
    duplicator.finish(function);
}

fn is_mixed(function: &Function, phi: &Phi) -> bool {
    function.values[phi.dest].ty == Type::NUMBER
}

fn settles(function: &Function, header: BlockId, cfg: &Cfg) -> bool {
    function.blocks[header].phis.iter().filter(|phi| is_mixed(function, phi)).any(|phi| {
        let mut latches = phi.inputs.iter().filter(|&&(from, _)| cfg.is_back_edge(from, header));
        latches.all(|&(_, input)| function.type_of(input).is(Kind::Float))
    })
}
