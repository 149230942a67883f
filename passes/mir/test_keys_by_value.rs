//! `call_method has(%m, %k)` becomes `ne (call_method get(%m, %k)), null`, where the map never holds null.
//!
//! The `get` that nearly always follows is then the same look-up, and `number-values` removes it.

use crate::{
    base::symbol::Symbol,
    ir::{
        library::Method,
        mir::{Function, Rewrite},
        op::{BinaryOp, Inst, Kind, Op, Operand},
        types::Type,
    },
    middle::context::Context,
};

pub fn run(function: &mut Function, _: &mut Context) {
    if !function.insts().any(|inst| is_key_test(function, inst)) {
        return;
    }
    let get = Op::CallMethod(Symbol::new("get"), Method::GET);
    function.rewrite(|rewriter, inst| {
        let value =
            is_key_test(rewriter.function, inst).then(|| rewriter.emit(get, &inst.args, Type::ANY))?;
        Some(Rewrite::to(Op::Binary(BinaryOp::Ne), &[value, Operand::NULL]))
    });
}

fn is_key_test(function: &Function, inst: &Inst) -> bool {
    let (Op::CallMethod(_, Method::HAS), &[map, _], false) = (inst.op, &inst.args[..], inst.catches) else {
        return false;
    };
    function.type_of(map).is(Kind::Map) && !function.type_of(map).may_be_map_with_null()
}
