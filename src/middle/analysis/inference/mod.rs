//! Whole-program type inference.
//!
//! It starts from "nothing runs and nothing is made", and adds only what the entry can bring about. An
//! instruction is looked at again only when a fact that it read has grown, which a fact can do a bounded number
//! of times, so the work is linear in the program.

mod builtins;
mod dispatch;
mod graph;
mod members;
mod transfer;

use std::collections::VecDeque;

use dispatch::Use;
use graph::{Fact, Graph, Node, TaskId};
use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use super::{Initialized, results};
use crate::{
    base::symbol::Symbol,
    ir::{
        cfg::BlockId,
        declarations::{BoxId, FunctionId, FunctionKind},
        facts::Facts,
        mir::{Function, Module, Terminator},
        op::{Inst, Kind, Literal, Op, Operand, ValueId},
        types::Type,
    },
};

/// What can happen in a run of the program.
pub struct Inference {
    graph: Graph,
    functions: IndexVec<FunctionId, Option<Reached>>,
    /// Empty unless the program calls `fini()`.
    pub never_finalised: Vec<BoxId>,
}

struct Reached {
    /// The function's result. Its values follow, by [`ValueId`].
    result: Node,
    blocks: IndexVec<BlockId, BlockState>,
    /// PHI inputs, as linked lists by the block they come from.
    phi_inputs: Vec<PhiInput>,
}

#[derive(Clone, Copy, Default)]
struct BlockState {
    is_entered: bool,
    /// Whether the edge to each successor is taken.
    is_left_by: [bool; 2],
    first_phi_input: Option<u32>,
}

#[derive(Clone, Copy)]
struct PhiInput {
    target: BlockId,
    dest: ValueId,
    input: Operand,
    next: Option<u32>,
}

impl Reached {
    fn node(&self, value: ValueId) -> Node {
        Node(self.result.0 + 1 + value.0)
    }
}

impl Inference {
    pub fn run(
        module: &Module,
        facts: Facts,
        initialized: &Initialized,
        running: &FxHashMap<FunctionId, FunctionId>,
    ) -> Inference {
        let mut solver = Solver::new(module, facts, initialized, running);
        module.declarations.entry.into_iter().for_each(|entry| solver.add_root(entry));
        if facts.all_functions_are_roots {
            for function in module.functions.iter().flatten() {
                if solver.functions[function.id].is_none() {
                    solver.add_root(function.id);
                }
            }
        }
        let never_finalised = solver.never_finalised();
        Inference { graph: solver.graph, functions: solver.functions, never_finalised }
    }

    /// Sets the function's types and cuts off the code that never runs; false if none of it does.
    pub fn write_to(&self, function: &mut Function) -> bool {
        let Some(reached) = &self.functions[function.id] else { return false };
        let ty = |node| {
            let Fact { ty, contents } = self.graph.fact(node);
            let holds_null = contents.is_some_and(|contents| self.graph.fact(contents).ty.may_be(Kind::Null));
            if holds_null { ty } else { ty.dense() }.with_both_bools()
        };
        function.result = ty(reached.result);
        for (index, value) in function.values.iter_mut().enumerate() {
            value.ty = ty(reached.node(ValueId::new(index)));
        }
        let mut is_cut = false;
        for id in function.block_ids().filter(|&id| reached.blocks[id].is_entered) {
            let block = &mut function.blocks[id];
            let last = block.insts.iter().position(|inst| function.values[inst.dest].ty.is_never());
            let terminator = match (last, block.terminator, reached.blocks[id].is_left_by) {
                (Some(last), ..) => {
                    block.insts.truncate(last + 1);
                    Terminator::Unreachable
                }
                (_, Terminator::Branch { then, .. }, [true, false]) => Terminator::Jump(then),
                (_, Terminator::Branch { otherwise, .. }, [false, true]) => Terminator::Jump(otherwise),
                (_, Terminator::Branch { .. }, [false, false]) => Terminator::Unreachable,
                _ => continue,
            };
            function.replace_terminator(id, terminator);
            is_cut = true;
        }
        if is_cut {
            function.remove_unreachable_blocks();
        }
        true
    }
}

#[derive(Clone, Copy)]
enum Task {
    Code(Place),
    /// An index into `Solver::uses`.
    Summary(u32),
}

#[derive(Clone, Copy)]
struct Place {
    function: FunctionId,
    block: BlockId,
    /// Into the block's instructions; one past them for the terminator.
    index: u32,
}

/// Storage that is not a function's or a box's own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Store {
    Thrown,
    Captured(FunctionId, u32),
    /// A field that its box does not declare. Without a name, one whose name is computed.
    ExtraField(Option<Symbol>),
    AllExtraFields,
    /// All that the box's slots hold, and what is put in one whose name is computed.
    AnySlot(BoxId),
    EachSlot(BoxId),
    /// The contents of what a root's unseen caller passes.
    Unknown,
}

struct Solver<'a> {
    module: &'a Module,
    facts: Facts,
    initialized: &'a Initialized,
    graph: Graph,
    functions: IndexVec<FunctionId, Option<Reached>>,
    /// By box: the node of its first slot.
    slots: IndexVec<BoxId, Option<Node>>,
    is_made: IndexVec<BoxId, bool>,
    /// The boxes on which `fini()` is called, some perhaps twice.
    finalised: Vec<BoxId>,
    stores: FxHashMap<Store, Node>,
    /// All that some instruction makes, reached or not.
    made_boxes: Vec<BoxId>,
    made_functions: Vec<FunctionId>,
    /// By name: those of `made_boxes` that have such a member. Filled when a summary first needs it.
    owners: FxHashMap<Symbol, Vec<BoxId>>,
    /// By function: the copy of it that is already running, which is called with whatever the function is.
    running: &'a FxHashMap<FunctionId, FunctionId>,
    summaries: FxHashMap<Use, Node>,
    uses: Vec<Use>,
    /// Each with whether it waits to be run.
    tasks: IndexVec<TaskId, (Task, bool)>,
    pending: Vec<TaskId>,
    /// Summaries are costly, so they wait until nothing else is left to do.
    deferred: VecDeque<TaskId>,
    entered: Vec<(FunctionId, BlockId)>,
    current: TaskId,
}

impl<'a> Solver<'a> {
    fn new(
        module: &'a Module,
        facts: Facts,
        initialized: &'a Initialized,
        running: &'a FxHashMap<FunctionId, FunctionId>,
    ) -> Self {
        let (mut made_boxes, mut made_functions) = (Vec::new(), Vec::new());
        for inst in module.functions.iter().flatten().flat_map(Function::insts) {
            match inst.op {
                Op::New(id) | Op::Allocate(id) | Op::Assemble(id) | Op::Shared(id) => made_boxes.push(id),
                Op::Closure(id) | Op::FunctionValue(id) => made_functions.push(id),
                _ => {}
            }
        }
        made_boxes.sort_unstable();
        made_boxes.dedup();
        made_functions.sort_unstable();
        made_functions.dedup();
        Solver {
            module,
            facts,
            initialized,
            graph: Graph::default(),
            functions: module.functions.iter().map(|_| None).collect(),
            slots: index_vec![None; module.declarations.boxes.len()],
            is_made: index_vec![false; module.declarations.boxes.len()],
            finalised: Vec::new(),
            stores: FxHashMap::default(),
            made_boxes,
            made_functions,
            owners: FxHashMap::default(),
            running,
            summaries: FxHashMap::default(),
            uses: Vec::new(),
            deferred: VecDeque::new(),
            tasks: IndexVec::new(),
            pending: Vec::new(),
            entered: Vec::new(),
            current: TaskId(0),
        }
    }

    fn store(&mut self, store: Store) -> Node {
        *self.stores.entry(store).or_insert_with(|| self.graph.add_nodes(1))
    }

    fn unknown(&mut self) -> Fact {
        let contents = self.store(Store::Unknown);
        let fact = Fact { ty: Type::ANY, contents: Some(contents) };
        self.graph.grow(contents, fact);
        fact
    }

    /// Follows a call whose arguments are anything that the function's parameters allow.
    fn add_root(&mut self, id: FunctionId) {
        let Some(function) = &self.module.functions[id] else { return };
        let unknown = self.unknown();
        let mut arguments: Vec<Fact> =
            function.parameters.iter().map(|&value| unknown.within(function.values[value].ty)).collect();
        let receiver = match self.module.declarations.functions[id].kind {
            FunctionKind::Function => Type::ANY,
            FunctionKind::Method(owner) => Type::instance(owner),
            FunctionKind::Lambda => Type::closure(id),
        };
        if let Some(first) = arguments.first_mut().filter(|first| first.ty == Type::ANY) {
            *first = first.within(receiver);
        }
        for id in arguments.iter().flat_map(|argument| argument.ty.boxes()).flatten().collect::<Vec<_>>() {
            self.make_unseen(id);
        }
        self.enter(id, &arguments);
        self.solve();
    }

    /// Passes arguments to a function, and gives the node of its result.
    fn enter(&mut self, id: FunctionId, arguments: &[Fact]) -> Option<Node> {
        let function = self.module.functions[id].as_ref()?;
        let reached = self.functions[id].get_or_insert_with(|| {
            self.entered.push((id, BlockId::ENTRY));
            let mut blocks: IndexVec<BlockId, _> = index_vec![BlockState::default(); function.blocks.len()];
            let mut phi_inputs = Vec::new();
            for (target, block) in function.block_ids().zip(&function.blocks) {
                for phi in &block.phis {
                    for &(from, input) in &phi.inputs {
                        let next = blocks[from].first_phi_input.replace(phi_inputs.len() as u32);
                        phi_inputs.push(PhiInput { target, dest: phi.dest, input, next });
                    }
                }
            }
            Reached { result: self.graph.add_nodes(1 + function.values.len()), blocks, phi_inputs }
        });
        let is_first_call = !std::mem::replace(&mut reached.blocks[BlockId::ENTRY].is_entered, true);
        for (&parameter, &argument) in function.parameters.iter().zip(arguments) {
            self.graph.grow(reached.node(parameter), argument);
        }
        let result = reached.result;
        if let Some(from_copy) = self.running.get(&id).and_then(|&copy| self.enter(copy, arguments))
            && is_first_call
        {
            self.graph.connect(from_copy, result);
        }
        Some(result)
    }

    fn solve(&mut self) {
        loop {
            self.graph.settle(|id| match &mut self.tasks[id] {
                (_, true) => {}
                (task, is_pending) => {
                    *is_pending = true;
                    match task {
                        Task::Code(_) => self.pending.push(id),
                        Task::Summary(_) => self.deferred.push_back(id),
                    }
                }
            });
            if let Some(id) = self.pending.pop() {
                self.resume(id);
            } else if let Some((function, block)) = self.entered.pop() {
                self.advance(Place { function, block, index: 0 });
            } else if let Some(id) = self.deferred.pop_front() {
                self.resume(id);
            } else {
                return;
            }
        }
    }

    fn resume(&mut self, id: TaskId) {
        (self.current, self.tasks[id].1) = (id, false);
        match self.tasks[id].0 {
            Task::Summary(index) => self.run_summary(index),
            Task::Code(place) => {
                if self.run_code(place, false) {
                    self.advance(Place { index: place.index + 1, ..place });
                }
            }
        }
    }

    /// Runs on through a block, until an instruction has no result yet.
    fn advance(&mut self, mut place: Place) {
        loop {
            self.current = TaskId::new(self.tasks.len());
            self.tasks.push((Task::Code(place), false));
            if !self.run_code(place, true) {
                return;
            }
            place.index += 1;
        }
    }

    fn reached(&mut self, id: FunctionId) -> &mut Reached {
        self.functions[id].as_mut().expect("tasks belong to reached functions")
    }

    #[inline]
    fn operand(&mut self, function: FunctionId, operand: Operand, is_first_run: bool) -> Fact {
        match operand {
            Operand::Const(Literal::Bool(value)) => Type::bools(value, !value).into(),
            Operand::Const(literal) => Type::of_literal(literal).into(),
            Operand::Value(value) => {
                let node = self.reached(function).node(value);
                if is_first_run {
                    self.graph.subscribe(node, self.current);
                }
                self.graph.fact(node)
            }
        }
    }

    /// Says whether the task is an instruction that now has its first result.
    fn run_code(&mut self, task: Place, is_first_run: bool) -> bool {
        let function = self.module.functions[task.function].as_ref().expect("only bodies are entered");
        let block = &function.blocks[task.block];
        let Some(inst) = block.insts.get(task.index as usize) else {
            self.leave(task, block.terminator, is_first_run);
            return false;
        };
        let dest = self.reached(task.function).node(inst.dest);
        let mut fact = |operand| self.operand(task.function, operand, is_first_run);
        let mut result = if let (Op::Binary(op), &[left, right]) = (inst.op, &inst.args[..]) {
            results::binary(op, fact(left).ty, fact(right).ty).into()
        } else if let Op::NewArray | Op::NewMap = inst.op {
            self.literal(task.function, inst, dest)
        } else if inst.op == Op::KeepAlive {
            Type::NULL.into()
        } else {
            let operands: transfer::Facts = inst.args.iter().copied().map(fact).collect();
            self.transfer(inst, &operands, dest)
        };
        // A call that never returns would lose the `KeepAlive` after it.
        let is_call = matches!(inst.op, Op::Call(_) | Op::CallMethod(..) | Op::CallValue | Op::GetField(_));
        let following = &block.insts[task.index as usize + 1..];
        let is_kept_across = || match following.iter().find(|next| next.op != Op::Narrow) {
            Some(next) => next.op == Op::KeepAlive,
            None => self.module.declarations.never_observed.binary_search(&task.function).is_err(),
        };
        if inst.catches || (is_call && self.facts.observes_collection && is_kept_across()) {
            result.ty = result.ty.union(Type::NULL);
        }
        // What was proved before stays true, and `Narrow` means nothing else.
        let result = result.within(function.values[inst.dest].ty);
        let is_first_result = self.graph.fact(dest).ty.is_never() && !result.ty.is_never();
        self.graph.grow(dest, result);
        is_first_result
    }

    /// An array or a map. Its operands flow straight into its contents, so a long one is looked at only once.
    fn literal(&mut self, function: FunctionId, inst: &Inst, dest: Node) -> Fact {
        let (kind, step) = if inst.op == Op::NewMap { (Kind::Map, 2) } else { (Kind::Array, 1) };
        let container = self.container(kind, dest, []);
        let contents = container.contents.expect("a container has contents");
        for &held in inst.args.iter().skip(step - 1).step_by(step) {
            self.flow(function, held, contents);
        }
        container
    }

    /// From now on, `to` holds all that the operand does.
    fn flow(&mut self, function: FunctionId, operand: Operand, to: Node) {
        match operand {
            Operand::Value(value) => {
                let from = self.reached(function).node(value);
                self.graph.connect(from, to);
            }
            constant => {
                let fact = self.operand(function, constant, false);
                self.graph.grow(to, fact);
            }
        }
    }

    fn leave(&mut self, task: Place, terminator: Terminator, is_first_run: bool) {
        let operand = terminator.operand().map(|operand| self.operand(task.function, operand, is_first_run));
        let operand = operand.unwrap_or(Type::bools(true, false).into());
        if let Terminator::Return(_) = terminator {
            let result = self.reached(task.function).result;
            self.graph.grow(result, operand);
        }
        for (side, target) in terminator.successors().enumerate() {
            let is_taken = &mut self.reached(task.function).blocks[task.block].is_left_by[side];
            if operand.ty.may_be_bool(side == 0) && !std::mem::replace(is_taken, true) {
                self.take_edge(task, target);
            }
        }
    }

    fn take_edge(&mut self, task: Place, target: BlockId) {
        let reached = self.reached(task.function);
        let mut link = reached.blocks[task.block].first_phi_input;
        if !std::mem::replace(&mut reached.blocks[target].is_entered, true) {
            self.entered.push((task.function, target));
        }
        while let Some(index) = link {
            let reached = self.reached(task.function);
            let phi = reached.phi_inputs[index as usize];
            link = phi.next;
            if phi.target == target {
                let to = reached.node(phi.dest);
                self.flow(task.function, phi.input, to);
            }
        }
    }
}
