//! Where `%1 != null` or `has_kind str(%1)` has held, uses of `%1` read `%2: str = narrow %1`.
//!
//! So `if node != null { node.next }` tests once, and `if n == null { n = 0 }` leaves an Integer.

use crate::{
    ir::{
        declarations::Declarations,
        mir::{Function, Terminator},
        op::{BinaryOp, Inst, Kind, Op, Operand, ValueId},
        types::Type,
    },
    middle::context::Context,
};

pub fn run(function: &mut Function, cx: &mut Context) {
    let mut is_changed = false;
    for id in function.block_ids() {
        let block = &function.blocks[id];
        let (Terminator::Branch { condition, then, otherwise }, Some(test)) =
            (block.terminator, block.insts.last())
        else {
            continue;
        };
        let Some((value, holds, ty)) =
            proof(function, test, &cx.declarations).filter(|_| condition == test.dest.into())
        else {
            continue;
        };
        let site = test.site;
        let dest = function.add_value(function.values[value].name, ty);
        let edge = function.split_edge(id, if holds { then } else { otherwise });
        function.blocks[edge].insts.push(Inst::new(dest, Op::Narrow, [value.into()], site));
        is_changed = true;
    }
    if is_changed {
        function.use_narrowed_values();
    }
}

/// If one outcome of the test proves a value to be of a single kind, returns the value, that outcome and the
/// narrower type.
fn proof(function: &Function, test: &Inst, declarations: &Declarations) -> Option<(ValueId, bool, Type)> {
    let (tested, holds, class) = match (test.op, &test.args[..]) {
        (Op::HasKind(kind), &[tested]) => (tested, true, Type::of(kind)),
        // A test for any other box is made by a pass, which narrows the value itself.
        (Op::HasBox(of), &[tested]) if declarations.boxes[of].is_plain() => {
            (tested, true, Type::instance(of))
        }
        (
            Op::Binary(op @ (BinaryOp::Eq | BinaryOp::Ne)),
            &[tested, Operand::NULL] | &[Operand::NULL, tested],
        ) => (tested, op == BinaryOp::Ne, Type::ANY.without(Kind::Null)),
        _ => return None,
    };
    let before = function.type_of(tested);
    let after = before.intersection(class);
    (after != before && after.kinds().count() == 1).then_some((tested.as_value()?, holds, after))
}
