//! What a built-in gives and stores, read from its row.

use super::{Fact, Node, Solver, Store};
use crate::{
    ir::{
        library::{Effect, Gives, Method, Receiver, Row, Takes},
        op::Kind,
        types::Type,
    },
    middle::analysis::results,
};

impl Solver<'_> {
    /// A call on the values of one kind that `receiver` may be. Where there is no row, the call fails.
    pub(super) fn builtin_method(
        &mut self,
        receiver: Fact,
        kind: Kind,
        method: Method,
        args: &[Fact],
        dest: Option<Node>,
    ) -> Fact {
        let facts = self.facts;
        let receivers = Receiver::all_of(receiver.ty, kind).filter(|&it| facts.may_have(it));
        let rows = receivers.filter_map(|it| it.row(method, args.len()));
        rows.fold(Fact::NEVER, |all, row| {
            let result = self.builtin(row, receiver.within(Type::of(kind)), args, dest);
            self.graph.join(all, result)
        })
    }

    /// What a function gives for the elements of `array`. It is not called for an array that holds nothing.
    fn call_back(&mut self, function: Fact, takes: Takes, array: Fact) -> Fact {
        let element = self.contents(array);
        if element.ty.is_never() {
            return Fact::NEVER;
        }
        self.call_value(function.ty, &[element; 2][..if takes == Takes::Comparator { 2 } else { 1 }])
    }

    /// `subject` is a method's receiver, or a function's first argument. `dest` is the result's node, which calls
    /// on instances lack, since they are summarised across instructions.
    pub(super) fn builtin(&mut self, row: &Row, subject: Fact, args: &[Fact], dest: Option<Node>) -> Fact {
        let mut callback_result = Fact::NEVER;
        for (takes, &argument) in row.takes().zip(args) {
            let kept = match takes {
                Takes::Stored => argument,
                Takes::CopiedArray => self.contents(argument),
                Takes::CopiedMap => {
                    let values = self.contents(argument);
                    self.graph.join(values, Type::NULL.into())
                }
                Takes::Visitor | Takes::Comparator => {
                    callback_result = self.call_back(argument, takes, subject);
                    continue;
                }
                _ => continue,
            };
            self.put(subject, kept);
        }
        if row.has(Effect::RemovesElements) {
            // A position that held an element may now read as null.
            self.put(subject, Type::NULL.into());
        }
        if row.has(Effect::Throws) {
            let thrown = self.store(Store::Thrown);
            self.graph.grow(thrown, Type::STR.into());
        }
        let dest = || dest.expect("no built-in method of an instance makes a container");
        match row.gives {
            Gives::Plain(ty) => ty.into(),
            Gives::ArrayOf(element) => self.container(Kind::Array, dest(), [element.into()]),
            Gives::Data(outer, inner) => {
                let contents = self.container(Kind::Array, dest(), []).contents;
                let data = |ty| Fact { ty, contents }.within(ty);
                self.put(data(outer), data(inner));
                data(outer)
            }
            Gives::Results => self.container(Kind::Array, dest(), [callback_result]),
            Gives::ArgumentElement => self.contents(args[0].within(Type::of(Kind::Array))),
            Gives::Subject => subject,
            Gives::Content => self.contents(subject),
            Gives::ContentOrNull => {
                let held = self.contents(subject);
                self.graph.join(held, Type::NULL.into())
            }
            Gives::Contents => Fact { ty: Type::of(Kind::Array), ..subject },
            Gives::Holder => self.container(Kind::Host, dest(), [subject]),
            Gives::ChosenNumber => results::chosen_number(args.iter().map(|arg| arg.ty)).into(),
            Gives::Field => self.get_field(subject, None),
            Gives::CallResult => self.call_value(subject.ty, args),
        }
    }
}
