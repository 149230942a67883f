//! What each operation gives and stores.

use smallvec::SmallVec;

use super::{
    Access, Site,
    solver::{Slot, Solver},
};
use crate::{
    base::{source::Span, symbol::Symbol},
    ir::{
        declarations::{BoxId, FunctionId, FunctionKind},
        library::{Gives, Method, Receiver, Row, SystemBox, Takes},
        op::{Kind, Literal, Op},
        steptree::{Expr, ExprKind},
        types::Type,
    },
    middle::analysis::results,
    tools::lsp::analysis::guess::Guess,
};

impl Solver<'_> {
    pub fn apply(&mut self, op: Op, operands: &[Expr], span: Span) -> Guess {
        let values: SmallVec<[Guess; 4]> = operands.iter().map(|operand| self.expr(operand)).collect();
        let (name, access) = match op {
            Op::GetField(name) => (name, Access::Read),
            Op::SetField(name) | Op::With(name) => (name, Access::Write),
            Op::CallMethod(name, _) => (name, Access::Call(operands.len() - 1)),
            _ => return self.operation(op, &values),
        };
        let literal = operands.get(1).and_then(|first| match first.kind {
            ExprKind::Literal(Literal::Str(text)) => Some(text),
            _ => None,
        });
        self.note(Site { span, name, receiver: values[0], access, literal });
        match (op, &values[..]) {
            (Op::CallMethod(_, Method::SET_FIELD), &[receiver, _, value]) => {
                self.set_field(receiver, literal, value)
            }
            (Op::CallMethod(_, Method::PUSH), &[receiver, value])
            | (Op::CallMethod(_, Method::SET), &[receiver, _, value]) => {
                self.store(&operands[0], receiver, value)
            }
            _ => {}
        }
        self.operation(op, &values)
    }

    pub fn operation(&mut self, op: Op, values: &[Guess]) -> Guess {
        let all_seen =
            |values: &mut dyn Iterator<Item = &Guess>| values.fold(Type::NEVER, |all, it| all.union(it.seen));
        match op {
            _ if op.gives_bool() => Guess::exactly(Type::BOOL),
            // A name that is unknown for now may yet be anything.
            Op::Fail(_) => Guess::UNKNOWN,
            _ if op.never_finishes() => Guess::NEVER,
            Op::Unary(op) => {
                let [possible, seen] = [values[0].possible, values[0].seen].map(|ty| results::unary(op, ty));
                Guess { possible, seen, ..Guess::NEVER }
            }
            Op::Binary(op) => {
                let possible = results::binary(op, values[0].possible, values[1].possible);
                let is_text = values.iter().any(|side| side.seen.may_be(Kind::Str));
                let seen = results::binary(op, values[0].seen, values[1].seen);
                let seen = if is_text { seen.union(possible.intersection(Type::STR)) } else { seen };
                Guess { possible, seen, ..Guess::NEVER }
            }
            Op::NewArray => Guess::exactly(Type::of(Kind::Array)).holding(all_seen(&mut values.iter())),
            Op::NewMap => {
                Guess::exactly(Type::of(Kind::Map)).holding(all_seen(&mut values.iter().skip(1).step_by(2)))
            }
            Op::Shared(id) | Op::Allocate(id) => Guess::exactly(Type::instance(id)),
            Op::Assemble(id) => {
                let made = Guess::exactly(Type::instance(id));
                for (&name, &value) in self.program.declarations.boxes[id].fields.keys().zip(values) {
                    self.set_field(made, Some(name), value);
                }
                made
            }
            Op::With(name) => {
                self.set_field(values[0], Some(name), values[1]);
                values[0]
            }
            Op::New(id) => {
                let instance = Guess::exactly(Type::instance(id));
                if let Some(constructor) = self.program.declarations.boxes[id].constructor(values.len()) {
                    self.call(constructor, 1, values);
                }
                instance
            }
            _ if let Some(system) = SystemBox::given_by(op) => Guess::system(system),
            Op::FunctionValue(id) => Guess::exactly(Type::closure(id)),
            Op::Call(id) => self.call(id, 0, values),
            Op::CallValue => self.call_value(values[0], &values[1..]),
            Op::CallMethod(name, method) => self.call_method(name, method, values[0], &values[1..]),
            Op::Builtin(builtin) => {
                self.built_in(builtin.row(), values.first().copied().unwrap_or_default(), values)
            }
            Op::GetField(name) => self.get_field(values[0], name),
            Op::SetField(name) => {
                self.set_field(values[0], Some(name), values[1]);
                Guess::exactly(Type::NULL)
            }
            _ => Guess::UNKNOWN,
        }
    }

    /// `arguments` start at the parameter with the index `first`.
    fn call(&mut self, callee: FunctionId, first: usize, arguments: &[Guess]) -> Guess {
        let parameters = self.program.functions[callee].parameters.iter().skip(first);
        for (&parameter, &argument) in parameters.zip(arguments) {
            self.write(self.variable_of(callee, parameter), argument);
        }
        self.read(self.result_of(callee))
    }

    fn call_value(&mut self, function: Guess, arguments: &[Guess]) -> Guess {
        let declarations = &self.program.declarations;
        let lambda = function.seen.function().and_then(|it| declarations.overload(it, arguments.len() + 1));
        let lambda = lambda.filter(|&it| declarations.functions[it].kind == FunctionKind::Lambda);
        lambda.map_or(Guess::NEVER, |lambda| self.call(lambda, 1, arguments)).or(Guess::UNKNOWN)
    }

    fn call_method(&mut self, name: Symbol, method: Method, receiver: Guess, arguments: &[Guess]) -> Guess {
        let is_known = receiver.possible.is_within(&[
            Kind::Instance,
            Kind::Null,
            Kind::Str,
            Kind::Int,
            Kind::Float,
            Kind::Array,
        ]) && receiver.possible.boxes().is_some();
        let mut result = if is_known { Guess::NEVER } else { Guess::UNKNOWN };
        let types = if is_known { receiver.possible.union(receiver.seen) } else { receiver.seen };
        for id in types.boxes().into_iter().flatten() {
            result = result.or(match self.program.declarations.boxes[id].method(name, arguments.len()) {
                Some(callee) => self.call(callee, 1, arguments),
                None => match Receiver::Instance.row(method, arguments.len()) {
                    Some(row) => self.built_in(row, receiver, arguments).or(Guess::UNKNOWN),
                    None => Guess::UNKNOWN,
                },
            });
        }
        let system = receiver.system.map(Receiver::System);
        let receivers = types.without(Kind::Instance).kinds().filter_map(Receiver::of_kind).chain(system);
        let receivers = receivers.take_while(|_| method != Method::USER_DEFINED);
        for row in receivers.filter_map(|it| it.row(method, arguments.len())) {
            result = result.or(self.built_in(row, receiver, arguments));
        }
        // Whatever has a `length` or a `substring`, the result is most likely what all built-in types agree on.
        if !is_known
            && types.without(Kind::Null).is_never()
            && let Some(ty) = *self.agreed_results.entry(method).or_insert_with(|| agreed_result(method))
        {
            result = result.or(Guess::probably(ty));
        }
        result
    }

    fn built_in(&mut self, row: &Row, subject: Guess, arguments: &[Guess]) -> Guess {
        match row.gives {
            Gives::Plain(ty) => {
                Guess { system: subject.system.filter(|_| ty.is(Kind::Host)), ..Guess::exactly(ty) }
            }
            Gives::ArrayOf(element) => Guess::exactly(Type::of(Kind::Array)).holding(element),
            Gives::Data(outer, inner) if outer != inner => Guess::exactly(outer),
            Gives::Results => Guess::exactly(Type::of(Kind::Array)),
            Gives::ArgumentElement => Guess::probably(arguments.first().map_or(Type::NEVER, |it| it.content)),
            Gives::Subject => subject,
            Gives::Content | Gives::ContentOrNull => Guess::probably(subject.content),
            Gives::Contents => Guess::exactly(Type::of(Kind::Array)).holding(subject.content),
            Gives::Holder => Guess::exactly(Type::of(Kind::Host)).holding(subject.seen),
            Gives::ChosenNumber => {
                let numbers = row.takes().zip(arguments).filter(|(takes, _)| *takes == Takes::Number);
                let seen = results::chosen_number(numbers.map(|(_, it)| it.seen));
                Guess { seen, ..Guess::exactly(Type::NUMBER) }
            }
            Gives::CallResult => self.call_value(subject, arguments),
            Gives::Field | Gives::Data(..) => Guess::UNKNOWN,
        }
    }

    fn get_field(&mut self, receiver: Guess, name: Symbol) -> Guess {
        if let Some(system) = receiver.system.and_then(|it| it.field(name.as_str())) {
            return Guess::system(system).or(Guess::UNKNOWN);
        }
        let is_known =
            receiver.possible.is_within(&[Kind::Instance, Kind::Null]) && receiver.possible.boxes().is_some();
        let types = if is_known { receiver.possible.union(receiver.seen) } else { receiver.seen };
        let in_map = if types.may_be(Kind::Map) { receiver.content } else { Type::NEVER };
        let mut result = if is_known { Guess::exactly(Type::NEVER) } else { Guess::probably(in_map) };
        for id in types.boxes().into_iter().flatten() {
            result = result.or(match self.program.declarations.boxes[id].properties.get(&name) {
                Some(&getter) => self.read(self.result_of(getter)),
                None => self.read_field(Some(id), Some(name)),
            });
        }
        // A field starts as null, and an assignment through an unknown receiver may reach it.
        let elsewhere = self.read_field(None, Some(name)).or(self.read_field(None, None)).possible;
        Guess { possible: result.possible.union(elsewhere).or_null(), ..result }
    }

    pub fn read_field(&mut self, owner: Option<BoxId>, name: Option<Symbol>) -> Guess {
        let slot = self.field(owner, name);
        self.read(slot)
    }

    /// Without a name, it may be any field.
    pub fn set_field(&mut self, receiver: Guess, name: Option<Symbol>, value: Guess) {
        for slot in self.field_slots(receiver, name) {
            self.write(slot, value);
        }
    }

    fn field_slots(&mut self, receiver: Guess, name: Option<Symbol>) -> SmallVec<[Slot; 2]> {
        let is_known = name.is_some() && receiver.possible.boxes().is_some();
        let types = if is_known { receiver.possible.union(receiver.seen) } else { receiver.seen };
        let owners = types.boxes().into_iter().flatten().map(Some).chain((!is_known).then_some(None));
        owners.map(|owner| self.field(owner, name)).collect()
    }

    /// Notes what a collection holds, in the variable or field that it was read from.
    fn store(&mut self, collection: &Expr, guess: Guess, value: Guess) {
        if !guess.seen.may_be(Kind::Array) && !guess.seen.may_be(Kind::Map) {
            return;
        }
        let filled = Guess::NEVER.holding(value.seen);
        match &collection.kind {
            ExprKind::Var(variable) => self.write(self.variable(*variable), filled),
            ExprKind::Op(Op::GetField(name), owner) if let Some(owner) = owner[0].as_var() => {
                let owner = self.read(self.variable(owner));
                self.set_field(owner, Some(*name), filled);
            }
            _ => {}
        }
    }
}

fn agreed_result(method: Method) -> Option<Type> {
    let mut given = method.rows().map(|(_, row)| row.gives);
    let first @ Gives::Plain(ty) = given.next()? else { return None };
    given.all(|other| other == first).then_some(ty)
}
