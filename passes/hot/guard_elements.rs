//! `call_method get(%a, %i)` becomes `load_element floats(%a, guard_storage floats(%a), guard_index %i, length(%a))`.
//!
//! That holds where the VM has seen one packing, and no position outside the array. Each part can then move out of a
//! loop on its own, and a `set` is known to change no length.

use crate::{
    base::symbol::Symbol,
    ir::{
        library::Method,
        mir::{Function, Rewrite},
        op::{Hot, Kind, Met, Op, Packing},
        types::Type,
    },
    middle::context::Context,
};

pub fn run(function: &mut Function, _: &mut Context) {
    let length = Op::CallMethod(Symbol::new("length"), Method::LENGTH);
    function.rewrite(|rewriter, inst| {
        let (array, index, stored) = match (inst.op, &inst.args[..]) {
            (Op::CallMethod(_, Method::GET) | Op::GetElement, &[array, index]) => (array, index, None),
            (Op::CallMethod(_, Method::SET), &[array, index, value]) => (array, index, Some(value)),
            _ => return None,
        };
        let packing = packing_for(inst.site.met)?;
        let fits = stored.is_none_or(|value| packing.elements().covers(rewriter.ty(value)));
        (fits && rewriter.ty(array).is(Kind::Array) && rewriter.ty(index).is(Kind::Int)).then_some(())?;

        let storage = rewriter.emit(Op::Hot(Hot::GuardStorage(packing)), &[array], Type::INT);
        let length = rewriter.emit(length, &[array], Type::INT);
        let index = rewriter.emit(Op::Hot(Hot::GuardIndex), &[index, length], Type::INT);
        Some(match stored {
            None => Rewrite::to(Op::Hot(Hot::LoadElement(packing)), &[array, storage, index]),
            Some(value) => Rewrite::to(Op::Hot(Hot::StoreElement(packing)), &[array, storage, index, value]),
        })
    });
}

/// An array that is packed as `Numbers` was one of the narrower kinds first, and the guard repacks those.
fn packing_for(met: Met) -> Option<Packing> {
    let widest = met.packings().last().filter(|_| !met.has(Met::OUTSIDE))?;
    let is_taken = |packing: Packing| {
        packing == widest || widest == Packing::Numbers && Type::NUMBER.covers(packing.elements())
    };
    met.packings().all(is_taken).then_some(widest)
}
