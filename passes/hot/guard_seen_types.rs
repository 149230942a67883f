//! After `%2 = call_method get(%1, "n")`, which has only given Integers, uses read `%3: int = guard_type %2`.
//!
//! A value that is only stored or passed on gets no guard, since nothing would be gained.

use index_vec::{IndexVec, index_vec};

use crate::{
    base::index::Lists,
    ir::{
        library::Method,
        mir::{Function, ValueInfo},
        op::{BinaryOp, Hot, Inst, Kind, Literal, Op, Operand, Packing, ValueId},
        types::Type,
    },
    middle::context::Context,
};

pub fn run(function: &mut Function, _: &mut Context) {
    let (is_wanted, cfg) = (wanted_values(function), function.cfg());
    for id in function.block_ids() {
        // A header's PHIs take their types from their inputs.
        let phis = function.blocks[id].phis.iter().filter(|_| !cfg.loops().is_header(id));
        let mut waiting = Vec::from_iter(phis.map(|phi| phi.dest));
        waiting.extend(function.parameters.iter().filter(|_| id.index() == 0));
        let mut insts = std::mem::take(&mut function.blocks[id].insts).into_iter().peekable();
        while let Some(inst) = insts.next() {
            let site = inst.site;
            waiting.push(inst.dest);
            function.blocks[id].insts.push(inst);
            // A checkpoint follows each effect, and the guard must come after it.
            if insts.peek().is_some_and(|next| matches!(next.op, Op::Hot(Hot::Checkpoint(_)))) {
                continue;
            }
            for value in waiting.drain(..).filter(|&value| is_wanted[value]) {
                let Some(ty) = guarded_type(function.values[value]) else { continue };
                let dest = function.add_value(function.values[value].name, ty);
                function.blocks[id].insts.push(Inst::new(
                    dest,
                    Op::Hot(Hot::GuardType),
                    [value.into()],
                    site,
                ));
            }
        }
    }
    function.use_narrowed_values();
}

/// What was seen, widened to what two comparisons can test.
fn guarded_type(ValueInfo { ty: proved, seen, .. }: ValueInfo) -> Option<Type> {
    let mut ty = proved.intersection(seen);
    if ty.may_be(Kind::Instance) && ty.instance_of().is_none() {
        ty = ty.union(proved.intersection(Type::of(Kind::Instance)));
    }
    for kind in [Kind::Function, Kind::Host] {
        if ty.may_be(kind) && !ty.is_exact() {
            ty = ty.union(proved.intersection(Type::of(kind)));
        }
    }
    (ty != proved && (1..=2).contains(&ty.kinds().count())).then_some(ty)
}

/// The values whose types decide what code some instruction gets.
fn wanted_values(function: &Function) -> IndexVec<ValueId, bool> {
    let mut sources = Lists::new(function.values.len());
    for phi in function.blocks.iter().flat_map(|block| &block.phis) {
        phi.inputs.iter().for_each(|&(_, input)| sources.push(phi.dest.index(), input));
    }
    let mut pending = Vec::<Operand>::new();
    for inst in function.insts() {
        if inst.op == Op::Narrow {
            sources.push(inst.dest.index(), inst.args[0]);
        }
        pending.extend(deciding_operands(inst));
    }
    let mut is_wanted: IndexVec<ValueId, _> = index_vec![false; function.values.len()];
    while let Some(operand) = pending.pop() {
        if let Some(value) = operand.as_value().filter(|&value| !is_wanted[value]) {
            is_wanted[value] = true;
            pending.extend(sources.get(value.index()));
        }
    }
    is_wanted
}

fn deciding_operands(inst: &Inst) -> &[Operand] {
    let (args, packs) = (&inst.args[..], inst.site.met.packings().any(|packing| packing != Packing::Mixed));
    let is_compared_alike = |arg: &Operand| matches!(arg, Operand::Const(Literal::Null | Literal::Str(_)));
    match inst.op {
        Op::Binary(BinaryOp::Eq | BinaryOp::Ne) if args.iter().any(is_compared_alike) => &[],
        Op::CallMethod(_, Method::SET | Method::PUSH) if !packs => &args[..(args.len() - 1).max(1)],
        Op::CallMethod(_, method) if !method.looks_at_argument_kinds() => &args[..1],
        Op::CallValue | Op::SetField(_) => &args[..1],
        Op::Unary(_) | Op::Binary(_) | Op::Truth | Op::NotNull(..) | Op::GetField(_) | Op::HasField(_) => {
            args
        }
        Op::With(_) => &args[..1],
        Op::HasKind(_) | Op::HasBox(_) | Op::HasFunction(_) => args,
        Op::CallMethod(..) | Op::Builtin(_) | Op::Scan(_) | Op::NewArray => args,
        _ => &[],
    }
}
