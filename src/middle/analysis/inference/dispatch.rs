//! Uses of a receiver that may be of several boxes, or of a value that may be any function.
//!
//! If each use of an unknown receiver visited every box, the work would be their product. So all such uses
//! of one member share a summary: their arguments flow in, and one task visits the boxes.

use super::{Fact, Node, Solver, Task, TaskId, transfer::Facts};
use crate::{
    base::symbol::Symbol,
    ir::{
        declarations::{BoxId, FunctionId},
        library::{Method, Receiver},
        types::Type,
    },
};

/// Without a name, any field may be meant.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Member {
    Get(Option<Symbol>),
    Set(Option<Symbol>),
    /// `field` is the first argument, if that is a literal.
    Method {
        name: Symbol,
        method: Method,
        field: Option<Symbol>,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Use {
    /// `None` for the call of a function value.
    member: Option<Member>,
    argument_count: u32,
}

impl Solver<'_> {
    /// Follows the use for the instances among `receiver`.
    pub(super) fn use_member(&mut self, receiver: Type, member: Member, args: &[Fact]) -> Fact {
        match receiver.boxes() {
            Some(boxes) => self.visit_boxes(boxes, member, args),
            None => self.summary(Some(member), args),
        }
    }

    /// The node of a summary's result is followed by those of its arguments.
    pub(super) fn summary(&mut self, member: Option<Member>, args: &[Fact]) -> Fact {
        let key = Use { member, argument_count: args.len() as u32 };
        let result = *self.summaries.entry(key).or_insert_with(|| {
            self.deferred.push_back(TaskId::new(self.tasks.len()));
            self.tasks.push((Task::Summary(self.uses.len() as u32), true));
            self.uses.push(key);
            self.graph.add_nodes(1 + args.len())
        });
        args.iter().zip(1..).for_each(|(&arg, offset)| self.graph.grow(Node(result.0 + offset), arg));
        self.read(result)
    }

    pub(super) fn run_summary(&mut self, index: u32) {
        let key = self.uses[index as usize];
        let result = self.summaries[&key];
        let args: Facts = (1..=key.argument_count).map(|offset| self.read(Node(result.0 + offset))).collect();
        let all = match key.member {
            Some(member) => {
                let boxes = self.boxes_that_differ(member);
                self.visit_boxes(boxes, member, &args)
            }
            None => self.visit_lambdas(self.made_functions.clone(), &args),
        };
        self.graph.grow(result, all);
    }

    /// The boxes that lack a member all treat a use of it alike, so one stands for them.
    fn boxes_that_differ(&mut self, member: Member) -> Vec<BoxId> {
        let name = match member {
            Member::Get(Some(name)) | Member::Set(Some(name)) => name,
            Member::Method { name, method, .. } if Receiver::Instance.rows(method).next().is_none() => name,
            _ => return self.made_boxes.clone(),
        };
        if self.owners.is_empty() {
            for &id in &self.made_boxes {
                let declared = &self.module.declarations.boxes[id];
                let names = declared.methods.keys().map(|(name, _)| name);
                for &name in names.chain(declared.fields.keys()).chain(declared.properties.keys()) {
                    let owners = self.owners.entry(name).or_default();
                    owners.extend((owners.last() != Some(&id)).then_some(id));
                }
            }
        }
        let owners = self.owners.entry(name).or_default();
        let other = self.made_boxes.iter().find(|id| owners.binary_search(id).is_err());
        owners.iter().chain(other).copied().collect()
    }

    fn visit_boxes(&mut self, boxes: impl IntoIterator<Item = BoxId>, member: Member, args: &[Fact]) -> Fact {
        boxes.into_iter().fold(Fact::NEVER, |all, id| {
            let result = match member {
                Member::Get(name) => self.instance_get(id, name),
                Member::Set(name) => self.instance_set(id, name, args[0]).into(),
                Member::Method { name, method, field } => self.instance_method(id, name, method, field, args),
            };
            self.graph.join(all, result)
        })
    }

    pub(super) fn visit_lambdas(
        &mut self,
        lambdas: impl IntoIterator<Item = FunctionId>,
        args: &[Fact],
    ) -> Fact {
        lambdas.into_iter().fold(Fact::NEVER, |all, lambda| {
            let Some(callee) = self.module.declarations.overload(lambda, args.len() + 1) else { return all };
            let result = self.call_on(callee, Type::closure(lambda), args);
            self.graph.join(all, result)
        })
    }
}
