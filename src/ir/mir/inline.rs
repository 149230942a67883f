//! Copies callees' bodies into a function.

use index_vec::{IndexVec, index_vec};

use super::{Block, Function, InlinedCall, Phi, Terminator, edit::Substitution};
use crate::ir::{
    cfg::BlockId,
    declarations::FunctionId,
    op::{Hot, InlinedId, Inst, Op, Operand, Site, ValueId},
};

impl Block {
    /// A measure of how much code the block makes.
    pub fn size(&self) -> usize {
        let is_free =
            |inst: &&Inst| matches!(inst.op, Op::Narrow | Op::Hot(Hot::Checkpoint(_) | Hot::Rebuild(_)));
        1 + self.insts.len() - self.insts.iter().filter(is_free).count()
    }
}

impl Function {
    /// A measure of how much code the function makes.
    pub fn size(&self) -> usize {
        self.blocks.iter().map(Block::size).sum()
    }

    /// The same for just the blocks that the VM has run.
    pub fn hot_size(&self) -> usize {
        self.blocks.iter().filter(|block| block.runs > 0.0).map(Block::size).sum()
    }

    pub fn returns(&self) -> bool {
        self.blocks.iter().any(|block| matches!(block.terminator, Terminator::Return(_)))
    }

    /// Inlines each call for which `choose` returns a body, except calls that catch a throw. The body must
    /// contain a `return`. `choose` gets the block that the call was in before any inlining, and the call.
    pub fn inline_calls<'b>(
        &mut self,
        mut choose: impl FnMut(BlockId, &Inst, FunctionId) -> Option<&'b Function>,
    ) {
        let mut results = Substitution::default();
        self.expand_insts(|function, original, current, inst| {
            let (Op::Call(callee), false) = (inst.op, inst.catches) else { return None };
            Some(function.splice(current, inst, choose(original, inst, callee)?, &mut results))
        });
        results.apply(self);
    }

    /// Adds the body at the end of `start`, and gives the block in which the code after the call goes.
    fn splice(
        &mut self,
        start: BlockId,
        call: &Inst,
        body: &Function,
        results: &mut Substitution,
    ) -> BlockId {
        let first_call = self.inlined.len() as u32;
        let site = |site: Site| Site {
            inlined: Some(InlinedId(first_call + site.inlined.map_or(0, |inner| inner.0 + 1))),
            ..site
        };
        self.inlined.push(InlinedCall { callee: body.id, site: call.site });
        self.inlined
            .extend(body.inlined.iter().map(|inner| InlinedCall { site: site(inner.site), ..*inner }));

        let mut copies: IndexVec<ValueId, Option<Operand>> = index_vec![None; body.values.len()];
        body.parameters.iter().zip(&call.args).for_each(|(&parameter, &arg)| copies[parameter] = Some(arg));
        let first_block = self.blocks.len() - 1;
        let moved =
            |id: BlockId| if id == BlockId::ENTRY { start } else { BlockId::new(first_block + id.index()) };
        let mut returns = Vec::new();
        for (id, block) in body.block_ids().zip(&body.blocks) {
            let mut copy = block.clone();
            copy.map_values(|value| {
                *copies[value].get_or_insert_with(|| self.values.push(body.values[value]).into())
            });
            copy.phis.iter_mut().flat_map(|phi| &mut phi.inputs).for_each(|(from, _)| *from = moved(*from));
            copy.insts.iter_mut().for_each(|inst| inst.site = site(inst.site));
            copy.terminator.for_each_target_mut(|target| *target = moved(*target));
            if let Terminator::Return(result) = copy.terminator {
                returns.push((moved(id), result));
            }
            if id == BlockId::ENTRY {
                self.blocks[start].insts.append(&mut copy.insts);
                self.blocks[start].terminator = copy.terminator;
            } else {
                self.add_block(copy);
            }
        }
        if let [(end, result)] = returns[..] {
            results.replace(call.dest, result);
            return end;
        }
        let end = self.add_block(Block::new(Terminator::Unreachable));
        returns.iter().for_each(|&(from, _)| self.blocks[from].terminator = Terminator::Jump(end));
        self.blocks[end].phis.push(Phi { dest: call.dest, inputs: returns.into() });
        end
    }
}
