//! What each name in a body refers to. It is recorded only for a tool that asks.

use super::body::Resolver;
use crate::{
    base::source::Span,
    front::syntax::Node,
    ir::{
        declarations::{BoxId, FunctionId},
        library::{Builtin, SystemBox},
        steptree::VarId,
    },
};

#[derive(Clone, Copy, Debug)]
pub enum Meaning {
    /// The variable that is declared at this span.
    Variable(Span),
    Box(BoxId),
    /// A name that stands for several overloads is mentioned once for each.
    Function(FunctionId),
    Builtin(Builtin),
    Predefined(SystemBox),
}

/// The names after a `.` are not here, since what they mean depends on the receiver's value.
pub type Mentions = Vec<(Span, Meaning)>;

impl Resolver<'_, '_> {
    #[inline]
    pub fn mention(&mut self, name: Span, meaning: Meaning) {
        if let Some(mentions) = &mut self.output.mentions {
            mentions.push((name, meaning));
        }
    }

    #[inline]
    pub fn mention_variable(&mut self, name: Node, variable: VarId) {
        if let Some(mentions) = &mut self.output.mentions {
            mentions.push((name.span(), Meaning::Variable(self.scopes.function().variables[variable].span)));
        }
    }
}
