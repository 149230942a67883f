//! `%2 = get_slot 0(%1); …; %5 = get_slot 0(%1)` uses `%2` for `%5`, if nothing between can write that field.
//!
//! Repeated arithmetic is reused too, and a load after a store takes the stored value. Tests are left alone:
//! repeating one next to its branch costs less than keeping a Bool.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHasher};

use crate::{
    base::symbol::Symbol,
    ir::{
        library::Method,
        mir::{Function, Rewrite, Rewriter},
        op::{Hot, Inst, Kind, Op, Operand},
    },
    middle::{analysis::Footprints, context::Context},
};

pub fn run(function: &mut Function, cx: &mut Context) {
    let cfg = function.cfg();
    let footprints = Footprints::of(function, &cfg, cx.known());
    let versions = footprints.memory_versions(function, &cfg);
    // Maps the hash of an operation and its operands to the latest such instruction. Storing only the hash
    // keeps the table small, so a hit is checked against the instruction itself.
    let mut table = FxHashMap::with_capacity_and_hasher(function.values.len() / 2, FxBuildHasher);
    function.rewrite(|rewriter, inst| {
        let (op, operands, result) = shown(rewriter, inst);
        let is_store = result != inst.dest.into();
        if inst.catches || op.gives_bool() || !is_store && footprints.get(inst.dest).reads.is_none() {
            return None;
        }
        let origin = |&operand: &Operand| rewriter.origin(operand);
        let mut hasher = FxHasher::default();
        (op, versions[inst.dest]).hash(&mut hasher);
        operands.iter().for_each(|operand| origin(operand).hash(&mut hasher));
        let own = (inst.dest, rewriter.block);
        let latest = table.entry(hasher.finish()).or_insert(own);
        let (earlier, block) = *latest;
        if !is_store
            && earlier != inst.dest
            && let Some(known) = rewriter.definition(earlier.into()).map(|it| shown(rewriter, it))
            && (known.0, versions[earlier]) == (op, versions[inst.dest])
            && known.1.iter().map(origin).eq(operands.iter().map(origin))
            && (block == rewriter.block || cfg.dominators().dominates(block, rewriter.block))
        {
            return Some(Rewrite::Use(known.2));
        }
        *latest = own;
        None
    });
}

/// What the instruction tells us: this operation on these operands gives this result. A store tells us what
/// the matching load would give.
#[inline]
fn shown<'i>(rewriter: &Rewriter, inst: &'i Inst) -> (Op, &'i [Operand], Operand) {
    match (inst.op, &inst.args[..]) {
        (Op::SetSlot(slot), [place @ .., stored]) => (Op::GetSlot(slot), place, *stored),
        (Op::Hot(Hot::StoreElement(packing)), [place @ .., stored]) => {
            (Op::Hot(Hot::LoadElement(packing)), place, *stored)
        }
        (Op::CellSet, [place @ .., stored]) => (Op::CellGet, place, *stored),
        (Op::CallMethod(_, Method::SET), &[array, _, stored]) if rewriter.ty(array).is(Kind::Array) => {
            (Op::CallMethod(Symbol::new("get"), Method::GET), &inst.args[..2], stored)
        }
        (op, operands) => (op, operands, inst.dest.into()),
    }
}
