//! `A; fini { F }; B` becomes `A; { B } cleanup { F }`, so that lowering knows one kind of handler.

use index_vec::IndexVec;

use crate::{
    ir::steptree::{
        Block, Expr, ExprKind, Function, NodeMut, Step, StepKind, Try, VarId, Variable, add_temporary,
    },
    middle::context::Context,
};

pub fn run(function: &mut Function, _: &mut Context) {
    expand(NodeMut::Block(&mut function.body), &mut function.variables);
}

fn expand(mut node: NodeMut, variables: &mut IndexVec<VarId, Variable>) {
    // A block's value is computed before its `fini` blocks run, so a last step saves it in a temporary.
    if let NodeMut::Expr(Expr { kind: ExprKind::Block(steps, value), span }) = &mut node
        && steps.iter().any(is_fini)
    {
        let result = add_temporary(variables);
        steps.insert(0, StepKind::Local(result, Expr::null(*span)).at(*span));
        steps.push(StepKind::Assign(result, value.take()).at(*span));
        value.kind = ExprKind::Var(result);
    }
    node.for_each_child(|child| expand(child, variables));
    if let NodeMut::Block(block) = node {
        nest(block);
    }
}

fn is_fini(step: &Step) -> bool {
    matches!(step.kind, StepKind::Fini(_))
}

fn nest(block: &mut Block) {
    for index in (0..block.len()).rev() {
        if let StepKind::Fini(cleanup) = &mut block[index].kind {
            let cleanup = std::mem::take(cleanup);
            let body = block.split_off(index + 1);
            block[index].kind = StepKind::Try(Box::new(Try::with_cleanup(body, cleanup)));
        }
    }
}
