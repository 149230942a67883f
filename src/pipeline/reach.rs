//! Which functions a run can reach, and what they may do.
//!
//! A method is reached once its name is called somewhere and its box has an instance somewhere.

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use crate::{
    base::symbol::Symbol,
    ir::{
        declarations::{BoxId, Declarations, FunctionId},
        facts::Facts,
        library::Method,
        op::Op,
        steptree::{ExprKind, Function, Node, StepKind},
    },
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Member {
    /// With its number of arguments.
    Method(Symbol, u32),
    Property(Symbol),
    /// What `getField` can read.
    AnyProperty,
}

pub struct Reach<'a> {
    declarations: &'a Declarations,
    pub facts: Facts,
    /// In the order in which they were found.
    pub functions: IndexVec<FunctionId, FunctionId>,
    /// In StepTree nodes: the size of all those functions, and of the largest.
    pub size: usize,
    pub largest: usize,
    is_reached: IndexVec<FunctionId, bool>,
    has_instance: IndexVec<BoxId, bool>,
    /// The functions that wait for a member to be used; `None` once it is.
    waiting: FxHashMap<Member, Option<Vec<FunctionId>>>,
}

impl<'a> Reach<'a> {
    pub fn of(
        functions: &IndexVec<FunctionId, Function>,
        declarations: &'a Declarations,
        all_functions_are_roots: bool,
    ) -> Self {
        let mut reach = Reach {
            declarations,
            facts: Facts::new(all_functions_are_roots),
            functions: IndexVec::new(),
            size: 0,
            largest: 0,
            is_reached: index_vec![false; functions.len()],
            has_instance: index_vec![false; declarations.boxes.len()],
            waiting: FxHashMap::default(),
        };
        if all_functions_are_roots {
            functions.iter().for_each(|function| reach.add(function.id));
        }
        declarations.entry.into_iter().for_each(|entry| reach.add(entry));
        let mut scanned = 0;
        while let Some(&id) = reach.functions.get(scanned) {
            let before = reach.size;
            functions[id].root().walk(&mut |node| reach.note_node(node));
            reach.largest = reach.largest.max(reach.size - before);
            scanned += 1;
        }
        // Numbered limits and warnings then follow the source.
        reach.functions.sort_unstable();
        reach
    }

    fn note_node(&mut self, node: Node) {
        self.size += 1;
        match node {
            Node::Expr(expr) => match &expr.kind {
                ExprKind::Op(op, operands) => self.note(*op, operands.len()),
                ExprKind::Lambda(lambda, _) => self.add(*lambda),
                _ => {}
            },
            Node::Step(step) => {
                if let StepKind::Update { target, .. } = &step.kind
                    && let ExprKind::Op(Op::CallMethod(..), _) = target.kind
                {
                    self.use_member(Member::Method(Symbol::new("set"), 2));
                }
            }
            Node::Block(_) => {}
        }
    }

    #[inline]
    pub fn note(&mut self, op: Op, operand_count: usize) {
        self.facts.note(op);
        match op {
            Op::Call(id) | Op::Closure(id) | Op::FunctionValue(id) => self.add(id),
            Op::Allocate(id) | Op::Assemble(id) | Op::Shared(id) => self.instantiate(id),
            Op::New(id) => {
                self.instantiate(id);
                self.declarations.boxes[id]
                    .constructor(operand_count)
                    .into_iter()
                    .for_each(|it| self.add(it));
            }
            Op::GetField(name) => self.use_member(Member::Property(name)),
            Op::CallMethod(name, method) => {
                self.use_member(Member::Method(name, operand_count as u32 - 1));
                if method == Method::GET_FIELD {
                    self.use_member(Member::AnyProperty);
                }
            }
            _ => {}
        }
    }

    fn add(&mut self, function: FunctionId) {
        let mut next = Some(function);
        while let Some(id) = next.filter(|&id| !self.is_reached[id]) {
            self.is_reached[id] = true;
            self.functions.push(id);
            next = self.declarations.functions[id].next_overload;
        }
    }

    fn instantiate(&mut self, id: BoxId) {
        if std::mem::replace(&mut self.has_instance[id], true) || self.facts.all_functions_are_roots {
            return;
        }
        let declared = &self.declarations.boxes[id];
        declared.initializers.iter().copied().chain(declared.text_method()).for_each(|it| self.add(it));
        for (&(name, argument_count), &method) in &declared.methods {
            self.offer(Member::Method(name, argument_count), method);
        }
        for (&name, &getter) in &declared.properties {
            self.offer(Member::Property(name), getter);
            self.offer(Member::AnyProperty, getter);
        }
    }

    fn offer(&mut self, member: Member, function: FunctionId) {
        match self.waiting.entry(member).or_insert(Some(Vec::new())) {
            Some(waiting) => waiting.push(function),
            None => self.add(function),
        }
    }

    fn use_member(&mut self, member: Member) {
        self.waiting.insert(member, None).flatten().into_iter().flatten().for_each(|it| self.add(it));
    }
}
