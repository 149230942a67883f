//! `branch %1, b1, b2`, where `b2` has never run, becomes `guard_true %1; jump b1`.
//!
//! Code that has not run costs no compile time, and cannot spoil what is known of the code that has.

use rustc_hash::FxHashSet;

use crate::{
    ir::{
        mir::{Function, Terminator},
        op::{Hot, Inst, Op},
        types::Type,
    },
    middle::{analysis::BoxSwitch, context::Context},
};

pub fn run(function: &mut Function, _: &mut Context) {
    let switches = BoxSwitch::find_all(function);
    let in_switch = FxHashSet::from_iter(switches.values().flat_map(|it| &it.tests).map(|&(_, block)| block));
    for id in function.block_ids() {
        let block = &function.blocks[id];
        let Terminator::Branch { condition, then, otherwise } = block.terminator else { continue };
        let site = block.insts.last().map(|test| test.site).unwrap_or_default();
        let guard =
            |holds, next| (Hot::GuardBool(holds), Some(condition), Type::NULL, Terminator::Jump(next));
        let (op, operand, ty, terminator) =
            match [id, then, otherwise].map(|it| function.blocks[it].runs > 0.0) {
                [false, ..] | [_, true, true] => continue,
                [_, true, false] => guard(true, then),
                // A row of guards would have to be tested one by one.
                [_, false, true] if in_switch.contains(&id) => {
                    let (edge, dest) = (function.split_edge(id, then), function.add_value(None, Type::NEVER));
                    function.blocks[edge].insts.push(Inst::new(dest, Op::Hot(Hot::Deoptimize), None, site));
                    function.replace_terminator(edge, Terminator::Unreachable);
                    continue;
                }
                [_, false, true] => guard(false, otherwise),
                [_, false, false] => (Hot::Deoptimize, None, Type::NEVER, Terminator::Unreachable),
            };
        let dest = function.add_value(None, ty);
        function.blocks[id].insts.push(Inst::new(dest, Op::Hot(op), operand, site));
        function.replace_terminator(id, terminator);
    }
    function.remove_unreachable_blocks();
}
