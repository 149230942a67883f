//! A PHI stays only in the iterated dominance frontier of its variable's definitions. Any other, such as
//! `sum2 = phi [sum1]` at an exit that only the header takes, becomes the value from its immediate dominator.
//!
//! A block is in a definition's frontier if the definition dominates one of its predecessors, but does not
//! strictly dominate the block. Assigning a constant or a copy leaves no instruction behind, so such a
//! definition is recognised by a PHI input that differs from the others.

use index_vec::{IndexVec, index_vec};

use crate::{
    base::index::Lists,
    ir::{
        cfg::{BlockId, Cfg},
        mir::{Function, edit::Substitution},
        op::{Operand, ValueId},
    },
    middle::context::Context,
};

pub fn run(function: &mut Function, _: &mut Context) {
    if function.blocks.iter().all(|block| block.phis.is_empty()) {
        return;
    }
    let cfg = function.cfg();
    let mut frontiers = Frontiers::new(function, &cfg);
    function.insts().for_each(|inst| frontiers.add_definition(inst.dest));
    loop {
        if let Some(mut substitution) = replace_the_rest(function, &cfg, &mut frontiers) {
            return substitution.apply(function);
        }
    }
}

struct Frontiers {
    /// For each value, the PHIs in its dominance frontier that read it.
    phis: Lists<ValueId>,
    is_definition: IndexVec<ValueId, bool>,
    pending: Vec<ValueId>,
}

impl Frontiers {
    fn new(function: &Function, cfg: &Cfg) -> Frontiers {
        let count = function.values.len();
        let mut homes: IndexVec<ValueId, _> = index_vec![BlockId::ENTRY; count];
        // Each value's original definition, looking through PHIs whose inputs are all the same.
        let mut sources: IndexVec<ValueId, ValueId> = (0..count).map(ValueId::new).collect();
        for &id in cfg.order() {
            function.blocks[id].insts.iter().for_each(|inst| homes[inst.dest] = id);
            for phi in &function.blocks[id].phis {
                homes[phi.dest] = id;
                if let [(_, first @ Operand::Value(value)), rest @ ..] = phi.inputs.as_slice()
                    && rest.iter().all(|(_, input)| input == first)
                {
                    sources[phi.dest] = sources[*value];
                }
            }
        }
        let (dominators, mut phis) = (cfg.dominators(), Lists::new(count));
        for (id, block) in function.block_ids().zip(&function.blocks) {
            for phi in &block.phis {
                let inputs = phi.inputs.iter().filter_map(|(_, input)| Some(sources[input.as_value()?]));
                inputs
                    .filter(|&input| homes[input] == id || !dominators.dominates(homes[input], id))
                    .for_each(|input| phis.push(input.index(), phi.dest));
            }
        }
        Frontiers { phis, is_definition: index_vec![false; count], pending: Vec::new() }
    }

    /// Each PHI in a definition's frontier is a definition in turn.
    fn add_definition(&mut self, value: ValueId) {
        self.pending.push(value);
        while let Some(value) = self.pending.pop() {
            if !std::mem::replace(&mut self.is_definition[value], true) {
                self.pending.extend(self.phis.get(value.index()));
            }
        }
    }
}

/// Replaces each unneeded PHI with its incoming value. A PHI whose edges bring different values is needed
/// after all. If that only shows on a back edge, earlier replacements may be wrong, and `None` asks for
/// another round.
fn replace_the_rest(function: &Function, cfg: &Cfg, frontiers: &mut Frontiers) -> Option<Substitution> {
    let mut substitution = Substitution::default();
    let mut assumed = Vec::new();
    for &id in cfg.order() {
        for phi in &function.blocks[id].phis {
            if frontiers.is_definition[phi.dest] {
                continue;
            }
            let forward = phi.inputs.iter().filter(|&&(from, _)| !cfg.is_back_edge(from, id));
            let mut entering = forward.map(|&(_, input)| substitution.resolve(input));
            match entering.next().filter(|&first| entering.all(|other| other == first)) {
                Some(value) => {
                    substitution.replace(phi.dest, value);
                    assumed.push((phi, value));
                }
                None => frontiers.add_definition(phi.dest),
            }
        }
    }
    let mut holds = true;
    for (phi, value) in assumed {
        let is_same = |&(_, input): &(BlockId, Operand)| substitution.resolve(input) == value;
        if !phi.inputs.iter().all(is_same) {
            frontiers.add_definition(phi.dest);
            holds = false;
        }
    }
    holds.then_some(substitution)
}
