//! JoinIR to MIR: join functions become blocks, tail calls become edges, and parameters become PHIs.

use smallvec::SmallVec;

use crate::ir::{
    cfg::BlockId,
    joinir::{self, JoinId, JoinKind, Tail, TailCall},
    mir::{Block, Function, Phi, Terminator, ValueInfo},
    types::Type,
};

pub fn merge(mut source: joinir::Function) -> Function {
    let mut function = Function::new(source.id);
    function.values = source.names.iter().map(|&name| ValueInfo::new(name, Type::ANY)).collect();
    function.parameters = source.joins[JoinId::ENTRY].parameters.drain(..).map(|it| it.value).collect();

    // All PHIs are created first, without inputs. Each tail call then adds its arguments as inputs, so a back
    // edge needs no special handling.
    let empty_block = |join: &joinir::Join| Block {
        phis: join.parameters.iter().map(|it| Phi { dest: it.value, inputs: SmallVec::new() }).collect(),
        source_loop: (join.kind == JoinKind::LoopStep).then_some(join.span),
        ..Block::new(Terminator::Unreachable)
    };
    function.blocks = source.joins.iter().map(empty_block).collect();

    for (id, join) in function.block_ids().zip(source.joins) {
        let mut edge = |call: TailCall| {
            let target = BlockId(call.target.0);
            for (phi, &argument) in function.blocks[target].phis.iter_mut().zip(&call.args) {
                phi.inputs.push((id, argument));
            }
            target
        };
        let terminator = match join.tail {
            Tail::Call(call) => Terminator::Jump(edge(call)),
            Tail::Branch { condition, then, otherwise } => {
                Terminator::Branch { condition, then: edge(then), otherwise: edge(otherwise) }
            }
            Tail::Return(result) => Terminator::Return(result),
            Tail::Unreachable => Terminator::Unreachable,
        };
        let block = &mut function.blocks[id];
        (block.insts, block.terminator) = (join.insts, terminator);
    }
    function
}
