//! Who calls whom directly, and which functions are likely to run often.

use index_vec::{IndexVec, index_vec};
use petgraph::{
    graph::DiGraph,
    visit::{DfsPostOrder, VisitMap},
};

use crate::ir::{declarations::FunctionId, mir::Module, op::Op};

#[derive(Clone, Default)]
struct Node {
    callees: Vec<FunctionId>,
    call_count: u32,
    calls_itself: bool,
    is_repeated: bool,
}

pub struct CallGraph {
    nodes: IndexVec<FunctionId, Node>,
    order: Vec<FunctionId>,
}

impl CallGraph {
    pub fn of(module: &Module) -> CallGraph {
        let mut graph =
            CallGraph { nodes: index_vec![Node::default(); module.functions.len()], order: Vec::new() };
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
        let mut graph = DiGraph::<(), ()>::new();
        self.nodes.iter().for_each(|_| _ = graph.add_node(()));
        for (caller, node) in self.nodes.iter_enumerated() {
            graph.extend_with_edges(node.callees.iter().map(|callee| (caller.0, callee.0)));
        }
        let mut search = DfsPostOrder::empty(&graph);
        for root in graph.node_indices() {
            search.move_to(root);
            while let Some(node) = search.next(&graph) {
                // A callee that is not finished before its caller is still on the search's path.
                let cycles = graph
                    .neighbors(node)
                    .filter(|&callee| callee == node || !search.finished.is_visited(&callee));
                recursive.extend(cycles.map(|callee| FunctionId::new(callee.index())));
                self.order.push(FunctionId::new(node.index()));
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
