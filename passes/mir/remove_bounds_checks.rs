//! In `loop(i < a.length()) { … }`, where `i` counts up from 0, `a.get(i)` becomes `get_element`.
//!
//! The array must never shrink or hold null. The element then needs no bounds test and no null test.

use rustc_hash::FxHashMap;

use crate::{
    ir::{
        cfg::{BlockId, Cfg},
        library::Method,
        mir::{Function, Phi, Terminator},
        op::{BinaryOp, Inst, Kind, Op, Operand, ValueId},
    },
    middle::{
        analysis::{Sum, Sums},
        context::Context,
    },
};

/// A counter that grows by no more than this at a step would take years to wrap.
const MAX_STEP: i64 = 16;
const MAX_CONSTANT: u64 = 1 << 31;
/// How many PHIs a counter is followed through, and how many tests of it are tried.
const MAX_SEARCH: usize = 16;

pub fn run(function: &mut Function, _: &mut Context) {
    if !function.insts().any(|inst| is_candidate(function, inst)) {
        return;
    }
    let (cfg, sums) = (function.cfg(), Sums::of(function));
    let small = |operand| sums.get(operand).filter(|sum| sum.offset.unsigned_abs() < MAX_CONSTANT);
    let phis: FxHashMap<ValueId, &Phi> =
        function.blocks.iter().flat_map(|it| &it.phis).map(|it| (it.dest, it)).collect();
    let limits = limits(function, &cfg, &small);
    let mut proved = Vec::new();
    for (id, block) in function.block_ids().zip(&function.blocks) {
        for (place, inst) in block.insts.iter().enumerate().filter(|(_, inst)| is_candidate(function, inst)) {
            let (Some(array), Some(index)) = (small(inst.args[0]), small(inst.args[1])) else { continue };
            let tests = limits.get(&(array.base, index.base)).into_iter().flatten().take(MAX_SEARCH);
            if tests
                .filter(|&&(_, most)| index.offset <= most)
                .any(|&(side, _)| cfg.dominators().dominates(side, id))
                && lowest(index.base, &phis, &small).is_some_and(|lowest| lowest + index.offset >= 0)
            {
                proved.push((id, place));
            }
        }
    }
    for (id, place) in proved {
        let inst = &mut function.blocks[id].insts[place];
        inst.op = Op::GetElement;
        function.values[inst.dest].ty = function.values[inst.dest].ty.without(Kind::Null);
    }
}

fn is_candidate(function: &Function, inst: &Inst) -> bool {
    let (Op::CallMethod(_, Method::GET), &[array, index], false) = (inst.op, &inst.args[..], inst.catches)
    else {
        return false;
    };
    let array = function.type_of(array);
    array.is(Kind::Array)
        && !array.may_be_sparse_array()
        && function.type_of(index).is(Kind::Int)
        && !function.values[inst.dest].ty.is(Kind::Null)
}

/// Keyed by an array and an index variable. An entry `(block, k)` says that `index + k` is below the array's
/// length in all the code that `block` dominates.
type Limits = FxHashMap<(Option<ValueId>, Option<ValueId>), Vec<(BlockId, i64)>>;

fn limits(function: &Function, cfg: &Cfg, small: &impl Fn(Operand) -> Option<Sum>) -> Limits {
    let is_length = |inst: &&Inst| matches!(inst.op, Op::CallMethod(_, Method::LENGTH));
    let lengths: FxHashMap<ValueId, Operand> =
        function.insts().filter(is_length).map(|it| (it.dest, it.args[0])).collect();
    let mut limits = Limits::default();
    for block in &function.blocks {
        let (Terminator::Branch { condition, then, otherwise }, Some(test)) =
            (block.terminator, block.insts.last())
        else {
            continue;
        };
        let (Op::Binary(op), true) = (test.op, condition == test.dest.into()) else { continue };
        for (side, holds) in [(then, Some(op)), (otherwise, op.negated())] {
            let (lower, gap) = match holds {
                Some(BinaryOp::Lt) => (0, 0),
                Some(BinaryOp::Le) => (0, 1),
                Some(BinaryOp::Gt) => (1, 0),
                Some(BinaryOp::Ge) => (1, 1),
                _ => continue,
            };
            if let (Some(index), Some(bound)) = (small(test.args[lower]), small(test.args[1 - lower]))
                && let Some(array) = bound.base.and_then(|length| small(*lengths.get(&length)?))
                && cfg.sole_predecessor(side).is_some()
            {
                limits
                    .entry((array.base, index.base))
                    .or_default()
                    .push((side, index.offset - bound.offset - gap));
            }
        }
    }
    limits
}

/// A lower bound of a counter that starts from constants and only takes small steps up.
fn lowest(
    base: Option<ValueId>,
    phis: &FxHashMap<ValueId, &Phi>,
    small: &impl Fn(Operand) -> Option<Sum>,
) -> Option<i64> {
    let Some(base) = base else { return Some(0) };
    let (mut seen, mut lowest) = (vec![base], i64::from(i32::MAX));
    for next in 0..MAX_SEARCH {
        let Some(value) = seen.get(next) else { return Some(lowest) };
        for &(_, input) in phis.get(value).filter(|phi| phi.inputs.len() <= MAX_SEARCH)?.inputs.iter() {
            match small(input)? {
                Sum { base: None, offset } => lowest = lowest.min(offset),
                Sum { base: Some(earlier), offset: 0..=MAX_STEP } if !seen.contains(&earlier) => {
                    seen.push(earlier)
                }
                Sum { offset: 0..=MAX_STEP, .. } => {}
                _ => return None,
            }
        }
    }
    None
}
