//! What the name after a `.` may reach.

use smallvec::SmallVec;

use super::inference::{Access, Site, Types};
use crate::{
    base::{source::Span, symbol::Symbol},
    ir::{
        declarations::{BoxId, BoxType, Declarations, FunctionId},
        library::{Method, Receiver, Row},
        op::Kind,
    },
};

/// The names in the declarations that a name refers to.
pub type Targets = SmallVec<[Span; 1]>;

impl Site {
    /// Whether the receiver is surely an instance of one of its [boxes](Self::boxes), or surely no instance at all.
    pub fn is_certain(&self) -> bool {
        let possible = self.receiver.possible;
        // Where another kind of value lacks the member too, the use fails whatever the member is called.
        let method = Method::named(self.name.as_str());
        let is_rivalled = possible.may_be(Kind::Map)
            || method != Method::USER_DEFINED && !possible.is_within(&[Kind::Instance, Kind::Null]);
        // A field that only ever holds null here is filled by the programs that import this one.
        !possible.without(Kind::Null).is_never()
            && possible.boxes().is_some()
            && !(possible.may_be(Kind::Instance) && is_rivalled)
    }

    /// The boxes that the receiver is or is likely to be an instance of. `None` if nothing is known of it.
    pub fn boxes(&self) -> Option<Vec<BoxId>> {
        let likely = self.receiver.likely().without(Kind::Null);
        let known = self.receiver.possible.boxes().filter(|_| self.is_certain());
        known.or_else(|| likely.boxes().filter(|_| !likely.is_never())).map(Iterator::collect)
    }

    /// As [`Self::boxes`], or else all that have such a member.
    pub fn candidates(&self, types: &Types) -> Vec<BoxId> {
        self.boxes().or_else(|| types.owners.get(&self.name).cloned()).unwrap_or_default()
    }

    pub fn targets(&self, types: &Types, declarations: &Declarations) -> Targets {
        let boxes = self.candidates(types);
        let all = |is_exact| {
            let each = boxes.iter().map(|&id| &declarations.boxes[id]);
            Targets::from_iter(each.flat_map(|it| member(it, self.name, self.access, is_exact, declarations)))
        };
        let mut targets = Some(all(true)).filter(|exact| !exact.is_empty()).unwrap_or_else(|| all(false));
        targets.sort_unstable();
        targets.dedup();
        targets
    }

    /// The built-in methods that it may call, each with a type that has it.
    pub fn rows(&self) -> Vec<(Receiver, &'static Row)> {
        let method = Method::named(self.name.as_str());
        let receivers = self.receiver.likely_receivers();
        if receivers.is_empty() {
            return method.rows().collect();
        }
        receivers
            .into_iter()
            .flat_map(|receiver| receiver.rows(method).map(move |row| (receiver, row)))
            .collect()
    }
}

/// Unless `is_exact`, a method of that name counts whatever its parameters are.
fn member(
    owner: &BoxType,
    name: Symbol,
    access: Access,
    is_exact: bool,
    declarations: &Declarations,
) -> Targets {
    let span_of = |&function: &FunctionId| declarations.functions[function].span;
    if !is_exact {
        return owner.methods.iter().filter(|(key, _)| key.0 == name).map(|(_, id)| span_of(id)).collect();
    }
    let method = if let Access::Call(count) = access { owner.method(name, count) } else { None };
    let field = || owner.fields.get(&name).map(|field| field.span);
    method
        .as_ref()
        .map(span_of)
        .or_else(field)
        .or_else(|| owner.properties.get(&name).map(span_of))
        .into_iter()
        .collect()
}
