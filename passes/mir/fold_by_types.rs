//! `truth %1` becomes `%1` for a Bool, and `eq %1, null` becomes `false` where `%1` is never null.
//!
//! A test that the types decide costs nothing, and the branch on it can go.

use crate::{
    ir::{
        library::{Builtin, Method},
        mir::{Function, Rewrite},
        op::{Hot, Inst, Kind, Op, Operand},
    },
    middle::{analysis::results, context::Context},
};

pub fn run(function: &mut Function, _: &mut Context) {
    if function.insts().any(|inst| fold(function, inst).is_some()) {
        function.rewrite(|rewriter, inst| fold(rewriter.function, inst).map(Rewrite::Use));
    }
}

fn fold(function: &Function, inst: &Inst) -> Option<Operand> {
    let ty = || function.type_of(inst.args[0]);
    let gives_operand = match inst.op {
        Op::Hot(Hot::GuardBool(holds)) => {
            return (inst.args[0] == Operand::bool(holds)).then_some(Operand::NULL);
        }
        Op::Narrow | Op::Hot(Hot::GuardType) => function.values[inst.dest].ty.covers(ty()),
        Op::NotNull(..) => !ty().may_be(Kind::Null),
        Op::Truth => ty().is(Kind::Bool),
        Op::Builtin(Builtin::Text) | Op::CallMethod(_, Method::TO_STRING) => {
            inst.args.len() == 1 && ty().is(Kind::Str)
        }
        _ => false,
    };
    if gives_operand {
        Some(inst.args[0])
    } else {
        results::decided(function, inst.op, &inst.args).map(Operand::bool)
    }
}
