//! Which instructions cannot be run twice without anyone noticing.

use rustc_hash::FxHashMap;

use crate::{
    ir::{
        declarations::BoxId,
        effects::Effects,
        mir::Function,
        op::{Hot, Inst, Kind, Op, ValueId},
    },
    middle::analysis::{Footprint, Known},
};

/// Follows one stretch of a block. It knows the instances that were made in it, since stores to those can be repeated.
#[derive(Default)]
pub(super) struct Stretch(FxHashMap<ValueId, BoxId>);

impl Stretch {
    pub(super) fn is_visible(&mut self, inst: &Inst, function: &Function, known: Known) -> bool {
        let fresh = inst.args.first().and_then(|first| self.0.get(&first.as_value()?)).copied();
        match (inst.op, fresh) {
            (Op::Allocate(of) | Op::Assemble(of), _)
            | (Op::Narrow | Op::NotNull(..) | Op::Hot(Hot::GuardType), Some(of)) => {
                self.0.insert(inst.dest, of);
                false
            }
            (Op::SetSlot(_), Some(_)) => false,
            (Op::SetField(name), Some(of)) if known.declarations.boxes[of].slot(name).is_some() => false,
            // A call may have no effect, and still take too long to make twice.
            (Op::Call(_) | Op::CallValue, _) => true,
            (Op::CallMethod(..), _) if function.type_of(inst.args[0]).may_be(Kind::Instance) => true,
            _ => !Footprint::of(inst, function, known)
                .effects
                .is_within(Effects::FAILS | Effects::ALLOCATES | Effects::PACKINGS),
        }
    }
}
