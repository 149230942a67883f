//! `v2 = phi [v1, v2]` becomes `v1`.
//!
//! Folding a branch can leave a carrier that no remaining path changes.

use crate::{
    base::index::Lists,
    ir::{
        mir::{Function, Phi, edit::Substitution},
        op::Operand,
    },
    middle::context::Context,
};

pub fn run(function: &mut Function, _: &mut Context) {
    let mut pending: Vec<&Phi> = function.blocks.iter().rev().flat_map(|block| &block.phis).collect();
    if pending.is_empty() {
        return;
    }
    let mut substitution = Substitution::default();
    // By value: the PHIs that may become trivial once it is replaced.
    let mut waiting = Lists::new(function.values.len());
    while let Some(phi) = pending.pop() {
        if substitution.is_replaced(phi.dest) {
            continue;
        }
        let inputs = phi.inputs.iter().map(|&(_, input)| substitution.resolve(input));
        let mut inputs = inputs.filter(|&input| input != phi.dest.into());
        let Some(first) = inputs.next() else { continue };
        if let Some(other) = inputs.find(|&input| input != first) {
            [first, other]
                .into_iter()
                .filter_map(Operand::as_value)
                .for_each(|it| waiting.push(it.index(), phi));
        } else {
            substitution.replace(phi.dest, first);
            pending.extend(waiting.get(phi.dest.index()));
        }
    }
    substitution.apply(function);
}
