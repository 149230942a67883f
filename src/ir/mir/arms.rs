//! Builds a chain of tests and arms in place of one instruction, for [`Function::expand_insts`].

use super::{Block, Function, Phi, Terminator};
use crate::ir::{
    cfg::BlockId,
    op::{Inst, Op, Operand, ValueId},
    types::Type,
};

pub struct Arms<'a> {
    function: &'a mut Function,
    replaced: &'a Inst,
    /// Where code is added.
    current: BlockId,
    /// Where a failed test of the open arm goes.
    otherwise: Option<BlockId>,
    end: BlockId,
    result: Phi,
}

impl<'a> Arms<'a> {
    pub fn new(function: &'a mut Function, start: BlockId, replaced: &'a Inst) -> Arms<'a> {
        let end = function.add_block(Block::new(Terminator::Unreachable));
        let result = Phi { dest: replaced.dest, inputs: Default::default() };
        Arms { function, replaced, current: start, otherwise: None, end, result }
    }

    pub fn emit(&mut self, op: Op, operands: impl IntoIterator<Item = Operand>, ty: Type) -> ValueId {
        let dest = self.function.add_value(None, ty);
        self.function.blocks[self.current].insts.push(Inst::new(dest, op, operands, self.replaced.site));
        dest
    }

    /// Goes on if the test holds, which it does in that share of the runs, and otherwise to the next arm.
    pub fn require(&mut self, test: Op, operand: Operand, share: f32) {
        let condition = self.emit(test, [operand], Type::BOOL).into();
        let (function, empty) = (&mut *self.function, || Block::new(Terminator::Unreachable));
        let then = function.add_block(empty());
        let otherwise = *self.otherwise.get_or_insert_with(|| function.add_block(empty()));
        let runs = function.blocks[self.current].runs;
        function.blocks[then].runs = runs * share;
        function.blocks[otherwise].runs += runs * (1.0 - share);
        function.blocks[self.current].terminator = Terminator::Branch { condition, then, otherwise };
        self.current = then;
    }

    /// Ends an arm with this operation, which gets the replaced one's operands, except for the first.
    pub fn give(&mut self, op: Op, first: Operand) {
        let operands = std::iter::once(first).chain(self.replaced.args[1..].iter().copied());
        let result = self.emit(op, operands, self.function.values[self.replaced.dest].ty);
        self.function.blocks[self.current].terminator = Terminator::Jump(self.end);
        self.function.blocks[self.end].runs += self.function.blocks[self.current].runs;
        self.result.inputs.push((self.current, result.into()));
        self.current = self.otherwise.take().unwrap_or(self.end);
    }

    /// After an arm with no test: the block in which the code goes on.
    pub fn finish(self) -> BlockId {
        self.function.blocks[self.end].phis.push(self.result);
        self.end
    }
}
