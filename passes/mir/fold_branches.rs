//! `branch true, b1, b2` becomes `jump b1`. A branch on `not %1` becomes one on `%1`, with swapped sides.

use crate::{
    ir::{
        mir::{Function, Terminator},
        op::{Inst, Literal, Op, Operand, UnaryOp},
    },
    middle::context::Context,
};

pub fn run(function: &mut Function, _: &mut Context) {
    let mut is_cut = false;
    for id in function.block_ids() {
        let block = &mut function.blocks[id];
        let Terminator::Branch { mut condition, mut then, mut otherwise } = block.terminator else {
            continue;
        };
        let is_not = |inst: &&Inst| inst.op == Op::Unary(UnaryOp::Not);
        for not in block.insts.iter().rev().filter(is_not) {
            if condition == not.dest.into() {
                (condition, then, otherwise) = (not.args[0], otherwise, then);
            }
        }
        block.terminator = Terminator::Branch { condition, then, otherwise };
        if let Operand::Const(Literal::Bool(holds)) = condition {
            function.replace_terminator(id, Terminator::Jump(if holds { then } else { otherwise }));
            is_cut = true;
        }
    }
    if is_cut {
        function.remove_unreachable_blocks();
    }
}
