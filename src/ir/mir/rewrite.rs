//! One sweep that replaces instructions, each seen after the definitions of its operands.

use index_vec::{IndexVec, index_vec};

use super::{Function, edit::Substitution};
use crate::ir::{
    cfg::BlockId,
    op::{Inst, Op, Operand, Operands, Site, ValueId},
    types::Type,
};

/// What takes an instruction's place.
pub enum Rewrite {
    /// Removes the instruction, and uses this existing value as its result.
    Use(Operand),
    /// Computes the same result with another operation.
    Become(Op, Operands),
}

impl Rewrite {
    pub fn to(op: Op, operands: &[Operand]) -> Rewrite {
        Rewrite::Become(op, Operands::from_slice(operands))
    }
}

pub struct Rewriter<'f> {
    pub function: &'f mut Function,
    /// The current block. So far it holds only the instructions before the current one.
    pub block: BlockId,
    /// Where each value is defined, once the sweep has passed its instruction.
    places: IndexVec<ValueId, Option<Place>>,
    site: Site,
}

#[derive(Clone, Copy)]
struct Place {
    block: BlockId,
    index: u32,
    origin: Option<ValueId>,
}

impl Rewriter<'_> {
    pub fn ty(&self, operand: Operand) -> Type {
        self.function.type_of(operand)
    }

    #[inline]
    pub fn definition(&self, operand: Operand) -> Option<&Inst> {
        let Place { block, index, .. } = self.places[operand.as_value()?]?;
        Some(&self.function.blocks[block].insts[index as usize])
    }

    /// The original value, looking through any [`Op::Narrow`] and [`Op::NotNull`].
    #[inline]
    pub fn origin(&self, operand: Operand) -> Operand {
        operand.as_value().and_then(|value| self.places[value]?.origin).map_or(operand, Operand::from)
    }

    /// Inserts an instruction before the current one.
    pub fn emit(&mut self, op: Op, operands: &[Operand], ty: Type) -> Operand {
        let dest = self.function.add_value(None, ty);
        self.places.push(None);
        self.keep(Inst::new(dest, op, operands.iter().copied(), self.site));
        dest.into()
    }

    #[inline]
    fn keep(&mut self, inst: Inst) {
        let is_renaming = matches!(inst.op, Op::Narrow | Op::NotNull(..));
        let origin = is_renaming.then(|| self.origin(inst.args[0]).as_value()).flatten();
        let insts = &mut self.function.blocks[self.block].insts;
        self.places[inst.dest] = Some(Place { block: self.block, index: insts.len() as u32, origin });
        insts.push(inst);
    }
}

impl Function {
    /// Offers each instruction to `rewrite`. A [`Rewrite::Use`] is ignored if it would widen the result's
    /// type, or if the instruction catches a throw.
    pub fn rewrite(&mut self, mut rewrite: impl FnMut(&mut Rewriter, &Inst) -> Option<Rewrite>) {
        let cfg = self.cfg();
        let places = index_vec![None; self.values.len()];
        let mut rewriter = Rewriter { function: self, block: BlockId::ENTRY, places, site: Site::default() };
        let mut substitution = Substitution::default();
        let mut waiting = Vec::new();
        for &block in cfg.order() {
            rewriter.block = block;
            waiting.append(&mut rewriter.function.blocks[block].insts);
            for mut inst in waiting.drain(..) {
                if !substitution.is_empty() {
                    inst.args.iter_mut().for_each(|arg| *arg = substitution.resolve(*arg));
                }
                rewriter.site = inst.site;
                match rewrite(&mut rewriter, &inst) {
                    Some(Rewrite::Use(result))
                        if !inst.catches && rewriter.ty(inst.dest.into()).covers(rewriter.ty(result)) =>
                    {
                        substitution.replace(inst.dest, result);
                    }
                    Some(Rewrite::Become(op, args)) => rewriter.keep(Inst { op, args, ..inst }),
                    _ => rewriter.keep(inst),
                }
            }
        }
        substitution.apply(self);
    }
}
