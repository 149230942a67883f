//! `%3: int|float|str = add %1, %2` becomes `%3: int = add %1, %2`, once guards have made both operands Integers.
//!
//! It looks at one function alone. What is loaded from memory or returned by a call keeps the type that it has.

use index_vec::{IndexVec, index_vec};

use crate::{
    ir::{
        library::{Gives, Receiver, Row, SystemBox},
        mir::Function,
        op::{Hot, Inst, Kind, Op, Operand, ValueId},
        types::Type,
    },
    middle::{analysis::results, context::Context},
};

pub fn run(function: &mut Function, _: &mut Context) {
    let cfg = function.cfg();
    let mut types: IndexVec<ValueId, _> = index_vec![Type::NEVER; function.values.len()];
    function.parameters.iter().for_each(|&parameter| types[parameter] = function.values[parameter].ty);
    let mut is_growing = true;
    while std::mem::take(&mut is_growing) {
        for block in cfg.order().iter().map(|&id| &function.blocks[id]) {
            for (index, value) in block.definitions().enumerate() {
                let ty = |operand| match operand {
                    Operand::Value(value) => types[value],
                    Operand::Const(literal) => Type::of_literal(literal),
                };
                let found = match index.checked_sub(block.phis.len()) {
                    None => {
                        block.phis[index].inputs.iter().fold(Type::NEVER, |all, &(_, it)| all.union(ty(it)))
                    }
                    Some(index) => result(&block.insts[index], &ty).with_both_bools(),
                };
                // An instruction that must fail keeps its type, so the code after it stays well formed.
                let before = function.values[value].ty;
                let found = Some(found.intersection(before)).filter(|ty| !ty.is_never()).unwrap_or(before);
                is_growing |= !types[value].covers(found) && !cfg.loops().headers().is_empty();
                types[value] = types[value].union(found);
            }
        }
    }
    for (info, ty) in function.values.iter_mut().zip(types).filter(|(_, ty)| !ty.is_never()) {
        info.ty = ty;
    }
}

fn result(inst: &Inst, ty: &impl Fn(Operand) -> Type) -> Type {
    let first = || ty(inst.args[0]);
    match inst.op {
        _ if inst.catches => Type::ANY,
        Op::Unary(op) => results::unary(op, first()),
        Op::Binary(op) => results::binary(op, first(), ty(inst.args[1])),
        op if op.gives_bool() => Type::BOOL,
        Op::Narrow | Op::With(_) | Op::Hot(Hot::GuardType) => first(),
        Op::NotNull(..) => first().without(Kind::Null),
        Op::Allocate(of) | Op::Assemble(of) | Op::Shared(of) => Type::instance(of),
        Op::Closure(lambda) | Op::FunctionValue(lambda) => Type::closure(lambda),
        Op::NewArray => Type::of(Kind::Array),
        Op::NewMap => Type::of(Kind::Map),
        Op::NewSystem(SystemBox::Math) => Type::MATH_BOX,
        Op::Scan(_) | Op::CharCode => Type::INT,
        Op::CharAt => Type::STR,
        Op::Hot(Hot::LoadElement(packing)) => packing.elements(),
        Op::Builtin(builtin) => given(builtin.row(), inst.args.iter().map(|&arg| ty(arg))),
        Op::CallMethod(_, method) if !first().may_be(Kind::Instance) => {
            let receivers = first().kinds().flat_map(|kind| Receiver::all_of(first(), kind));
            let rows = receivers.filter_map(|receiver| receiver.row(method, inst.args.len() - 1));
            rows.fold(Type::NEVER, |all, row| all.union(given(row, inst.args.iter().map(|&arg| ty(arg)))))
        }
        _ => Type::ANY,
    }
}

fn given(row: &Row, mut operands: impl Iterator<Item = Type>) -> Type {
    match row.gives {
        Gives::Plain(ty) | Gives::Data(ty, _) => ty,
        Gives::ArrayOf(_) | Gives::Contents | Gives::Results => Type::of(Kind::Array),
        Gives::Subject => operands.next().unwrap_or(Type::ANY),
        Gives::ChosenNumber => results::chosen_number(operands),
        Gives::Content
        | Gives::ContentOrNull
        | Gives::ArgumentElement
        | Gives::Holder
        | Gives::Field
        | Gives::CallResult => Type::ANY,
    }
}
