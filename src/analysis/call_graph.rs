//! Who calls whom directly, and which functions are likely to run often.

use crate::{declarations::FunctionId, mir::Module, op::Op};

#[derive(Clone, Default)]
struct Node {
    callees: Vec<FunctionId>,
    call_count: u32,
    calls_itself: bool,
    is_repeated: bool,
}

pub struct CallGraph {
    nodes: Vec<Node>,
    order: Vec<FunctionId>,
}

impl CallGraph {
    pub fn of(module: &Module) -> CallGraph {
        let mut graph = CallGraph { nodes: vec![Node::default(); module.functions.len()], order: Vec::new() };
        let mut repeated = Vec::new();
        for function in module.functions.iter().flatten() {
            let mut cfg = None;
            for (id, block) in function.block_ids().zip(&function.blocks) {
                for inst in &block.insts {
                    let Op::Call(callee) = inst.op else { continue };
                    graph.nodes[function.id].callees.push(callee);
                    graph.nodes[callee].call_count += 1;
                    graph.nodes[callee].calls_itself |= callee == function.id;
                    if cfg.get_or_insert_with(|| function.cfg()).loops().depth(id) > 0 {
                        repeated.push(callee);
                    }
                }
            }
        }
        graph.sort(&mut repeated);
        // Nothing is known of the calls of a function that is only called through dispatch.
        let is_dispatched = |&id: &FunctionId| {
            let is_entry = module.declarations.entry == Some(id);
            graph.nodes[id].call_count == 0 && !is_entry && module.functions[id].is_some()
        };
        repeated.extend(graph.order.iter().copied().filter(is_dispatched));
        while let Some(id) = repeated.pop() {
            if !std::mem::replace(&mut graph.nodes[id].is_repeated, true) {
                repeated.extend(&graph.nodes[id].callees);
            }
        }
        graph
    }

    /// Puts the functions in postorder, and names one of each cycle.
    fn sort(&mut self, recursive: &mut Vec<FunctionId>) {
        #[derive(Clone, Copy, PartialEq)]
        enum Visit {
            Unseen,
            Open,
            Done,
        }
        let mut visits = vec![Visit::Unseen; self.nodes.len()];
        let mut path = Vec::new();
        for root in (0..self.nodes.len()).map(FunctionId::new) {
            path.extend((visits[root] == Visit::Unseen).then_some((root, 0)));
            while let Some((id, next)) = path.pop() {
                let Some(&callee) = self.nodes[id].callees.get(next) else {
                    visits[id] = Visit::Done;
                    self.order.push(id);
                    continue;
                };
                visits[id] = Visit::Open;
                path.push((id, next + 1));
                match visits[callee] {
                    Visit::Unseen => path.push((callee, 0)),
                    Visit::Open => recursive.push(callee),
                    Visit::Done => {}
                }
            }
        }
    }

    pub fn callees_first(&self) -> &[FunctionId] {
        &self.order
    }

    pub fn has_calls(&self, id: FunctionId) -> bool {
        !self.nodes[id].callees.is_empty()
    }

    pub fn calls_itself(&self, id: FunctionId) -> bool {
        self.nodes[id].calls_itself
    }

    pub fn call_count(&self, id: FunctionId) -> u32 {
        self.nodes[id].call_count
    }

    /// Whether a loop or a recursion may call it, however indirectly.
    pub fn is_repeated(&self, id: FunctionId) -> bool {
        self.nodes[id].is_repeated
    }
}
