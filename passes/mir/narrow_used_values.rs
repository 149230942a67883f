//! After `mul %1, 2` or `call_method get(%1, 0)`, later uses of `%1: null|int` read `%2: int = narrow %1`.
//!
//! Any `get` may give null, so many types include it. A use that would fail on null proves that the value is
//! not null afterwards.

use crate::{
    ir::{
        library::Method,
        mir::Function,
        op::{BinaryOp, Inst, Kind, Op, Operand},
    },
    middle::context::Context,
};

pub fn run(function: &mut Function, _: &mut Context) {
    if !function.insts().any(|inst| proved(function, inst).next().is_some()) {
        return;
    }
    let use_counts = function.use_counts();
    let (mut is_changed, mut waiting) = (false, Vec::new());
    for id in function.block_ids() {
        waiting.append(&mut function.blocks[id].insts);
        for inst in waiting.drain(..) {
            let values = proved(function, &inst).filter_map(Operand::as_value);
            let values: Vec<_> = values.filter(|&value| use_counts[value] > 1).collect();
            let site = inst.site;
            function.blocks[id].insts.push(inst);
            for value in values {
                let info = function.values[value];
                let dest = function.add_value(info.name, info.ty.without(Kind::Null));
                function.blocks[id].insts.push(Inst::new(dest, Op::Narrow, [value.into()], site));
                is_changed = true;
            }
        }
    }
    if is_changed {
        function.use_narrowed_values();
    }
}

/// The operands that are of one kind or null, and cannot be null once the instruction has finished.
fn proved<'a>(function: &'a Function, inst: &'a Inst) -> impl Iterator<Item = Operand> + 'a {
    let refusing_null = match inst.op {
        // A test must stay next to its branch, and a catching instruction to its `has_thrown`.
        op if op.gives_bool() || inst.catches => 0,
        Op::CallMethod(_, Method::IS | Method::AS) => 0,
        Op::Binary(BinaryOp::Add) if function.values[inst.dest].ty.may_be(Kind::Str) => 0,
        Op::CallMethod(_, Method::GET | Method::SET)
            if function.type_of(inst.args[0]).is_within(&[Kind::Array, Kind::Null]) =>
        {
            2
        }
        Op::Binary(_) => 2,
        Op::CallMethod(..) | Op::Unary(_) => 1,
        _ => 0,
    };
    inst.args.iter().copied().take(refusing_null).filter(|&operand| {
        let ty = function.type_of(operand);
        ty.may_be(Kind::Null) && ty.kinds().count() == 2
    })
}
