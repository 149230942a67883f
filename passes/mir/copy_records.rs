//! `with y(%1, %2)`, where `%1: $Point`, becomes `%3 = get_slot 0(%1); assemble $Point(%3, %2)`.
//!
//! The copy is then made like any other value, or not at all.

use crate::{
    ir::{
        declarations::BoxKind,
        mir::{Function, Rewrite},
        op::Op,
        types::Type,
    },
    middle::context::Context,
};

pub fn run(function: &mut Function, cx: &mut Context) {
    if !cx.facts.assembles || !function.insts().any(|inst| matches!(inst.op, Op::With(_))) {
        return;
    }
    function.rewrite(|rewriter, inst| {
        let (Op::With(name), &[record, value]) = (inst.op, &inst.args[..]) else { return None };
        let of = rewriter.ty(record).common(Some)?;
        let declared = Some(&cx.declarations.boxes[of]).filter(|it| it.kind == BoxKind::Record)?;
        let replaced = declared.slot(name)?;
        let fields = (0..declared.fields.len() as u32).map(|slot| {
            if slot == replaced { value } else { rewriter.emit(Op::GetSlot(slot), &[record], Type::ANY) }
        });
        Some(Rewrite::Become(Op::Assemble(of), fields.collect()))
    });
}
