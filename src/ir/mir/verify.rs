//! Checks that a function is in SSA form over a reducible graph. It takes linear time, and does not panic on
//! malformed input.

use std::fmt;

use index_vec::{IndexVec, index_vec};

use super::{Block, Function, Terminator};
use crate::ir::{
    cfg::{BlockId, Cfg},
    declarations::Declarations,
    op::{Inst, Kind, Operand, Site, ValueId},
    types::Type,
};

#[derive(Debug)]
pub struct Violation {
    pub message: String,
    pub block: Option<BlockId>,
    /// The result of the PHI or instruction at fault.
    pub value: Option<ValueId>,
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.block.map_or(Ok(()), |block| write!(f, "b{}: ", block.0))?;
        self.value.map_or(Ok(()), |value| write!(f, "%{}: ", value.0))?;
        f.write_str(&self.message)
    }
}

type Checked<E = String> = Result<(), E>;

fn at(block: BlockId, value: Option<ValueId>) -> impl Fn(String) -> Violation {
    move |message| Violation { message, block: Some(block), value }
}

pub fn verify(function: &Function, declarations: &Declarations) -> Checked<Violation> {
    check_frame(function, declarations).map_err(|message| Violation { message, block: None, value: None })?;
    verify_body(function, declarations)
}

/// Leaves out the signature, which code that is entered at a loop does not fit.
pub fn verify_body(function: &Function, declarations: &Declarations) -> Checked<Violation> {
    let blocks = || function.block_ids().zip(&function.blocks);
    for (id, block) in blocks() {
        check_targets(function, block.terminator).map_err(at(id, None))?;
    }
    let mut verifier = Verifier {
        function,
        declarations,
        cfg: &function.cfg(),
        places: vec![None; function.values.len()],
        edge_marks: index_vec![0; function.blocks.len()],
        mark: 0,
    };
    for &parameter in &function.parameters {
        verifier.define(parameter, BlockId::ENTRY, 0)?;
    }
    for (id, block) in blocks() {
        block.phis.iter().try_for_each(|phi| verifier.define(phi.dest, id, 0))?;
        block.insts.iter().zip(1..).try_for_each(|(inst, index)| verifier.define(inst.dest, id, index))?;
        verifier.check_edges(id).map_err(at(id, None))?;
    }
    blocks().try_for_each(|(id, block)| verifier.check_block(id, block))?;
    super::verify_types::verify_types(function)
}

fn check_frame(function: &Function, declarations: &Declarations) -> Checked {
    let signature = declarations.functions.get(function.id.index());
    if signature.is_none_or(|signature| signature.parameter_count as usize != function.parameters.len()) {
        return Err("the parameters do not fit the signature".into());
    }
    if function.blocks.first().is_none_or(|entry| !entry.phis.is_empty()) {
        return Err("a function must start with a block that has no PHI".into());
    }
    function.inlined.iter().enumerate().try_for_each(|(index, call)| check_site(call.site, index))
}

fn check_site(site: Site, inlined_count: usize) -> Checked {
    match site.inlined {
        Some(call) if call.index() >= inlined_count => Err(format!("i{} is no earlier inlined call", call.0)),
        _ => Ok(()),
    }
}

fn check_targets(function: &Function, terminator: Terminator) -> Checked {
    if matches!(terminator, Terminator::Branch { then, otherwise, .. } if then == otherwise) {
        return Err("both sides of the branch go to one block".into());
    }
    terminator.successors().try_for_each(|target| match target {
        BlockId::ENTRY => Err("the entry block cannot be jumped to".into()),
        _ if target.index() >= function.blocks.len() => Err(format!("b{} does not exist", target.0)),
        _ => Ok(()),
    })
}

struct Verifier<'a> {
    function: &'a Function,
    declarations: &'a Declarations,
    cfg: &'a Cfg,
    /// Each value's block and position. PHIs and parameters are at 0, and instructions count from 1.
    places: Vec<Option<(BlockId, u32)>>,
    /// A predecessor's entry equals `mark` until the current PHI is found to have an input from it.
    edge_marks: IndexVec<BlockId, u32>,
    mark: u32,
}

const BLOCK_END: u32 = u32::MAX;

impl Verifier<'_> {
    fn define(&mut self, value: ValueId, block: BlockId, index: u32) -> Checked<Violation> {
        match self.places.get_mut(value.index()).map(|place| place.replace((block, index))) {
            Some(None) => Ok(()),
            Some(Some(_)) => Err(at(block, Some(value))("the value is defined twice".into())),
            None => Err(at(block, Some(value))("the value is not in the function's table".into())),
        }
    }

    fn check_edges(&self, id: BlockId) -> Checked {
        if !self.cfg.is_reachable(id) {
            return Err("the block is unreachable".into());
        }
        for target in self.function.blocks[id].terminator.successors() {
            if self.cfg.is_back_edge(id, target) && !self.cfg.dominators().dominates(target, id) {
                return Err(format!("the loop at b{} has more than one entry", target.0));
            }
        }
        Ok(())
    }

    fn check_block(&mut self, id: BlockId, block: &Block) -> Checked<Violation> {
        for phi in &block.phis {
            self.check_inputs(id, &phi.inputs).map_err(at(id, Some(phi.dest)))?;
        }
        for (inst, index) in block.insts.iter().zip(1..) {
            self.check_inst(inst, id, index).map_err(at(id, Some(inst.dest)))?;
        }
        let Some(operand) = block.terminator.operand() else { return Ok(()) };
        self.check_read(operand, id, BLOCK_END).map_err(at(id, None))?;
        let ty = self.function.type_of(operand);
        if matches!(block.terminator, Terminator::Branch { .. })
            && !ty.may_be(Kind::Bool)
            && ty != Type::NEVER
        {
            return Err(at(id, None)("the branch's condition is not a Bool".into()));
        }
        Ok(())
    }

    fn check_inputs(&mut self, id: BlockId, inputs: &[(BlockId, Operand)]) -> Checked {
        self.mark += 1;
        self.cfg.predecessors(id).for_each(|from| self.edge_marks[from] = self.mark);
        for &(from, input) in inputs {
            if self.edge_marks.get_mut(from.index()).map(std::mem::take) != Some(self.mark) {
                return Err(format!("the PHI's input from b{} is repeated or matches no edge", from.0));
            }
            self.check_read(input, from, BLOCK_END)?;
        }
        match self.cfg.predecessors(id).find(|&from| self.edge_marks[from] == self.mark) {
            Some(from) => Err(format!("the PHI has no input from b{}", from.0)),
            None => Ok(()),
        }
    }

    fn check_inst(&self, inst: &Inst, block: BlockId, index: u32) -> Checked {
        inst.op.check_operands(inst.args.len(), self.declarations)?;
        check_site(inst.site, self.function.inlined.len())?;
        inst.args.iter().try_for_each(|&arg| self.check_read(arg, block, index))
    }

    fn check_read(&self, operand: Operand, block: BlockId, index: u32) -> Checked {
        let Operand::Value(value) = operand else { return Ok(()) };
        match self.places.get(value.index()).copied().flatten() {
            None => Err(format!("%{} is used but never defined", value.0)),
            Some((home, place)) if home == block && place < index => Ok(()),
            Some((home, _)) if home != block && self.cfg.dominators().dominates(home, block) => Ok(()),
            Some(_) => Err(format!("the definition of %{} does not dominate this use", value.0)),
        }
    }
}
