//! `%1 = allocate $Point; set_slot 0(%1, %x); set_slot 1(%1, %y)` becomes `%1 = assemble $Point(%x, %y)`.
//!
//! The slots are then written once, and not first with null.

use crate::{
    ir::{
        mir::Function,
        op::{Inst, Op, Operand},
    },
    middle::context::Context,
};

pub fn run(function: &mut Function, cx: &mut Context) {
    let use_counts = function.use_counts();
    for block in &mut function.blocks {
        let mut open: Option<Inst> = None;
        for inst in std::mem::take(&mut block.insts) {
            let object = open.as_ref().map(|open| Operand::from(open.dest));
            let uses = inst.args.iter().filter(|&&arg| Some(arg) == object).count();
            match (inst.op, &mut open) {
                (Op::SetSlot(slot), Some(open))
                    if uses == 1 && Some(inst.args[0]) == object && use_counts[inst.dest] == 0 =>
                {
                    open.args[slot as usize] = inst.args[1];
                }
                (Op::Allocate(of), _) => {
                    let nulls = cx.declarations.boxes[of].fields.iter().map(|_| Operand::NULL);
                    block.insts.extend(open.replace(Inst::new(
                        inst.dest,
                        Op::Assemble(of),
                        nulls,
                        inst.site,
                    )));
                }
                (op, _) => {
                    // Waiting any longer would keep the fields' values in registers across calls.
                    let may_pass =
                        uses == 0 && matches!(op, Op::Unary(_) | Op::Binary(_) | Op::GetSlot(_) | Op::Narrow);
                    block.insts.extend(open.take_if(|_| !may_pass));
                    block.insts.push(inst);
                }
            }
        }
        block.insts.extend(open);
    }
}
