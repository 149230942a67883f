//! `get_field x(%1)`, where `%1: null|$Node`, becomes `%2: $Node = not_null read x(%1); get_field x(%2)`.
//!
//! `not_null` raises the error that the use would have raised. After it, this use and all later ones know the
//! receiver's type, so they can become direct loads and calls.

use crate::{
    ir::{
        library::Method,
        mir::Function,
        op::{Inst, Kind, NullUse, Op},
    },
    middle::context::Context,
};

pub fn run(function: &mut Function, cx: &mut Context) {
    let wanted = |function: &Function, inst: &Inst| {
        let (usage, name, kind) = match inst.op {
            Op::CallMethod(_, Method::IS | Method::AS) => return None,
            Op::CallMethod(name, Method::SUBSTRING | Method::CHAR_AT) => (NullUse::Call, name, Kind::Str),
            Op::CallMethod(name, _) => (NullUse::Call, name, Kind::Instance),
            Op::GetField(name) => (NullUse::Read, name, Kind::Instance),
            Op::SetField(name) => (NullUse::Write, name, Kind::Instance),
            _ => return None,
        };
        let ty = function.type_of(inst.args[0]);
        let pays = ty.without(Kind::Null).is(kind) && !cx.known().may_be_dead(ty);
        (pays && ty.may_be(Kind::Null)).then(|| (Op::NotNull(usage, name), ty.without(Kind::Null)))
    };
    if !function.insts().any(|inst| wanted(function, inst).is_some()) {
        return;
    }
    function.rewrite(|rewriter, inst| {
        let (guard, ty) = wanted(rewriter.function, inst)?;
        rewriter.emit(guard, &inst.args[..1], ty);
        None
    });
    function.use_narrowed_values();
}
