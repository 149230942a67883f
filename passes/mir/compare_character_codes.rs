//! `eq (char_at %s, %i), " "` becomes `eq (char_code %s, %i), 32`.
//!
//! Strings of at most one character are ordered like their codes, with -1 for `""`. The test can therefore
//! compare Integers, and the String is not made unless something else needs it.

use rustc_hash::FxHashMap;

use crate::{
    ir::{
        mir::{Function, Rewrite},
        op::{Inst, Literal, Op, Operand},
        types::Type,
    },
    middle::context::Context,
};

pub fn run(function: &mut Function, _: &mut Context) {
    let characters = function.insts().filter(|inst| inst.op == Op::CharAt);
    // For each `char_at` result, whether some comparison can use its code.
    let mut is_tested: FxHashMap<Operand, bool> = characters.map(|inst| (inst.dest.into(), false)).collect();
    if is_tested.is_empty() {
        return;
    }
    for test in function.insts().filter(|inst| is_comparison(inst)) {
        if test.args.iter().all(|side| is_tested.contains_key(side) || constant_code(*side).is_some()) {
            test.args.iter().for_each(|&side| _ = is_tested.entry(side).and_modify(|tested| *tested = true));
        }
    }
    let mut codes = FxHashMap::<Operand, Operand>::default();
    function.rewrite(|rewriter, inst| {
        if inst.op == Op::CharAt && is_tested[&inst.dest.into()] {
            codes.insert(inst.dest.into(), rewriter.emit(Op::CharCode, &inst.args, Type::INT));
        }
        let code = |side| codes.get(&side).copied().or_else(|| constant_code(side));
        is_comparison(inst)
            .then(|| Some(Rewrite::to(inst.op, &[code(inst.args[0])?, code(inst.args[1])?])))?
    });
}

fn is_comparison(inst: &Inst) -> bool {
    matches!(inst.op, Op::Binary(op) if op.is_comparison())
}

fn constant_code(operand: Operand) -> Option<Operand> {
    let Operand::Const(Literal::Str(text)) = operand else { return None };
    let mut characters = text.as_str().chars();
    let code = characters.next().map_or(-1, |character| character as i64);
    characters.next().is_none().then_some(Operand::int(code))
}
