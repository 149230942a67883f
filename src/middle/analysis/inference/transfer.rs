//! What each operation gives and stores, from the facts about its operands.

use smallvec::SmallVec;

use super::{Fact, Node, Solver, Store, dispatch::Member};
use crate::{
    ir::{
        declarations::FunctionId,
        library::SystemBox,
        op::{Inst, Kind, Op},
        types::Type,
    },
    middle::analysis::results,
};

pub type Facts = SmallVec<[Fact; 4]>;

impl Solver<'_> {
    pub(super) fn transfer(&mut self, inst: &Inst, args: &[Fact], dest: Node) -> Fact {
        let ty = match inst.op {
            Op::Unary(op) => results::unary(op, args[0].ty),
            Op::Binary(op) => results::binary(op, args[0].ty, args[1].ty),
            Op::Truth => results::truth(args[0].ty),
            Op::HasKind(kind) => results::membership(args[0].ty, Type::of(kind)),
            Op::HasBox(id) => results::membership(args[0].ty, Type::instance(id)),
            Op::HasFunction(id) => results::membership(args[0].ty, Type::closure(id)),
            Op::HasThrown | Op::HasField(_) | Op::IsAlive => Type::BOOL,
            Op::Hot(_) => unreachable!("only hot code has it, and that is no part of a module"),
            Op::Scan(_) | Op::CharCode => Type::INT,
            Op::CharAt | Op::ThrownAt => Type::STR,
            Op::NewArray | Op::NewMap | Op::KeepAlive => {
                unreachable!("these may have too many operands to read")
            }
            Op::Fail(_) => Type::NEVER,
            Op::NewSystem(SystemBox::Math) => Type::MATH_BOX,
            Op::NewSystem(_) | Op::Predefined(_) => Type::of(Kind::Host),
            Op::Narrow => return args[0],
            Op::NotNull(..) => return args[0].within(Type::ANY.without(Kind::Null)),
            Op::Builtin(builtin) => {
                let subject = args.first().copied().unwrap_or(Fact::NEVER);
                return self.builtin(builtin.row(), subject, args, Some(dest));
            }

            Op::NewCell => return self.container(Kind::Cell, dest, [args[0]]),
            Op::CellGet | Op::GetElement => return self.contents(args[0]),
            Op::CellSet => self.put(args[0], args[1]),

            Op::Allocate(id) => self.make(id),
            Op::Assemble(id) => {
                let instance = self.make(id);
                args.iter().zip(0..).for_each(|(&field, slot)| _ = self.set_slot(instance, slot, field));
                instance
            }
            Op::With(name) => {
                self.use_member(args[0].ty, Member::Set(Some(name)), &args[1..]);
                args[0].ty.intersection(Type::of(Kind::Instance))
            }
            Op::Shared(id) => self.initialize(id),
            Op::New(id) => {
                let instance = self.initialize(id);
                if let Some(constructor) = self.module.declarations.boxes[id].constructor(args.len()) {
                    self.call_on(constructor, instance, args);
                }
                instance
            }
            Op::GetField(name) => return self.get_field(args[0], Some(name)),
            Op::SetField(name) => self.set_field(args[0], Some(name), args[1]),
            Op::GetSlot(slot) => return self.get_slot(args[0].ty, slot),
            Op::SetSlot(slot) => self.set_slot(args[0].ty, slot, args[1]),
            Op::CallMethod(name, method) => return self.call_method(inst, name, method, args, dest),
            Op::Call(callee) => return self.call(callee, args),
            Op::CallValue => return self.call_value(args[0].ty, &args[1..]),

            Op::FunctionValue(id) | Op::Closure(id) => {
                for (index, &cell) in args.iter().enumerate() {
                    let captured = self.store(Store::Captured(id, index as u32));
                    self.graph.grow(captured, cell);
                }
                Type::closure(id)
            }
            Op::Capture(index) => return self.captured(args[0].ty, index),

            Op::Throw | Op::Rethrow => {
                let thrown = self.store(Store::Thrown);
                self.graph.grow(thrown, args[0]);
                Type::NEVER
            }
            Op::TakeThrown => return self.load(Store::Thrown),
        };
        ty.into()
    }

    pub(super) fn read(&mut self, node: Node) -> Fact {
        self.graph.watch(node, self.current)
    }

    pub(super) fn load(&mut self, store: Store) -> Fact {
        let node = self.store(store);
        self.read(node)
    }

    /// The containers that one instruction makes share their contents.
    pub(super) fn container(&mut self, kind: Kind, dest: Node, held: impl IntoIterator<Item = Fact>) -> Fact {
        let contents = self.graph.fact(dest).contents.unwrap_or_else(|| self.graph.add_nodes(1));
        held.into_iter().for_each(|fact| self.graph.grow(contents, fact));
        Fact { ty: Type::of(kind), contents: Some(contents) }
    }

    pub(super) fn contents(&mut self, container: Fact) -> Fact {
        container.contents.map_or(Fact::NEVER, |node| self.read(node))
    }

    pub(super) fn put(&mut self, container: Fact, value: Fact) -> Type {
        container.contents.into_iter().for_each(|node| self.graph.grow(node, value));
        Type::NULL
    }

    fn call(&mut self, callee: FunctionId, args: &[Fact]) -> Fact {
        self.enter(callee, args).map_or(Fact::NEVER, |result| self.read(result))
    }

    pub(super) fn call_on(&mut self, callee: FunctionId, receiver: Type, args: &[Fact]) -> Fact {
        self.call(callee, &std::iter::once(receiver.into()).chain(args.iter().copied()).collect::<Facts>())
    }

    fn lambdas(&self, ty: Type) -> SmallVec<[FunctionId; 4]> {
        match ty.function() {
            None if ty.may_be(Kind::Function) => self.made_functions.as_slice().into(),
            lambda => lambda.into_iter().collect(),
        }
    }

    pub(super) fn call_value(&mut self, function: Type, args: &[Fact]) -> Fact {
        let mut all = Fact::NEVER;
        if self.facts.all_functions_are_roots && function == Type::ANY {
            all = self.unknown();
        }
        let result = match function.function() {
            None if function.may_be(Kind::Function) => self.summary(None, args),
            lambda => self.visit_lambdas(lambda, args),
        };
        self.graph.join(all, result)
    }

    fn captured(&mut self, function: Type, index: u32) -> Fact {
        self.lambdas(function).into_iter().fold(Fact::NEVER, |all, lambda| {
            let cell = match self.made_functions.binary_search(&lambda) {
                Ok(_) => self.load(Store::Captured(lambda, index)),
                Err(_) => self.unknown().within(Type::of(Kind::Cell)),
            };
            self.graph.join(all, cell)
        })
    }
}
